#include "model/time/schedule.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"
#include "model/time/cron.hpp"
#include "model/time/iso8601.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

namespace signalbox::model {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

/// An ISO 8601 interval: `[Rn/]` and then a period, two of start, period and end, or all three.
struct Interval {
  std::int64_t repeats = 1;
  std::optional<TimePoint> start{};
  Period period{};
  std::optional<TimePoint> end{};
  Zone zone{};  ///< Whose calendar the period follows.
};

bool starts_with_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) == 0;
}

bool is_period(std::string_view text) {
  return starts_with_any(text, "Pp+-");
}

bool is_repeating(std::string_view text) {
  return starts_with_any(text, "Rr");
}

/// Splits at each slash that is not part of a zone's name.
std::vector<std::string_view> parts_of(std::string_view text) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  bool in_zone = false;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == '/' && !in_zone)) {
      parts.push_back(trimmed(text.substr(start, at - start)));
      start = at + 1;
    } else if (text[at] == '[' || text[at] == ']') {
      in_zone = text[at] == '[';
    }
  }
  return parts;
}

Error bad_cycle(std::string_view expected, std::string_view text) {
  return refusal(ErrorCode::invalid_argument, "expected {}, found {}", expected, excerpt(text));
}

std::int64_t read_repeats(std::string_view part) {
  const std::string_view digits = part.substr(1);
  if (digits.empty() || digits == "-1") return endless;
  std::uint32_t repeats = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), repeats);
  if (fault != std::errc{} || end != digits.end()) {
    throw bad_cycle("R or a number of repeats such as R3", part);
  }
  return repeats;
}

Interval read_interval(std::string_view text, const Zone& zone) {
  const auto parts = parts_of(text);
  Interval interval{.zone = zone};
  auto part = parts.begin();
  const auto take_date = [&] {
    const WrittenTime written = parse_date(*part++);
    if (!written.zone.empty()) interval.zone = zone_named(written.zone);
    return resolve(written, zone);
  };
  if (is_repeating(*part)) interval.repeats = read_repeats(*part++);
  if (parts.end() - part > 1 && !is_period(*part)) interval.start = take_date();
  if (part == parts.end()) throw bad_cycle("an ISO 8601 cycle such as R3/PT15M", text);
  if (interval.start && !is_period(*part)) {
    interval.period.exact = take_date() - *interval.start;
  } else {
    interval.period = parse_period(*part++);
    if (part != parts.end()) interval.end = take_date();
  }
  if (part != parts.end()) throw bad_cycle("at most a start, a duration and an end", text);
  return interval;
}

/// The times `anchor + k * period`, for each k from `first` to `last`. Multiplying keeps a monthly
/// cycle on the 31st after it has passed February.
struct Ticks {
  TimePoint anchor;
  const Interval& interval;
  std::int64_t first;
  std::int64_t last;

  [[nodiscard]] TimePoint at(std::int64_t k) const {
    return add(anchor, interval.period.times(k), interval.zone);
  }

  [[nodiscard]] std::optional<TimePoint> after(TimePoint time) const {
    // The calendar strays from the nominal length by a few days at most, so this is a step or two.
    std::int64_t k = std::max(first, (time - anchor) / interval.period.nominal());
    while (k > first && at(k - 1) > time) --k;
    while (at(k) <= time) ++k;
    return k <= last ? std::optional{at(k)} : std::nullopt;
  }
};

std::optional<TimePoint> not_after(std::optional<TimePoint> tick, std::optional<TimePoint> end) {
  return tick && end && *tick > *end ? std::nullopt : tick;
}

Ticks ticks_of(const Interval& interval, const Schedule& schedule) {
  if (interval.start && *interval.start > schedule.origin) {
    return {*interval.start, interval, 0, interval.repeats - 1};
  }
  if (!interval.start && interval.end && schedule.kind == TimerKind::cycle) {
    return {*interval.end, interval, 1 - interval.repeats, 0};
  }
  return {interval.start.value_or(schedule.origin), interval, 1, interval.repeats};
}

std::optional<TimePoint> tick_after(const Schedule& schedule, TimePoint time, const Zone& zone) {
  const std::string_view text = trimmed(schedule.text);
  if (!is_repeating(text)) return Cron{text}.after(time, zone);
  const Interval interval = read_interval(text, zone);
  const Period& period = interval.period;
  if (period == Period{} || period.months < 0 || period.days < 0 || period.exact < 0ms) {
    throw bad_cycle("a cycle whose period is longer than zero", text);
  }
  return not_after(ticks_of(interval, schedule).after(time), interval.end);
}

/// When a timer that fires once is due.
TimePoint due_time(const Schedule& schedule, const Zone& zone) {
  const std::string_view text = trimmed(schedule.text);
  const bool is_date = schedule.kind == TimerKind::date ||
                       (schedule.kind == TimerKind::any && parts_of(text).size() == 1);
  if (is_date && !is_period(text)) return resolve(parse_date(text), zone);
  if (const auto period = read_period(text)) return add(schedule.origin, *period, zone);
  const Interval interval = read_interval(text, zone);
  if (interval.end) return *interval.end;
  return add(interval.start.value_or(schedule.origin), interval.period, interval.zone);
}

bool is_cycle(const Schedule& schedule) {
  if (schedule.kind != TimerKind::any) {
    return schedule.kind == TimerKind::cycle || schedule.kind == TimerKind::flowable_cycle;
  }
  const std::string_view text = trimmed(schedule.text);
  return starts_with_any(text, "Rr@") || std::ranges::count(text, ' ') >= 4;
}

}  // namespace

std::optional<TimePoint> Schedule::first(const Zone& zone) const {
  return not_after(is_cycle(*this) ? tick_after(*this, origin, zone) : due_time(*this, zone), end);
}

std::optional<TimePoint> Schedule::next(TimePoint now, const Zone& zone) const {
  if (!is_cycle(*this)) return std::nullopt;
  return not_after(tick_after(*this, std::max(now, origin), zone), end);
}

}  // namespace signalbox::model
