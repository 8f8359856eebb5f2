#include "channels/intake.hpp"

#include "channels/publisher.hpp"
#include "client/wire.hpp"

#include <fmt/core.h>
#include <boost/locale/utf.hpp>

namespace signalbox::kafka {
namespace {

using Delivers = InboundRules::Command;

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

bool has_key(const Record& record) {
  return record.key && !record.key->empty();
}

/// Records with no key keep the order of their partition.
std::string ordering_key(const Record& record) {
  return has_key(record) ? *record.key : to_string(record.place);
}

std::string key_text(const Record& record) {
  if (!record.key || is_utf8(*record.key)) return record.key.value_or("");
  throw Error{ErrorCode::invalid_argument, "expected a record key in UTF-8, found other bytes"};
}

const std::string& body_of(const Record& record) {
  if (record.body) return *record.body;
  throw Error{ErrorCode::invalid_argument, "expected a record with a value, found a tombstone"};
}

}  // namespace

Intake::Intake(const Site& site, const ChannelFile& channel, const Variables& file,
               std::shared_ptr<Health> health)
    : site_{site},
      channel_{channel.key},
      rules_{channel.inbound.value()},
      reader_{file},
      health_{std::move(health)} {}

void Intake::begin() {
  if (rules_.delivers != Delivers::event || rules_.fixed_name.empty()) return;
  if (site_.engine.execute(FindEventDefinitions{rules_.fixed_name}).count > 0) return;
  throw Trouble{
      fmt::format("expected the event '{}' to be deployed, found none yet", rules_.fixed_name)};
}

bool Intake::is_for_all() const {
  return rules_.delivers == Delivers::signal ||
         (rules_.delivers == Delivers::event && !rules_.partition_by_key);
}

/// A message with no key would go to whichever instance happens to wait.
bool Intake::needs_key() const {
  return rules_.delivers == Delivers::message ||
         (site_.partitioned && rules_.delivers == Delivers::event && rules_.partition_by_key);
}

void Intake::take(Ticket ticket, const std::stop_token& /*stop*/) {
  health_->records.fetch_add(1, std::memory_order_relaxed);
  const Record& record = ticket->record;
  if (needs_key() && !has_key(record)) {
    return reject(std::move(ticket), "expected a record key to find its instance by, found none");
  }
  if (!site_.partitioned) return carry_out(std::move(ticket));

  Variables address{{"letter", Forwarded::kind}};
  if (!is_for_all()) {
    const auto owner = has_key(record) ? partition_of(*record.key, site_.count) : site_.index;
    if (owner == site_.index) return carry_out(std::move(ticket));
    address["partition"] = owner;
  }
  PublishEvent letter{std::string{partition_channel}, channel_,
                      wire::encode(Forwarded{channel_, record, is_for_all()}), std::move(address)};
  submit(site_.engine, std::move(letter), std::move(ticket),
         [this](Ticket again, const Error& error) { reject(std::move(again), error.what()); });
}

void Intake::reject(Ticket ticket, std::string_view reason) const {
  store_dead_letter(site_.engine, channel_, std::move(ticket), reason);
}

void Intake::add_place(const Record& record, Variables& fields) const {
  if (!rules_.topic_field.empty()) fields[rules_.topic_field] = record.place.topic;
  if (!rules_.partition_field.empty()) fields[rules_.partition_field] = record.place.partition;
  if (!rules_.offset_field.empty()) fields[rules_.offset_field] = record.offset;
}

ReceiveEvent Intake::event_of(const Record& record) const {
  ReceiveEvent event{.channel = channel_,
                     .body = body_of(record),
                     .ordering_key = ordering_key(record),
                     .only_here = rules_.partition_by_key};
  add_place(record, event.payload);
  for (const auto& [name, value] : record.headers) {
    if (value && is_utf8(*value)) event.headers[name] = *value;
  }
  return event;
}

template <class Use>
void Intake::with_command(const Record& record, Use use) const {
  if (rules_.delivers == Delivers::event) return use(event_of(record));
  auto [name, fields] = reader_.read(body_of(record));
  add_place(record, fields);
  const auto filled = [&](auto command, Variables& variables) {
    command.variables = std::move(variables);
    command.ordering_key = ordering_key(record);
    return command;
  };
  if (rules_.delivers == Delivers::signal) {
    use(filled(SendSignal{std::move(name)}, fields));
  } else if (rules_.delivers == Delivers::record) {
    use(filled(SendRecord{.signal_id = std::move(name), .business_key = key_text(record)}, fields));
  } else if (rules_.delivers == Delivers::message) {
    CorrelateMessage message{.name = std::move(name), .time_to_live = reader_.time_to_live()};
    (rules_.key_is_correlation_key ? message.correlation_key : message.business_key) =
        key_text(record);
    use(filled(std::move(message), fields));
  } else {
    const bool is_case = rules_.delivers == Delivers::case_model;
    use(filled(StartInstance{.kind = is_case ? DefinitionKind::case_model : DefinitionKind::process,
                             .definition_key = std::move(name),
                             .business_key = key_text(record)},
               fields));
  }
}

void Intake::carry_out(Ticket ticket, bool copy) const {
  try {
    with_command(ticket->record, [&](auto command) {
      submit(site_.engine, std::move(command), std::move(ticket),
             [this, copy](Ticket again, const Error& error) {
               refuse(std::move(again), error, copy);
             });
    });
  } catch (const Error& unreadable) {
    refuse(std::move(ticket), unreadable, copy);
  }
}

void Intake::refuse(Ticket ticket, const Error& error, bool copy) const {
  if (copy && is_refused_by_all(error)) {
    submit(site_.engine, SkipOffsets{}, std::move(ticket));
  } else {
    reject(std::move(ticket), error.what());
  }
}

}  // namespace signalbox::kafka
