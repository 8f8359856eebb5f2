#include "model/expression/evaluation.hpp"
#include "model/expression/feel/feel.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace signalbox::model::expression::feel {
namespace {

using boost::json::array;

/// The index that the second argument stands for in the list that is the first.
std::size_t index_argument(const Call& call) {
  const std::size_t size = call.list(0).size();
  const std::size_t index = index_of_position(whole_argument(call, 1), size);
  if (index >= size) throw mismatch("a position in the list", call[1]);
  return index;
}

Value count(const Call& call) {
  const array* items = call[0].if_array();
  return items != nullptr ? Value(static_cast<std::int64_t>(items->size())) : Value();
}

Value is_empty(const Call& call) {
  return call[0].is_array() ? Value(call[0].get_array().empty()) : Value();
}

const array& searched_list(const Call& call) {
  if (call[1].is_structured()) call.budget().spend_on(call[0]);
  return call.list(0);
}

Value contains(const Call& call) {
  return std::ranges::any_of(searched_list(call),
                             [&](const Value& item) { return are_equal(item, call[1]); });
}

Value positions_of(const Call& call) {
  array positions;
  std::int64_t position = 0;
  for (const Value& item : searched_list(call)) {
    ++position;
    if (are_equal(item, call[1])) positions.emplace_back(position);
  }
  return positions;
}

Value sublist(const Call& call) {
  const array& items = call.list(0);
  if (whole_argument(call, 1) == 0) return nullptr;
  const std::size_t first =
      std::min(index_of_position(whole_argument(call, 1), items.size()), items.size());
  const auto rest = static_cast<std::int64_t>(items.size() - first);
  const auto length =
      call.size() > 2 ? std::clamp<std::int64_t>(whole_argument(call, 2), 0, rest) : rest;
  return array(items.begin() + first, items.begin() + first + length);
}

Value append(const Call& call) {
  array items = call.list(0);
  for (const Value* item : call.from(1)) {
    call.budget().spend_on(*item);
    items.push_back(*item);
  }
  return items;
}

Value concatenate(const Call& call) {
  array items;
  for (const Value* part : call.from(0)) {
    call.budget().spend_on(*part);
    if (const array* more = part->if_array()) {
      items.insert(items.end(), more->begin(), more->end());
    } else {
      items.push_back(*part);
    }
  }
  return items;
}

Value insert_before(const Call& call) {
  array items = call.list(0);
  const bool at_end = whole_argument(call, 1) == static_cast<std::int64_t>(items.size()) + 1;
  items.insert(at_end ? items.end() : items.begin() + index_argument(call), call[2]);
  return items;
}

Value remove(const Call& call) {
  array items = call.list(0);
  items.erase(items.begin() + index_argument(call));
  return items;
}

bool is_true_of(const Call& call, const Value& first, const Value& second) {
  return call.evaluation().invoke(call[1], std::array{&first, &second}, {}) == true;
}

Value replace(const Call& call) {
  array items = call.list(0);
  if (type_of(call[1]) != Type::function) {
    items[index_argument(call)] = call[2];
    return items;
  }
  for (Value& item : items) {
    if (is_true_of(call, item, call[2])) item = call[2];
  }
  return items;
}

Value reverse(const Call& call) {
  const array& items = call.list(0);
  return array(items.rbegin(), items.rend());
}

/// The first of each group of equal items that has at least that many.
Value firsts_of(const array& items, int fewest, Budget& budget) {
  const auto hash = [](const Value* item) { return hash_of(*item); };
  const auto same = [&](const Value* left, const Value* right) {
    budget.spend(1);
    return are_equal(*left, *right);
  };
  std::unordered_map<const Value*, int, decltype(hash), decltype(same)> counts{items.size(), hash,
                                                                               same};
  for (const Value& item : items) {
    budget.spend_on(item);
    ++counts[&item];
  }
  array firsts;
  for (const Value& item : items) {
    if (std::exchange(counts[&item], 0) >= fewest) firsts.push_back(item);
  }
  return firsts;
}

void flatten_into(array& flat, const Value& value) {
  if (const array* items = value.if_array()) {
    for (const Value& item : *items) flatten_into(flat, item);
  } else {
    flat.push_back(value);
  }
}

Value flatten(const Call& call) {
  array flat;
  call.budget().spend_on(call[0]);
  for (const Value& item : call.list(0)) flatten_into(flat, item);
  return flat;
}

/// A merge sort that stays in bounds even if the model's function is no strict order.
template <class Precedes>
void merge_sort(std::span<const Value*> items, const Precedes& precedes) {
  if (items.size() < 2) return;
  const auto left = items.first(items.size() / 2);
  const auto right = items.subspan(left.size());
  merge_sort(left, precedes);
  merge_sort(right, precedes);
  std::vector<const Value*> merged(items.size());
  std::ranges::merge(left, right, merged.begin(), precedes);
  std::ranges::copy(merged, items.begin());
}

Value sort(const Call& call) {
  if (call.size() > 1 && type_of(call[1]) != Type::function) return nullptr;
  std::vector<const Value*> order;
  for (const Value& item : call.list(0)) order.push_back(&item);
  merge_sort(order, [&](const Value* left, const Value* right) {
    if (call.size() > 1) return is_true_of(call, *left, *right);
    call.budget().spend(1);
    const Value precedes = less(*left, *right);
    if (precedes.is_null()) throw mismatch("items that have an order", *left);
    return precedes.get_bool();
  });
  array sorted;
  for (const Value* item : order) sorted.push_back(*item);
  return sorted;
}

Value partition(const Call& call) {
  const std::int64_t size = whole_argument(call, 1);
  if (size <= 0) return nullptr;
  array parts;
  for (std::int64_t seen = 0; const Value& item : call.list(0)) {
    if (seen++ % size == 0) parts.emplace_back(array());
    parts.back().get_array().push_back(item);
  }
  return parts;
}

constexpr auto table = std::to_array<Builtin>({
    {"count", "list", count},
    {"is empty", "list", is_empty},
    {"list contains", "list, element", contains},
    {"index of", "list, match", positions_of},
    {"sublist", "list, start position, length?", sublist},
    {"append", "list, items*", append},
    {"concatenate", "lists*", concatenate},
    {"insert before", "list, position, newItem", insert_before},
    {"remove", "list, position", remove},
    {"list replace", "list, position, newItem", replace},
    {"list replace", "list, match, newItem", replace},
    {"reverse", "list", reverse},
    {"union", "list*",
     [](const Call& c) { return firsts_of(concatenate(c).get_array(), 1, c.budget()); }},
    {"distinct values", "list", [](const Call& c) { return firsts_of(c.list(0), 1, c.budget()); }},
    {"duplicate values", "list", [](const Call& c) { return firsts_of(c.list(0), 2, c.budget()); }},
    {"flatten", "list", flatten},
    {"sort", "list, precedes?", sort},
    {"partition", "list, size", partition},
});

}  // namespace

std::span<const Builtin> list_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
