#pragma once

#include "model/instance/wait.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace signalbox::model {

/// The instance that waits for this one.
struct Caller {
  WaitId wait{};              ///< Nothing if no one waits, as after an asynchronous call.
  bool by_signal_id = false;  ///< It waits for the first export, not for the end.
  std::uint32_t depth = 0;    ///< How many calls lead here.
};

/// Creates the instance.
struct Begin {
  DefinitionId definition{};
  std::optional<ElementIndex> start{};  ///< A `Start::element`; else the default start.
  std::vector<ElementIndex> at{};       ///< If not empty: begin before these elements instead.
  std::string business_key{};
  Variables variables{};
  Variables payload{};  ///< An event's fields, which the start's mappings turn into variables.
  Variables notes{};    ///< Put on the root scope, such as the errors that callers would catch.
  Caller caller{};
  std::string unique_key{};  ///< No other instance of this key starts with it while this runs.
  std::uint64_t run = 0;     ///< The run of which it is a record.
};

/// What a wait waited for has happened: a message, signal or event came, a timer is due, a task or
/// job is done, a callee has completed or exported.
struct Occur {
  WaitNumber wait{};
  Variables variables{};  ///< The payload, an event's fields, or the callee's variables.
  Variables local{};      ///< For the waiting scope alone.
};

/// A job or a callee throws into the model.
struct Raise {
  enum class Kind : std::uint8_t {
    error,
    escalation,
    termination,  ///< The callee was terminated by its own model; `code` is the language's.
  };

  WaitNumber wait{};
  Kind kind = Kind::error;
  std::string code{};
  std::string message{};
  Variables variables{};
};

/// A job, call or thrown message has failed. A job is tried again while it has tries left;
/// everything else becomes an incident.
struct Fail {
  WaitNumber wait{};
  std::string message{};
  std::optional<std::uint32_t> retries{};  ///< How many are left, whatever the job says.
  std::optional<Duration> pause{};
  std::uint32_t default_tries = 1;  ///< For a job whose model names none.
  Duration default_pause{};         ///< Doubles with each failure.
};

/// Runs an incident's element again.
struct Retry {
  WaitNumber wait{};
  /// Only for a job, which then need not be an incident: how many tries it has left.
  std::optional<std::uint32_t> tries{};
};

struct SetVariables {
  ScopeNumber scope{};  ///< Nothing for the instance itself.
  Variables variables{};
  std::vector<std::string> remove{};
};

struct Reschedule {
  WaitNumber wait{};
  TimePoint due{};
};

struct Assign {
  WaitNumber wait{};
  std::string assignee{};  ///< Empty for no one.
  bool claim = false;      ///< Refused if someone else has the task.
};

struct Suspend {};
struct Resume {};

struct Cancel {
  std::string reason{};
};

/// A user acts on a plan item, or with no scope on the case itself.
struct ActOnItem {
  ScopeNumber scope{};
  PlanItemAction action = PlanItemAction::start;
  Variables variables{};
};

/// Moves the instance to another version. Elements that `renamed` omits keep their ids.
struct Migrate {
  DefinitionId target{};
  std::map<std::string, std::string> renamed{};
};

/// A repair: cancels what is active at some elements, and starts before others.
struct MoveTokens {
  std::vector<std::string> cancel{};
  std::vector<std::string> start_before{};
  Variables variables{};
};

/// Everything that can happen to an instance. Stores keep the index: add new kinds at the end.
using Trigger = std::variant<Begin, Occur, Raise, Fail, Retry, SetVariables, Reschedule, Assign,
                             Suspend, Resume, Cancel, ActOnItem, Migrate, MoveTokens>;

}  // namespace signalbox::model
