#pragma once

#include "channels/intake.hpp"
#include "channels/outlet.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace signalbox::kafka {

inline constexpr std::chrono::milliseconds refresh_interval{250};

/// Runs the Kafka channels that are deployed on one engine.
class Channels {
 public:
  explicit Channels(const Site& site) : site_{site} {}
  Channels(const Channels&) = delete;
  Channels& operator=(const Channels&) = delete;
  ~Channels() { request_stop(); }

  /// Starts, replaces and stops channels as deployments have, and retries those that are stalled.
  /// From one thread at a time.
  void refresh();
  /// The destructor does this too, and waits.
  void request_stop();

  [[nodiscard]] std::vector<ChannelStatus> status() const;
  /// Nothing if no such inbound channel runs.
  [[nodiscard]] std::shared_ptr<Intake> intake(const std::string& channel) const;

 private:
  struct Running {
    Variables file{};
    std::shared_ptr<Health> reading{};
    std::shared_ptr<Health> writing{};
    std::shared_ptr<Intake> intake{};
    std::unique_ptr<Outlet> outlet{};
    std::unique_ptr<Feed> feed{};
  };

  [[nodiscard]] Running start(const Channel& channel) const;

  const Site& site_;
  mutable std::mutex mutex_;  ///< For the map and for all of an entry but its outlet and feed.
  std::map<std::string, Running> running_;
};

}  // namespace signalbox::kafka
