#pragma once

#include "week.hpp"

#include <signalbox/simulation/summary.hpp>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

// Statistics whose size does not depend on how much they have seen.

namespace signalbox::simulation {

constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

struct Mean {
  double count = 0;
  double sum = 0;
  double max = 0;

  void add(double value) {
    ++count;
    sum += value;
    max = std::max(max, value);
  }
  void add(Seconds time) { add(time.count()); }
  [[nodiscard]] double value() const { return count > 0 ? sum / count : unmeasured; }
  [[nodiscard]] double greatest() const { return count > 0 ? max : unmeasured; }
};

/// Counts durations in buckets that are under 1% wide.
class Histogram {
 public:
  void add(Duration time) {
    const auto ticks = static_cast<std::uint64_t>(time.count());
    const auto shift =
        std::max<std::uint64_t>(std::bit_width(ticks), precision + 1) - precision - 1;
    const std::size_t bucket = (shift << precision) + (ticks >> shift);
    if (bucket >= counts_.size()) counts_.resize(bucket + 1);
    ++counts_[bucket];
    min_ = mean_.count == 0 ? time : std::min(min_, time);
    mean_.add(time);
  }

  [[nodiscard]] Spread spread() const {
    if (mean_.count == 0) {
      return {unmeasured, unmeasured, unmeasured, unmeasured, unmeasured, unmeasured};
    }
    return {mean_.value(),   Seconds{min_}.count(), percentile(0.5),
            percentile(0.9), percentile(0.99),      mean_.max};
  }

  /// Calls `visit(from, to, count)`, in seconds, for each bucket that has some.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
      if (counts_[bucket] > 0) visit(floor_of(bucket), floor_of(bucket + 1), counts_[bucket]);
    }
  }

 private:
  static constexpr unsigned precision = 7;

  static double floor_of(std::size_t bucket) {
    const std::size_t shift = std::max<std::size_t>(bucket >> precision, 1) - 1;
    return static_cast<double>((bucket - (shift << precision)) << shift) / 1000;
  }

  [[nodiscard]] double percentile(double share) const {
    double rest = share * mean_.count;
    double found = 0;
    for_each([&](double from, double to, std::uint64_t count) {
      if (rest > 0) found = (from + to) / 2;
      rest -= static_cast<double>(count);
    });
    return std::clamp(found, Seconds{min_}.count(), mean_.max);
  }

  std::vector<std::uint64_t> counts_;
  Mean mean_;
  Duration min_{};
};

/// Sums over the time of a run, in bins that double in width as it grows. From a day on, they are
/// whole days, and from a week on whole weeks, so that calendars leave no false pattern.
class Series {
 public:
  explicit Series(TimePoint start) : start_{start} {}

  /// Adds `weight` for each second between the two times that is within the hours.
  void add(TimePoint from, TimePoint to, double weight, const Week* hours = nullptr) {
    reach(to);
    for (auto bin = static_cast<std::size_t>((from - start_) / width_); from < to; ++bin) {
      const TimePoint end = std::min(to, start_ + width_ * static_cast<Duration::rep>(bin + 1));
      sums_[bin] +=
          weight * Seconds{hours != nullptr ? hours->working_time(from, end) : end - from}.count();
      from = end;
    }
  }

  /// Makes room up to that time. Series that have reached the same time have the same bins.
  void reach(TimePoint time) {
    while (time - start_ >= extent()) {
      const std::size_t factor = width_ == std::chrono::days{1} ? 7 : 2;
      for (std::size_t bin = 1; bin < sums_.size(); ++bin) {
        sums_[bin / factor] += std::exchange(sums_[bin], 0);
      }
      width_ *= static_cast<Duration::rep>(factor);
    }
  }

  [[nodiscard]] Duration width() const { return width_; }
  [[nodiscard]] double operator[](std::size_t bin) const { return sums_[bin]; }

 private:
  static constexpr Duration::rep most_bins = 200;

  /// A run of a few weeks is already shown in whole days.
  [[nodiscard]] Duration extent() const {
    const Duration full = width_ * most_bins;
    return width_ < std::chrono::days{1} ? std::min<Duration>(full, std::chrono::weeks{3}) : full;
  }

  TimePoint start_;
  Duration width_ = Duration{std::chrono::days{1}} / 1024;
  std::vector<double> sums_ = std::vector<double>(most_bins);
};

}  // namespace signalbox::simulation
