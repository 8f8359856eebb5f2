#include "routing/input.hpp"

#include "http/message.hpp"
#include "routing/type_notes.hpp"
#include "text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::server {
namespace {

bool is_empty_text(const Value* value) {
  return value != nullptr && value->is_string() && value->get_string().empty();
}

bool asks_nothing(const Value& value) {
  return value.is_null() || value == false || value == "false" ||
         (value.is_array() && value.get_array().empty()) ||
         (value.is_object() && value.get_object().empty());
}

std::optional<std::int64_t> whole_number_in(const Value& value) {
  if (value.is_int64()) return value.get_int64();
  if (!value.is_string() && !value.is_double()) return std::nullopt;
  return to_number<std::int64_t>(to_text(value));
}

}  // namespace

void refuse_field(std::string_view name, std::string_view problem) {
  throw Refusal{Status::bad_request, fmt::format("{}: {}", name, problem)};
}

void check_variable_name(std::string_view field, std::string_view variable) {
  if (!is_note(variable)) return;
  refuse_field(field, fmt::format("expected a name that does not begin with {}, found {}",
                                  excerpt(type_note_prefix), excerpt(variable)));
}

void Field::refuse(std::string_view expected) const {
  refuse_field(name, fmt::format("expected {}, found {}", expected, excerpt(to_text(value))));
}

std::string Field::text() const {
  if (!value.is_string() && !value.is_number()) refuse("text");
  return to_text(value);
}

bool Field::flag() const {
  if (value.is_bool()) return value.get_bool();
  const std::string word = to_text(value);
  if (equal_ignoring_case(word, "true")) return true;
  if (!equal_ignoring_case(word, "false")) refuse("true or false");
  return false;
}

std::int64_t Field::whole(std::int64_t least, std::int64_t most) const {
  const auto number = whole_number_in(value);
  if (!number || number < least || number > most) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

TimePoint Field::time() const try { return parse_time(text()); } catch (const Error&) {
  refuse("a date such as 2030-01-31T12:00:00.000+0000 (in a URL, + is %2B)");
}

std::size_t Field::choice(Names names) const {
  const auto found = std::ranges::find(names, to_text(value));
  if (found != names.end()) return found - names.begin();
  std::string all;
  for (const std::string_view one : names) all.append(all.empty() ? "one of " : ", ").append(one);
  refuse(all);
}

Variables Field::object() try {
  if (value.is_string()) value = parse_json(value.get_string());
  if (!value.is_object()) refuse("a JSON object");
  for (const auto& entry : value.get_object()) check_variable_name(name, entry.key());
  return std::move(value.get_object());
} catch (const Error&) {
  refuse("a JSON object");
}

std::vector<Field> Field::items() {
  const std::size_t size =
      value.is_array() ? value.get_array().size() : std::ranges::count(to_text(value), ',') + 1U;
  if (size > most_items) refuse(fmt::format("a list of at most {} items", most_items));
  std::vector<Field> all;
  const auto add = [&](Value item) {
    all.push_back({fmt::format("{}[{}]", name, all.size()), std::move(item)});
    if (is_empty_text(&all.back().value)) all.back().refuse("a value");
  };
  if (value.is_string()) {
    for (const std::string_view part : split(value.get_string(), ',')) add(Value(part));
  } else if (value.is_array()) {
    for (Value& item : value.get_array()) add(std::move(item));
  } else {
    refuse("a list");
  }
  return all;
}

std::pair<std::uint64_t, std::uint64_t> Field::id(std::uint64_t most,
                                                  std::size_t most_parts) const {
  const std::string whole = text();
  const auto parts = split(whole, ':');
  const auto part = [&](std::size_t index) -> std::uint64_t {
    if (index >= parts.size()) return 0;
    const auto number = to_number<std::uint64_t>(parts[index]).value_or(0);
    if (number == 0 || number > most || parts.size() > most_parts) {
      refuse(most_parts == 1 ? "an id such as 17" : "an id such as 17:3");
    }
    return number;
  };
  return {part(0), part(1)};
}

Input Input::describing() {
  Input input{{}, Strictness::lenient};
  input.asked_.emplace();
  return input;
}

/// Sorted, since fields are asked for in the order in which the compiler evaluates arguments.
Variables Input::schema() const {
  Variables made{{"type", "object"}};
  made["properties"] = sorted_by_key(asked_->schemas);
  const auto& required = asked_->required;
  if (!required.empty()) made["required"] = boost::json::array(required.begin(), required.end());
  return made;
}

std::optional<Field> Input::take(std::string_view name) {
  if (strictness_ == Strictness::filters || strictness_ == Strictness::strict_filters) {
    refuse_empty(name);
  }
  Value* value = fields_.if_contains(name);
  if (value == nullptr || value->is_null()) return std::nullopt;
  return Field{prefix_ + std::string{name}, std::exchange(*value, nullptr)};
}

void Input::note(std::string_view name, Value schema) {
  asked_->schemas[name] = std::move(schema);
}

std::optional<Field> Input::raw(std::string_view name, Value (*schema)()) {
  if (is_describing()) note(name, schema());
  return take(name);
}

std::size_t Input::choice(std::string_view name, Names names) {
  require(name);
  if (is_describing()) note(name, schema_of_names(names));
  const auto field = take(name);
  return field ? field->choice(names) : 0;
}

Duration Input::positive_duration(std::string_view name) {
  require(name);
  const auto field = raw(name, schema_of<Duration>);
  return Duration{field ? field->whole(1, longest_duration.count()) : 0};
}

Duration Input::duration_up_to(std::string_view name, Duration longest) {
  const auto field = raw(name, schema_of<Duration>);
  return Duration{field ? field->whole(0, longest.count()) : 0};
}

Input Input::nested(std::string_view name) {
  auto field = raw(name, schema_of<Variables>);
  if (!field) return {{}, Strictness::lenient};
  return {field->object(), Strictness::lenient, field->name + '.'};
}

void Input::refuse_empty(std::string_view name) const {
  const Value* value = fields_.if_contains(name);
  if (value == nullptr) return;
  if (is_empty_text(value) || (value->is_object() && value->get_object().empty())) {
    refuse_field(prefix_ + std::string{name},
                 fmt::format("expected a value, found {}; leave it out if it is not meant",
                             value->is_string() ? "empty text" : "an empty object"));
  }
}

void Input::require(std::string_view name) {
  if (is_describing()) {
    asked_->required.emplace(name);
    return;
  }
  refuse_empty(name);
  if (const Value* value = fields_.if_contains(name); value == nullptr || value->is_null()) {
    refuse_field(prefix_ + std::string{name}, "expected a value, found none");
  }
}

void Input::unsupported(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto field = take(name);
    if (field && !asks_nothing(field->value) && !is_empty_text(&field->value)) {
      refuse_field(field->name, "Signalbox does not support this; leave it out");
    }
  }
}

void Input::finish() const {
  if (strictness_ == Strictness::lenient) return;
  for (const auto& [name, value] : fields_) {
    if (strictness_ == Strictness::filters ? asks_nothing(value) : value.is_null()) continue;
    refuse_field(prefix_ + excerpt(name),
                 "unknown or not supported here; /openapi.json lists what is");
  }
}

std::vector<Input> Input::items(std::string_view name, Strictness strictness) {
  if (is_describing()) return {describing()};
  std::vector<Input> all;
  if (auto list = take(name)) {
    if (!list->value.is_array()) list->refuse("a list of objects");
    for (Field& item : list->items()) all.emplace_back(item.object(), strictness, item.name + '.');
  }
  return all;
}

void Input::adopt(std::string_view name, const Input& item) {
  if (is_describing()) note(name, schema_of_list(item.schema()));
  item.finish();
}

}  // namespace signalbox::server
