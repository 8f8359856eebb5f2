#include "model/expression/juel/juel.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>

namespace signalbox::model::expression::juel {
namespace {

/// The variable that the first argument names; null if there is none.
const Value& named(const Call& call) {
  const Value* variable = call.context().variable(call.text(0));
  return variable != nullptr ? *variable : null_value();
}

bool holds_part(const Value& whole, const Value& part) {
  if (const auto* items = whole.if_array()) return index_in(*items, part) >= 0;
  return whole.is_string() && part.is_string() &&
         find_text(whole.get_string(), part.get_string()) != std::string_view::npos;
}

std::size_t count_parts(const Call& call) {
  const Value& whole = named(call);
  return static_cast<std::size_t>(std::ranges::count_if(call.from(1), [&](const Value* part) {
    call.budget().spend_on(whole);
    return holds_part(whole, *part);
  }));
}

template <BinaryOperator compare>
Value compare_numbers(const Call& call) {
  const Value& value = named(call);
  return value.is_number() && call[1].is_number() ? compare(value, call[1]) : Value(false);
}

Value differs(const Call& call) {
  const Value& value = named(call);
  return !value.is_null() && !same_value(value, call[1]);
}

Value encoded(const Call& call) {
  const Value& value = named(call);
  return value.is_null() ? value : Value(to_base64(to_text(value)));
}

constexpr auto variable_table = std::to_array<Builtin>({
    {"get", "name", [](const Call& c) { return named(c); }},
    {"getOrDefault", "name, default",
     [](const Call& c) { return named(c).is_null() ? c[1] : named(c); }},
    {"exists|exist", "name", [](const Call& c) { return Value(!named(c).is_null()); }},
    {"isEmpty|empty", "name", [](const Call& c) { return is_empty(named(c)); }},
    {"isNotEmpty|notEmpty", "name", [](const Call& c) { return logical_not(is_empty(named(c))); }},
    {"equals|eq", "name, value", [](const Call& c) { return Value(same_value(named(c), c[1])); }},
    {"notEquals|ne", "name, value", differs},
    {"lowerThan|lessThan|lt", "name, value", compare_numbers<less>},
    {"lowerThanOrEquals|lessThanOrEquals|lte", "name, value", compare_numbers<less_or_equal>},
    {"greaterThan|gt", "name, value", compare_numbers<greater>},
    {"greaterThanOrEquals|gte", "name, value", compare_numbers<greater_or_equal>},
    {"contains|containsAll", "name, value, more*",
     [](const Call& c) { return Value(count_parts(c) == c.size() - 1); }},
    {"containsAny", "name, value, more*", [](const Call& c) { return Value(count_parts(c) > 0); }},
    {"base64", "name", encoded},
});

constexpr auto plain_table = std::to_array<Builtin>({
    {"now|dateTime", "", [](const Call& c) { return Value(format_time(c.context().now())); }},
    {"S|JSON", "json",
     [](const Call& c) { return c[0].is_string() ? parse_json(c.text(0)) : c[0]; }},
});

}  // namespace

std::span<const Builtin> functions() {
  return plain_table;
}

std::span<const Builtin> variable_functions() {
  return variable_table;
}

}  // namespace signalbox::model::expression::juel
