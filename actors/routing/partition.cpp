#include "actors/routing/partition.hpp"

#include "actors/commands/bounds.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <signalbox/commands/transport.hpp>

#include <boost/json/value_to.hpp>

namespace signalbox::actors {
namespace {

using persistence::PartitionRecord;

constexpr persistence::Key partition_key{2};

std::string described(const std::optional<PartitionRecord>& record) {
  return record ? fmt::format("partition {} of {}", record->index, record->count)
                : "an engine with no partitions";
}

std::optional<PartitionRecord> wanted_by(const Options& options) {
  if (!options.partition) return std::nullopt;
  return PartitionRecord{options.partition->index, options.partition->count};
}

/// Throws if the receiver would refuse it: for its size, its depth, or text that is not UTF-8.
model::Publish letter_for(const model::Envelope& thrown, std::uint32_t depth,
                          Variables headers) try {
  RelayThrow relay{to_json(Variables{{"kind", to_string(thrown.kind)},
                                     {"name", thrown.name},
                                     {"businessKey", thrown.business_key},
                                     {"correlationKey", thrown.correlation_key},
                                     {"depth", depth},
                                     {"variables", thrown.variables}})};
  [[maybe_unused]] const Bounds checked{relay};
  parse_json(relay.body);
  return {
      std::string{partition_channel}, thrown.name, {}, {std::move(relay.body), std::move(headers)}};
} catch (const Error& error) {
  throw refusal(error.code(), "'{}' cannot go to another partition: {}", thrown.name,
                error.message());
}

}  // namespace

PartitionRecord partition_of(persistence::Reader& reader, const Options& options) {
  const auto stored = persistence::find<PartitionRecord>(reader, partition_key);
  const auto wanted = wanted_by(options);
  const bool is_new = !reader.last(persistence::Table::meta);
  if (stored != wanted && !is_new && !options.read_only) {
    throw refusal(ErrorCode::storage, "{}: expected the store of {}, found that of {}",
                  options.store.string(), described(wanted), described(stored));
  }
  return (is_new ? wanted : stored).value_or(PartitionRecord{});
}

void claim_partition(persistence::Reader& reader, const Options& options, Journal& journal) {
  const auto wanted = wanted_by(options);
  if (wanted && !options.read_only && !reader.get(PartitionRecord::table, partition_key)) {
    journal.put(partition_key, *wanted);
  }
}

bool forward(Context& context, const persistence::OutboxRecord& consequence, Outbox& outbox) {
  const Partition& partition = context.options.partition.value();
  const std::uint32_t depth = consequence.depth;
  const auto broadcast = [&](const model::Envelope& thrown) {
    try {
      outbox.push_back({letter_for(thrown, depth, {})});
    } catch (const Error& error) {
      context.buffer.log(thrown, context.now, std::string{error.message()});
    }
  };
  const auto& effect = std::get<model::Effect>(consequence.what);
  if (const auto* message = std::get_if<model::ThrowMessage>(&effect)) {
    const std::string& key =
        message->correlation_key.empty() ? message->business_key : message->correlation_key;
    const std::uint32_t owner = key.empty() ? partition.index : partition.owner_of(key);
    if (owner == partition.index) return false;
    const WaitId sending = message->sending;
    model::Trigger outcome = model::Occur{sending.number};
    try {
      const model::Envelope thrown{.name = message->name,
                                   .business_key = message->business_key,
                                   .correlation_key = message->correlation_key,
                                   .variables = message->variables};
      outbox.push_back({letter_for(thrown, depth, {{"partition", owner}})});
    } catch (const Error& error) {
      outcome = model::Fail{sending.number, std::string{error.message()}};
    }
    outbox.push_back({model::Tell{sending.instance, std::move(outcome)}, depth});
    return true;
  }
  if (partition.count == 1) return false;
  if (const auto* event = std::get_if<model::ThrowEvent>(&effect)) {
    broadcast({.kind = WaitKind::event, .name = event->key, .variables = event->payload});
  } else if (const auto* signal = std::get_if<model::ThrowSignal>(&effect);
             signal != nullptr && !signal->confined_to) {
    broadcast({.kind = WaitKind::signal,
               .name = signal->name,
               .business_key = signal->business_key,
               .variables = signal->variables});
  }
  return false;
}

persistence::OutboxRecord read_forwarded(std::string_view body) try {
  Value letter = parse_json(body);
  const auto text = [&](std::string_view field) { return value_to<std::string>(letter.at(field)); };
  Variables variables = std::move(letter.at("variables").as_object());
  const auto depth = letter.at("depth").to_number<std::uint32_t>();
  const std::string kind = text("kind");
  if (kind == to_string(WaitKind::event)) {
    return {model::ThrowEvent{text("name"), std::move(variables)}, depth};
  }
  if (kind == to_string(WaitKind::signal)) {
    return {model::ThrowSignal{text("name"), std::move(variables), text("businessKey")}, depth};
  }
  return {model::ThrowMessage{
              {}, text("name"), text("businessKey"), text("correlationKey"), std::move(variables)},
          depth};
} catch (const std::exception& failure) {
  throw refusal(ErrorCode::invalid_argument, "expected a throw from another partition: {}",
                failure.what());
}

}  // namespace signalbox::actors
