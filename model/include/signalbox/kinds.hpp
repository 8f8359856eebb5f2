#pragma once

#include <cstdint>
#include <string_view>

// Stores keep these enumerations by number: add new values at the end.

namespace signalbox {

enum class DefinitionKind : std::uint8_t { process, case_model };

enum class InstanceState : std::uint8_t { running, suspended, completed, cancelled };

enum class WaitKind : std::uint8_t {
  task,      ///< A user task, or an active human or plain blocking task of a case.
  job,       ///< Work for a handler.
  message,   ///< A message subscription.
  signal,    ///< A signal subscription.
  event,     ///< An event registry subscription.
  timer,     ///< A point in time.
  receive,   ///< A receive task that names no message.
  listener,  ///< An available user or generic event listener of a case.
  enabled,   ///< A plan item that waits to be started by hand.
  call,      ///< The result of a synchronous call by signal ID.
  incident,  ///< An element stopped by a failure.
  child,     ///< A called process or case.
  sending,   ///< A thrown message that is on its way.
};

/// The states of CMMN's plan item lifecycle, with Flowable's `unavailable`.
enum class PlanItemState : std::uint8_t {
  unavailable,
  available,
  enabled,
  disabled,
  active,
  suspended,
  failed,
  completed,
  terminated,
};

/// What a user can do to a plan item, or to the case itself.
enum class PlanItemAction : std::uint8_t { start, enable, disable, complete, terminate, occur };

std::string_view to_string(DefinitionKind kind);
std::string_view to_string(InstanceState state);
std::string_view to_string(WaitKind kind);
std::string_view to_string(PlanItemState state);
std::string_view to_string(PlanItemAction action);

}  // namespace signalbox
