#include "channels/outlet.hpp"

namespace signalbox::kafka {

using namespace std::chrono_literals;

struct Outlet::State {
  std::function<bool()> is_owner;
  std::shared_ptr<Health> health;
  Ship ship;
  Producer producer;
  std::stop_source stop{};
  std::mutex shipping{};
  std::atomic<Steady::time_point> retry_at = Steady::time_point::max();

  void carry(std::span<const OutboundEvent> events) {
    const std::scoped_lock lock{shipping};
    if (stop.stop_requested()) throw Trouble{"expected a Kafka connector, found it stopped"};
    retry_at = Steady::time_point::max();
    try {
      if (!is_owner()) throw Trouble{"expected a broker to confirm who owns the partition"};
      ship(producer, events, stop.get_token());
      health->set_failure("");
    } catch (const std::exception& trouble) {
      if (!stop.stop_requested()) health->set_failure(trouble.what());
      retry_at = Steady::now() + 2s;
      throw;
    }
  }
};

Outlet::Outlet(const Site& site, std::string channel, Properties properties,
               std::shared_ptr<Health> health, Ship ship)
    : engine_{site.engine},
      channel_{std::move(channel)},
      state_{new State{site.is_owner, std::move(health), std::move(ship),
                       Producer{std::move(properties)}}} {
  attach();
}

Outlet::~Outlet() {
  request_stop();
  const std::scoped_lock lock{state_->shipping};
  state_->producer.disconnect();
}

void Outlet::request_stop() {
  state_->stop.request_stop();
}

void Outlet::retry_if_stalled() {
  if (Steady::now() < state_->retry_at.load()) return;
  state_->retry_at = Steady::time_point::max();
  attach();
}

void Outlet::attach() {
  engine_.attach(channel_,
                 [state = state_](std::span<const OutboundEvent> events) { state->carry(events); });
}

}  // namespace signalbox::kafka
