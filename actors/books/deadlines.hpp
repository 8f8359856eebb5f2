#pragma once

#include "actors/runtime/clock.hpp"

#include <optional>
#include <set>
#include <utility>

namespace signalbox::actors {

/// Things in the order in which they are due.
template <class Item>
class Deadlines {
 public:
  void add(TimePoint due, Item item) { items_.emplace(due, item); }
  void remove(TimePoint due, Item item) { items_.erase({due, item}); }
  [[nodiscard]] TimePoint next() const { return items_.empty() ? never : items_.begin()->first; }

  /// Takes out the earliest, if it is due.
  std::optional<Item> take_due(TimePoint now) {
    if (next() > now) return std::nullopt;
    return items_.extract(items_.begin()).value().second;
  }

 private:
  std::set<std::pair<TimePoint, Item>> items_;
};

}  // namespace signalbox::actors
