#pragma once

#include "actors/books/receipts.hpp"
#include "actors/routing/journal.hpp"
#include "actors/runtime/clock.hpp"

#include <signalbox/job.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace signalbox::actors {

/// Events for outbound channels. They wait on the disk until their channel's transport has taken
/// them, one batch of a channel at a time.
class Outbound {
 public:
  struct Shipment {
    std::string channel{};
    std::shared_ptr<const Transport> transport{};
  };

  static constexpr std::size_t batch_size = 256;

  explicit Outbound(Journal& journal) : journal_{journal} {}

  static std::uint64_t prefix(std::string_view channel) { return stable_key({channel}).first; }

  void add(model::Publish event) {
    if (const auto attached = channels_.find(event.channel); attached != channels_.end()) {
      attached->second.pending = true;
    }
    const persistence::Key key{prefix(event.channel), journal_.new_serial()};
    journal_.put(key, persistence::OutboundRecord{std::move(event)});
  }

  void attach(const std::string& name, Transport transport) {
    Channel& channel = channels_[name];
    channel = {std::make_shared<const Transport>(std::move(transport)),
               true,
               channel.shipping,
               {},
               TimePoint::min(),
               channel.failure};
  }

  void stop() { stopped_ = true; }

  [[nodiscard]] TimePoint next() const {
    TimePoint earliest = never;
    for (const auto& [name, channel] : channels_) earliest = std::min(earliest, due(channel));
    return earliest;
  }

  /// Each of these must be answered by `shipped` or `failed`.
  std::vector<Shipment> take_due(TimePoint now) {
    std::vector<Shipment> shipments;
    for (auto& [name, channel] : channels_) {
      if (due(channel) > now) continue;
      channel.pending = false;
      channel.shipping = true;
      shipments.push_back({name, channel.transport});
    }
    return shipments;
  }

  void shipped(const std::string& name, std::span<const std::uint64_t> ids) {
    const std::uint64_t first = prefix(name);
    for (const std::uint64_t id : ids) journal_.erase<persistence::OutboundRecord>({first, id});
    Channel& channel = channels_.at(name);
    channel = {channel.transport, channel.pending || ids.size() == batch_size};
  }

  void failed(const std::string& name, std::string why, TimePoint now) {
    Channel& channel = channels_.at(name);
    const auto pause =
        std::clamp<Duration>(channel.pause * 2, std::chrono::seconds{1}, std::chrono::minutes{1});
    channel = {channel.transport, true, false, pause, now + pause, std::move(why)};
  }

  /// What the channel's transport threw, if its last try failed.
  [[nodiscard]] std::string failure(std::string_view name) const {
    const auto found = channels_.find(name);
    return found == channels_.end() ? "" : found->second.failure;
  }

 private:
  struct Channel {
    std::shared_ptr<const Transport> transport{};
    bool pending = false;
    bool shipping = false;
    Duration pause{};
    TimePoint paused_until = TimePoint::min();
    std::string failure{};
  };

  [[nodiscard]] TimePoint due(const Channel& channel) const {
    return channel.pending && !channel.shipping && !stopped_ ? channel.paused_until : never;
  }

  Journal& journal_;
  std::map<std::string, Channel, std::less<>> channels_;
  bool stopped_ = false;
};

}  // namespace signalbox::actors
