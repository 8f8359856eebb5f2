#pragma once

#include <signalbox/simulation/parameters.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace signalbox::simulation {

/// A stream of random numbers (SplitMix64). Each purpose has its own, so that two runs with one
/// seed meet the same arrivals and durations wherever their parameters agree.
class Chance {
 public:
  using result_type = std::uint64_t;

  Chance() = default;
  Chance(std::uint64_t seed, std::string_view purpose, std::string_view subject = {});

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()();

  /// From 0 up to but not including 1.
  double share();
  bool happens(double probability) { return probability > 0 && share() < probability; }
  /// An index, as likely as its weight. With no weight above 0, each is as likely as the others.
  std::size_t pick(std::span<const double> weights);
  double number(const Distribution& distribution);
  Duration time(const Distribution& distribution);
  /// `present` is the attribute's value so far, if it has one.
  Value value(const Attribute& attribute, std::uint64_t sequence, const Value* present = nullptr);

 private:
  double unbounded(const Distribution& distribution);
  const Value& option(const std::vector<Attribute::Option>& options);

  std::uint64_t state_ = 0;
};

/// No single duration is longer, so that sums of them stay far from the clock's limits.
constexpr Seconds longest_duration = std::chrono::years{100};

/// The longest time that it gives, or for one with no maximum a time far out in its tail.
Duration greatest(const Distribution& distribution);

inline Duration rounded(Seconds time) {
  return std::chrono::round<Duration>(std::min(time, longest_duration));
}

}  // namespace signalbox::simulation
