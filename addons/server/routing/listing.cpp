#include "routing/listing.hpp"

#include "text.hpp"

#include <fmt/core.h>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>

namespace signalbox::server {
namespace {

using Test = Filter::Test;

constexpr std::size_t own_default_limit = 100;

/// Null if the request does not ask for this filter.
Value read_wanted(Input& in, const Filter& filter) {
  const auto read = [&]<class T>(const T& /*type*/) {
    return encode(Dialect::camunda, in.find<T>(filter.parameter));
  };
  switch (filter.test) {
    case Test::among:
    case Test::not_among: {
      const auto values = in.get<std::vector<std::string>>(filter.parameter);
      return values.empty() ? Value() : encode(Dialect::camunda, values);
    }
    case Test::number_equal:
    case Test::at_least:
    case Test::at_most: return read(std::int64_t{});
    case Test::at:
    case Test::before:
    case Test::after:
    case Test::until:
    case Test::since: return read(TimePoint{});
    case Test::is_set:
    case Test::is_null: return in.flag(filter.parameter) ? Value(true) : Value();
    default: return read(std::string{});
  }
}

std::u32string characters_of(std::string_view text, bool lower_case) {
  auto all = boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
  for (char32_t& next : all) {
    if (lower_case && next >= U'A' && next <= U'Z') next += U'a' - U'A';
  }
  return all;
}

// Both are beyond Unicode.
constexpr char32_t any_text = 0x110000;
constexpr char32_t any_character = 0x110001;

std::u32string with_wildcards(std::u32string_view pattern) {
  std::u32string marked;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    switch (pattern[at]) {
      case U'%': marked += any_text; break;
      case U'_': marked += any_character; break;
      case U'\\': marked += pattern[std::min(++at, pattern.size() - 1)]; break;
      default: marked += pattern[at];
    }
  }
  return marked;
}

bool is_like(std::u32string_view text, std::u32string_view pattern) {
  const auto fits = [](char32_t given, char32_t wanted) {
    return wanted == any_character || given == wanted;
  };
  const std::size_t head = pattern.find(any_text);
  if (head == std::u32string_view::npos) return std::ranges::equal(text, pattern, fits);
  if (!std::ranges::equal(text.substr(0, head), pattern.substr(0, head), fits)) return false;
  text.remove_prefix(head);
  pattern.remove_prefix(head + 1);
  while (pattern.find(any_text) != std::u32string_view::npos) {
    const std::u32string_view piece = pattern.substr(0, pattern.find(any_text));
    const auto found = std::ranges::search(text, piece, fits);
    if (found.size() != piece.size()) return false;
    text = {found.end(), text.end()};
    pattern.remove_prefix(piece.size() + 1);
  }
  return text.size() >= pattern.size() &&
         std::ranges::equal(text.substr(text.size() - pattern.size()), pattern, fits);
}

/// Null comes first. Camunda's times compare as their text does.
std::partial_ordering compare(const Value& left, const Value& right) {
  if (left.is_string() && right.is_string()) {
    return std::string_view{left.get_string()} <=> std::string_view{right.get_string()};
  }
  if (left.is_number() && right.is_number()) {
    return left.to_number<double>() <=> right.to_number<double>();
  }
  return static_cast<int>(right.is_null()) <=> static_cast<int>(left.is_null());
}

/// Ids compare as numbers: 9 comes before 10.
std::partial_ordering compare_ids(const Value& left, const Value& right) {
  const auto numbers = [](const Value& id) {
    const std::string_view text = id.is_string() ? std::string_view{id.get_string()} : "";
    const std::string_view instance = text.substr(0, text.find(':'));
    return std::tuple{instance.size(), instance, text.size(), text};
  };
  return numbers(left) <=> numbers(right);
}

bool passes(Test test, const Value& value, const Value& wanted) {
  if (value.is_null()) return test == Test::is_null || test == Test::not_among;
  switch (test) {
    case Test::unequal: return value != wanted;
    case Test::like:
    case Test::like_in_any_case: {
      const bool any_case = test == Test::like_in_any_case;
      return is_like(characters_of(value.as_string(), any_case),
                     with_wildcards(characters_of(wanted.as_string(), any_case)));
    }
    case Test::among: return std::ranges::count(wanted.as_array(), value) > 0;
    case Test::not_among: return std::ranges::count(wanted.as_array(), value) == 0;
    case Test::since:
    case Test::at_least: return std::is_gteq(compare(value, wanted));
    case Test::until:
    case Test::at_most: return std::is_lteq(compare(value, wanted));
    case Test::before: return std::is_lt(compare(value, wanted));
    case Test::after: return std::is_gt(compare(value, wanted));
    case Test::is_set: return value != false;
    case Test::is_null: return value == false;
    default: return same_value(value, wanted);
  }
}

Value without_hidden_fields(Value item) {
  Variables shown(item.as_object().size());
  for (auto& field : item.as_object()) {
    if (!field.key().starts_with('_')) shown.emplace(field.key(), std::move(field.value()));
  }
  return shown;
}

using Sorting = std::pair<std::string, std::optional<Direction>>;

Sorting read_sorting(Input& in) {
  return {in.get("sortBy"), in.find<Direction>("sortOrder")};
}

}  // namespace

Listing::Listing(Call& call, std::span<const Filter> filters, std::span<const Sort> sorts)
    : counts_{call.counts()} {
  for (const Filter& filter : filters) {
    Value wanted = read_wanted(call.in(), filter);
    if (!wanted.is_null()) conditions_.push_back({filter, std::move(wanted)});
  }
  if (!sorts.empty()) read_orders(call, sorts);
  // A count takes the same parameters as its list, and is of all that pass.
  const bool is_own = call.dialect() == Dialect::own;
  const char* limit_name = is_own ? "limit" : "maxResults";
  first_ = call.query().get<std::uint32_t>(is_own ? "first" : "firstResult");
  limit_ = call.query().find<std::uint32_t>(limit_name);
  if (is_own && limit_ > most) Field{limit_name, *limit_}.refuse(fmt::format("{} or less", most));
  if (is_own && !limit_) limit_ = own_default_limit;
  if (limit_ > most) limit_.reset();
  if (counts_) orders_.clear();
}

Listing Listing::single(std::string what) {
  Listing listing;
  listing.what_ = std::move(what);
  listing.limit_ = 1;
  return listing;
}

void Listing::read_orders(Call& call, std::span<const Sort> sorts) {
  std::vector<Sorting> sortings{read_sorting(call.query())};
  if (&call.in() != &call.query()) {
    sortings.push_back(read_sorting(call.in()));
    for (Sorting& sorting : call.in().each("sorting", read_sorting, Input::Strictness::filters)) {
      sortings.push_back(std::move(sorting));
    }
  }
  std::vector<std::string_view> names;
  for (const Sort& sort : sorts) names.push_back(sort.name);
  for (const auto& [name, direction] : sortings) {
    if (name.empty() && !direction) continue;
    const Sort& sort = sorts[Field{"sortBy", Value(name)}.choice(names)];
    if (!direction) refuse_field("sortOrder", "expected asc or desc beside sortBy, found none");
    orders_.push_back({sort.field, *direction});
  }
}

bool Listing::leave_sort_to_engine(std::string_view field) {
  if (orders_.size() != 1 || orders_.front().field != field) return false;
  engines_order_ = orders_.front().direction;
  orders_.clear();
  return engines_order_ == Direction::desc;
}

void Listing::read_order(Input& in) {
  reverses_ = in.get<Direction>("order") == Direction::desc && !counts_;
}

void Listing::where(std::string_view field, std::string_view text) {
  conditions_.push_back({{.parameter = {}, .field = field}, Value(text)});
}

bool Listing::scans() const {
  return reverses_ || !conditions_.empty() || !orders_.empty() || (counts_ && overlaps_);
}

Paging Listing::paging(std::size_t queries) {
  merges_ = queries > 1;
  if (scans()) return {.limit = most + 1};
  if (counts_) return {.count_only = true};
  const std::size_t limit = limit_.value_or(most + 1);
  if (!merges_) return {.first = std::exchange(first_, 0), .limit = limit};
  if (first_ > most) refuse_field("firstResult", fmt::format("expected {} or less here", most));
  return {.limit = first_ + limit};
}

void Listing::add_count(std::size_t count) {
  found_ += count;
  if (scans()) check_scanned(found_);
}

void Listing::check_scanned(std::size_t count) {
  if (count > most) {
    throw Refusal{Status::bad_request,
                  fmt::format("expected at most {} items to filter or sort in this way, found "
                              "more; narrow the query by an id, a key or a business key",
                              most)};
  }
}

bool Listing::add(Value item) {
  const auto holds = [&item](const Condition& condition) {
    return passes(condition.filter.test, item.at(condition.filter.field), condition.wanted);
  };
  if (!std::ranges::all_of(conditions_, holds)) return false;
  items_.push_back(std::move(item));
  // Many queries may each give a page, of which only the first items can be needed.
  if (const std::size_t needed = first_ + most + 1; items_.size() > 2 * needed) {
    merge();
    items_.resize(std::min(items_.size(), needed));
  }
  return true;
}

void Listing::merge() {
  sort({{"id", engines_order_}});
  const auto id = [](const Value& item) -> const Value& { return item.at("id"); };
  items_.erase(std::ranges::unique(items_, {}, id).begin(), items_.end());
}

void Listing::sort(const std::vector<Order>& orders) {
  std::ranges::stable_sort(items_, [&orders](const Value& left, const Value& right) {
    for (const auto& [field, direction] : orders) {
      const bool is_id = field == "id" || (field.ends_with("Id") && field != "activityId");
      const auto order = (is_id ? compare_ids : compare)(left.at(field), right.at(field));
      if (std::is_neq(order)) return std::is_lt(order) == (direction == Direction::asc);
    }
    return false;
  });
}

Value Listing::finish() {
  if (merges_) merge();
  if (is_single()) return without_hidden_fields(only(Page<Value>{std::move(items_)}, what_));
  if (counts_) return encode(Dialect::own, scans() ? items_.size() : found_, count_shape);
  if (!orders_.empty()) sort(orders_);
  if (reverses_) std::ranges::reverse(items_);
  auto page = std::span{items_}.subspan(std::min(first_, items_.size()));
  page = page.first(std::min(page.size(), limit_.value_or(page.size())));
  if (page.size() > most) {
    refuse_field(
        "maxResults",
        fmt::format("expected {} or less, since more items match; page with firstResult", most));
  }
  boost::json::array list;
  for (Value& item : page) list.push_back(without_hidden_fields(std::move(item)));
  return list;
}

}  // namespace signalbox::server
