#pragma once

#include "actors/sets/large_map.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// The snapshots of sleeping instances that the store does not have yet. An empty one stands for an
/// instance that has ended.
class FreshSnapshots {
 public:
  void add(InstanceId id, std::string_view row, std::uint64_t group) {
    if (groups_.empty() || groups_.back().number != group) groups_.push_back({group});
    Group& last = groups_.back();
    places_[id] = {&last, last.rows.size(), row.size()};
    last.rows += row;
    last.ids.push_back(id);
  }

  void remove(InstanceId id) { places_.erase(id); }

  /// Valid until the next change.
  [[nodiscard]] std::optional<std::string_view> find(InstanceId id) const {
    const auto found = places_.find(id);
    if (found == places_.end()) return std::nullopt;
    const Place& place = found->second;
    return std::string_view{place.group->rows}.substr(place.offset, place.size);
  }

  [[nodiscard]] std::size_t size() const { return places_.size(); }

  void forget_up_to(std::uint64_t committed_group) {
    for (; !groups_.empty() && groups_.front().number <= committed_group; groups_.pop_front()) {
      for (const InstanceId id : groups_.front().ids) {
        const auto found = places_.find(id);
        if (found != places_.end() && found->second.group == &groups_.front()) places_.erase(found);
      }
    }
  }

 private:
  struct Group {
    std::uint64_t number = 0;
    std::string rows{};
    std::vector<InstanceId> ids{};
  };

  struct Place {
    const Group* group = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  std::deque<Group> groups_;
  LargeMap<InstanceId, Place, NeighbourHash> places_;
};

}  // namespace signalbox::actors
