#include "model/expression/feel/temporal.hpp"

#include "model/expression/feel/number.hpp"
#include "model/expression/text.hpp"

#include <fmt/core.h>

namespace signalbox::model::expression::feel::temporal {
namespace {

using namespace std::chrono_literals;
using std::chrono::floor;
using std::chrono::seconds;

constexpr Duration longest = std::chrono::years{9'999};
constexpr std::int64_t most_months = std::int64_t{12} * 9'999;

bool is_duration(Type type) {
  return type == Type::day_duration || type == Type::month_duration;
}

/// `.25` for 250 ms past a second.
std::string fraction_text(Duration time) {
  std::string text = fmt::format(".{:03}", (time % 1s).count());
  text.erase(text.find_last_not_of(".0") + 1);
  return text;
}

std::string clock_text(Duration time) {
  return fmt::format("{:02}:{:02}:{:02}{}", time / 1h, time / 1min % 60, time / 1s % 60,
                     fraction_text(time));
}

std::string offset_text(seconds offset) {
  if (offset == 0s) return "Z";
  const std::string clock = clock_text(std::chrono::abs(offset));
  return (offset < 0s ? '-' : '+') + clock.substr(0, offset % 1min == 0s ? 5 : 8);
}

std::string wall_text(const WrittenTime& written) {
  std::string text;
  if (const auto& date = written.date) {
    text = fmt::format("{:04}-{:02}-{:02}", date->year(), date->month(), date->day());
  }
  if (written.time_of_day) text += (written.date ? "T" : "") + clock_text(*written.time_of_day);
  return text;
}

std::string amount_text(std::int64_t count, char unit) {
  return count == 0 ? "" : fmt::format("{}{}", count, unit);
}

std::string month_duration_text(std::int64_t months) {
  if (months == 0) return "P0M";
  return (months < 0 ? "-P" : "P") + amount_text(std::abs(months) / 12, 'Y') +
         amount_text(std::abs(months) % 12, 'M');
}

std::string day_duration_text(Duration length, bool with_days) {
  if (length == 0ms) return "PT0S";
  Duration rest = std::chrono::abs(length);
  std::string text = length < 0ms ? "-P" : "P";
  if (with_days) {
    text += amount_text(rest / 24h, 'D');
    rest %= 24h;
  }
  if (rest != 0ms) text += 'T' + amount_text(rest / 1h, 'H') + amount_text(rest / 1min % 60, 'M');
  if (rest % 1min != 0ms) text += fmt::format("{}{}S", rest / 1s % 60, fraction_text(rest));
  return text;
}

bool is_placed(const WrittenTime& written) {
  return written.offset || !written.zone.empty();
}

/// Local times are not comparable with those that have an offset or a zone.
bool are_comparable(const Value& left, const Value& right) {
  return is_duration(type_of(left)) || is_placed(written_of(left)) == is_placed(written_of(right));
}

WrittenTime wall_clock(TimePoint instant, const Zone& zone) {
  const auto whole = floor<seconds>(instant);
  const auto local = zone.lookup(whole);
  const cctz::civil_day day{local.cs};
  return {day, seconds{local.cs - cctz::civil_second{day}} + (instant - whole),
          seconds{local.offset}};
}

Zone zone_of(const WrittenTime& written) {
  if (written.date && !written.zone.empty()) return zone_named(written.zone);
  return Zone{};
}

Value shifted(const Value& moment, Type unit, std::int64_t length) {
  WrittenTime written = written_of(moment);
  if (unit == Type::month_duration && !written.date) return nullptr;
  const Period period =
      unit == Type::month_duration ? Period{.months = length} : Period{.exact = Duration{length}};
  const bool follows_zone = written.date && !written.zone.empty();
  const WrittenTime start = follows_zone ? written : WrittenTime{written.date, written.time_of_day};
  const Zone zone = zone_of(written);
  const WrittenTime end = wall_clock(model::add(resolve(start, zone), period, zone), zone);
  if (written.date) written.date = end.date;
  if (written.time_of_day) written.time_of_day = end.time_of_day;
  if (follows_zone) written.offset = end.offset;
  return from_written(std::move(written));
}

Value duration_property(const Value& value, std::string_view name) {
  const std::int64_t length = length_of(value);
  if (type_of(value) == Type::month_duration) {
    if (name == "years") return length / 12;
    return name == "months" ? Value(length % 12) : Value();
  }
  if (name == "days") return Duration{length} / 24h;
  if (name == "hours") return Duration{length} / 1h % 24;
  if (name == "minutes") return Duration{length} / 1min % 60;
  return name == "seconds" ? Value(Duration{length} / 1s % 60) : Value();
}

Value date_property(cctz::civil_day date, std::string_view name) {
  if (name == "year") return date.year();
  if (name == "month") return date.month();
  if (name == "day") return date.day();
  return name == "weekday" ? Value(static_cast<int>(cctz::get_weekday(date)) + 1) : Value();
}

}  // namespace

Value from_written(WrittenTime written) {
  if (!written.time_of_day) written = {written.date};
  if (written.time_of_day == 24h) {
    written.time_of_day = 0ms;
    if (written.date) ++*written.date;
  }
  if (!written.zone.empty()) {
    const Zone zone = zone_named(written.zone);
    if (written.date) {
      std::string name = written.zone;
      written = wall_clock(resolve(written, zone), zone);
      written.zone = std::move(name);
    }
  }
  if (written.date && (written.date->year() < 0 || written.date->year() > 9999)) return nullptr;
  std::string text = wall_text(written);
  if (written.offset) text += offset_text(*written.offset);
  if (!written.zone.empty()) text += '[' + written.zone + ']';
  if (!written.date) return mark(Type::time, text);
  return mark(written.time_of_day ? Type::date_time : Type::date, text);
}

Value from_instant(TimePoint instant, const Zone& zone) {
  WrittenTime written = wall_clock(instant, zone);
  // cctz calls a bare offset `Fixed/...`.
  if (zone != Zone{} && !zone.name().starts_with("Fixed/")) written.zone = zone.name();
  return from_written(std::move(written));
}

Value from_length(Type type, const Value& length) {
  if (!length.is_number()) return nullptr;
  const auto whole = number::as_whole(number::round(length, 0, number::Rounding::down));
  const std::int64_t most = type == Type::month_duration ? most_months : longest.count();
  if (!whole || *whole > most || *whole < -most) return nullptr;
  // Hours, not days: to a timer, a day is a day of the calendar.
  return mark(type, type == Type::month_duration ? month_duration_text(*whole)
                                                 : day_duration_text(Duration{*whole}, false));
}

Value read_duration(std::string_view text) {
  const auto period = read_period(text);
  if (!period) return nullptr;
  const bool in_months = text.find_first_of("YM") < text.find('T');
  if (!in_months || (period->months == 0 && period->nominal() != 0ms)) {
    return from_length(Type::day_duration, period->nominal().count());
  }
  if (period->days != 0 || period->exact != 0ms) return nullptr;
  return from_length(Type::month_duration, period->months);
}

Value read(std::string_view text) {
  if (auto written = read_written_time(text)) return from_written(std::move(*written));
  return read_duration(text);
}

WrittenTime written_of(const Value& value) {
  if (is_temporal(type_of(value))) {
    if (auto written = read_written_time(marked_text(value))) return std::move(*written);
  }
  throw mismatch("a date or a time", value);
}

std::int64_t length_of(const Value& duration) {
  const Type type = type_of(duration);
  if (!is_duration(type)) throw mismatch("a duration", duration);
  const Period period = parse_period(marked_text(duration));
  return type == Type::month_duration ? period.months : period.exact.count();
}

std::string to_string(const Value& value) {
  const Type type = type_of(value);
  if (type == Type::day_duration) return day_duration_text(Duration{length_of(value)}, true);
  if (!marked_text(value).ends_with(']')) return std::string{marked_text(value)};
  const WrittenTime written = written_of(value);
  return wall_text(written) + '@' + written.zone;
}

std::int64_t position_of(const Value& value) {
  if (is_duration(type_of(value))) return length_of(value);
  return resolve(written_of(value), {}).time_since_epoch().count();
}

std::partial_ordering compare(const Value& left, const Value& right) {
  if (!are_comparable(left, right)) return std::partial_ordering::unordered;
  return position_of(left) <=> position_of(right);
}

Value add(const Value& left, const Value& right) {
  const Type a = type_of(left);
  const Type b = type_of(right);
  if (!is_temporal(a) || !is_temporal(b)) return nullptr;
  if (is_duration(a) && is_duration(b)) {
    return a == b ? from_length(a, length_of(left) + length_of(right)) : Value();
  }
  if (is_duration(b)) return shifted(left, b, length_of(right));
  return is_duration(a) ? shifted(right, a, length_of(left)) : Value();
}

Value subtract(const Value& left, const Value& right) {
  const Type type = type_of(right);
  if (is_duration(type)) return add(left, multiply(right, -1));
  if (!is_temporal(type) || type != type_of(left) || !are_comparable(left, right)) return nullptr;
  return from_length(Type::day_duration, position_of(left) - position_of(right));
}

Value multiply(const Value& left, const Value& right) {
  const Value& duration = left.is_number() ? right : left;
  const Value& factor = left.is_number() ? left : right;
  if (!is_duration(type_of(duration)) || !factor.is_number()) return nullptr;
  return from_length(type_of(duration), number::multiply(length_of(duration), factor));
}

Value divide(const Value& left, const Value& right) {
  const Type type = type_of(left);
  if (!is_duration(type)) return nullptr;
  if (right.is_number()) return from_length(type, number::divide(length_of(left), right));
  return type == type_of(right) ? number::divide(length_of(left), length_of(right)) : Value();
}

Value property(const Value& value, std::string_view name) {
  if (is_duration(type_of(value))) return duration_property(value, name);
  const WrittenTime written = written_of(value);
  if (const auto time = written.time_of_day) {
    if (name == "hour") return *time / 1h;
    if (name == "minute") return *time / 1min % 60;
    if (name == "second") return *time / 1s % 60;
  }
  if (name == "timezone" && !written.zone.empty()) return Value(written.zone);
  if (name == "time offset" && written.offset) {
    return from_length(Type::day_duration, Duration{*written.offset}.count());
  }
  return written.date ? date_property(*written.date, name) : Value();
}

}  // namespace signalbox::model::expression::feel::temporal
