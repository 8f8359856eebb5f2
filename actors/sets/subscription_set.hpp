#pragma once

#include "actors/sets/buffer_index.hpp"
#include "actors/sets/wait_index.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace signalbox::actors {

class Errand;

/// The command on whose behalf something happens, and how many steps away from it.
struct Cause {
  Errand* errand = nullptr;
  std::uint32_t depth = 0;
};

/// An instance's word on one of its waits. Nothing else changes a set's entries.
struct WaitChange {
  enum class Kind : std::uint8_t {
    opened,
    closed,
    described,  ///< The terms are those of the whole instance.
  };

  Kind kind = Kind::opened;
  WaitId wait{};
  Address address{};
  Terms terms{};
  Cause cause{};
};

/// A buffered message that has found its wait. The set has let go of it.
struct Hit {
  std::uint64_t buffered = 0;
  WaitId wait{};
  Cause cause{};
};

/// The waits and the buffered messages of a group of names. The router fills its trays and cues
/// it, and reads the answers once it has acted.
class SubscriptionSet {
 public:
  struct Trays {
    std::vector<Search*> searches{};
    std::vector<WaitChange> changes{};
    std::vector<std::pair<Offer, Cause>> offers{};
    std::vector<std::uint64_t> withdrawn{};
    TimePoint now{};
    std::vector<Hit> hits{};
  };

  Trays trays;

  [[nodiscard]] bool has_searches() const { return !trays.searches.empty() || !put_off_.empty(); }
  [[nodiscard]] bool has_updates() const {
    return !trays.changes.empty() || !trays.offers.empty() || !trays.withdrawn.empty();
  }
  [[nodiscard]] bool has_hits() const { return !trays.hits.empty(); }

  /// Answers the searches.
  void match();
  /// Applies the changes, and pairs buffered messages with waits: at most one for each wait, which
  /// is announced again if it can take another.
  void update();

 private:
  void apply(WaitChange& change);
  void look_in_buffer(const WaitIndex::Entry& wait, Cause cause);
  void look_for_wait(Offer& offer, Cause cause);

  WaitIndex waits_;
  std::vector<Search*> put_off_;
  BufferIndex buffer_;
  boost::unordered_flat_set<WaitId> promised_;
};

using Sets = std::array<SubscriptionSet, set_count>;

}  // namespace signalbox::actors
