#include "channels/publisher.hpp"

#include "client/wire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace signalbox::kafka {
namespace {

constexpr std::size_t longest_reason = 4096;

std::string dead_letters_of(const std::string& channel) {
  return channel + ":dead-letters";
}

void set_header(Record& record, const std::string& name, std::string value) {
  std::erase_if(record.headers, [&](const Header& header) { return header.name == name; });
  record.headers.push_back({name, std::move(value)});
}

void add_reason(Record& record, const std::string& channel, std::string_view reason) {
  set_header(record, "signalbox-reason", std::string{reason.substr(0, longest_reason)});
  set_header(record, "signalbox-channel", channel);
  set_header(record, "signalbox-topic", record.place.topic);
}

std::size_t size_of(const Record& record) {
  const auto bytes = [](const std::optional<std::string>& text) { return text ? text->size() : 0; };
  std::size_t size = bytes(record.key) + bytes(record.body);
  for (const Header& header : record.headers) size += header.name.size() + bytes(header.value);
  return size;
}

/// Leaves out the value, and the key and the original's headers too if they are large. The original
/// is still in its topic, and the added headers say where.
void abridge(Record& record) {
  const std::size_t whole = size_of(record);
  record.body.reset();
  if (size_of(record) > 2 * longest_reason) {
    record.key.reset();
    std::erase_if(record.headers, [](const Header& header) {
      return !header.name.starts_with("signalbox-") ||
             header.value.value_or("").size() > longest_reason;
    });
  }
  set_header(record, "signalbox-omitted-bytes", std::to_string(whole - size_of(record)));
}

/// A dead letter may be one because of the channel's `max.request.size`.
Properties for_dead_letters(Properties properties) {
  properties.erase("message.max.bytes");
  return properties;
}

/// Java's default. librdkafka's own makes batches larger than some topics take, and never splits
/// one that is refused, so a later and smaller one would overtake it.
Properties with_small_batches(Properties properties) {
  properties.try_emplace("batch.size", "16384");
  return properties;
}

/// The parts that both kinds of publishing share.
class Sender {
 public:
  Sender(const Site& site, const ChannelFile& channel, std::shared_ptr<Health> health)
      : identity_{site.identity}, topics_{channel.dead_letters}, health_{std::move(health)} {}

  [[nodiscard]] Health& health() const { return *health_; }

  /// A store that is restored from a backup gives its numbers again, to other events. Their content
  /// keeps a receiver from dropping those as repeats.
  void stamp(Record& record, const OutboundEvent& event) const {
    const std::uint32_t content = fingerprint_of(event.body) ^
                                  fingerprint_of(record.key.value_or("") + to_json(event.headers));
    set_header(record, "signalbox-id", fmt::format("{}-{}-{:x}", identity_, event.id, content));
  }

  void readdress_as_dead_letter(Producer& producer, Record& record) {
    record.place = {record.place.topic + topics_.suffix};
    if (!topics_.create || created_.contains(record.place.topic)) return;
    producer.client().create(
        {record.place.topic, topics_.partitions, topics_.replicas, keeping_all()});
    created_.insert(record.place.topic);
  }

  /// A broker refuses whole batches, so each of those records gets a try alone before `refused`
  /// has it. If that puts it behind later ones, they are sent again.
  template <class Refused>
  void send(Producer& producer, std::span<Record> records, const std::stop_token& stop,
            Refused refused) {
    try {
      const std::vector<Report> reports = producer.send(records, stop);
      bool overtaken = false;
      for (std::size_t at = 0; at < records.size(); ++at) {
        if (reports[at].error == RD_KAFKA_RESP_ERR_NO_ERROR && !overtaken) continue;
        if (const auto error = producer.send(records.subspan(at, 1), stop).front().error) {
          refused(records[at], rd_kafka_err2str(error));
        } else {
          overtaken = true;
        }
      }
    } catch (const Trouble&) {
      created_.clear();
      throw;
    }
  }

 private:
  std::string identity_;
  DeadLetterTopics topics_;
  std::shared_ptr<Health> health_;
  std::set<std::string> created_;
};

std::optional<std::string> field_of(const OutboundEvent& event, const std::string& name) {
  const Value* value = event.payload.if_contains(name);
  if (value == nullptr || value->is_null()) return std::nullopt;
  return to_text(*value);
}

/// One that no topic has, if the field does not hold a partition.
std::int32_t partition_in(const std::string& field) {
  std::int32_t partition = 0;
  const char* end = field.data() + field.size();
  const auto read = std::from_chars(field.data(), end, partition);
  const bool sound = read.ec == std::errc{} && read.ptr == end && partition >= 0;
  return sound ? partition : std::numeric_limits<std::int32_t>::max();
}

class EventPublisher {
 public:
  EventPublisher(Sender sender, const ChannelFile& channel)
      : sender_{std::move(sender)},
        channel_{channel.key},
        rules_{channel.outbound},
        for_dead_letters_{for_dead_letters(channel.client.native)} {}

  void operator()(Producer& producer, std::span<const OutboundEvent> events,
                  const std::stop_token& stop) {
    std::vector<Record> records;
    records.reserve(events.size());
    for (const OutboundEvent& event : events) records.push_back(record_of(event));
    std::size_t dead = 0;
    Producer roomier{for_dead_letters_};
    sender_.send(producer, records, stop, [&](Record& record, std::string_view why) {
      const std::string reason =
          fmt::format("expected the topic '{}' to take the event, found: {}", rules_.topic, why);
      add_reason(record, channel_, reason);
      sender_.readdress_as_dead_letter(roomier, record);
      roomier.send_one(record, stop);
      if (++dead == 1) sender_.health().log(LogLevel::warning, "a dead letter: " + reason);
    });
    sender_.health().records += events.size();
    sender_.health().dead_letters += dead;
  }

 private:
  Record record_of(const OutboundEvent& event) {
    Record record{.place = {rules_.topic}, .body = event.body};
    if (!rules_.key_field.empty()) {
      record.key = field_of(event, rules_.key_field);
    } else if (!rules_.fixed_key.empty()) {
      record.key = rules_.fixed_key;
    }
    if (!rules_.round_robin.empty()) {
      record.place.partition = rules_.round_robin[turn_++ % rules_.round_robin.size()];
    } else if (const auto partition = field_of(event, rules_.partition_field)) {
      record.place.partition = partition_in(*partition);
    }
    for (const auto& [name, value] : event.headers) {
      if (!value.is_null()) record.headers.push_back({std::string{name}, to_text(value)});
    }
    sender_.stamp(record, event);
    return record;
  }

  Sender sender_;
  std::string channel_;
  OutboundRules rules_;
  Properties for_dead_letters_;
  std::size_t turn_ = 0;
};

}  // namespace

std::unique_ptr<Outlet> publish_events(const Site& site, const ChannelFile& channel,
                                       std::shared_ptr<Health> health) {
  EventPublisher publisher{{site, channel, health}, channel};
  return std::make_unique<Outlet>(site, channel.key, with_small_batches(channel.client.native),
                                  std::move(health), std::move(publisher));
}

void store_dead_letter(const Executor& engine, const std::string& channel, Ticket ticket,
                       std::string_view reason) {
  Record& record = ticket->record;
  add_reason(record, channel, reason);
  set_header(record, "signalbox-partition", std::to_string(record.place.partition));
  set_header(record, "signalbox-offset", std::to_string(record.offset));
  const auto letter = [&record, outlet = dead_letters_of(channel)] {
    return PublishEvent{outlet, "deadLetter", wire::encode(record)};
  };
  submit(engine, letter(), std::move(ticket), [engine, letter](Ticket again, const Error& error) {
    if (error.code() != ErrorCode::limit_exceeded) return again->flight.fail(error.what());
    abridge(again->record);
    submit(engine, letter(), std::move(again));
  });
}

std::unique_ptr<Outlet> publish_dead_letters(const Site& site, const ChannelFile& channel,
                                             std::shared_ptr<Health> health) {
  auto ship = [sender = Sender{site, channel, health}](Producer& producer,
                                                       std::span<const OutboundEvent> events,
                                                       const std::stop_token& stop) mutable {
    std::vector<Record> records;
    for (const OutboundEvent& event : events) {
      Record& record = records.emplace_back(wire::decode<Record>(event.body));
      sender.stamp(record, event);
      sender.readdress_as_dead_letter(producer, record);
    }
    sender.send(producer, records, stop, [&](Record& record, std::string_view /*why*/) {
      abridge(record);
      producer.send_one(record, stop);
    });
    const Record& last = records.back();
    sender.health().dead_letters += events.size();
    sender.health().log(
        LogLevel::warning,
        fmt::format("{} dead letter(s) in '{}'; the last: {}", events.size(), last.place.topic,
                    *std::ranges::find(last.headers, "signalbox-reason", &Header::name)->value));
  };
  return std::make_unique<Outlet>(site, dead_letters_of(channel.key),
                                  for_dead_letters(channel.client.native), std::move(health),
                                  std::move(ship));
}

}  // namespace signalbox::kafka
