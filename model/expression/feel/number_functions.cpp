#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/feel/temporal.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace signalbox::model::expression::feel {
namespace {

using number::Rounding;
using Items = std::vector<const Value*>;

const Value& checked(const Value& value) {
  if (!value.is_number()) throw mismatch("a number", value);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): only arguments come here.
}

double real(const Value& value) {
  return checked(value).to_number<double>();
}

template <Rounding rounding>
Value round(const Call& call) {
  constexpr std::int64_t most = 6'000;
  const std::int64_t scale = call.size() > 1 ? whole_argument(call, 1) : 0;
  if (scale > most || scale < -most) return nullptr;
  return number::round(checked(call[0]), static_cast<int>(scale), rounding);
}

Value round_by_name(const Call& call) {
  static constexpr auto modes = std::to_array<Builtin>({
      {"FLOOR", "", round<Rounding::floor>},
      {"CEILING", "", round<Rounding::ceiling>},
      {"UP", "", round<Rounding::up>},
      {"DOWN", "", round<Rounding::down>},
      {"HALF_UP", "", round<Rounding::half_up>},
      {"HALF_DOWN", "", round<Rounding::half_down>},
      {"HALF_EVEN", "", round<Rounding::half_even>},
  });
  const Builtin* mode = find_builtin(modes, upper_case(call.text(2)), 0);
  return mode != nullptr ? mode->apply(call) : Value();
}

Value absolute(const Call& call) {
  const bool negative = call[0].is_number() ? real(call[0]) < 0 : temporal::length_of(call[0]) < 0;
  return negative ? negate(call[0]) : call[0];
}

Value has_parity(const Call& call, int parity) {
  return are_equal(number::modulo(checked(call[0]), 2), parity);
}

/// The items of a lone list, or else the arguments themselves.
Items items_of(const Call& call) {
  if (call.size() != 1 || !call[0].is_array()) return {call.from(0).begin(), call.from(0).end()};
  Items items;
  for (const Value& item : call.list(0)) items.push_back(&item);
  return items;
}

Items sorted_numbers(const Call& call) {
  Items items = items_of(call);
  for (const Value* item : items) checked(*item);
  std::ranges::stable_sort(items, {}, [](const Value* item) { return real(*item); });
  return items;
}

Value extreme(const Call& call, std::partial_ordering better) {
  const Items items = items_of(call);
  const Value* best = items.empty() ? &null_value() : items[0];
  for (const Value* item : items) {
    const std::partial_ordering order = compare(*item, *best);
    if (order == std::partial_ordering::unordered) return nullptr;
    if (order == better) best = item;
  }
  return *best;
}

Value fold(const Items& items, BinaryOperator combine) {
  if (items.empty()) return nullptr;
  Value result = checked(*items[0]);
  for (const Value* item : std::span{items}.subspan(1)) result = combine(result, checked(*item));
  return result;
}

Value mean(const Items& items) {
  return divide(fold(items, add), items.size());
}

Value median(const Call& call) {
  const Items items = sorted_numbers(call);
  return items.empty() ? Value() : mean({items[(items.size() - 1) / 2], items[items.size() / 2]});
}

Value standard_deviation(const Call& call) {
  const Items items = items_of(call);
  const Value middle = mean(items);
  Value squares = 0;
  for (const Value* item : items) squares = add(squares, power(subtract(*item, middle), 2));
  if (items.size() < 2) return nullptr;
  return number::from_real(std::sqrt(real(divide(squares, items.size() - 1))));
}

Value mode(const Call& call) {
  const Items items = sorted_numbers(call);
  boost::json::array commonest;
  std::size_t longest = 0;
  std::size_t run = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    run = i > 0 && are_equal(*items[i], *items[i - 1]) ? run + 1 : 1;
    if (run > longest) commonest.clear();
    if (run >= longest) commonest.push_back(*items[i]);
    longest = std::max(longest, run);
  }
  return commonest;
}

Value connect(const Call& call, bool decisive) {
  Verdict verdict{decisive};
  for (const Value* item : items_of(call)) verdict.take(*item);
  return verdict.result();
}

constexpr auto table = std::to_array<Builtin>({
    {"decimal", "n, scale", round<Rounding::half_even>},
    {"decimal", "n, scale, mode", round_by_name},
    {"floor", "n, scale?", round<Rounding::floor>},
    {"ceiling", "n, scale?", round<Rounding::ceiling>},
    {"round up", "n, scale?", round<Rounding::up>},
    {"round down", "n, scale?", round<Rounding::down>},
    {"round half up", "n, scale?", round<Rounding::half_up>},
    {"round half down", "n, scale?", round<Rounding::half_down>},
    {"abs", "number", absolute},
    {"abs", "n", absolute},
    {"modulo", "dividend, divisor",
     [](const Call& c) { return number::modulo(checked(c[0]), checked(c[1])); }},
    {"sqrt", "number", [](const Call& c) { return number::from_real(std::sqrt(real(c[0]))); }},
    {"log", "number", [](const Call& c) { return number::from_real(std::log(real(c[0]))); }},
    {"exp", "number", [](const Call& c) { return number::from_real(std::exp(real(c[0]))); }},
    {"odd", "number", [](const Call& c) { return has_parity(c, 1); }},
    {"even", "number", [](const Call& c) { return has_parity(c, 0); }},
    {"min", "list*", [](const Call& c) { return extreme(c, std::partial_ordering::less); }},
    {"max", "list*", [](const Call& c) { return extreme(c, std::partial_ordering::greater); }},
    {"sum", "list*", [](const Call& c) { return fold(items_of(c), add); }},
    {"product", "list*", [](const Call& c) { return fold(items_of(c), multiply); }},
    {"mean", "list*", [](const Call& c) { return mean(items_of(c)); }},
    {"median", "list*", median},
    {"stddev", "list*", standard_deviation},
    {"mode", "list*", mode},
    {"all|and", "list*", [](const Call& c) { return connect(c, false); }},
    {"any|or", "list*", [](const Call& c) { return connect(c, true); }},
    {"not", "negand",
     [](const Call& c) { return c[0].is_bool() ? Value(!c[0].get_bool()) : Value(); }},
});

}  // namespace

std::span<const Builtin> number_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
