#pragma once

#include <signalbox/options.hpp>

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

// What the benchmark can measure. Every measure runs on a fresh store with syncs on, checks its
// outcome, and throws if that is wrong.

namespace signalbox::bench {

using Seconds = std::chrono::duration<double>;

struct Settings {
  /// Operations under way at once, each with one call in flight: chains of callbacks, or threads.
  std::size_t clients = 1024;
  bool blocking = false;
  std::size_t standing = 10'000;
  bool random_target = false;  ///< Wake any standing instance, and not the oldest.
  History history = History::none;
  unsigned actor_threads = 0;
  Seconds time{3};
  std::filesystem::path folder = ".";  ///< Stores are made in it, so its disk is what is measured.
};

/// Operations a second.
struct Workload {
  std::string_view name;
  double (*rate)(const Settings&);
};

/// The time that some work takes at two sizes.
struct Scale {
  std::string_view name;
  std::size_t small;
  std::size_t large;
  Seconds (*time)(const Settings&, std::size_t size);
};

std::span<const Workload> workloads();
std::span<const Scale> scales();

/// The rate of the `order` workload with no engine: bare actors and a synced group commit.
double floor_rate(const Settings& settings);

}  // namespace signalbox::bench
