#pragma once

#include "actors/sets/large_map.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace signalbox::actors {

/// A set of items under each key. Most keys have one item, which then costs no allocation.
template <class Item>
class Postings {
 public:
  void add(std::uint64_t key, Item item) {
    auto [at, fresh] = lists_.try_emplace(key, item);
    List& list = at->second;
    if (fresh || (!list.many && list.one == item)) return;
    if (!list.many) list.many = std::make_unique<Set>(Set{list.one});
    list.many->insert(item);
  }

  void remove(std::uint64_t key, Item item) {
    const auto at = lists_.find(key);
    if (at == lists_.end()) return;
    List& list = at->second;
    if (list.many) list.many->erase(item);
    if (list.many ? list.many->empty() : list.one == item) {
      lists_.erase(at);
    } else if (list.many && list.many->size() * sparse < list.many->bucket_count()) {
      list.many->rehash(0);
    }
  }

  [[nodiscard]] std::size_t count(std::uint64_t key) const {
    const auto at = lists_.find(key);
    if (at == lists_.end()) return 0;
    return at->second.many ? at->second.many->size() : 1;
  }

  /// In no order, until `visit` returns false.
  template <class Visit>
  void for_each(std::uint64_t key, Visit visit) const {
    const auto at = lists_.find(key);
    if (at == lists_.end()) return;
    if (!at->second.many) {
      visit(at->second.one);
      return;
    }
    for (const Item item : *at->second.many) {
      if (!visit(item)) return;
    }
  }

 private:
  using Set = LargeSet<Item>;

  struct List {
    explicit List(Item first) : one{first} {}

    Item one;
    std::unique_ptr<Set> many;
  };

  /// Walking a flat set takes time by its capacity, so one this empty is shrunk.
  static constexpr std::size_t sparse = 64;

  LargeMap<std::uint64_t, List> lists_;
};

}  // namespace signalbox::actors
