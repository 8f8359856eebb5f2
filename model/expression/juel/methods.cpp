#include "model/expression/juel/juel.hpp"
#include "model/expression/pattern.hpp"
#include "model/expression/text.hpp"
#include "model/time/iso8601.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace signalbox::model::expression::juel {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// An index from 0 up to but not including `end`.
std::size_t index_below(std::size_t end, const Value& value) {
  const auto index = static_cast<std::size_t>(to_integer(value));
  if (index >= end) throw mismatch(fmt::format("an index from 0 and below {}", end), value);
  return index;
}

/// The start and length that the arguments `begin, end?` cut out of `size` things.
std::pair<std::size_t, std::size_t> slice(const Call& call, std::size_t size) {
  const std::size_t end = call.size() > 2 ? index_below(size + 1, call[2]) : size;
  const std::size_t begin = index_below(end + 1, call[1]);
  return {begin, end - begin};
}

Value size(const Call& call) {
  if (call[0].is_string()) return static_cast<std::int64_t>(character_count(call.text(0)));
  return static_cast<std::int64_t>(call[0].is_object() ? call.map(0).size() : call.list(0).size());
}

Value substring(const Call& call) {
  const auto [begin, length] = slice(call, character_count(call.text(0)));
  return Value(characters(call.text(0), begin, length));
}

Value character_at(const Call& call) {
  const std::size_t index = index_below(character_count(call.text(0)), call[1]);
  return Value(characters(call.text(0), index, 1));
}

Value character_index(std::string_view text, std::size_t offset) {
  return offset == nowhere ? -1
                           : static_cast<std::int64_t>(character_count(text.substr(0, offset)));
}

Value index_of(const Call& call) {
  if (call[0].is_array()) return index_in(call.list(0), call[1]);
  const std::string_view text = call.text(0);
  const auto skipped = static_cast<std::size_t>(std::max<std::int64_t>(to_integer(call[2]), 0));
  const std::size_t from = characters(text, 0, skipped).size();
  return character_index(text, find_text(text, to_string(call[1]), from));
}

Value last_index_of(const Call& call) {
  if (const auto* items = call[0].if_array()) {
    const auto is_wanted = [&](const Value& item) { return same_value(item, call[1]); };
    return items->rend() - std::find_if(items->rbegin(), items->rend(), is_wanted) - 1;
  }
  const std::string part = to_string(call[1]);
  call.budget().spend_on_text(call.text(0).size() * (part.size() / Meter::bytes_per_unit));
  return character_index(call.text(0), call.text(0).rfind(part));
}

Value contains(const Call& call) {
  return index_of(call).get_int64() >= 0;
}

Value contains_all(const Call& call) {
  return std::ranges::all_of(call.list(1),
                             [&](const Value& item) { return index_in(call.list(0), item) >= 0; });
}

Value replace(const Call& call) {
  const std::string old = to_string(call[1]);
  const std::string replacement = to_string(call[2]);
  std::string result;
  std::string_view rest = call.text(0);
  for (std::size_t at = find_text(rest, old); at != nowhere; at = find_text(rest, old)) {
    call.budget().spend_on_text(replacement.size());
    result.append(rest.substr(0, at)).append(replacement);
    rest.remove_prefix(at + old.size());
    if (!old.empty()) continue;
    if (rest.empty()) break;
    const std::size_t length = std::max<std::size_t>(characters(rest, 0, 1).size(), 1);
    result += rest.substr(0, length);
    rest.remove_prefix(length);
  }
  return Value(result.append(rest));
}

Pattern pattern(const Call& call) {
  return {call.text(1), "", call.budget()};
}

Value split(const Call& call) {
  const std::int64_t limit = to_integer(call[2]);
  auto parts =
      pattern(call).split(call.text(0), limit > 0 ? static_cast<std::size_t>(limit) : nowhere);
  if (limit == 0 && !call.text(0).empty()) {
    while (!parts.empty() && parts.back().get_string().empty()) parts.pop_back();
  }
  return parts;
}

Value compare_to(const Call& call) {
  if (less(call[0], call[1]).get_bool()) return -1;
  return greater(call[0], call[1]).get_bool() ? 1 : 0;
}

Value equals_ignoring_case(const Call& call) {
  return !call[1].is_null() && lower_case(call.text(0)) == lower_case(to_string(call[1]));
}

Value get(const Call& call) {
  if (const auto* items = call[0].if_array()) return (*items)[index_below(items->size(), call[1])];
  return element(call[0], call[1]);
}

Value sub_list(const Call& call) {
  const auto [begin, length] = slice(call, call.list(0).size());
  const Value* first = call.list(0).begin() + begin;
  return boost::json::array(first, first + length);
}

Value keys(const Call& call) {
  boost::json::array result;
  for (const auto& entry : call.map(0)) result.emplace_back(entry.key());
  return result;
}

Value values(const Call& call) {
  if (call[0].is_array()) return call[0];
  boost::json::array result;
  for (const auto& entry : call.map(0)) result.push_back(entry.value());
  return result;
}

Value has_key(const Call& call) {
  return call.map(0).contains(to_text(call[1]));
}

Value end_item(const Call& call, int index) {
  if (call.list(0).empty()) throw mismatch("a list with an item", call[0]);
  return element(call[0], index);
}

TimePoint instant(const Call& call, std::size_t index) {
  return parse_time(call.text(index));
}

/// Joda's `plusDays` and its like.
template <std::int64_t months, std::int64_t days, std::int64_t milliseconds>
Value shift(const Call& call) {
  const Period unit{months, days, Duration{milliseconds}};
  const std::int64_t count = to_integer(call[1]);
  const std::int64_t most = std::chrono::years{10'000} / std::chrono::abs(unit.nominal());
  if (count > most || count < -most) throw mismatch("a shift of at most 10000 years", call[1]);
  return Value(format_time(model::add(instant(call, 0), unit.times(count), call.context().zone())));
}

constexpr auto table = std::to_array<Builtin>({
    // Any value
    {"toString|asText|textValue|stringValue", "this",
     [](const Call& c) { return Value(to_string(c[0])); }},
    {"equals", "this, other", [](const Call& c) { return Value(same_value(c[0], c[1])); }},
    {"compareTo", "this, other", compare_to},
    {"intValue|longValue|asInt|asLong", "this",
     [](const Call& c) { return Value(to_integer(c[0])); }},
    {"doubleValue|floatValue|asDouble", "this",
     [](const Call& c) { return Value(to_double(c[0])); }},
    {"booleanValue|boolValue|asBoolean", "this",
     [](const Call& c) { return Value(to_boolean(c[0])); }},
    {"value|numberValue|toDate|toInstant|toArray", "this", [](const Call& c) { return c[0]; }},

    // Text and lists
    {"length|size", "this", size},
    {"isEmpty", "this", [](const Call& c) { return is_empty(c[0]); }},
    {"contains", "this, part", contains},
    {"indexOf", "this, part, from?", index_of},
    {"lastIndexOf", "this, part", last_index_of},

    // Text
    {"isBlank", "this", [](const Call& c) { return Value(trimmed(c.text(0)).empty()); }},
    {"charAt", "this, index", character_at},
    {"substring", "this, begin, end?", substring},
    {"concat", "this, other", [](const Call& c) { return concatenate(c[0], c[1]); }},
    {"startsWith", "this, part",
     [](const Call& c) { return Value(c.text(0).starts_with(to_string(c[1]))); }},
    {"endsWith", "this, part",
     [](const Call& c) { return Value(c.text(0).ends_with(to_string(c[1]))); }},
    {"equalsIgnoreCase", "this, other", equals_ignoring_case},
    {"toUpperCase", "this", [](const Call& c) { return Value(upper_case(c.text(0))); }},
    {"toLowerCase", "this", [](const Call& c) { return Value(lower_case(c.text(0))); }},
    {"trim|strip", "this", [](const Call& c) { return Value(trimmed(c.text(0))); }},
    {"replace", "this, old, new", replace},
    {"replaceAll", "this, pattern, new",
     [](const Call& c) { return Value(pattern(c).replace(c.text(0), to_string(c[2]))); }},
    {"replaceFirst", "this, pattern, new",
     [](const Call& c) { return Value(pattern(c).replace(c.text(0), to_string(c[2]), 1)); }},
    {"matches", "this, pattern",
     [](const Call& c) { return Value(pattern(c).matches_all_of(c.text(0))); }},
    {"split", "this, pattern, limit?", split},

    // Lists, maps, and the JSON of Jackson and Spin
    {"get", "this, key", get},
    {"path|prop", "this, key", [](const Call& c) { return element(c[0], c[1]); }},
    {"getFirst", "this", [](const Call& c) { return end_item(c, 0); }},
    {"getLast", "this", [](const Call& c) { return end_item(c, -1); }},
    {"subList", "this, begin, end", sub_list},
    {"containsAll", "this, items", contains_all},
    {"getOrDefault", "this, key, default",
     [](const Call& c) { return has_key(c).get_bool() ? get(c) : c[2]; }},
    {"containsKey|has|hasProp", "this, key", has_key},
    {"hasNonNull", "this, key",
     [](const Call& c) { return Value(!element(c[0], c[1]).is_null()); }},
    {"containsValue", "this, value",
     [](const Call& c) { return Value(index_in(values(c).get_array(), c[1]) >= 0); }},
    {"keySet|fieldNames", "this", keys},
    {"values|elements", "this", values},

    // Dates, which are ISO 8601 text
    {"getTime|getMillis|toEpochMilli", "this",
     [](const Call& c) { return Value(instant(c, 0).time_since_epoch().count()); }},
    {"before|isBefore", "this, other",
     [](const Call& c) { return Value(instant(c, 0) < instant(c, 1)); }},
    {"after|isAfter", "this, other",
     [](const Call& c) { return Value(instant(c, 0) > instant(c, 1)); }},
    {"plusYears", "this, count", shift<12, 0, 0>},
    {"plusMonths", "this, count", shift<1, 0, 0>},
    {"plusWeeks", "this, count", shift<0, 7, 0>},
    {"plusDays", "this, count", shift<0, 1, 0>},
    {"plusHours", "this, count", shift<0, 0, 3'600'000>},
    {"plusMinutes", "this, count", shift<0, 0, 60'000>},
    {"plusSeconds", "this, count", shift<0, 0, 1'000>},
    {"plusMillis", "this, count", shift<0, 0, 1>},
    {"minusYears", "this, count", shift<-12, 0, 0>},
    {"minusMonths", "this, count", shift<-1, 0, 0>},
    {"minusWeeks", "this, count", shift<0, -7, 0>},
    {"minusDays", "this, count", shift<0, -1, 0>},
    {"minusHours", "this, count", shift<0, 0, -3'600'000>},
    {"minusMinutes", "this, count", shift<0, 0, -60'000>},
    {"minusSeconds", "this, count", shift<0, 0, -1'000>},
    {"minusMillis", "this, count", shift<0, 0, -1>},
});

}  // namespace

std::span<const Builtin> methods() {
  return table;
}

}  // namespace signalbox::model::expression::juel
