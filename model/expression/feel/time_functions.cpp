#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/feel/temporal.hpp"
#include "model/expression/text.hpp"

#include <fmt/core.h>

#include <array>

namespace signalbox::model::expression::feel {
namespace {

using namespace std::chrono_literals;
using temporal::from_written;

/// A date, a time or both, or text that spells them.
WrittenTime written(const Value& value) {
  return temporal::written_of(type_of(value) == Type::string ? temporal::read(value.get_string())
                                                             : value);
}

cctz::civil_day day_of(const Value& value) {
  if (const auto date = written(value).date) return *date;
  throw mismatch("a date", value);
}

std::int64_t argument_up_to(std::int64_t most, const Call& call, std::size_t index) {
  const std::int64_t whole = whole_argument(call, index);
  if (whole < 0 || whole > most) throw mismatch(fmt::format("0 to {}", most), call[index]);
  return whole;
}

Value date_from_parts(const Call& call) {
  const std::int64_t month = argument_up_to(12, call, 1);
  const std::int64_t day = argument_up_to(31, call, 2);
  const cctz::civil_day date{argument_up_to(9999, call, 0), month, day};
  return date.month() == month && date.day() == day ? from_written({date}) : Value();
}

Value time_from(const Call& call) {
  const bool is_text = type_of(call[0]) == Type::string;
  WrittenTime time =
      written(is_text && call.text(0).starts_with('T') ? Value(call.text(0).substr(1)) : call[0]);
  if (!time.time_of_day) return is_text ? Value() : from_written({{}, 0ms, 0s});
  time.date.reset();
  return from_written(std::move(time));
}

Value time_from_parts(const Call& call) {
  const auto second = number::as_whole(multiply(call[2], 1000));
  if (!second || *second < 0 || *second >= 60'000) return nullptr;
  WrittenTime time{.time_of_day = 1h * argument_up_to(23, call, 0) +
                                  1min * argument_up_to(59, call, 1) + Duration{*second}};
  if (!call[3].is_null()) {
    const Duration offset{temporal::length_of(call[3])};
    if (type_of(call[3]) != Type::day_duration || std::chrono::abs(offset) > 18h) return nullptr;
    time.offset = std::chrono::floor<std::chrono::seconds>(offset);
  }
  return from_written(std::move(time));
}

Value date_time_from(const Call& call) {
  WrittenTime time = written(call[0]);
  if (!time.date) return nullptr;
  time.time_of_day = time.time_of_day.value_or(0ms);
  return from_written(std::move(time));
}

/// The same instant in the zone, or at the offset, that the second argument names.
Value in_zone(const Call& call) {
  if (type_of(call[0]) != Type::date_time) return nullptr;
  const auto fixed = read_written_time(fmt::format("00:00{}", call.text(1)));
  const Zone zone = fixed && fixed->offset ? cctz::fixed_time_zone(*fixed->offset)
                                           : zone_named(std::string{call.text(1)});
  return temporal::from_instant(resolve(written(call[0]), zone), zone);
}

Value date_time_from_parts(const Call& call) {
  if (type_of(call[1]) == Type::string) return in_zone(call);
  if (type_of(call[1]) != Type::time) return nullptr;
  WrittenTime time = written(call[1]);
  time.date = day_of(call[0]);
  return from_written(std::move(time));
}

Value duration_from(const Call& call) {
  const Type type = type_of(call[0]);
  if (type == Type::day_duration || type == Type::month_duration) return call[0];
  return temporal::read_duration(call.text(0));
}

Value months_between(const Call& call) {
  const cctz::civil_day from = day_of(call[0]);
  const cctz::civil_day to = day_of(call[1]);
  std::int64_t months = cctz::civil_month{to} - cctz::civil_month{from};
  if (months > 0 && to.day() < from.day()) --months;
  if (months < 0 && to.day() > from.day()) ++months;
  return temporal::from_length(Type::month_duration, months);
}

Value now(const Call& call) {
  return temporal::from_instant(call.context().now(), call.context().zone());
}

std::string formatted(const Call& call, const std::string& format) {
  return cctz::format(format, resolve({day_of(call[0])}, {}), Zone{});
}

/// Zeebe's way to write a repeating interval for a timer.
Value cycle(const Call& call) {
  const Value& interval = call[call.size() - 1];
  const bool endless = call.size() == 1 || call[0].is_null();
  if (temporal::length_of(interval) < 0) return nullptr;
  return Value(fmt::format("R{}/{}", endless ? "" : std::to_string(whole_argument(call, 0)),
                           marked_text(interval)));
}

constexpr auto table = std::to_array<Builtin>({
    {"date", "from", [](const Call& c) { return from_written({day_of(c[0])}); }},
    {"date", "year, month, day", date_from_parts},
    {"time", "from", time_from},
    {"time", "hour, minute, second, offset?", time_from_parts},
    {"date and time", "from", date_time_from},
    {"date and time", "date, time", date_time_from_parts},
    {"date and time", "date, timezone", date_time_from_parts},
    {"duration", "from", duration_from},
    {"years and months duration", "from, to", months_between},
    {"now", "", now},
    {"today", "", [](const Call& c) { return from_written({day_of(now(c))}); }},
    {"day of week", "date", [](const Call& c) { return Value(formatted(c, "%A")); }},
    {"month of year", "date", [](const Call& c) { return Value(formatted(c, "%B")); }},
    {"day of year", "date", [](const Call& c) { return Value(cctz::get_yearday(day_of(c[0]))); }},
    {"week of year", "date", [](const Call& c) { return Value(std::stoi(formatted(c, "%V"))); }},
    {"last day of month", "date",
     [](const Call& c) {
       return from_written({cctz::civil_day{cctz::civil_month{day_of(c[0])} + 1} - 1});
     }},
    {"cycle", "interval", cycle},
    {"cycle", "repetitions, interval", cycle},
});

}  // namespace

std::span<const Builtin> time_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
