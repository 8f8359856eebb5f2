#pragma once

#include <signalbox/options.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  unsigned actor_threads = 1;
  bool manual_clock = false;
  Seconds time{3};
  std::size_t repeats = 3;
  std::size_t shrink = 1;              ///< Divides the sizes of all but workloads.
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

/// A figure that the engine is held to.
struct Limit {
  enum class Bound : std::uint8_t { at_least, at_most };

  std::string name;
  double figure;
  Bound bound;
  double target;
  std::string basis;  ///< What the figure was worked out from.

  [[nodiscard]] bool met() const {
    return bound == Bound::at_least ? figure >= target : figure <= target;
  }
};

/// What one operation takes through one interface, among few instances and among many.
struct Cost {
  std::string_view operation;
  std::string_view interface;
  Seconds small;
  Seconds large;
};

/// These two report each result as it comes.
void measure_limits(const Settings& settings, const std::function<void(const Limit&)>& report);
void measure_costs(const Settings& settings, std::size_t small, std::size_t large,
                   const std::function<void(std::span<const Cost>)>& report);

std::span<const Workload> workloads();
std::span<const Scale> scales();

/// The rate of the `order` workload with no engine: bare actors and a synced group commit.
double floor_rate(const Settings& settings);

inline Seconds time_of(const std::function<void()>& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - began;
}

/// Of all the program's threads together.
inline Seconds cpu_time_of(const std::function<void()>& work) {
  const std::clock_t before = std::clock();
  work();
  return Seconds{static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC};
}

/// The value that this part of the samples lies below. There must be one at least.
inline double quantile(std::vector<double> samples, double part) {
  std::ranges::sort(samples);
  const double place = part * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                   place - std::floor(place));
}

inline double median(std::vector<double> samples) {
  return quantile(std::move(samples), 0.5);
}

/// Names the measure in what it throws.
template <class Measure>
auto measured(std::string_view name, Measure measure) {
  try {
    return measure();
  } catch (const std::exception& error) {
    throw std::runtime_error{std::string{name} + ": " + error.what()};
  }
}

}  // namespace signalbox::bench
