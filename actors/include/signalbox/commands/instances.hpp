#pragma once

#include <signalbox/views.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Commands for one instance. Each is refused with `not_found` if the instance or its wait is gone,
// and most with `invalid_state` while it is suspended.

namespace signalbox {

/// Ends a `message`, `signal`, `receive` or `listener` wait, or starts an `enabled` plan item.
struct TriggerWait {
  using Result = Done;
  WaitId wait{};
  Variables variables{};
};

/// Ends the execution's wait of that kind and name.
struct TriggerExecution {
  using Result = Done;
  ExecutionId execution{};
  WaitKind kind = WaitKind::message;
  std::string name{};
  Variables variables{};
};

struct CompleteTask {
  using Result = Done;
  WaitId task{};
  Variables variables{};
};

struct AssignTask {
  using Result = Done;
  WaitId task{};
  std::string assignee{};  ///< Empty for no one, which a claim must not be.
  bool claim = false;      ///< Refuse with `invalid_state` if someone else has it.
};

struct RetryIncident {
  using Result = Done;
  WaitId incident{};
};

struct RescheduleTimer {
  using Result = Done;
  WaitId timer{};
  TimePoint due{};
};

/// The instance's variables, from its history if it has ended; or those that a scope in it sees.
struct GetVariables {
  using Result = Variables;
  InstanceId instance{};
  ScopeNumber scope{};
  bool local = false;            ///< Only the scope's own.
  bool with_type_notes = false;  ///< See `type_note_prefix`.
};

/// Sets and removes variables of the instance, or local ones of a scope in it.
struct SetVariables {
  using Result = Done;
  InstanceId instance{};
  ScopeNumber scope{};
  Variables variables{};
  std::vector<std::string> remove{};
};

/// A suspended instance matches nothing, its timers and jobs rest, and results are kept for it.
struct SuspendInstance {
  using Result = Done;
  InstanceId instance{};
  bool suspended = true;
};

/// Also cancels the processes and cases that it has called and waits for.
struct CancelInstance {
  using Result = Done;
  InstanceId instance{};
  std::string reason{};
};

/// With an `item` that has only its instance, completes or terminates the case itself.
struct ActOnPlanItem {
  using Result = Done;
  ExecutionId item{};
  PlanItemAction action = PlanItemAction::start;
  Variables variables{};
};

/// A repair: cancels what is active at some elements, and starts before others.
struct MoveTokens {
  using Result = Done;
  InstanceId instance{};
  std::vector<std::string> cancel{};
  std::vector<std::string> start_before{};
  Variables variables{};
};

/// Moves instances to another version, each wholly or not at all.
struct MigrateInstances {
  using Result = Migration;
  DefinitionId source{};
  DefinitionId target{};
  std::optional<std::vector<InstanceId>> instances{};  ///< Unset: all of `source`.
  std::map<std::string, std::string> renamed{};        ///< Other elements keep their ids.
  bool dry_run = false;
};

}  // namespace signalbox
