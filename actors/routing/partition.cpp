#include "actors/routing/partition.hpp"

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

bool forward(const Partition& partition, const persistence::OutboxRecord& consequence,
             Outbox& outbox) {
  const auto send = [&](WaitKind kind, const std::string& name, const Variables& variables,
                        Variables letter, Variables headers) {
    letter.insert({{"kind", to_string(kind)}, {"name", name}, {"depth", consequence.depth}});
    letter.emplace("variables", variables);
    model::WireEvent wire{to_json(std::move(letter)), std::move(headers)};
    outbox.push_back({model::Publish{std::string{partition_channel}, name, {}, std::move(wire)}});
  };
  const auto& effect = std::get<model::Effect>(consequence.what);
  if (const auto* message = std::get_if<model::ThrowMessage>(&effect)) {
    const std::string& key =
        message->correlation_key.empty() ? message->business_key : message->correlation_key;
    const std::uint32_t owner = key.empty() ? partition.index : partition.owner_of(key);
    if (owner == partition.index) return false;
    send(WaitKind::message, message->name, message->variables,
         {{"businessKey", message->business_key}, {"correlationKey", message->correlation_key}},
         {{"partition", owner}});
    const WaitId sending = message->sending;
    outbox.push_back(
        {model::Tell{sending.instance, model::Occur{sending.number}}, consequence.depth});
    return true;
  }
  if (partition.count == 1) return false;
  if (const auto* event = std::get_if<model::ThrowEvent>(&effect)) {
    send(WaitKind::event, event->key, event->payload, {}, {});
  } else if (const auto* signal = std::get_if<model::ThrowSignal>(&effect);
             signal != nullptr && !signal->confined_to) {
    send(WaitKind::signal, signal->name, signal->variables, {{"businessKey", signal->business_key}},
         {});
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
