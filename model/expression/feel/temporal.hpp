#pragma once

#include "model/expression/feel/type.hpp"
#include "model/time/iso8601.hpp"

#include <compare>
#include <string>
#include <string_view>

/// FEEL's dates, times and durations. What makes no sense, or lies outside the years 0 to 9999, is
/// null.
namespace signalbox::model::expression::feel::temporal {

/// A date, a time, or a date and time: whichever parts are there.
Value from_written(WrittenTime written);
/// An instant as the wall clock of a zone shows it.
Value from_instant(TimePoint instant, const Zone& zone);
/// In months for a `month_duration`, else in milliseconds.
Value from_length(Type type, const Value& length);
Value read_duration(std::string_view text);
/// Whichever temporal value the text spells.
Value read(std::string_view text);

/// Throws `invalid_argument` unless it is a date, a time or both.
WrittenTime written_of(const Value& value);
/// The inverse of `from_length`.
std::int64_t length_of(const Value& duration);
/// What `string()` gives: zones after an `@`, and durations in days.
std::string to_string(const Value& value);

/// Both are of one type.
std::partial_ordering compare(const Value& left, const Value& right);
/// Equal for equal values.
std::int64_t position_of(const Value& value);
Value add(const Value& left, const Value& right);
Value subtract(const Value& left, const Value& right);
Value multiply(const Value& left, const Value& right);
Value divide(const Value& left, const Value& right);
Value property(const Value& value, std::string_view name);

}  // namespace signalbox::model::expression::feel::temporal
