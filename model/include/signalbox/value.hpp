#pragma once

#include <signalbox/time.hpp>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace signalbox {

using Value = boost::json::value;
using Variables = boost::json::object;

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

}  // namespace signalbox
