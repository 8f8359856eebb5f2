#pragma once

#include "model/elements/call.hpp"
#include "model/elements/event.hpp"
#include "model/elements/job.hpp"
#include "model/elements/timer.hpp"
#include "model/elements/user_task.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace signalbox::model::cmmn {

/// The standard events of a plan item.
enum class Transition : std::uint8_t {
  create,
  initiate,
  dismiss,
  enable,
  disable,
  reenable,
  start,
  manual_start,
  complete,
  occur,
  exit,
  terminate,
  fault,
  reactivate,
  assign,  ///< Of a human task; only hooks know it.
  never,   ///< One that no item makes here, such as `suspend`.
};

/// A place in `CasePlan::cues`.
using CueIndex = std::uint32_t;

struct OnPart {
  ElementIndex source = 0;  ///< 0 for one that waits for a variable.
  CueIndex cue = 0;
  std::string note{};  ///< Under which its item remembers that it has occurred.
};

/// An entry or exit criterion, with its sentry.
struct Criterion {
  enum class Memory : std::uint8_t {
    all_parts,
    on_parts,
    this_step,  ///< Flowable's trigger mode `onEvent`.
  };
  /// Flowable's `exitType`.
  enum class Reach : std::uint8_t { all, active, active_and_enabled };
  /// Flowable's `exitEventType`, for stages.
  enum class Ending : std::uint8_t { exit, complete, force_complete };

  std::vector<OnPart> on_parts{};
  Expression condition{};
  std::string condition_note{};
  Memory memory = Memory::on_parts;
  Reach reach = Reach::all;
  Ending ending = Ending::exit;

  [[nodiscard]] bool is_a_condition_alone() const { return on_parts.empty(); }
};

struct Repetition {
  Expression condition{};
  /// What repeats an item that has no entry criterion.
  std::vector<Transition> after{};
  std::string counter{};    ///< Empty for none.
  std::uint32_t limit = 0;  ///< Of the instances at a time; 0 for none.
  std::optional<Mapping> collection{};
  std::string element_variable{};
  std::string index_variable{};
  std::vector<Aggregation> aggregations{};
};

/// Flowable's `parentCompletionRule`: when a stage can complete regardless of an item.
enum class Ignored : std::uint8_t {
  never,
  always,
  if_available,
  if_available_or_enabled,
  after_first_completion,
  after_first_completion_if_available_or_enabled,
};

struct Stage {
  Expression auto_complete{};
  std::vector<ElementIndex> children{};
  std::vector<ElementIndex> excusable{};  ///< The children that are.
  std::vector<ElementIndex> curious{};    ///< Likewise.
};

struct Milestone {
  Expression variable{};  ///< Names a variable that becomes true.
};

/// A human task, or a task with no implementation.
struct ManualTask {
  UserTaskSpec task{};
  Expression completer_variable{};
};

/// Flowable's case page: active until its stage ends, and waiting for nothing.
struct Page {};

struct UserListener {};

struct SignalListener {
  Expression name{};
};

struct VariableListener {
  std::string name{};
  std::vector<VariableChange::Kind> changes{};
};

/// What an item does.
using Work = std::variant<Stage, Milestone, ManualTask, Page, JobSpec, ExpressionSpec, CallSpec,
                          SendEventSpec, UserListener, SignalListener, VariableListener, TimerSpec,
                          EventSubscriptionSpec>;

/// A lifecycle, execution or task listener: code that runs just before a transition.
struct Hook {
  std::vector<Transition> on{};  ///< Empty for each standard event.
  std::optional<PlanItemState> from{};
  ExpressionSpec action{};  ///< With no expression, just its job.
};

/// An item whose criteria use a listener.
struct ListenerUse {
  ElementIndex item = 0;
  bool for_exit = false;
};

/// A plan item together with its definition. The case plan model is the stage at index 0, and each
/// stage is followed by all that it holds.
struct Item {
  std::string id{};  ///< Of the `planItem`.
  ElementIndex parent = 0;
  ElementIndex end = 0;  ///< Just after the last item inside it.
  Work work{};
  bool listens = false;  ///< It is an event listener.
  Expression name{};
  Expression blocking{};
  Expression available{};
  Expression business_status{};
  std::vector<Mapping> out{};  ///< Make variables of the result that it waits for.
  std::vector<Hook> hooks{};
  bool maps_result = false;   ///< Else the result's variables are set as they are.
  bool starts_later = false;  ///< Flowable's `async`.
  bool leaves_later = false;  ///< Flowable's `asyncLeave`.

  // A rule that is absent never holds.
  Expression required{};
  Expression manual{};
  Expression neutral{};
  std::optional<Repetition> repetition{};
  Ignored ignored = Ignored::never;

  std::vector<Criterion> entry{};
  std::vector<Criterion> exit{};
  /// The entry criteria that can start it before its stage, as the case itself remembers them.
  std::vector<Criterion> entry_from_outside{};

  // The rest follows from the above, and lets a step look only at what a change concerns.
  std::vector<std::pair<Transition, CueIndex>> cues{};
  std::vector<ElementIndex> listeners{};  ///< Those that its criteria use.
  std::vector<ListenerUse> users{};       ///< Of a listener.
  bool hold_varies = false;   ///< Before it starts, its phase does not say if it holds its stage.
  bool excusable = false;     ///< While it runs, its phase does not.
  bool curious = false;       ///< An expression of it asks about the state of the plan.
  bool may_multiply = false;  ///< While a lone if-part holds, nothing stops its repetitions.
  bool remembered = false;    ///< Its stage notes that it has completed.

  [[nodiscard]] const Stage* stage() const { return std::get_if<Stage>(&work); }
  [[nodiscard]] bool aggregates() const { return repetition && !repetition->aggregations.empty(); }
  [[nodiscard]] bool repeats_over_collection() const {
    return repetition && repetition->collection;
  }
};

}  // namespace signalbox::model::cmmn
