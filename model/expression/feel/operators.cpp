#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/feel/temporal.hpp"

#include <algorithm>
#include <functional>

namespace signalbox::model::expression::feel {
namespace {

bool are_numbers(const Value& left, const Value& right) {
  return left.is_number() && right.is_number();
}

/// Exact for every integer of 64 bits.
long double to_real(const Value& number) {
  if (number.is_int64()) return number.get_int64();
  if (number.is_uint64()) return number.get_uint64();
  return number.get_double();
}

Value ordered(const Value& left, const Value& right, bool (*test)(std::partial_ordering)) {
  const std::partial_ordering order = compare(left, right);
  return order == std::partial_ordering::unordered ? Value() : Value(test(order));
}

Value is_within(const Value& value, const Range& range) {
  const Value above = (range.start_included ? greater_or_equal : greater)(value, *range.start);
  const Value below = (range.end_included ? less_or_equal : less)(value, *range.end);
  if (above.is_null() || below.is_null()) return nullptr;
  return above.get_bool() && below.get_bool();
}

bool have_equal_entries(const boost::json::object& left, const boost::json::object& right) {
  return left.size() == right.size() && std::ranges::all_of(left, [&](const auto& entry) {
           const Value* other = right.if_contains(entry.key());
           return other != nullptr && are_equal(entry.value(), *other);
         });
}

Value make_range(const Call& call) {
  if (compare(call[0], call[1]) == std::partial_ordering::unordered) return nullptr;
  return to_value({&call[0], &call[1], call[2].get_bool(), call[3].get_bool()});
}

std::string quoted_if_text(const Value& value) {
  return type_of(value) == Type::string ? to_json(value) : to_string(value);
}

}  // namespace

const Builtin between_operator{"between", "value, start, end",
                               [](const Call& c) { return is_within(c[0], {&c[1], &c[2]}); }};
const Builtin range_operator{"..", "start, end, start included, end included", make_range};

std::partial_ordering compare(const Value& left, const Value& right) {
  if (are_numbers(left, right)) return to_real(left) <=> to_real(right);
  const Type type = type_of(left);
  if (type != type_of(right)) return std::partial_ordering::unordered;
  if (type == Type::string) return left.get_string().compare(right.get_string()) <=> 0;
  return is_temporal(type) ? temporal::compare(left, right) : std::partial_ordering::unordered;
}

bool are_equal(const Value& left, const Value& right) {
  const Type type = type_of(left);
  if (type != type_of(right)) return false;
  if (type == Type::number || is_temporal(type)) return std::is_eq(compare(left, right));
  if (type == Type::list) return std::ranges::equal(left.get_array(), right.get_array(), are_equal);
  if (left.is_object()) return have_equal_entries(left.get_object(), right.get_object());
  return left == right;
}

std::size_t hash_of(const Value& value) {
  if (value.is_int64()) return static_cast<std::size_t>(value.get_int64());
  if (value.is_number()) {
    const auto whole = number::as_whole(value);
    return whole ? static_cast<std::size_t>(*whole)
                 : std::hash<double>{}(value.to_number<double>());
  }
  if (is_temporal(type_of(value))) return static_cast<std::size_t>(temporal::position_of(value));
  const std::hash<std::string_view> hash_text;
  if (value.is_string()) return hash_text(value.get_string());
  std::size_t hash = value == true ? 1 : 0;
  if (const auto* items = value.if_array()) {
    for (const Value& item : *items) hash = hash * 1'000'003 + hash_of(item);
  } else if (const auto* entries = value.if_object()) {
    for (const auto& entry : *entries) {
      hash += (hash_text(entry.key()) | 1U) * (hash_of(entry.value()) + 1);
    }
  }
  return hash;
}

const Value& property(const Value& base, std::string_view name, Value& scratch) {
  if (const auto* entries = base.if_object()) {
    const Value* found = entries->if_contains(name);
    return found != nullptr ? *found : null_value();
  }
  if (is_temporal(type_of(base))) return scratch = temporal::property(base, name);
  if (!base.is_array()) return null_value();
  boost::json::array column;
  column.reserve(base.get_array().size());
  Value cell;
  for (const Value& item : base.get_array()) column.push_back(property(item, name, cell));
  return scratch = std::move(column);
}

std::string to_string(const Value& value) {
  const Type type = type_of(value);
  if (is_temporal(type)) return temporal::to_string(value);
  if (type != Type::list && type != Type::context) return to_text(to_plain(value));
  std::string text;
  const auto next = [&]() -> std::string& { return text.append(text.empty() ? "" : ", "); };
  if (type == Type::list) {
    for (const Value& item : value.get_array()) next() += quoted_if_text(item);
    return '[' + text + ']';
  }
  for (const auto& entry : value.get_object()) {
    next().append(entry.key()).append(":") += quoted_if_text(entry.value());
  }
  return '{' + text + '}';
}

Value negate(const Value& operand) {
  return multiply(operand, -1);
}

Value add(const Value& left, const Value& right) {
  if (are_numbers(left, right)) return number::add(left, right);
  if (type_of(left) != Type::string || type_of(right) != Type::string) {
    return temporal::add(left, right);
  }
  Value joined = left;
  joined.get_string().append(right.get_string());
  return joined;
}

Value subtract(const Value& left, const Value& right) {
  return (are_numbers(left, right) ? number::subtract : temporal::subtract)(left, right);
}

Value multiply(const Value& left, const Value& right) {
  return (are_numbers(left, right) ? number::multiply : temporal::multiply)(left, right);
}

Value divide(const Value& left, const Value& right) {
  return (are_numbers(left, right) ? number::divide : temporal::divide)(left, right);
}

Value power(const Value& left, const Value& right) {
  return are_numbers(left, right) ? number::power(left, right) : Value();
}

Value equal(const Value& left, const Value& right) {
  if (!left.is_null() && !right.is_null() && type_of(left) != type_of(right)) return nullptr;
  return are_equal(left, right);
}

Value not_equal(const Value& left, const Value& right) {
  const Value same = equal(left, right);
  return same.is_null() ? same : Value(!same.get_bool());
}

Value less(const Value& left, const Value& right) {
  return ordered(left, right, [](std::partial_ordering order) { return std::is_lt(order); });
}

Value less_or_equal(const Value& left, const Value& right) {
  return ordered(left, right, [](std::partial_ordering order) { return std::is_lteq(order); });
}

Value greater(const Value& high, const Value& low) {
  return less(low, high);
}

Value greater_or_equal(const Value& high, const Value& low) {
  return less_or_equal(low, high);
}

Value satisfies(const Value& input, const Value& test) {
  if (type_of(test) == Type::range) return is_within(input, range_of(test));
  if (!test.is_array()) return equal(input, test);
  return are_equal(input, test) || std::ranges::any_of(test.get_array(), [&](const Value& item) {
           if (type_of(item) == Type::range) return is_within(input, range_of(item)) == true;
           return are_equal(input, item);
         });
}

Value is_instance(const Value& value, const Value& type_name) {
  const std::string_view wanted = type_name.get_string();
  return wanted == "Any" ? !value.is_null() : wanted == name_of(type_of(value));
}

}  // namespace signalbox::model::expression::feel
