#pragma once

#include "actors/books/census.hpp"
#include "actors/sets/subscription_set.hpp"
#include "model/instance/state.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::actors {

struct TimerChange {
  bool open = true;
  WaitId timer{};
  TimePoint due{};
};

struct JobChange {
  bool open = true;
  WaitId job{};
  std::string topic{};
  std::int64_t priority = 0;
  std::uint32_t failures = 0;
  std::optional<TimePoint> due{};
  DefinitionId definition{};
};

/// What the indexes must learn from an instance.
struct Notices {
  std::vector<WaitChange> waits{};
  std::vector<TimerChange> timers{};
  std::vector<JobChange> jobs{};
  Tallies tallies{};
};

/// Turns what a step has changed into notices. Only a running instance's waits are announced: one
/// that is suspended withdraws them all, so nothing else needs to know of suspension.
class Announcer {
 public:
  struct Occasion {
    const model::State& state;
    const model::Definition& definition;
    Cause cause;
    Notices& notices;
  };

  /// For a state whose waits the indexes know already.
  void adopt(const model::State& state);

  /// After a step of an instance that was running.
  void announce_changes(const Occasion& at);
  void announce_all(const Occasion& at);
  /// So that its set has its current terms, and looks in the buffer for it again.
  void announce_again(const Occasion& at, const model::OpenWait& wait) const;

 private:
  using SetMask = std::bitset<set_count>;

  void withdraw(const Occasion& at, const model::OpenWait& wait);
  void describe(const Occasion& at, SetMask sets) const;

  /// How many message waits it has in each set, which must hear when its variables change.
  std::array<std::uint32_t, set_count> message_waits_{};
};

}  // namespace signalbox::actors
