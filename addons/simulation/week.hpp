#pragma once

#include <signalbox/simulation/parameters.hpp>

#include <algorithm>
#include <vector>

namespace signalbox::simulation {

/// The working hours of a calendar, which repeat each week. Each question is one search among them.
class Week {
 public:
  /// Round the clock.
  Week() = default;

  /// The periods are in local time, which is `offset` ahead of UTC. One at least has hours.
  Week(const std::vector<Period>& periods, Duration offset) : origin_{a_sunday - offset} {
    std::vector<Shift> pieces;
    for (const Period& period : periods) add_pieces(period, pieces);
    std::ranges::sort(pieces, {}, &Shift::begin);
    shifts_.clear();
    for (const Shift& piece : pieces) {
      if (!shifts_.empty() && piece.begin <= shifts_.back().end) {
        shifts_.back().end = std::max(shifts_.back().end, piece.end);
      } else {
        shifts_.push_back({piece.begin, piece.end, shifts_.empty() ? Duration{} : hours()});
      }
    }
  }

  [[nodiscard]] Duration working_time(TimePoint from, TimePoint to) const {
    return worked_by(to) - worked_by(from);
  }

  /// The first moment of work at or after `time`.
  [[nodiscard]] TimePoint next_work(TimePoint time) const { return after(time, tick) - tick; }

  /// When that much work is done, if it begins at `start` and pauses outside the hours.
  [[nodiscard]] TimePoint after(TimePoint start, Duration work) const {
    if (work == Duration::zero() || hours() == week) return start + work;
    const Duration last = worked_by(start) + work - tick;
    const Duration within = last % hours();
    const Shift& shift = *std::prev(std::ranges::upper_bound(shifts_, within, {}, &Shift::before));
    return origin_ + last / hours() * week + shift.begin + (within - shift.before) + tick;
  }

 private:
  struct Shift {
    Duration begin{};
    Duration end{};
    Duration before{};  ///< The working time of the week's earlier shifts.
  };

  static constexpr Duration tick{1};
  static constexpr Duration day = std::chrono::days{1};
  static constexpr Duration week = std::chrono::weeks{1};
  /// Before any run starts.
  static constexpr TimePoint a_sunday = std::chrono::sys_days{std::chrono::year{1} / 1 / 7};

  static void add_pieces(const Period& period, std::vector<Shift>& pieces) {
    if (period.begin == period.end) return;
    for (std::chrono::weekday on = period.from;; ++on) {
      const Duration midnight = day * on.c_encoding();
      const Duration end = midnight + period.end + (period.end < period.begin ? day : Duration{});
      pieces.push_back({midnight + period.begin, std::min(end, week)});
      if (end > week) pieces.push_back({Duration{}, end - week});
      if (on == period.to) return;
    }
  }

  [[nodiscard]] Duration hours() const {
    return shifts_.back().before + (shifts_.back().end - shifts_.back().begin);
  }

  [[nodiscard]] Duration worked_by(TimePoint time) const {
    const Duration within = (time - origin_) % week;
    const Duration earlier_weeks = (time - origin_) / week * hours();
    const auto next = std::ranges::upper_bound(shifts_, within, {}, &Shift::begin);
    if (next == shifts_.begin()) return earlier_weeks;
    const Shift& shift = *std::prev(next);
    return earlier_weeks + shift.before + (std::min(within, shift.end) - shift.begin);
  }

  TimePoint origin_ = a_sunday;
  std::vector<Shift> shifts_{{Duration{}, week}};
};

}  // namespace signalbox::simulation
