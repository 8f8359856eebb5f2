#pragma once

#include "model/cmmn/item.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace signalbox::model::cmmn {

/// Where an instance of a plan item is in its life. One that has ended has no scope.
/// Stores keep these by number: add new ones at the end.
enum class Phase : std::uint8_t {
  active,
  unavailable,
  available,
  aside,     ///< The next repetition, under `Rules::repetitions_wait_aside`.
  entering,  ///< Its entry criterion is satisfied; it is about to be enabled or started.
  enabled,
  disabled,
  starting,  ///< Entering, once the rest of the case has come to rest.
  ending,    ///< Of the case: only the jobs of its hooks are left.
};

using Phases = std::initializer_list<Phase>;
inline constexpr Phases waiting_phases{Phase::available, Phase::aside};
inline constexpr Phases running_phases{Phase::active, Phase::entering, Phase::starting};
inline constexpr Phases optional_phases{Phase::available, Phase::enabled};
inline constexpr Phases exitable_phases{Phase::active, Phase::available, Phase::entering,
                                        Phase::enabled, Phase::starting};
inline constexpr Phases all_phases{Phase::active,   Phase::unavailable, Phase::available,
                                   Phase::aside,    Phase::entering,    Phase::enabled,
                                   Phase::disabled, Phase::starting};

inline bool is_running(Phase phase) {
  return phase == Phase::active || phase == Phase::entering || phase == Phase::starting;
}

/// Whether it is up to its rules if it holds its stage.
inline bool is_optional(Phase phase) {
  return phase == Phase::available || phase == Phase::enabled;
}

/// What a case keeps in `Scope::phase`.
struct Status {
  Phase phase = Phase::active;
  bool required = false;
  bool completable = false;  ///< Of a stage: a user may complete it.
  bool failed = false;       ///< It has an incident of the case's own making.

  static constexpr unsigned phase_bits = 0x0FU;
  static constexpr unsigned required_bit = 0x20U;
  static constexpr unsigned completable_bit = 0x40U;
  static constexpr unsigned failed_bit = 0x80U;

  static Status of(const Scope& scope) {
    return {static_cast<Phase>(scope.phase & phase_bits), (scope.phase & required_bit) != 0,
            (scope.phase & completable_bit) != 0, (scope.phase & failed_bit) != 0};
  }
  [[nodiscard]] std::uint8_t packed() const {
    return static_cast<std::uint8_t>(static_cast<unsigned>(phase) | (required ? required_bit : 0U) |
                                     (completable ? completable_bit : 0U) |
                                     (failed ? failed_bit : 0U));
  }
};

inline Phase phase_of(const Scope& scope) {
  return Status::of(scope).phase;
}

/// Its phase as users know it.
PlanItemState state_of(const Scope& scope);

/// How firmly an instance keeps its stage from completing, weakest first.
enum class Hold : std::uint8_t {
  none,
  unless_auto_complete,
  until_asked,  ///< Only a user or an exit criterion completes the stage.
  firm,
};

/// What the rules of an instance say just now.
struct Standing {
  bool required = false;
  bool neutral = false;
  bool repeats = false;
  bool completed_before = false;
};

Hold hold_of(const Item& item, Phase phase, Standing standing);

/// The names of a case's notes. Those about an item are a word, its id, and perhaps more.
namespace notes {

inline constexpr std::string_view name = "name";
inline constexpr std::string_view ending = "ending";
inline constexpr std::string_view result = "result";
inline constexpr std::string_view business_status = "status";

/// On its stage.
inline std::string completed(const Item& item) {
  return "completed " + item.id;
}
/// On each stage around it: how many of its instances have completed, or else were terminated.
inline std::string ended(const Item& item, bool completed) {
  return (completed ? "completions " : "terminations ") + item.id;
}
/// On the case.
inline std::string created(const Item& item) {
  return "created " + item.id;
}
/// On its stage, followed by the number of a scope: what that repetition adds to the aggregations.
inline std::string gathered(const Item& item) {
  return "gathered " + item.id + ' ';
}

}  // namespace notes

}  // namespace signalbox::model::cmmn
