#include "model/expression/feel/number.hpp"

#include "model/expression/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace signalbox::model::expression::feel::number {
namespace {

__extension__ using Wide = __int128;

constexpr Wide power_of_ten(int exponent) {
  Wide power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

/// Digits below this can take one more, and two of them can still be added.
constexpr Wide roomy = power_of_ten(36);

Wide magnitude(Wide digits) {
  return digits < 0 ? -digits : digits;
}

/// digits * 10^exponent
struct Decimal {
  Wide digits = 0;
  int exponent = 0;

  /// Appends zeros until the exponent is down to `lowest`, or there is no more room.
  void pad_to(int lowest) {
    for (; exponent > lowest && magnitude(digits) < roomy; --exponent) digits *= 10;
  }
};

Decimal to_decimal(const Value& value) {
  if (value.is_int64()) return {value.get_int64()};
  if (value.is_uint64()) return {value.get_uint64()};
  if (!std::isfinite(value.get_double())) throw mismatch("a finite number", value);
  const std::string text = fmt::format("{}", std::abs(value.get_double()));
  const std::size_t end = std::min(text.find('e'), text.size());
  Decimal decimal{.exponent = end < text.size() ? std::stoi(text.substr(end + 1)) : 0};
  for (std::size_t at = 0; at < end; ++at) {
    if (text[at] == '.') {
      decimal.exponent -= static_cast<int>(end - at - 1);
    } else {
      decimal.digits = decimal.digits * 10 + (text[at] - '0');
    }
  }
  if (value.get_double() < 0) decimal.digits = -decimal.digits;
  return decimal;
}

Value from_decimal(Decimal decimal) {
  if (decimal.digits == 0) return 0;
  for (; decimal.exponent < 0 && decimal.digits % 10 == 0; ++decimal.exponent) decimal.digits /= 10;
  decimal.pad_to(0);
  const auto whole = static_cast<std::int64_t>(decimal.digits);
  if (decimal.exponent == 0 && whole == decimal.digits) return whole;
  auto nearest = read_number(fmt::format("{}e{}", decimal.digits, decimal.exponent));
  if (nearest) return std::move(*nearest);
  return decimal.exponent < 0 ? Value(0) : Value();
}

/// Gives both one exponent. Digits too small to matter beside the other's are dropped.
void align(Decimal& left, Decimal& right) {
  left.pad_to(right.exponent);
  right.pad_to(left.exponent);
  Decimal& finer = left.exponent < right.exponent ? left : right;
  for (const int goal = std::max(left.exponent, right.exponent); finer.exponent < goal;) {
    finer = {finer.digits / 10, finer.exponent + 1};
  }
}

Value sum(Decimal left, Decimal right) {
  align(left, right);
  return from_decimal({left.digits + right.digits, left.exponent});
}

long double to_real(const Value& value) {
  const Decimal decimal = to_decimal(value);
  const auto digits = static_cast<long double>(decimal.digits);
  const long double scale = std::pow(10.0L, std::abs(decimal.exponent));
  return decimal.exponent < 0 ? digits / scale : digits * scale;
}

bool rounds_away(Rounding rounding, Wide kept, Wide dropped, Wide unit) {
  const Wide beyond_half = (2 * magnitude(dropped)) - unit;
  switch (rounding) {
    case Rounding::floor: return dropped < 0;
    case Rounding::ceiling: return dropped > 0;
    case Rounding::up: return dropped != 0;
    case Rounding::down: return false;
    case Rounding::half_up: return beyond_half >= 0;
    case Rounding::half_down: return beyond_half > 0;
    case Rounding::half_even: return beyond_half > 0 || (beyond_half == 0 && kept % 2 != 0);
  }
  return false;
}

}  // namespace

Value from_real(long double real) {
  if (std::isnan(real) || std::abs(real) > std::numeric_limits<double>::max()) return nullptr;
  if (std::abs(real) < 0x1p63L && real == std::trunc(real)) return static_cast<std::int64_t>(real);
  return static_cast<double>(real);
}

std::optional<std::int64_t> as_whole(const Value& value) {
  boost::json::error_code fault;
  const auto whole = value.to_number<std::int64_t>(fault);
  return fault ? std::nullopt : std::optional{whole};
}

Value add(const Value& left, const Value& right) {
  return sum(to_decimal(left), to_decimal(right));
}

Value subtract(const Value& left, const Value& right) {
  const Decimal taken = to_decimal(right);
  return sum(to_decimal(left), {-taken.digits, taken.exponent});
}

Value multiply(const Value& left, const Value& right) {
  const Decimal a = to_decimal(left);
  const Decimal b = to_decimal(right);
  Decimal product{.exponent = a.exponent + b.exponent};
  if (__builtin_mul_overflow(a.digits, b.digits, &product.digits)) {
    return from_real(to_real(left) * to_real(right));
  }
  return from_decimal(product);
}

Value divide(const Value& left, const Value& right) {
  Decimal dividend = to_decimal(left);
  const Decimal divisor = to_decimal(right);
  if (divisor.digits == 0) return nullptr;
  dividend.pad_to(dividend.exponent - 40);
  return from_decimal({dividend.digits / divisor.digits, dividend.exponent - divisor.exponent});
}

Value modulo(const Value& left, const Value& right) {
  Decimal dividend = to_decimal(left);
  Decimal divisor = to_decimal(right);
  align(dividend, divisor);
  if (divisor.digits == 0) return nullptr;
  Wide rest = dividend.digits % divisor.digits;
  if (rest != 0 && (rest < 0) != (divisor.digits < 0)) rest += divisor.digits;
  return from_decimal({rest, divisor.exponent});
}

Value power(const Value& base, const Value& exponent) {
  return from_real(std::pow(to_real(base), to_real(exponent)));
}

Value round(const Value& value, int scale, Rounding rounding) {
  const Decimal decimal = to_decimal(value);
  const int surplus = -scale - decimal.exponent;
  if (surplus <= 0) return from_decimal(decimal);
  const Wide unit = power_of_ten(std::min(surplus, 30));
  Wide kept = decimal.digits / unit;
  if (rounds_away(rounding, kept, decimal.digits % unit, unit)) kept += decimal.digits < 0 ? -1 : 1;
  return from_decimal({kept, -scale});
}

}  // namespace signalbox::model::expression::feel::number
