#include "partitions/post.hpp"

#include "channels/publisher.hpp"
#include "client/wire.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::kafka {
namespace {

constexpr std::size_t parcel_size = std::size_t{512} << 10U;

struct Letter {
  std::uint64_t id = 0;
  std::string kind{};  ///< Empty for a throw.
  std::string body{};
};

/// One record of the letters topic. A parcel is written only when all before it for the same
/// partition are, so whatever is repeated, letters first appear in the order of their ids.
struct Parcel {
  std::string sender{};
  /// How much of the deployments topic its letters may rely on.
  std::uint64_t deployments = 0;
  std::vector<Letter> letters{};
};

class Packer {
 public:
  Packer(const Site& site, std::string topic, const DeploymentLog& deployments)
      : site_{site}, topic_{std::move(topic)}, deployments_{deployments} {}

  void operator()(Producer& producer, std::span<const OutboundEvent> events,
                  const std::stop_token& stop) const {
    while (!events.empty()) {
      std::size_t count = 0;
      for (std::size_t size = 0; count < events.size() && size < parcel_size; ++count) {
        size += events[count].body.size();
      }
      for (const Report& report : producer.send(parcels_of(events.first(count)), stop)) {
        if (report.error == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
        throw Trouble{fmt::format("expected to write to the topic '{}', found: {}", topic_,
                                  rd_kafka_err2str(report.error))};
      }
      events = events.subspan(count);
    }
  }

 private:
  [[nodiscard]] std::vector<Record> parcels_of(std::span<const OutboundEvent> events) const {
    std::map<std::uint32_t, std::vector<Letter>> by_receiver;
    for (const OutboundEvent& event : events) {
      const Value* kind = event.headers.if_contains("letter");
      const Letter letter{event.id, kind == nullptr ? "" : to_text(*kind), event.body};
      if (const Value* receiver = event.headers.if_contains("partition")) {
        by_receiver[receiver->to_number<std::uint32_t>()].push_back(letter);
        continue;
      }
      for (std::uint32_t receiver = 0; receiver < site_.count; ++receiver) {
        // An engine has carried out its own throws.
        if (kind != nullptr || receiver != site_.index) by_receiver[receiver].push_back(letter);
      }
    }
    std::vector<Record> records;
    records.reserve(by_receiver.size());
    for (auto& [receiver, letters] : by_receiver) {
      records.push_back(
          {.place = place_in(topic_, receiver),
           .body = wire::encode(Parcel{site_.identity, deployments_.begun(), std::move(letters)})});
    }
    return records;
  }

  const Site& site_;
  std::string topic_;
  const DeploymentLog& deployments_;
};

/// Marks a parcel's own offset once its letters are done. Until then it may be read again.
struct Wrapping {
  Wrapping(const Engine& owner, Ticket held) : engine{owner}, ticket{std::move(held)} {}
  Wrapping(const Wrapping&) = delete;
  Wrapping& operator=(const Wrapping&) = delete;
  ~Wrapping() {
    if (!ticket->flight.failure()) submit(engine, SkipOffsets{}, std::move(ticket));
  }

  const Engine& engine;
  Ticket ticket;
};

class Unpacker final : public Taker {
 public:
  Unpacker(Host& host, const Site& site, const Channels& channels, Exchange& exchange,
           DeploymentLog& deployments, std::shared_ptr<Health> health)
      : host_{host},
        site_{site},
        channels_{channels},
        exchange_{exchange},
        deployments_{deployments},
        health_{std::move(health)} {}

  void begin() override { next_ids_.clear(); }

  void reject(Ticket ticket, std::string_view reason) const override {
    store_dead_letter(site_.engine, std::string{partition_channel}, std::move(ticket), reason);
  }

  void take(Ticket ticket, const std::stop_token& stop) override {
    auto parcel = decoded<Parcel>(ticket);
    if (!parcel) return;
    Flight& flight = ticket->flight;
    if (!deployments_.await(parcel->deployments, stop)) return flight.fail("stopped");
    const std::string source = "kafka-letters:" + parcel->sender;
    if (!next_ids_.contains(source)) next_ids_[source] = watermark_of(site_.engine, source);
    std::uint64_t& next = next_ids_[source];

    const Record& whole = ticket->record;
    const auto wrapping = std::make_shared<Wrapping>(site_.engine, std::move(ticket));
    for (Letter& letter : parcel->letters) {
      if (letter.id < next) continue;
      Ticket seat = flight.board(
          {source, letter.id, next},
          {.place = whole.place, .body = std::move(letter.body), .offset = whole.offset});
      seat->parent = wrapping;
      next = letter.id + 1;
      ++health_->records;
      if (letter.kind.empty()) {
        relay(std::move(seat), parcel->sender);
      } else if (letter.kind == Call::kind) {
        serve(std::move(seat), parcel->sender != site_.identity);
      } else {
        hand_to_channel(std::move(seat), parcel->sender != site_.identity);
      }
    }
  }

 private:
  /// Nothing if the ticket has been rejected instead.
  template <class Content>
  std::optional<Content> decoded(Ticket& ticket) const {
    try {
      return wire::decode<Content>(ticket->record.body.value_or(""));
    } catch (const Error& error) {
      reject(std::move(ticket), error.what());
      return std::nullopt;
    }
  }

  void relay(Ticket ticket, const std::string& sender) const {
    RelayThrow command{*ticket->record.body, sender};
    submit(site_.engine, std::move(command), std::move(ticket),
           [this](Ticket again, const Error& error) { reject(std::move(again), error.what()); });
  }

  void hand_to_channel(Ticket ticket, bool copy) const {
    auto forwarded = decoded<Forwarded>(ticket);
    if (!forwarded) return;
    const auto intake = channels_.intake(forwarded->channel);
    ticket->record = std::move(forwarded->record);
    if (!intake) {
      return reject(
          std::move(ticket),
          fmt::format("expected the inbound Kafka channel '{}', found none", forwarded->channel));
    }
    ticket->taker = intake;
    intake->carry_out(std::move(ticket), copy && forwarded->for_all);
  }

  void serve(Ticket ticket, bool copy) const {
    const auto call = decoded<Call>(ticket);
    if (!call) return;
    const Origin origin = ticket->origin;
    perform(host_, site_.index, *call, origin,
            [this, copy, caller = call->address(),
             ticket = std::move(ticket)](const Result<std::string>& result) mutable {
              Ticket done = std::move(ticket);
              if (!result && result.error().code() == ErrorCode::duplicate) return;
              exchange_.answer(site_.index, caller, result);
              if (result) return;
              if (copy && is_refused_by_all(result.error())) {
                submit(site_.engine, SkipOffsets{}, std::move(done));
              } else {
                reject(std::move(done), result.error().what());
              }
            });
  }

  Host& host_;
  const Site& site_;
  const Channels& channels_;
  Exchange& exchange_;
  DeploymentLog& deployments_;
  std::shared_ptr<Health> health_;
  std::map<std::string, std::uint64_t> next_ids_;
};

}  // namespace

Post::Post(Host& host, const Site& site, const Channels& channels, Exchange& exchange,
           DeploymentLog& deployments)
    : site_{site},
      reading_{std::make_shared<Health>(site.engine, "letters from other partitions")},
      writing_{std::make_shared<Health>(site.engine, "letters to other partitions")},
      dead_{std::make_shared<Health>(site.engine, "dead letters from other partitions")} {
  const std::string topic = host.letters_topic();
  const ChannelFile channel{.key = std::string{partition_channel},
                            .client = {.native = host.client, .group = topic}};
  outlet_ = std::make_unique<Outlet>(site, channel.key, host.client, writing_,
                                     Packer{site, topic, deployments});
  dead_letters_ = publish_dead_letters(site, channel, dead_);
  feed_ = std::make_unique<Feed>(Feed::Plan{
      site, channel.key, Selection{.named = {{topic, {}}}}, channel.client,
      std::make_shared<Unpacker>(host, site, channels, exchange, deployments, reading_), reading_});
}

void Post::retry_if_stalled() {
  outlet_->retry_if_stalled();
  dead_letters_->retry_if_stalled();
}

void Post::request_stop() {
  feed_->request_stop();
  outlet_->request_stop();
  dead_letters_->request_stop();
}

ChannelStatus Post::status() const {
  std::string failure;
  for (const auto& health : {reading_, writing_, dead_}) {
    if (failure.empty()) failure = health->failure();
  }
  return {std::string{partition_channel},
          site_.index,
          reading_->records,
          dead_->dead_letters,
          reading_->lag,
          failure};
}

}  // namespace signalbox::kafka
