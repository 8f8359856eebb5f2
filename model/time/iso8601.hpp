#pragma once

#include "model/time/zone.hpp"

#include <signalbox/time.hpp>

#include <cctz/civil_time.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace signalbox::model {

/// An ISO 8601 duration. Months and days follow the calendar, so their length varies.
struct Period {
  std::int64_t months = 0;  ///< A year is 12.
  std::int64_t days = 0;    ///< A week is 7.
  Duration exact{};

  [[nodiscard]] Period times(std::int64_t factor) const {
    return {months * factor, days * factor, exact * factor};
  }
  /// Its length with average months and 24-hour days.
  [[nodiscard]] Duration nominal() const;
  bool operator==(const Period&) const = default;
};

/// Reads `P1Y2M3W4DT5H6M7.5S` or any part of it, with a sign in front or on a number. Units from
/// weeks down may have fractions. Empty for any other text, and past 10,000 years in one unit.
std::optional<Period> read_period(std::string_view text);
/// The same, but throws `invalid_argument`.
Period parse_period(std::string_view text);

/// Moves by months (to the month's last day at most), then by days, keeping the zone's wall-clock
/// time, and then by the exact part.
TimePoint add(TimePoint from, const Period& period, const Zone& zone);

/// A date, a time of day or both, as written.
struct WrittenTime {
  std::optional<cctz::civil_day> date{};
  std::optional<Duration> time_of_day{};
  std::optional<std::chrono::seconds> offset{};  ///< East of UTC; `Z` is 0.
  std::string zone{};  ///< From `[Europe/Paris]` or `@Europe/Paris`; not looked up yet.
};

/// Reads `2030-01-31`, `10:15:30.5` or the two joined by `T` or a space, then an offset, a zone or
/// both. Separators may be left out after a date, and so may minutes and seconds. Empty for any
/// other text, and for a day or time that does not exist.
std::optional<WrittenTime> read_written_time(std::string_view text);

/// The instant meant: by its offset, else its own zone, else `zone`. A wall-clock time that occurs
/// twice is the first; one that is skipped moves on by the gap. Throws for an unknown zone.
TimePoint resolve(const WrittenTime& written, const Zone& zone);

/// Reads a date, or a date and time. Throws `invalid_argument`.
WrittenTime parse_date(std::string_view text);

}  // namespace signalbox::model
