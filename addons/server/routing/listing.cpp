#include "routing/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::server {
namespace {

constexpr std::size_t own_default_limit = 100;

/// Ids compare as numbers: 9 comes before 10.
std::partial_ordering compare_ids(const Value& left, const Value& right) {
  const auto numbers = [](const Value& id) {
    const std::string_view text = id.is_string() ? std::string_view{id.get_string()} : "";
    const std::string_view instance = text.substr(0, text.find(':'));
    return std::tuple{instance.size(), instance, text.size(), text};
  };
  return numbers(left) <=> numbers(right);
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
    if (auto asked = Condition::read(call.in(), filter)) conditions_.push_back(std::move(*asked));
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
  if (scans() && !overlaps_) check_scanned(found_);
}

void Listing::check_scanned(std::size_t count) {
  if (count > most) {
    throw Refusal{Status::bad_request,
                  fmt::format("expected at most {} items to filter or sort in this way, found "
                              "more; narrow the query by an id, a key or a business key",
                              most)};
  }
}

void Listing::add(Value item) {
  if (scans() && overlaps_) {
    if (!seen_.emplace(item.at("id").as_string()).second) return;
    check_scanned(seen_.size());
  }
  const auto holds = [&item](const Condition& condition) { return condition.holds_for(item); };
  if (!std::ranges::all_of(conditions_, holds)) return;
  bytes_ += bytes_in(item);
  items_.push_back(std::move(item));
  if (items_.size() > 2 * needed()) drop_unneeded();
  if (bytes_ > most_gathered_bytes && items_.size() > 1) {
    throw Refusal{Status::bad_request,
                  fmt::format("expected at most {} MiB of items, found more; ask for fewer",
                              most_gathered_bytes >> 20U)};
  }
}

std::size_t Listing::needed() const {
  return first_ + most + 1;
}

/// Many queries may each give a page, of which only the first items can be needed.
void Listing::drop_unneeded() {
  merge();
  items_.resize(std::min(items_.size(), needed()));
  bytes_ = 0;
  for (const Value& item : items_) bytes_ += bytes_in(item);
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
