#include "model/expression/juel/juel.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <cmath>
#include <compare>
#include <functional>

namespace signalbox::model::expression::juel {
namespace {

bool is_real(const Value& value) {
  return value.is_double() ||
         (value.is_uint64() && !std::in_range<std::int64_t>(value.get_uint64()));
}

/// Arithmetic, unlike comparison, also looks at how a text spells its number.
bool counts_as_real(const Value& value) {
  const auto* text = value.if_string();
  return text != nullptr ? text->find_first_of(".eE") != boost::json::string::npos : is_real(value);
}

Value to_number(const Value& value) {
  if (value.is_number()) return value;
  if (value.is_null()) return 0;
  if (const auto* text = value.if_string()) {
    if (text->empty()) return 0;
    if (auto number = read_number(trimmed(*text))) return std::move(*number);
  }
  throw mismatch("a number", value);
}

Value finite(double result) {
  if (std::isfinite(result)) return result;
  throw refusal(ErrorCode::invalid_argument, "expected a result that a double can hold, found {}",
                result);
}

template <class Real, class Checked>
Value calculate(const Value& left, const Value& right, Real real, Checked overflows) {
  if (counts_as_real(left) || counts_as_real(right)) {
    return finite(real(to_double(left), to_double(right)));
  }
  std::int64_t result = 0;
  if (!overflows(to_integer(left), to_integer(right), &result)) return result;
  throw refusal(ErrorCode::invalid_argument, "expected a result that fits 64 bits, found {}",
                real(to_double(left), to_double(right)));
}

double to_divisor(const Value& value) {
  const double divisor = to_double(value);
  if (divisor == 0) throw mismatch("a divisor other than zero", value);
  return divisor;
}

std::partial_ordering compare_numbers(const Value& left, const Value& right) {
  if (is_real(left) || is_real(right)) return to_double(left) <=> to_double(right);
  return to_integer(left) <=> to_integer(right);
}

/// Dates are ISO 8601 text here, in which `:00Z` must come before `:00.500Z`.
std::string_view sort_key(std::string_view text) {
  const bool is_instant = text.size() >= 20 && text[10] == 'T' && text.ends_with('Z');
  return is_instant ? text.substr(0, text.size() - 1) : text;
}

std::partial_ordering compare(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return left.kind() == right.kind() ? std::partial_ordering::equivalent
                                       : std::partial_ordering::unordered;
  }
  if (left.is_number() || right.is_number()) return compare_numbers(left, right);
  if (left.is_string() || right.is_string()) {
    return sort_key(to_string(left)) <=> sort_key(to_string(right));
  }
  if (left.is_bool() && right.is_bool())
    return static_cast<int>(left.get_bool()) <=> static_cast<int>(right.get_bool());
  throw mismatch("something that has an order", left.is_bool() ? right : left);
}

bool are_equal(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) return left.kind() == right.kind();
  if (left.is_string() && right.is_string()) return left.get_string() == right.get_string();
  if (left.is_number() || right.is_number()) return std::is_eq(compare_numbers(left, right));
  if (left.is_bool() || right.is_bool()) return to_boolean(left) == to_boolean(right);
  if (left.is_string() || right.is_string()) return to_string(left) == to_string(right);
  return same_value(left, right);
}

}  // namespace

bool to_boolean(const Value& value) {
  if (value.is_bool()) return value.get_bool();
  if (value.is_null()) return false;
  if (const auto* text = value.if_string()) return text->size() == 4 && lower_case(*text) == "true";
  throw mismatch("a boolean", value);
}

std::int64_t to_integer(const Value& value) {
  if (value.is_int64()) return value.get_int64();
  const Value number = to_number(value);
  if (!is_real(number)) return number.to_number<std::int64_t>();
  const auto real = number.to_number<double>();
  if (!value.is_string() && std::abs(real) < 0x1p63) return static_cast<std::int64_t>(real);
  throw mismatch("a whole number that fits 64 bits", value);
}

double to_double(const Value& value) {
  return to_number(value).to_number<double>();
}

std::string to_string(const Value& value) {
  if (value.is_null()) return {};
  std::string text = to_text(value);
  if (value.is_double() && text.find_first_of(".eE") == std::string::npos) text += ".0";
  return text;
}

const Value& property(const Value& base, std::string_view name, bool in_document, Value& scratch) {
  if (const auto* entries = base.if_object()) {
    const Value* found = entries->if_contains(name);
    return found != nullptr ? *found : null_value();
  }
  if (base.is_string() && name == "blank") return scratch = trimmed(base.get_string()).empty();
  if (in_document) return null_value();
  throw mismatch(fmt::format("something that has a property '{}'", name), base);
}

const Value* getter(const Value& base, std::string_view method) {
  const std::string name = property_of_getter(method, true);
  return base.is_object() && name != method ? base.get_object().if_contains(name) : nullptr;
}

const Value& element(const Value& base, const Value& key) {
  if (key.is_null()) return null_value();
  const Value* found = nullptr;
  if (const auto* entries = base.if_object()) {
    found = entries->if_contains(to_text(key));
  } else if (const auto* items = base.if_array()) {
    const std::int64_t index = to_integer(key);
    found = items->if_contains(static_cast<std::size_t>(index) + (index < 0 ? items->size() : 0));
  } else {
    throw mismatch("a list or a map to index", base);
  }
  return found != nullptr ? *found : null_value();
}

Value negate(const Value& operand) {
  return subtract(0, operand);
}

Value logical_not(const Value& operand) {
  return !to_boolean(operand);
}

Value is_empty(const Value& operand) {
  if (const auto* text = operand.if_string()) return text->empty();
  if (const auto* items = operand.if_array()) return items->empty();
  if (const auto* entries = operand.if_object()) return entries->empty();
  return operand.is_null();
}

Value add(const Value& left, const Value& right) {
  return calculate(left, right, std::plus{},
                   [](auto a, auto b, auto* sum) { return __builtin_add_overflow(a, b, sum); });
}

Value subtract(const Value& left, const Value& right) {
  return calculate(left, right, std::minus{},
                   [](auto a, auto b, auto* rest) { return __builtin_sub_overflow(a, b, rest); });
}

Value multiply(const Value& left, const Value& right) {
  return calculate(left, right, std::multiplies{}, [](auto a, auto b, auto* product) {
    return __builtin_mul_overflow(a, b, product);
  });
}

Value divide(const Value& left, const Value& right) {
  if (left.is_null() && right.is_null()) return 0;
  return finite(to_double(left) / to_divisor(right));
}

Value remainder(const Value& left, const Value& right) {
  if (left.is_null() && right.is_null()) return 0;
  const double divisor = to_divisor(right);
  if (counts_as_real(left) || counts_as_real(right)) return std::fmod(to_double(left), divisor);
  // The lowest integer modulo -1 traps.
  return to_integer(left) % (divisor == -1 ? 1 : to_integer(right));
}

Value concatenate(const Value& left, const Value& right) {
  return Value(to_string(left) + to_string(right));
}

Value equal(const Value& left, const Value& right) {
  return are_equal(left, right);
}

Value not_equal(const Value& left, const Value& right) {
  return !are_equal(left, right);
}

Value less(const Value& left, const Value& right) {
  return std::is_lt(compare(left, right));
}

Value less_or_equal(const Value& left, const Value& right) {
  return std::is_lteq(compare(left, right));
}

Value greater(const Value& left, const Value& right) {
  return std::is_gt(compare(left, right));
}

Value greater_or_equal(const Value& left, const Value& right) {
  return std::is_gteq(compare(left, right));
}

}  // namespace signalbox::model::expression::juel
