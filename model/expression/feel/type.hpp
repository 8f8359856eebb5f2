#pragma once

#include <signalbox/value.hpp>

#include <cstdint>
#include <string>
#include <string_view>

/// FEEL has types that JSON lacks. During an evaluation such a value is a string, or for a range an
/// object, marked with a byte that UTF-8 never has, so lists and contexts hold it like any other.
namespace signalbox::model::expression::feel {

enum class Type : std::uint8_t {
  null,
  boolean,
  number,
  string,
  list,
  context,
  range,
  function,
  date,
  time,
  date_time,
  day_duration,
  month_duration,
};

Type type_of(const Value& value);
/// As `instance of` spells it.
std::string_view name_of(Type type);
inline bool is_temporal(Type type) {
  return type >= Type::date;
}

/// A function or temporal value that is written as that text.
Value mark(Type type, std::string_view text);
std::string_view marked_text(const Value& value);

/// A point is a range that starts and ends at it.
struct Range {
  const Value* start;
  const Value* end;
  bool start_included = true;
  bool end_included = true;
};

Value to_value(const Range& range);
/// Refers into the value.
Range range_of(const Value& value);

/// Whether the value is JSON all through.
bool is_plain(const Value& value);
/// The value as JSON: times, durations and ranges become text, and a function null.
Value to_plain(const Value& value);

}  // namespace signalbox::model::expression::feel
