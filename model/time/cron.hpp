#pragma once

#include "model/time/zone.hpp"

#include <signalbox/time.hpp>

#include <cctz/civil_time.h>

#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

namespace signalbox::model {

/// A cron expression of Quartz or Spring: second, minute, hour, day of the month, month, day of
/// the week and an optional year; or a macro such as `@daily`. docs/timers.md has the syntax.
class Cron {
 public:
  /// Throws `invalid_argument`, naming the field at fault.
  explicit Cron(std::string_view text);

  /// The first tick after `time`. A wall-clock time that the zone skips ticks at the end of the
  /// gap; one that it repeats ticks once, unless every hour is allowed.
  [[nodiscard]] std::optional<TimePoint> after(TimePoint time, const Zone& zone) const;

  /// The allowed values of a field, counted from its lowest.
  using Values = std::bitset<256>;

 private:
  /// `15W`, `L`, `L-3` or `LW`.
  struct MonthDay {
    int day = 0;  ///< From 1 at the month's start; from 0 down at its end.
    bool nearest_weekday = false;
  };
  /// `FRI#2` or `FRIL`.
  struct NthWeekday {
    int weekday = 0;  ///< Sunday is 0.
    int nth = 0;      ///< 0 for the last.
  };

  void read_month_day(std::string_view item);
  void read_weekday(std::string_view item, bool quartz);
  [[nodiscard]] bool allows_month_day(cctz::civil_day day) const;
  [[nodiscard]] bool allows_weekday(cctz::civil_day day) const;
  [[nodiscard]] std::optional<cctz::civil_second> first_from(cctz::civil_second wall) const;
  [[nodiscard]] std::optional<TimePoint> search(cctz::civil_second wall, TimePoint time,
                                                const Zone& zone) const;

  Values seconds_, minutes_, hours_, days_, months_, weekdays_;
  std::optional<Values> years_;
  std::vector<MonthDay> month_days_;
  std::vector<NthWeekday> nth_weekdays_;
};

}  // namespace signalbox::model
