#pragma once

#include <signalbox/time.hpp>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace signalbox::actors {

/// The deadline that never comes.
inline constexpr TimePoint never = TimePoint::max();

/// `from + span`, where a span such as `Duration::max()` does not overflow.
inline TimePoint later(TimePoint from, Duration span) {
  return from + std::min<Duration>(span, std::chrono::years{5000});
}

/// The wall clock, or one that is moved by hand. Safe to use from any thread.
class Clock {
 public:
  explicit Clock(std::optional<TimePoint> manual)
      : manual_{manual.has_value()}, time_{manual.value_or(TimePoint{})} {}

  [[nodiscard]] bool manual() const { return manual_; }
  [[nodiscard]] TimePoint now() const {
    return manual_ ? time_.load() : std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  void set(TimePoint time) { time_ = time; }

 private:
  bool manual_;
  std::atomic<TimePoint> time_;
};

/// Rings once, on a thread of its own, when the wall clock reaches the time last set.
class Alarm {
 public:
  explicit Alarm(std::function<void()> ring) : ring_{std::move(ring)} {}

  void set(TimePoint time);

 private:
  void watch(const std::stop_token& stop);

  std::function<void()> ring_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  TimePoint time_ = never;
  std::jthread thread_;
};

}  // namespace signalbox::actors
