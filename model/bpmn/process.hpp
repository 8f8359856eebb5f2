#pragma once

#include "model/bpmn/node.hpp"
#include "model/deployment/definition.hpp"

#include <set>
#include <string>
#include <vector>

namespace signalbox::model::bpmn {

/// Where the dialects run the same model differently. The defaults are the specification's.
struct Rules {
  /// Concurrent tokens take turns, instead of each running until it rests.
  bool tokens_take_turns = false;
  /// A join counts tokens, whichever flows they came by.
  bool joins_count_tokens = false;
  /// An inclusive join does not wait for a token that only a boundary event would bring.
  bool joins_ignore_boundaries = false;
  /// An inclusive join that waits for a resting token is looked at again only when one arrives.
  bool joins_wake_on_arrival = false;
  /// An inclusive gateway waits for each token that can come, even once every flow has brought one.
  bool joins_await_all = false;
  /// One iteration of a transaction that cancels has the others compensated too.
  bool cancellation_compensates_siblings = false;
  /// A cancelled transaction is left only once its compensation handlers are done.
  bool cancellation_awaits_compensation = true;
  /// A multi-instance activity is compensated once for each iteration, and not once in all.
  bool compensates_each_iteration = true;
  /// A sub-process that has a compensation handler is also compensated inside.
  bool compensates_inside_handled = false;
  /// An event sub-process catches again what a process that it called throws.
  bool recatches_from_callees = false;
  /// The local variables of a task or event stay for what follows it, in its container.
  bool locals_outlive_elements = false;
  /// A variable listener that has started an event sub-process without interrupting keeps its
  /// scope from ever completing.
  bool fired_listeners_hold_scope = false;
  /// Event sub-processes can no longer start once the main flow of their scope has ended.
  bool unsubscribes_after_main_flow = false;
  /// An interrupted activity still maps its outputs.
  bool maps_outputs_when_interrupted = false;
  /// A call's `out` mappings also run when the callee throws an error or an escalation.
  bool maps_results_of_throws = false;
  /// An error takes to the caller the data that it was thrown with, and no variables.
  bool errors_carry_own_data = false;
  /// With output mappings, a result is local, and only what they map leaves the element.
  bool outputs_filter_results = false;
  /// A conditional event is tested once for each changed variable, and not once for all.
  bool tests_conditions_per_variable = false;
  /// Loops count from 1, and their completion conditions see `numberOfInstances` and its kin.
  bool zeebe_loop_variables = false;
  /// Skip expressions apply even without `_FLOWABLE_SKIP_EXPRESSION_ENABLED`.
  bool skipping_enabled = false;
};

/// A compiled BPMN process. `nodes` runs parallel to `elements`, parents before their children.
class Process final : public Definition {
 public:
  Rules rules;
  std::vector<Node> nodes;
  std::vector<Flow> flows;
  bool compensates = false;       ///< Something in it throws compensation.
  bool reacts_to_cancel = false;  ///< Something in it has work to do when it is interrupted.
  /// The variables whose changes can trigger something; `watches_all` if any change can.
  std::set<std::string, std::less<>> watched;
  bool watches_all = false;
  bool listens_to_variables = false;  ///< It has variable listeners.

  void begin(Step& step, Begin& begin) const override;
  void occur(Step& step, const OpenWait& wait, Occur& occur) const override;
  void raise(Step& step, const OpenWait& wait, Raise& raise) const override;
  void retry(Step& step, const OpenWait& incident) const override;
  void variables_changed(Step& step) const override;
  void assigned(Step& step, const OpenWait& task) const override;
  bool job_failed(Step& step, const OpenWait& job, const Fail& fail) const override;
  void cancelling(Step& step) const override;

  [[nodiscard]] std::vector<std::string> migration_obstacles(const State& state,
                                                             const Definition& source,
                                                             const Migrate& migrate) const override;
  void migrate(Step& step, const Definition& source, const Migrate& migrate) const override;
  void move_tokens(Step& step, MoveTokens& move) const override;

  /// The activities that ad-hoc sub-processes offer, and those sub-processes.
  void act_on_item(Step& step, ActOnItem& act) const override;
  [[nodiscard]] std::vector<PlanItem> plan_items(const State& state) const override;
};

}  // namespace signalbox::model::bpmn
