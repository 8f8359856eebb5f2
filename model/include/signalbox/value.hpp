#pragma once

#include <signalbox/error.hpp>
#include <signalbox/time.hpp>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// Variables are JSON. Any thread may call these functions.

namespace signalbox {

using Value = boost::json::value;
using Variables = boost::json::object;

/// A variable of this name and then NAME notes which type a Camunda client gave NAME. It goes where
/// variables go, but hosts get it only if they ask.
inline constexpr std::string_view type_note_prefix = "_sysType.";

/// Anything natural as a value: text, numbers, booleans, JSON, containers of those, and time
/// points, which become ISO 8601 text in UTC.
template <class T>
Value to_value(T&& natural) {
  if constexpr (requires { std::chrono::time_point_cast<Duration>(natural); }) {
    return Value(format_time(std::chrono::floor<Duration>(natural)));
  } else if constexpr (std::is_constructible_v<Value, T>) {
    return Value(std::forward<T>(natural));
  } else {
    return boost::json::value_from(std::forward<T>(natural));
  }
}

/// Equality in which numbers compare by value at any depth: 1 equals 1.0, but not "1".
bool same_value(const Value& left, const Value& right);

/// A value as it appears in a name or key: text without quotes, 17.0 as `17`, the rest as JSON.
std::string to_text(const Value& value);

/// Compact JSON in which each number is the shortest text that reads back as the same number.
std::string to_json(const Value& value);

/// Reads JSON with exact numbers. Throws `invalid_argument` with the line of the fault, or
/// `limit_exceeded` if it nests too deeply.
Value parse_json(std::string_view text);

namespace detail {

template <class T>
constexpr std::string_view name_of_type() {
  if (std::is_same_v<T, bool>) return "a boolean";
  if (std::is_integral_v<T>) return "a whole number in range";
  if (std::is_floating_point_v<T>) return "a number";
  if (std::is_same_v<T, std::string>) return "text";
  return std::is_same_v<T, TimePoint> ? "an ISO 8601 time" : "a value of another shape";
}

inline std::string describe(const Value& value) {
  if (value.is_null()) return "null or no such variable";
  if (value.is_string()) return "text";
  if (value.is_primitive()) return to_text(value);
  return value.is_array() ? "a list" : "an object";
}

template <class T>
T convert(std::string_view name, const Value& value) {
  try {
    if constexpr (std::is_same_v<T, TimePoint>) {
      return parse_time(value.as_string());
    } else {
      return boost::json::value_to<T>(value);
    }
  } catch (const std::exception&) {
    throw Error{ErrorCode::invalid_argument, "expected " + std::string{name_of_type<T>()} +
                                                 " in variable '" + std::string{name} +
                                                 "', found " + describe(value)};
  }
}

}  // namespace detail

/// A variable as a C++ type: the reverse of `to_value`. A number converts to any type that holds
/// it. Throws `invalid_argument`, which names the variable. A `std::optional` allows for a missing
/// one.
template <class T>
T variable_of(const Variables& variables, std::string_view name) {
  const Value* value = variables.if_contains(name);
  return value != nullptr ? detail::convert<T>(name, *value) : detail::convert<T>(name, Value{});
}

}  // namespace signalbox
