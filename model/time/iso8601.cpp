#include "model/time/iso8601.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace signalbox::model {
namespace {

using namespace std::chrono_literals;
using std::chrono::floor;
using std::chrono::seconds;

/// Takes the parts of a text from its front.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }

  /// Takes one character if it is any of these.
  bool take(std::string_view any) {
    if (rest_.empty() || any.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int sign() {
    if (take("-")) return -1;
    take("+");
    return 1;
  }

  std::optional<std::int64_t> number(std::size_t fewest_digits, std::size_t most_digits) {
    if (!at_digit()) return std::nullopt;
    std::int64_t value = 0;
    const std::string_view window = rest_.substr(0, most_digits);
    const auto digits = static_cast<std::size_t>(
        std::from_chars(window.begin(), window.end(), value).ptr - window.begin());
    if (digits < fewest_digits) return std::nullopt;
    rest_.remove_prefix(digits);
    return value;
  }

  /// A decimal fraction of the unit, cut to milliseconds; zero if there is none.
  std::optional<Duration> fraction_of(Duration unit) {
    if (!take(".,")) return 0ms;
    if (!at_digit()) return std::nullopt;
    std::int64_t numerator = 0;
    std::int64_t denominator = 1;
    while (const auto digit = number(1, 1)) {
      if (denominator == std::nano::den) continue;
      numerator = (numerator * 10) + *digit;
      denominator *= 10;
    }
    // In two parts, since a year times nine digits would overflow.
    return (unit / denominator * numerator) + (unit % denominator * numerator / denominator);
  }

 private:
  std::string_view rest_;
};

struct Unit {
  std::string_view letters;
  bool after_t;
  Period size;
};

constexpr auto units = std::to_array<Unit>({
    {"Yy", false, {.months = 12}},
    {"Mm", false, {.months = 1}},
    {"Ww", false, {.days = 7}},
    {"Dd", false, {.days = 1}},
    {"Hh", true, {.exact = 1h}},
    {"Mm", true, {.exact = 1min}},
    {"Ss", true, {.exact = 1s}},
});

/// Takes a number of that unit, or takes nothing.
std::optional<Period> take_amount(Scanner& scanner, const Unit& unit) {
  constexpr Duration longest = std::chrono::years{10'000};
  Scanner ahead = scanner;
  const int sign = ahead.sign();
  const auto whole = ahead.number(1, 15);
  const auto fraction = ahead.fraction_of(unit.size.nominal());
  if (!whole || !fraction || !ahead.take(unit.letters)) return std::nullopt;
  if (*whole > longest / unit.size.nominal()) return std::nullopt;
  if (unit.size.months != 0 && *fraction != 0ms) return std::nullopt;
  scanner = ahead;
  Period amount = unit.size.times(*whole);
  amount.exact += *fraction;
  return amount.times(sign);
}

/// Adds the amounts on one side of the `T`. False if there is none.
bool take_amounts(Scanner& scanner, bool after_t, Period& sum) {
  bool any = false;
  for (const Unit& unit : units) {
    if (unit.after_t != after_t) continue;
    if (const auto amount = take_amount(scanner, unit)) {
      sum = {sum.months + amount->months, sum.days + amount->days, sum.exact + amount->exact};
      any = true;
    }
  }
  return any;
}

std::optional<cctz::civil_day> take_date(Scanner& scanner) {
  const auto year = scanner.number(4, 4);
  const bool dashes = scanner.take("-");
  const auto month = scanner.number(2, 2);
  if (dashes && !scanner.take("-")) return std::nullopt;
  const auto day = scanner.number(2, 2);
  if (!year || !month || !day) return std::nullopt;
  const cctz::civil_day date{*year, *month, *day};
  if (date.month() != *month || date.day() != *day) return std::nullopt;
  return date;
}

/// `hh[:mm[:ss]]`, with or without the colons; the last part may have a fraction.
std::optional<Duration> take_clock(Scanner& scanner) {
  Duration sum{};
  for (const Duration unit : std::array<Duration, 3>{1h, 1min, 1s}) {
    const auto count = scanner.number(2, 2);
    const auto fraction = scanner.fraction_of(unit);
    if (!count || *count > 59 || !fraction) return std::nullopt;
    sum += (unit * *count) + *fraction;
    if (unit == 1s || !(scanner.take(":") || scanner.at_digit())) break;
  }
  return sum <= 24h ? std::optional{sum} : std::nullopt;
}

/// Reads the offset and zone that end a text. False if something else is left.
bool take_place(Scanner& scanner, WrittenTime& written) {
  if (scanner.take("Zz")) {
    written.offset = 0s;
  } else if (scanner.rest().starts_with('+') || scanner.rest().starts_with('-')) {
    const int sign = scanner.sign();
    const auto size = take_clock(scanner);
    if (!size || *size > 18h) return false;
    written.offset = floor<seconds>(*size) * sign;
  }
  if (scanner.rest().empty()) return true;
  if (scanner.take("@")) {
    written.zone = scanner.rest();
  } else if (scanner.take("[") && scanner.rest().ends_with(']')) {
    written.zone = scanner.rest().substr(0, scanner.rest().size() - 1);
  }
  return !written.zone.empty();
}

}  // namespace

Duration Period::nominal() const {
  return std::chrono::months{months} + std::chrono::days{days} + exact;
}

std::optional<Period> read_period(std::string_view text) {
  Scanner scanner{trimmed(text)};
  const int sign = scanner.sign();
  if (!scanner.take("Pp")) return std::nullopt;
  Period sum;
  bool complete = take_amounts(scanner, false, sum);
  if (scanner.take("Tt")) complete = take_amounts(scanner, true, sum);
  if (!complete || !scanner.rest().empty()) return std::nullopt;
  return sum.times(sign);
}

Period parse_period(std::string_view text) {
  if (const auto period = read_period(text)) return *period;
  throw refusal(ErrorCode::invalid_argument,
                "expected an ISO 8601 duration such as PT15M, found {}", excerpt(text));
}

TimePoint add(TimePoint from, const Period& period, const Zone& zone) {
  if (period.months == 0 && period.days == 0) return from + period.exact;
  const auto whole = floor<seconds>(from);
  const cctz::civil_second wall = cctz::convert(whole, zone);
  const cctz::civil_month month = cctz::civil_month{wall} + period.months;
  const cctz::civil_day day =
      std::min(cctz::civil_day{month} + (wall.day() - 1), cctz::civil_day{month + 1} - 1);
  const auto since_midnight = wall - cctz::civil_second{cctz::civil_day{wall}};
  return zone.lookup(cctz::civil_second{day + period.days} + since_midnight).pre + (from - whole) +
         period.exact;
}

std::optional<WrittenTime> read_written_time(std::string_view text) {
  text = trimmed(text);
  Scanner scanner{text};
  WrittenTime written;
  const bool time_only = text.find(':') == 2;
  if (!time_only) {
    written.date = take_date(scanner);
    if (!written.date) return std::nullopt;
  }
  if (time_only || scanner.take("Tt ")) {
    written.time_of_day = take_clock(scanner);
    if (!written.time_of_day) return std::nullopt;
  }
  if (!take_place(scanner, written)) return std::nullopt;
  return written;
}

TimePoint resolve(const WrittenTime& written, const Zone& zone) {
  const Duration time_of_day = written.time_of_day.value_or(0ms);
  const cctz::civil_second wall = cctz::civil_second{written.date.value_or(cctz::civil_day{})} +
                                  floor<seconds>(time_of_day).count();
  const Duration fraction = time_of_day % 1s;
  if (written.offset) {
    return TimePoint{seconds{wall - cctz::civil_second{}} - *written.offset + fraction};
  }
  return (written.zone.empty() ? zone : zone_named(written.zone)).lookup(wall).pre + fraction;
}

WrittenTime parse_date(std::string_view text) {
  if (auto written = read_written_time(text); written && written->date) return *std::move(written);
  throw refusal(ErrorCode::invalid_argument,
                "expected an ISO 8601 date such as 2030-01-31T09:00:00Z, found {}", excerpt(text));
}

Zone zone_named(const std::string& name) {
  // cctz would also open a path, and any file with it; and it keeps each name that it is given.
  constexpr std::size_t longest = 64;
  const bool is_name = name.size() <= longest && !name.starts_with('/') &&
                       name.find_first_of(".:") == std::string::npos;
  Zone zone;
  if (is_name && cctz::load_time_zone(name, &zone)) return zone;
  throw refusal(ErrorCode::invalid_argument,
                "expected an IANA time zone such as Europe/Paris, found {}", excerpt(name));
}

}  // namespace signalbox::model

namespace signalbox {

std::string format_time(TimePoint time) {
  const bool whole = time == std::chrono::floor<std::chrono::seconds>(time);
  return cctz::format(whole ? "%E4Y-%m-%dT%H:%M:%SZ" : "%E4Y-%m-%dT%H:%M:%E3SZ", time,
                      model::Zone{});
}

TimePoint parse_time(std::string_view text) {
  return model::resolve(model::parse_date(text), {});
}

TimePoint time_after(TimePoint from, std::string_view duration) {
  return model::add(from, model::parse_period(duration), {});
}

}  // namespace signalbox
