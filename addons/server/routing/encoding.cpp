#include "routing/encoding.hpp"

#include <algorithm>
#include <array>

namespace signalbox::server {
namespace {

template <auto Last>
Names engines_names() {
  static const auto names = [] {
    std::array<std::string_view, static_cast<std::size_t>(Last) + 1> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = to_string(static_cast<decltype(Last)>(i));
    return all;
  }();
  return names;
}

}  // namespace

Names names_of(DefinitionKind /*any*/) {
  return engines_names<DefinitionKind::case_model>();
}

Names names_of(InstanceState /*any*/) {
  return engines_names<InstanceState::cancelled>();
}

Names names_of(WaitKind /*any*/) {
  return engines_names<WaitKind::sending>();
}

Names names_of(PlanItemState /*any*/) {
  return engines_names<PlanItemState::terminated>();
}

Names names_of(PlanItemAction /*any*/) {
  return engines_names<PlanItemAction::occur>();
}

Names names_of(ErrorCode /*any*/) {
  return engines_names<ErrorCode::storage>();
}

Names names_of(RunState /*any*/) {
  static constexpr auto names = std::to_array<std::string_view>({"running", "paused", "stopped"});
  return names;
}

Names names_of(NearMiss::Reason /*any*/) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"suspended", "other_type", "other_tag", "similar_name", "not_waiting", "already_ended",
       "other_key", "other_value", "not_started"});
  static_assert(names.size() == static_cast<std::size_t>(NearMiss::Reason::not_started) + 1);
  return names;
}

Names names_of(CorrelateMessage::Reach /*any*/) {
  static constexpr auto names =
      std::to_array<std::string_view>({"waits_or_start", "waits_only", "start_only"});
  return names;
}

Names names_of(FindInstances::Among /*any*/) {
  static constexpr auto names = std::to_array<std::string_view>({"unfinished", "ended", "all"});
  return names;
}

Names names_of(Direction /*any*/) {
  static constexpr auto names = std::to_array<std::string_view>({"asc", "desc"});
  return names;
}

Value encode_plain(Dialect dialect, std::string_view text) {
  return dialect == Dialect::camunda && text.empty() ? Value() : Value(text);
}

Value encode_plain(Dialect dialect, TimePoint time) {
  std::string text = format_time(time);
  if (dialect == Dialect::camunda) {
    text.pop_back();
    text += text.find('.') == std::string::npos ? ".000+0000" : "+0000";
  }
  return Value(text);
}

Variables sorted_by_key(const Variables& entries) {
  std::vector<std::string_view> keys;
  for (const auto& entry : entries) keys.emplace_back(entry.key());
  std::ranges::sort(keys);
  Variables sorted;
  for (const std::string_view key : keys) sorted.emplace(key, entries.at(key));
  return sorted;
}

std::size_t bytes_in(const Value& value) {
  std::size_t bytes = sizeof(value) + (value.is_string() ? value.get_string().size() : 0);
  if (const auto* list = value.if_array()) {
    for (const Value& item : *list) bytes += bytes_in(item);
  } else if (const auto* entries = value.if_object()) {
    for (const auto& entry : *entries) bytes += entry.key().size() + bytes_in(entry.value());
  }
  return bytes;
}

Value schema(std::string_view type, std::string_view format) {
  Variables made{{"type", type}};
  if (!format.empty()) made["format"] = format;
  return made;
}

Value schema_named(std::string_view component) {
  return Variables{{"$ref", "#/components/schemas/" + std::string{component}}};
}

Value schema_of_names(Names names) {
  return Variables{{"type", "string"}, {"enum", boost::json::array(names.begin(), names.end())}};
}

Value schema_of_list(Value item) {
  return Variables{{"type", "array"}, {"items", std::move(item)}};
}

Value schema_of_entries(Value item) {
  return Variables{{"type", "object"}, {"additionalProperties", std::move(item)}};
}

/// OpenAPI 3.0 ignores what stands beside a reference, and wants null among an enumeration's
/// values.
Value or_null(Value schema) {
  Variables made;
  if (schema.as_object().contains("$ref")) {
    made["type"] = "object";
    made["allOf"].emplace_array().push_back(std::move(schema));
  } else {
    made = std::move(schema.as_object());
  }
  if (Value* names = made.if_contains("enum")) names->as_array().emplace_back(nullptr);
  made["nullable"] = true;
  return made;
}

Output::Output(Dialect dialect, Variables* components)
    : dialect_{dialect}, components_{components}, fields_(16) {}

void Output::put(std::string_view name, Value value) {
  if (components_ == nullptr || !name.starts_with('_')) fields_.emplace(name, std::move(value));
}

void Output::nulls(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) (*this)(name, std::string_view{});
}

Value Output::take_schema() {
  boost::json::array required;
  for (const auto& field : fields_) {
    const std::string_view key = field.key();
    if (std::ranges::count(optional_, key) == 0) required.emplace_back(key);
  }
  return Variables{
      {"type", "object"}, {"required", std::move(required)}, {"properties", std::move(fields_)}};
}

}  // namespace signalbox::server
