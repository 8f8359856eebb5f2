#pragma once

#include <signalbox/value.hpp>

#include <cstdint>
#include <optional>

/// Decimal arithmetic on JSON numbers. A double stands for the shortest decimal that reads back as
/// it, so 0.1 + 0.2 is 0.3. A whole result that fits 64 bits is an integer; any other is the
/// nearest double, or null if there is none. Each operand must be a number.
namespace signalbox::model::expression::feel::number {

enum class Rounding : std::uint8_t { floor, ceiling, up, down, half_up, half_down, half_even };

Value from_real(long double real);
/// Empty for anything but a whole number that fits.
std::optional<std::int64_t> as_whole(const Value& value);

Value add(const Value& left, const Value& right);
Value subtract(const Value& left, const Value& right);
Value multiply(const Value& left, const Value& right);
Value divide(const Value& left, const Value& right);
/// Has the sign of the divisor.
Value modulo(const Value& left, const Value& right);
Value power(const Value& base, const Value& exponent);
/// To `scale` digits after the point.
Value round(const Value& value, int scale, Rounding rounding);

}  // namespace signalbox::model::expression::feel::number
