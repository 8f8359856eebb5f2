#include "model/expression/feel/type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace signalbox::model::expression::feel {
namespace {

constexpr std::string_view marker = "\xFF";

Type type_of_string(std::string_view text) {
  if (text.size() < 2 || !text.starts_with(marker)) return Type::string;
  const auto type = static_cast<Type>(text[1]);
  return type >= Type::function && type <= Type::month_duration ? type : Type::string;
}

bool is_range(const boost::json::object& entries) {
  return entries.size() == 5 && std::string_view{entries.begin()->key()} == marker;
}

void make_plain(Value& value) {
  const Type type = type_of(value);
  if (is_temporal(type)) {
    value = Value(marked_text(value));
  } else if (type == Type::function) {
    value = nullptr;
  } else if (type == Type::range) {
    const Range range = range_of(value);
    value = Value(fmt::format("{}{}..{}{}", range.start_included ? '[' : '(',
                              to_text(to_plain(*range.start)), to_text(to_plain(*range.end)),
                              range.end_included ? ']' : ')'));
  } else if (type == Type::list) {
    for (Value& item : value.get_array()) make_plain(item);
  } else if (type == Type::context) {
    for (auto& entry : value.get_object()) make_plain(entry.value());
  }
}

}  // namespace

Type type_of(const Value& value) {
  if (value.is_number()) return Type::number;
  if (value.is_string()) return type_of_string(value.get_string());
  if (value.is_bool()) return Type::boolean;
  if (value.is_array()) return Type::list;
  if (value.is_object()) return is_range(value.get_object()) ? Type::range : Type::context;
  return Type::null;
}

std::string_view name_of(Type type) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Null", "boolean", "number", "string", "list", "context", "range", "function", "date",
       "time", "date and time", "days and time duration", "years and months duration"});
  return names.at(static_cast<std::size_t>(type));
}

Value mark(Type type, std::string_view text) {
  return Value(fmt::format("{}{}{}", marker, static_cast<char>(type), text));
}

std::string_view marked_text(const Value& value) {
  return value.get_string().subview(2);
}

Value to_value(const Range& range) {
  boost::json::object entries;
  entries[marker] = nullptr;
  entries["start"] = *range.start;
  entries["end"] = *range.end;
  entries["start included"] = range.start_included;
  entries["end included"] = range.end_included;
  return entries;
}

Range range_of(const Value& value) {
  if (type_of(value) != Type::range) return {&value, &value};
  const auto* entry = value.get_object().begin();
  return {&entry[1].value(), &entry[2].value(), entry[3].value() == true, entry[4].value() == true};
}

bool is_plain(const Value& value) {
  const Type type = type_of(value);
  if (type == Type::list) return std::ranges::all_of(value.get_array(), is_plain);
  if (type != Type::context) return type < Type::range;
  return std::ranges::all_of(value.get_object(),
                             [](const auto& entry) { return is_plain(entry.value()); });
}

Value to_plain(const Value& value) {
  Value copy = value;
  make_plain(copy);
  return copy;
}

}  // namespace signalbox::model::expression::feel
