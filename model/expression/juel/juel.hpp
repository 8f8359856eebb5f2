#pragma once

#include "model/expression/builtin.hpp"
#include "model/expression/syntax.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// The Java expression language. Whatever it cannot convert or compute is `invalid_argument`.
namespace signalbox::model::expression::juel {

Node parse_text(std::string_view text);
Node parse_name(std::string_view text);

/// Whether the engines give expressions an object of this name, such as `execution`.
bool is_engine_object(std::string_view name);

bool to_boolean(const Value& value);
std::int64_t to_integer(const Value& value);
double to_double(const Value& value);
std::string to_string(const Value& value);

/// What `getTotal()` or `isPaid()` gives of a map that was a Java bean. Null if it has no such
/// entry.
const Value* getter(const Value& base, std::string_view method);
/// Inside a JSON document, as in Flowable, a text or a number has null for any property.
const Value& property(const Value& base, std::string_view name, bool in_document, Value& scratch);
const Value& element(const Value& base, const Value& key);

Value negate(const Value& operand);
Value logical_not(const Value& operand);
Value is_empty(const Value& operand);
Value add(const Value& left, const Value& right);
Value subtract(const Value& left, const Value& right);
Value multiply(const Value& left, const Value& right);
Value divide(const Value& left, const Value& right);
Value remainder(const Value& left, const Value& right);
Value concatenate(const Value& left, const Value& right);
Value equal(const Value& left, const Value& right);
Value not_equal(const Value& left, const Value& right);
Value less(const Value& left, const Value& right);
Value less_or_equal(const Value& left, const Value& right);
Value greater(const Value& left, const Value& right);
Value greater_or_equal(const Value& left, const Value& right);

std::span<const Builtin> methods();
/// Those without a prefix, such as `now()`.
std::span<const Builtin> functions();
/// Flowable's `var:` functions, whose first argument names a variable.
std::span<const Builtin> variable_functions();

}  // namespace signalbox::model::expression::juel
