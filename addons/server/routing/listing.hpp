#pragma once

#include "routing/call.hpp"
#include "routing/filter.hpp"

#include <map>
#include <set>

namespace signalbox::server {

/// A value of `sortBy`.
struct Sort {
  std::string_view name;
  std::string_view field;
};

/// Which items a request wants, in what order, and their JSON as it is gathered.
class Listing {
 public:
  /// The most items in a response, and the most that are filtered or sorted outside the engine.
  static constexpr std::size_t most = most_items;

  /// Reads the paging of a list, and whichever of these filters and sorts it asks for.
  explicit Listing(Call& call, std::span<const Filter> filters = {},
                   std::span<const Sort> sorts = {});
  /// For a route that replies with one item, or says that there is no `what`.
  static Listing single(std::string what);

  /// Declares the response.
  template <class T>
  void declare(Call& call, const Shape<T>& shape) const {
    if (is_single()) {
      call.replies<T>(shape);
    } else if (counts_) {
      call.replies<std::size_t>(count_shape);
    } else {
      call.replies<std::vector<T>>(shape);
    }
  }
  [[nodiscard]] bool is_single() const { return !what_.empty(); }
  /// If the only sort is by `field`, which is the engine's order: says whether it is to be
  /// descending, and leaves the order to the engine.
  bool leave_sort_to_engine(std::string_view field);
  /// Keeps only the items whose `field` is this text.
  void where(std::string_view field, std::string_view text);
  /// For a list that is short, and that the engine gives only oldest first.
  void read_order(Input& in);
  /// For queries that may find the same item, so that their counts cannot be added.
  void expect_overlap() { overlaps_ = true; }

  /// For each of so many queries.
  Paging paging(std::size_t queries);
  /// Refuses the request if so many items are too many to filter or sort outside the engine.
  static void check_scanned(std::size_t count);
  void add_count(std::size_t count);
  /// Keeps it if it passes the filters. Refuses the request if too much has been gathered.
  void add(Value item);
  Value finish();

 private:
  struct Order {
    std::string_view field;
    Direction direction;
  };

  Listing() = default;
  void read_orders(Call& call, std::span<const Sort> sorts);
  [[nodiscard]] bool scans() const;
  [[nodiscard]] std::size_t needed() const;
  void drop_unneeded();
  void merge();
  void sort(const std::vector<Order>& orders);

  std::string what_;
  bool counts_ = false;
  bool overlaps_ = false;
  bool merges_ = false;
  bool reverses_ = false;
  Direction engines_order_ = Direction::asc;
  std::size_t first_ = 0;
  std::optional<std::size_t> limit_;
  std::vector<Condition> conditions_;
  std::vector<Order> orders_;
  std::size_t found_ = 0;
  std::set<std::string> seen_;  ///< Ids, while overlapping queries are scanned.
  std::vector<Value> items_;
  std::size_t bytes_ = 0;  ///< Of `items_`.
};

/// An item whose shape also shows something that a second query finds. One object is given each
/// item of a list in turn, and then the result of the query that it asks for, if it does.
template <class T, class Item>
concept Joins = requires(T shown, Item item) { shown.turn_to(item); };

template <class T>
struct WithDefinition {
  std::optional<FindDefinitions> turn_to(T next) {
    item = std::move(next);
    if (known.contains(item.definition)) return std::nullopt;
    return FindDefinitions{.definition = item.definition};
  }
  void join(const Page<Definition>& found) {
    if (!found.items.empty()) known[item.definition] = found.items.front();
  }
  [[nodiscard]] Definition definition() const {
    return known.contains(item.definition) ? known.at(item.definition) : Definition{};
  }

  T item{};
  std::map<DefinitionId, Definition> known{};
};

/// Replies with what any of the queries finds.
template <class Query, class T>
void answer_list(Call& call, std::vector<Query> queries, Shape<T> shape, Listing listing) {
  constexpr std::size_t at_once = 32;
  listing.declare(call, shape);
  const Paging paging = listing.paging(queries.size());
  [[maybe_unused]] T joined{};
  for (Query& query : queries) query.paging = paging;
  for (std::size_t at = 0; at < queries.size(); at += at_once) {
    const auto batch = std::span{queries}.subspan(at, std::min(at_once, queries.size() - at));
    auto pages = co_await call.attempt_all(batch);
    for (auto& page : pages) {
      listing.add_count(page->count);
      for (auto& item : page->items) {
        if constexpr (Joins<T, decltype(item)>) {
          auto lookup = joined.turn_to(std::move(item));
          if (lookup) joined.join(co_await call.run(*lookup));
          listing.add(encode(call.dialect(), joined, shape));
        } else {
          listing.add(encode(call.dialect(), item, shape));
        }
      }
    }
  }
  call.reply(listing.finish());
}

template <class Query, class T>
void answer_list(Call& call, Query query, Shape<T> shape) {
  answer_list(call, std::vector{std::move(query)}, shape, Listing{call});
}

template <class Query, class T>
void answer_one(Call& call, Query query, Shape<T> shape, std::string what) {
  answer_list(call, std::vector{std::move(query)}, shape, Listing::single(std::move(what)));
}

}  // namespace signalbox::server
