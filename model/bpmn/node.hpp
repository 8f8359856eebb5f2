#pragma once

#include "model/elements/call.hpp"
#include "model/elements/event.hpp"
#include "model/elements/job.hpp"
#include "model/elements/timer.hpp"
#include "model/elements/user_task.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace signalbox::model::bpmn {

// What a catching event waits for.

struct OnMessage {
  Expression name{};
  Expression key{};
};

struct OnSignal {
  Expression name{};
  bool confined = false;
};

/// An error or an escalation.
struct OnThrow {
  Raise::Kind kind = Raise::Kind::error;
  std::string code{};          ///< Empty for any.
  std::vector<Mapping> out{};  ///< From `errorCode`, `errorMessage` and the thrower's data.
};

/// A conditional event, or with no condition one of Flowable's variable listeners.
struct OnChange {
  Expression condition{};
  std::string variable{};  ///< Empty for any.
  bool created = true;
  bool updated = true;
  bool removed = true;
};

struct OnCancel {};
struct OnCompensation {};

using Cause = std::variant<std::monostate, OnMessage, OnSignal, TimerSpec, EventSubscriptionSpec,
                           OnThrow, OnChange, OnCancel, OnCompensation>;

// What a node does with a token.

struct Pass {};
/// Waits for the node's cause, or with none for a trigger.
struct Await {};
/// An event-based gateway: waits for the first of the nodes that follow it.
struct Race {};

struct Job {
  struct Failure {
    Expression when{};
    std::string code{};
    Expression message{};
  };

  JobSpec spec{};
  std::vector<Mapping> out{};       ///< If there are any, only these results are kept.
  std::vector<Failure> failures{};  ///< Results that count as errors.
};

struct CallBySignalId {
  Expression signal_id{};
  bool synchronous = false;
};

struct SendMessage {
  OnMessage message{};
  std::vector<Mapping> in{};
};

struct SendSignal {
  OnSignal signal{};
  std::vector<Mapping> in{};
  Expression business_key{};
};

/// Throws an error or an escalation.
struct Throw {
  Raise::Kind kind = Raise::Kind::error;
  Expression code{};
  Expression message{};
  std::vector<Mapping> data{};
};

struct Terminate {
  enum class Reach : std::uint8_t { scope, multi_instance, callers };

  Reach reach = Reach::scope;
};

struct Compensate {
  std::optional<ElementIndex> activity{};
  bool waits = true;
};

struct CancelTransaction {};

/// A process or sub-process.
struct Contain {};

struct AdHoc {
  Expression completion{};
  Expression chosen{};  ///< The ids of the activities to start; else users choose.
  bool sequential = false;
  bool cancels_remaining = true;
};

using Work = std::variant<Pass, Await, Race, UserTaskSpec, Job, ExpressionSpec, CallSpec,
                          CallBySignalId, SendEventSpec, SendMessage, SendSignal, Throw, Terminate,
                          Compensate, CancelTransaction, Contain, AdHoc>;

// What can be added to a node.

/// An input, an output or a data object: a value, or a list or map of further parameters.
struct Parameter {
  enum class Shape : std::uint8_t { value, list, map };

  std::string name{};
  std::vector<std::string> path{};  ///< Members inside that variable, as Zeebe's targets have.
  Shape shape = Shape::value;
  Expression key{};  ///< Of a map's entry.
  Expression value{};
  std::vector<Parameter> parts{};
};

struct Listener {
  enum class Moment : std::uint8_t { start, creation, assignment, end, cancellation, timeout };

  Moment moment = Moment::start;
  std::variant<ExpressionSpec, JobSpec> action{};
  TimerSpec timer{};  ///< Of a time-out.

  /// Whether it can never be a job.
  [[nodiscard]] bool is_inline() const {
    const auto* expression = std::get_if<ExpressionSpec>(&action);
    return expression != nullptr && expression->bean.empty();
  }
};

/// Multi-instance or standard loop characteristics.
struct Loop {
  enum class Kind : std::uint8_t { parallel, sequential, standard };

  Kind kind = Kind::parallel;
  Expression count{};       ///< The cardinality, or a standard loop's maximum.
  Expression collection{};  ///< Gives a list, or the name of a variable that holds one.
  Expression condition{};   ///< Ends a multi-instance activity, and keeps a standard loop going.
  bool tests_before = false;
  std::string item_variable{};
  std::string index_variable = "loopCounter";
  std::string output_collection{};
  Expression output_item{};
  std::vector<Aggregation> aggregations{};
  std::vector<std::string> locals{};  ///< Variables of which each iteration has its own.
};

struct Export {
  bool includes_original = true;
  Expression records{};
};

struct Flow {
  std::string id{};
  ElementIndex source = 0;
  ElementIndex target = 0;
  Expression condition{};
  Expression skip{};
  bool is_default = false;
};

using FlowIndex = std::uint32_t;

/// A flow node, or the process itself.
struct Node {
  enum class Role : std::uint8_t { step, start, boundary, event_sub_process };
  /// The flows out of a parallel split have no conditions.
  enum class Split : std::uint8_t { inclusive, exclusive, parallel };
  enum class Join : std::uint8_t { none, parallel, inclusive };

  Role role = Role::step;
  Split split = Split::inclusive;
  Join join = Join::none;
  bool interrupting = true;
  bool deferred_before = false;  ///< Asynchronous: it lets the other tokens come to rest first.
  bool deferred_after = false;
  bool lingers = false;  ///< Flowable's `triggerable`: after its work it waits for a trigger.
  bool for_compensation = false;
  ElementIndex parent = 0;
  std::vector<FlowIndex> incoming{};
  std::vector<FlowIndex> outgoing{};

  Work work{};
  Cause cause{};
  Expression skip{};
  std::vector<Mapping> payload{};  ///< If there are any, only these parts of a payload are kept.
  std::vector<Parameter> inputs{};
  std::vector<Parameter> outputs{};
  std::vector<Parameter> data{};
  std::vector<Listener> listeners{};
  std::unique_ptr<Loop> loop{};
  std::optional<Export> exports{};

  std::vector<ElementIndex> boundaries{};
  std::vector<ElementIndex> event_starts{};  ///< The start events of its event sub-processes.
  std::vector<ElementIndex> entries{};       ///< Where tokens begin inside it.
  std::optional<ElementIndex> compensation_handler{};

  /// A token passes it at once and needs no scope.
  bool instant = false;
  bool has_inclusive_join = false;
  /// An inclusive gateway that looks for further tokens even once every flow has brought one.
  bool awaits_all = false;
  /// The flows by which a token from here can first come to an inclusive join: none, one, or two
  /// of several. It lets a search for the tokens that a join expects skip what lies between.
  std::vector<FlowIndex> into_joins{};
  bool watches = false;         ///< It, or something inside it, has an `OnChange`.
  bool watches_inside = false;  ///< An iteration of it would.

  template <class Kind>
  [[nodiscard]] bool does() const {
    return std::holds_alternative<Kind>(work);
  }
  template <class Kind>
  [[nodiscard]] bool catches() const {
    return std::holds_alternative<Kind>(cause);
  }
  [[nodiscard]] bool contains() const { return does<Contain>() || does<AdHoc>(); }
};

}  // namespace signalbox::model::bpmn
