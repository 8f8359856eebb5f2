#pragma once

#include "actors/routing/errand.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace signalbox::actors {

inline std::uint64_t lane_of(std::string_view key) {
  return std::hash<std::string_view>{}(key) | 1U;
}

inline std::uint64_t lane_of(InstanceId instance) {
  return instance.value << 1U;
}

/// A queue for each key in use. The errand that runs holds the next, and so on.
class Lanes {
 public:
  /// Gives the errand back if it may run now.
  std::unique_ptr<Errand> enter(std::unique_ptr<Errand> errand) {
    if (errand->admission.lane == 0) return errand;
    auto [lane, free] = last_.try_emplace(errand->admission.lane, errand.get());
    if (free) return errand;
    Errand* before = std::exchange(lane->second, errand.get());
    before->next_in_lane = std::move(errand);
    return nullptr;
  }

  /// The errand whose turn it is after this one, if any.
  std::unique_ptr<Errand> leave(Errand& errand) {
    if (errand.admission.lane != 0 && !errand.next_in_lane) last_.erase(errand.admission.lane);
    return std::move(errand.next_in_lane);
  }

 private:
  boost::unordered_flat_map<std::uint64_t, Errand*> last_;
};

}  // namespace signalbox::actors
