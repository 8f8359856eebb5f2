#pragma once

#include <signalbox/commands/queries.hpp>

#include <algorithm>
#include <cstddef>

namespace signalbox::actors {

/// Fills one page from matches that come in order.
template <class Item>
class Collector {
 public:
  explicit Collector(Paging paging) : paging_{paging} {}

  Page<Item> page;

  [[nodiscard]] bool full() const { return page.count >= paging_.limit; }

  /// Up to that many matches are about to come. For a large instance, growing by steps costs more
  /// than the matches do.
  void expect(std::size_t most) {
    if (!paging_.count_only && page.items.empty())
      page.items.reserve(std::min(most, paging_.limit));
  }

  /// Counts a match, and calls `view` only if the page needs it. Says whether there is room for
  /// more.
  template <class View>
  bool add(View view) {
    if (skipped_ < paging_.first) {
      ++skipped_;
    } else if (!full()) {
      ++page.count;
      if (!paging_.count_only) page.items.push_back(view());
    }
    return !full();
  }

 private:
  Paging paging_;
  std::size_t skipped_ = 0;
};

/// Whether a query asks for the number of all its matches, which an index may know.
inline bool counts_all(Paging paging) {
  return paging.count_only && paging.first == 0 && paging.limit == Paging{}.limit;
}

}  // namespace signalbox::actors
