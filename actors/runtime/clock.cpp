#include "actors/runtime/clock.hpp"

namespace signalbox::actors {

void Alarm::set(TimePoint time) {
  const std::scoped_lock lock{mutex_};
  const bool sooner = time < time_;
  time_ = time;
  if (!sooner) return;
  if (!thread_.joinable())
    thread_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
  changed_.notify_one();
}

void Alarm::watch(const std::stop_token& stop) {
  // The standard library waits in nanoseconds, in which a far deadline overflows.
  constexpr Duration longest_wait = std::chrono::hours{24};
  const Clock wall{std::nullopt};
  std::unique_lock lock{mutex_};
  while (!stop.stop_requested()) {
    const TimePoint until = std::min(time_, wall.now() + longest_wait);
    changed_.wait_until(lock, stop, until, [&] { return time_ < until; });
    if (time_ > wall.now()) continue;
    time_ = never;
    lock.unlock();
    ring_();
    lock.lock();
  }
}

}  // namespace signalbox::actors
