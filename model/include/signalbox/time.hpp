#pragma once

#include <chrono>
#include <string>
#include <string_view>

// Times are UTC, to the millisecond. Any thread may call these functions.

namespace signalbox {

using Duration = std::chrono::milliseconds;
using TimePoint = std::chrono::sys_time<Duration>;

/// ISO 8601 in UTC: `2030-01-01T00:00:00Z`, with milliseconds only if there are some.
std::string format_time(TimePoint time);

/// Reads an ISO 8601 date, or date and time, as UTC if it has no offset.
/// Throws `invalid_argument`.
TimePoint parse_time(std::string_view text);

/// The time that lies an ISO 8601 duration, such as `PT15M` or `P1M`, after `from` in UTC.
/// Throws `invalid_argument`.
TimePoint time_after(TimePoint from, std::string_view duration);

}  // namespace signalbox
