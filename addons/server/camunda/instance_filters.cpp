#include "camunda/instance_filters.hpp"

namespace signalbox::server::camunda {
namespace {

constexpr std::size_t most_combinations = 1'000;

Value conditions_schema() {
  Variables fields{{"name", schema("string")}, {"operator", schema("string")}};
  fields["value"].emplace_object();
  Value one = schema("object");
  one.as_object()["properties"] = std::move(fields);
  Variables either;
  either["oneOf"] = boost::json::array{schema("string"), std::move(one)};
  return schema_of_list(std::move(either));
}

/// A condition has no type, so text in Camunda's own form of a date stands for a Date.
Value as_stored(const Value& value) try {
  constexpr std::string_view form = "2030-01-31T12:00:00.000+0000";
  const std::string_view text = value.is_string() ? std::string_view{value.get_string()} : "";
  const bool has_form = text.size() == form.size() && text.find_last_of("+-") == form.find('+');
  return has_form ? to_value(parse_time(text)) : value;
} catch (const Error&) {
  return value;
}

std::pair<std::string, Value> read_equality(Field& condition) {
  constexpr std::string_view equals = "_eq_";
  if (condition.value.is_string()) {
    const std::string text = condition.text();
    const std::size_t at = text.find(equals);
    if (at == std::string::npos) condition.refuse("name_eq_value, since only eq is supported");
    return {text.substr(0, at), Value(text.substr(at + equals.size()))};
  }
  Input in{condition.object(), Input::Strictness::lenient, condition.name + '.'};
  Field comparison{condition.name + ".operator", Value(in.need("operator"))};
  if (comparison.value != "eq") comparison.refuse("eq, since no other is supported");
  return {in.need("name"), in.get<Value>("value")};
}

}  // namespace

InstanceFilters::InstanceFilters(Input& in, std::optional<DefinitionKind> kind)
    : in_{in}, all_{InstanceFilter{.kind = kind}} {
  by("processDefinitionId", &InstanceFilter::definition);
  by("processDefinitionKey", &InstanceFilter::definition_key);
  by_any("processDefinitionKeyIn", &InstanceFilter::definition_key);
  in_.flag("withoutTenantId");
}

InstanceFilters& InstanceFilters::by_instance() {
  by("processInstanceId", &InstanceFilter::instance);
  return by_any("processInstanceIdIn", &InstanceFilter::instance);
}

InstanceFilters& InstanceFilters::by_suspension() {
  if (in_.flag("active")) narrow(&InstanceFilter::suspended, {std::optional{false}});
  if (in_.flag("suspended")) narrow(&InstanceFilter::suspended, {std::optional{true}});
  return *this;
}

InstanceFilters& InstanceFilters::by_variables(std::string_view parameter) {
  if (auto conditions = in_.raw(parameter, conditions_schema)) {
    std::vector<Field> all = conditions->items();
    check_combinations(parameter, all.size());
    for (Field& condition : all) {
      const auto [name, value] = read_equality(condition);
      add_equality(name, as_stored(value));
    }
  }
  return *this;
}

void InstanceFilters::add_equality(std::string_view name, const Value& value) {
  was_asked_ = true;
  bool contradicts = false;
  for (InstanceFilter& filter : all_) {
    contradicts |= !same_value(filter.variables_equal.emplace(name, value).first->value(), value);
  }
  if (contradicts) match_nothing();
}

InstanceFilters& InstanceFilters::by_part(std::string_view parameter, Listing& listing,
                                          std::string_view field) {
  if (const auto part = in_.find<ExecutionId>(parameter)) {
    narrow(&InstanceFilter::instance, {part->instance});
    if (part->number || field == "id") listing.where(field, to_string(*part));
  }
  return *this;
}

InstanceFilters& InstanceFilters::implying(DefinitionKind kind) {
  if (was_asked_) narrow(&InstanceFilter::kind, {std::optional{kind}});
  was_asked_ = false;
  return *this;
}

void InstanceFilters::check_combinations(std::string_view parameter, std::size_t values) const {
  if (values * std::max<std::size_t>(all_.size(), 1) <= most_combinations) return;
  refuse_field(parameter, "expected lists that give at most " + std::to_string(most_combinations) +
                              " combinations, found more");
}

}  // namespace signalbox::server::camunda
