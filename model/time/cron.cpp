#include "model/time/cron.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <string>
#include <utility>

namespace signalbox::model {
namespace {

using namespace std::chrono_literals;
constexpr auto npos = std::string_view::npos;

struct Field {
  std::string_view label;
  int lowest;
  int highest;
  std::string_view names{};  ///< Three letters for each value, from the lowest.
};

constexpr std::string_view weekday_names = "SUNMONTUEWEDTHUFRISAT";
constexpr Field second_field{"second", 0, 59};
constexpr Field minute_field{"minute", 0, 59};
constexpr Field hour_field{"hour", 0, 23};
constexpr Field day_field{"day of the month", 1, 31};
constexpr Field month_field{"month", 1, 12, "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"};
constexpr Field quartz_weekday_field{"day of the week", 1, 7, weekday_names};
constexpr Field spring_weekday_field{"day of the week", 0, 7, weekday_names};
constexpr Field year_field{"year", 1970, 2199};

std::string_view without_macro(std::string_view text) {
  constexpr auto macros = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"@YEARLY", "0 0 0 1 1 *"},
      {"@ANNUALLY", "0 0 0 1 1 *"},
      {"@MONTHLY", "0 0 0 1 * *"},
      {"@WEEKLY", "0 0 0 * * SUN"},
      {"@DAILY", "0 0 0 * * *"},
      {"@MIDNIGHT", "0 0 0 * * *"},
      {"@HOURLY", "0 0 * * * *"},
  });
  for (const auto& [macro, meaning] : macros) {
    if (text == macro) return meaning;
  }
  return text;
}

/// A run of separators counts as one, and there is always a part.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start != npos;) {
    const auto end = text.find_first_of(separators, start);
    parts.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

int read_value(std::string_view text, const Field& field) {
  if (const auto at = field.names.find(text); text.size() == 3 && at != npos && at % 3 == 0) {
    return field.lowest + static_cast<int>(at / 3);
  }
  int value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault == std::errc{} && end == text.end() && value >= field.lowest &&
      value <= field.highest) {
    return value;
  }
  throw refusal(ErrorCode::invalid_argument, "expected a cron {} from {} to {}, found {}",
                field.label, field.lowest, field.highest, excerpt(text));
}

/// `*`, `5`, `5-10` or `22-2`, each with an optional step.
Cron::Values read_range(std::string_view item, const Field& field) {
  const int size = field.highest - field.lowest + 1;
  const auto slash = item.find('/');
  const int step = slash == npos ? 1 : read_value(item.substr(slash + 1), {"step", 1, size});
  const std::string_view range = item.substr(0, slash);
  // Spring's week has Sunday at both ends, but starts on Monday and wraps after seven days.
  const bool is_week = field.names == weekday_names;
  const int cycle = is_week ? 7 : size;
  int first = is_week ? 1 : field.lowest;
  int last = field.highest;
  if (range != "*" && range != "?" && slash != 0) {
    const auto dash = range.find('-');
    first = read_value(range.substr(0, dash), field);
    if (dash != npos) {
      last = read_value(range.substr(dash + 1), field);
    } else if (slash == npos) {
      last = first;
    }
  }
  if (last < first) last += cycle;
  Cron::Values values;
  for (int value = first; value <= last; value += step) {
    values.set(static_cast<std::size_t>((value - field.lowest) % cycle));
  }
  return values;
}

Cron::Values read_list(std::string_view list, const Field& field) {
  Cron::Values values;
  for (const std::string_view item : split(list, ",")) values |= read_range(item, field);
  return values;
}

bool allows(const Cron::Values& values, cctz::year_t index) {
  return index >= 0 && std::cmp_less(index, values.size()) &&
         values[static_cast<std::size_t>(index)];
}

/// Sunday is 0.
int weekday_of(cctz::civil_day day) {
  return (static_cast<int>(cctz::get_weekday(day)) + 1) % 7;
}

cctz::civil_day last_of_month(cctz::civil_day day) {
  return cctz::civil_day{cctz::civil_month{day} + 1} - 1;
}

/// The nearest day from Monday to Friday in the same month.
cctz::civil_day nearest_weekday(cctz::civil_day day) {
  switch (cctz::get_weekday(day)) {
    case cctz::weekday::saturday: return day.day() == 1 ? day + 2 : day - 1;
    case cctz::weekday::sunday: return day == last_of_month(day) ? day - 2 : day + 1;
    default: return day;
  }
}

}  // namespace

Cron::Cron(std::string_view text) {
  std::string upper{trimmed(text)};
  for (char& letter : upper) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  const auto fields = split(without_macro(upper), " \t\r\n");
  if (fields.size() != 6 && fields.size() != 7) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected an ISO 8601 cycle such as R3/PT15M, or cron of 6 or 7 fields that "
                  "starts with the seconds, such as 0 0 9 * * ?, found {}",
                  excerpt(text));
  }
  seconds_ = read_list(fields[0], second_field);
  minutes_ = read_list(fields[1], minute_field);
  hours_ = read_list(fields[2], hour_field);
  for (const std::string_view item : split(fields[3], ",")) read_month_day(item);
  months_ = read_list(fields[4], month_field);
  // Quartz takes a day of the week only beside a `?`.
  for (const std::string_view item : split(fields[5], ",")) read_weekday(item, fields[3] == "?");
  if (fields.size() == 7 && fields[6] != "*") years_ = read_list(fields[6], year_field);
}

void Cron::read_month_day(std::string_view item) {
  const bool weekday = item.ends_with('W');
  if (weekday) item.remove_suffix(1);
  if (item == "L") {
    month_days_.push_back({0, weekday});
  } else if (item.starts_with("L-")) {
    month_days_.push_back({-read_value(item.substr(2), {"offset from L", 0, 30}), weekday});
  } else if (weekday) {
    month_days_.push_back({read_value(item, day_field), true});
  } else {
    days_ |= read_range(item, day_field);
  }
}

void Cron::read_weekday(std::string_view item, bool quartz) {
  const Field& field = quartz ? quartz_weekday_field : spring_weekday_field;
  const auto weekday = [&](std::size_t length) {
    return (read_value(item.substr(0, length), field) - field.lowest) % 7;
  };
  if (item == "L") {
    weekdays_ |= read_range("SAT", field);
  } else if (item.ends_with('L')) {
    nth_weekdays_.push_back({weekday(item.size() - 1), 0});
  } else if (const auto hash = item.find('#'); hash != npos) {
    nth_weekdays_.push_back({weekday(hash), read_value(item.substr(hash + 1), {"week", 1, 5})});
  } else {
    weekdays_ |= read_range(item, field);
  }
}

bool Cron::allows_month_day(cctz::civil_day day) const {
  return allows(days_, day.day() - 1) || std::ranges::any_of(month_days_, [&](MonthDay rule) {
           const cctz::civil_day meant = rule.day > 0
                                             ? cctz::civil_day{day.year(), day.month(), rule.day}
                                             : last_of_month(day) + rule.day;
           return meant.month() == day.month() &&
                  day == (rule.nearest_weekday ? nearest_weekday(meant) : meant);
         });
}

bool Cron::allows_weekday(cctz::civil_day day) const {
  const int weekday = weekday_of(day);
  return allows(weekdays_, weekday) || std::ranges::any_of(nth_weekdays_, [&](NthWeekday rule) {
           return rule.weekday == weekday &&
                  (rule.nth == 0 ? day + 7 > last_of_month(day) : (day.day() + 6) / 7 == rule.nth);
         });
}

std::optional<cctz::civil_second> Cron::first_from(cctz::civil_second wall) const {
  // The rarest day, 29 February on a given day of the week, comes within 40 years.
  const cctz::year_t last_year = years_ ? year_field.highest : wall.year() + 40;
  while (wall.year() <= last_year) {
    const cctz::civil_day day{wall};
    if (years_ && !allows(*years_, wall.year() - year_field.lowest)) {
      wall = cctz::civil_year{wall} + 1;
    } else if (!allows(months_, wall.month() - 1)) {
      wall = cctz::civil_month{wall} + 1;
    } else if (!allows_month_day(day) || !allows_weekday(day)) {
      wall = day + 1;
    } else if (!allows(hours_, wall.hour())) {
      wall = cctz::civil_hour{wall} + 1;
    } else if (!allows(minutes_, wall.minute())) {
      wall = cctz::civil_minute{wall} + 1;
    } else if (!allows(seconds_, wall.second())) {
      ++wall;
    } else {
      return wall;
    }
  }
  return std::nullopt;
}

std::optional<TimePoint> Cron::search(cctz::civil_second wall, TimePoint time,
                                      const Zone& zone) const {
  for (auto match = first_from(wall); match; match = first_from(*match + 1)) {
    const auto instants = zone.lookup(*match);
    if (instants.kind == Zone::civil_lookup::SKIPPED) return instants.trans;
    if (instants.pre > time) return instants.pre;
    if (hours_.count() == 24) return instants.post;
  }
  return std::nullopt;
}

std::optional<TimePoint> Cron::after(TimePoint time, const Zone& zone) const {
  const cctz::civil_second wall = cctz::convert(time, zone);
  const auto tick = search(wall + 1, time, zone);
  // While the clock is about to go back, wall-clock times before this one are still to come.
  const auto here = zone.lookup(wall);
  const bool passes_again = here.kind == Zone::civil_lookup::REPEATED && time < here.trans &&
                            (!tick || *tick >= here.trans);
  return passes_again ? search(cctz::convert(here.trans, zone), here.trans - 1ms, zone) : tick;
}

}  // namespace signalbox::model
