#pragma once

#include "channels/site.hpp"
#include "client/client.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace signalbox::kafka {

/// The transport of one of an engine's outbound channels, for as long as this lives.
class Outlet {
 public:
  /// Returns once the broker has all the events, or throws.
  using Ship =
      std::function<void(Producer&, std::span<const OutboundEvent>, const std::stop_token&)>;

  Outlet(const Site& site, std::string channel, Properties properties,
         std::shared_ptr<Health> health, Ship ship);
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  ~Outlet();

  /// Cuts short the engine's pause after a failure, which would grow to a minute.
  void retry_if_stalled();
  void request_stop();

 private:
  struct State;

  void attach();

  Engine& engine_;
  std::string channel_;
  std::shared_ptr<State> state_;  ///< The engine keeps it, and may call it after this is gone.
};

}  // namespace signalbox::kafka
