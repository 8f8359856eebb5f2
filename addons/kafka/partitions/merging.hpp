#pragma once

#include <signalbox/commands.hpp>

#include <algorithm>
#include <iterator>
#include <limits>
#include <type_traits>
#include <vector>

// Making one answer of those that several partitions gave to the same command.

namespace signalbox::kafka {

template <class T, class... Listed>
inline constexpr bool is_one_of = (std::is_same_v<T, Listed> || ...);

template <class Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

inline void merge(Receipt& sum, Receipt& more) {
  append(sum.delivered, more.delivered);
  append(sum.started, more.started);
  std::ranges::sort(sum.delivered);
  sum.duplicate = sum.duplicate || more.duplicate;
  if (more.unmatched.empty()) sum.unmatched.clear();
}

inline void merge(Explanation& sum, Explanation& more) {
  const auto misses = [](const Explanation& one) {
    return one.reaches.empty() && one.starts.empty();
  };
  if (misses(sum) && (!misses(more) || sum.near_misses.empty())) {
    sum = std::move(more);
  } else if (misses(sum) == misses(more)) {
    if (!misses(sum)) sum.text += '\n' + more.text;
    append(sum.reaches, more.reaches);
    append(sum.starts, more.starts);
    append(sum.near_misses, more.near_misses);
  }
}

inline void merge(Migration& sum, Migration& more) {
  append(sum.moved, more.moved);
  append(sum.obstacles, more.obstacles);
}

inline void merge(Run& sum, Run& more) {
  if (sum.state == RunState::stopped) std::swap(sum, more);
  sum.records += more.records;
  sum.queued += more.queued;
}

inline void merge(ElementCount& sum, ElementCount& more) {
  sum.executions += more.executions;
  sum.waits += more.waits;
  sum.incidents += more.incidents;
}

inline const std::string& subject_of(const Run& run) {
  return run.signal_id;
}

inline const std::string& subject_of(const ElementCount& count) {
  return count.element;
}

/// Several partitions have a row for the same thing.
template <class Item>
concept Summed = is_one_of<Item, Run, ElementCount>;

template <class Item>
void merge(Page<Item>& sum, Page<Item>& more) {
  if constexpr (Summed<Item>) {
    for (Item& item : more.items) {
      const auto same = std::ranges::find_if(
          sum.items, [&](const Item& known) { return subject_of(known) == subject_of(item); });
      same == sum.items.end() ? sum.items.push_back(std::move(item)) : merge(*same, item);
    }
    sum.count = sum.items.size();
  } else {
    append(sum.items, more.items);
    sum.count += more.count;
  }
}

/// Partitions answer the rest alike.
template <class Answer>
  requires is_one_of<Answer, Done, std::size_t, Deployment>
void merge(Answer& /*sum*/, Answer& /*more*/) {}

/// What each partition must give for the merged page to be right.
template <class Item>
Paging widened(const Paging& wanted, std::type_identity<Page<Item>> /*answer*/) {
  if (Summed<Item>) return {};
  const std::size_t room = std::numeric_limits<std::size_t>::max() - wanted.first;
  return {0, wanted.first + std::min(wanted.limit, room), wanted.count_only};
}

template <class Item>
void cut(Page<Item>& page, const Paging& wanted, bool newest_first) {
  auto& items = page.items;
  if constexpr (std::is_same_v<Item, Undelivered>) {
    std::ranges::stable_sort(items, {}, &Item::received);
  } else if constexpr (!Summed<Item> && requires { items[0].id.instance; }) {
    std::ranges::stable_sort(items, [&](const Item& one, const Item& other) {
      return newest_first ? other.id.instance < one.id.instance
                          : one.id.instance < other.id.instance;
    });
  } else if constexpr (std::is_same_v<Item, Instance>) {
    std::ranges::sort(items, {}, &Item::id);
    if (newest_first) std::ranges::reverse(items);
  }
  const std::size_t skipped = std::min(wanted.first, page.count);
  page.count = std::min(page.count - skipped, wanted.limit);
  if (wanted.count_only) return items.clear();
  items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(skipped));
  items.resize(page.count);
}

}  // namespace signalbox::kafka
