#pragma once

#include <signalbox/engine.hpp>
#include <signalbox/kafka.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <random>
#include <string>
#include <utility>

namespace signalbox::kafka {

inline std::uint64_t random_number() {
  std::random_device device;
  return (std::uint64_t{device()} << 32U) | device();
}

/// An engine, and its place in the application.
struct Site {
  Engine& engine;
  const Settings& settings;
  /// Tells this store's events and letters from those of any other.
  std::string identity{};
  bool partitioned = false;
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  /// False while another process may have taken the partition over. Nothing is sent then.
  std::function<bool()> is_owner = [] { return true; };
  /// Tells this opening of the store from any other, and so from its copies.
  std::uint64_t run = random_number();
};

/// The counts and the trouble of something that runs by itself. It logs each change of trouble.
class Health {
 public:
  Health(Executor engine, std::string subject)
      : engine_{std::move(engine)}, subject_{std::move(subject)} {}

  std::atomic<std::uint64_t> records = 0;
  std::atomic<std::uint64_t> dead_letters = 0;
  std::atomic<std::uint64_t> lag = 0;

  void log(LogLevel level, const std::string& line) const {
    engine_.log(level, subject_ + ": " + line);
  }

  /// Empty for none.
  void set_failure(const std::string& why) {
    const std::scoped_lock lock{mutex_};
    if (std::exchange(failure_, why) == why) return;
    log(why.empty() ? LogLevel::info : LogLevel::warning, why.empty() ? "goes on" : why);
  }

  [[nodiscard]] std::string failure() const {
    const std::scoped_lock lock{mutex_};
    return failure_;
  }

 private:
  Executor engine_;
  std::string subject_;
  mutable std::mutex mutex_;
  std::string failure_;
};

}  // namespace signalbox::kafka
