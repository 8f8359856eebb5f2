#pragma once

#include "measures.hpp"

#include <signalbox/callback.hpp>
#include <signalbox/ids.hpp>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <random>
#include <string>
#include <vector>

namespace signalbox::bench {

/// Keeps a number of operations under way. An operation is written once for both modes, as a chain
/// of `call`s whose last continuation is `finish()`. Asynchronous ones go on from their callbacks,
/// so the driver has no thread of its own to take a core from the engine.
class Driver {
 public:
  using Operation = std::function<void()>;

  Driver(std::size_t clients, bool blocking) : clients_{clients}, blocking_{blocking} {}

  /// These return when every operation has finished, and throw the first failure.
  void repeat(std::size_t times, Operation operation);
  /// Operations a second, after a warm-up.
  double rate(Seconds time, const Operation& operation);

  /// Makes a terminal call in the driver's mode, and gives its result to `then`.
  template <class Builder, class Owner, class T, class Then>
  void call(Builder&& builder, T (Owner::*blocking)(), void (Owner::*async)(Callback<T>),
            Then then) {
    if (blocking_) return then((std::forward<Builder>(builder).*blocking)());
    (std::forward<Builder>(builder).*async)(resume<T>(std::move(then)));
  }

  template <class T, class Then>
  Callback<T> resume(Then then) {
    return [this, then = std::move(then)](Result<T> result) {
      try {
        then(std::move(result).value());
      } catch (...) {
        fail();
      }
    };
  }

  /// The continuation of an operation's last call.
  auto finish() {
    return [this](const auto&...) { finished(); };
  }

  [[nodiscard]] bool blocking() const { return blocking_; }

 private:
  void run(std::int64_t times, std::optional<Seconds> time);
  double timed(Seconds time);
  void serve();
  void finished();
  bool take_turn() { return turns_.fetch_sub(1, std::memory_order_relaxed) > 0; }
  void fail();
  void retire();

  std::size_t clients_;
  bool blocking_;
  Operation operation_;
  std::atomic<std::int64_t> turns_ = 0;
  std::atomic<std::size_t> finished_ = 0;

  std::mutex mutex_;
  std::condition_variable retired_;
  std::size_t active_ = 0;
  std::exception_ptr failure_;
};

/// One standing instance or subscription.
struct Member {
  std::int64_t number = 0;
  InstanceId instance{};

  [[nodiscard]] std::string key() const { return 'K' + std::to_string(number); }
};

/// What stands while a workload runs. Safe to call from any thread.
class Population {
 public:
  explicit Population(bool random_target) : random_target_{random_target} {}

  /// A number that was not drawn before, in no order.
  std::int64_t draw();
  void add(Member member);
  /// Puts the newcomer in the place of the oldest, or of any, and returns that one.
  Member replace(Member newcomer);
  /// Each in turn, or any.
  Member pick();
  /// From now on the target is any member, or else the oldest.
  void aim(bool random_target);

 private:
  Member& target();

  bool random_target_;
  std::atomic<std::uint32_t> drawn_ = 0;
  std::mutex mutex_;
  std::vector<Member> members_;
  std::size_t oldest_ = 0;
  std::minstd_rand random_;
};

/// Throws unless the counts are equal.
void verify(std::string_view what, std::size_t expected, std::size_t found);

}  // namespace signalbox::bench
