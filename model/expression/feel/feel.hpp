#pragma once

#include "model/expression/builtin.hpp"
#include "model/expression/feel/type.hpp"
#include "model/expression/syntax.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// FEEL as Camunda 8 evaluates it. An operation that makes no sense gives null.
namespace signalbox::model::expression::feel {

Node parse(std::string_view text);

/// Unordered unless both are numbers, strings or temporal values of one type.
std::partial_ordering compare(const Value& left, const Value& right);
/// Equality as lists see it: values of different types differ.
bool are_equal(const Value& left, const Value& right);
/// Equal for equal values.
std::size_t hash_of(const Value& value);
const Value& property(const Value& base, std::string_view name, Value& scratch);
/// What `string()` gives.
std::string to_string(const Value& value);

/// Three-valued `and` or `or` over any number of operands, of which what is no boolean is unknown.
class Verdict {
 public:
  /// `decisive` is true for `or`, and false for `and`.
  explicit Verdict(bool decisive) : decisive_{decisive} {}

  /// Whether further operands still matter.
  bool take(const Value& operand) {
    if (!operand.is_bool()) unknown_ = true;
    if (operand.is_bool() && operand.get_bool() == decisive_) decided_ = true;
    return !decided_;
  }
  [[nodiscard]] Value result() const {
    if (decided_) return decisive_;
    return unknown_ ? Value() : Value(!decisive_);
  }

 private:
  bool decisive_;
  bool decided_ = false;
  bool unknown_ = false;
};

Value negate(const Value& operand);
Value add(const Value& left, const Value& right);
Value subtract(const Value& left, const Value& right);
Value multiply(const Value& left, const Value& right);
Value divide(const Value& left, const Value& right);
Value power(const Value& left, const Value& right);
Value equal(const Value& left, const Value& right);
Value not_equal(const Value& left, const Value& right);
Value less(const Value& left, const Value& right);
Value less_or_equal(const Value& left, const Value& right);
Value greater(const Value& high, const Value& low);
Value greater_or_equal(const Value& high, const Value& low);
/// `input in test`, where the test is a range, a list or a single value.
Value satisfies(const Value& input, const Value& test);
Value is_instance(const Value& value, const Value& type_name);

/// The operators that have more than two operands.
extern const Builtin between_operator;
extern const Builtin range_operator;

std::span<const Builtin> text_functions();
std::span<const Builtin> number_functions();
std::span<const Builtin> list_functions();
std::span<const Builtin> context_functions();
std::span<const Builtin> time_functions();
std::span<const Builtin> range_functions();

/// Whether a built-in function has that name.
bool is_function_name(std::string_view name);
/// The call of a built-in function. `labels` is empty, or names each argument. Throws
/// `invalid_model` if the function has no such parameters.
Node call_builtin(const std::string& name, std::vector<Node> arguments,
                  std::span<const std::string> labels);

/// An argument without its fraction. Throws `invalid_argument` if it is no number.
std::int64_t whole_argument(const Call& call, std::size_t index);
/// The index among `size` things of a position that counts from 1, or back from -1. It is `size` or
/// more if there is no such thing.
std::size_t index_of_position(std::int64_t position, std::size_t size);

}  // namespace signalbox::model::expression::feel
