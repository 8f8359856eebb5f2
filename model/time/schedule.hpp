#pragma once

#include "model/time/zone.hpp"

#include <signalbox/time.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace signalbox::model {

enum class TimerKind : std::uint8_t {
  date,
  duration,
  cycle,  ///< An ISO 8601 repeating interval, or cron.
  any,    ///< Told from the text, as in CMMN.
  /// A cycle as Flowable reads it: `R3/PT1H/end` counts from now and stops at that end, where
  /// ISO 8601 counts back from it. So does `any`.
  flowable_cycle,
};

/// When a timer fires. Each function throws `Error` for a text that is not of its kind.
struct Schedule {
  TimerKind kind = TimerKind::any;
  std::string text{};
  TimePoint origin{};              ///< When the timer was set.
  std::optional<TimePoint> end{};  ///< Flowable's `endDate`: no tick is later.

  /// Empty if it never fires. A date in the past is due at once; a cycle that started in the past
  /// keeps to its own schedule.
  [[nodiscard]] std::optional<TimePoint> first(const Zone& zone) const;
  /// The first tick after `now`, so that missed ticks fire once, together. Empty if none is left.
  [[nodiscard]] std::optional<TimePoint> next(TimePoint now, const Zone& zone) const;
};

}  // namespace signalbox::model
