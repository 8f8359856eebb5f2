#pragma once

namespace signalbox::model::cmmn {

/// Where the engines that people write cases for disagree. The defaults are the specification's.
struct Rules {
  /// A blocking `task` with no implementation waits, as a human task does.
  bool plain_tasks_wait = true;
  /// A definition's `defaultControl` applies to its plan items.
  bool default_controls_apply = true;
  /// A required rule is evaluated whenever it matters, not once at creation, and one completion
  /// meets it for all repetitions.
  bool required_rules_stay_live = false;
  /// An item with an entry criterion only enters while its repetition rule holds.
  bool repetition_rules_gate_entry = false;
  /// The next repetition waits aside: it has no exit criteria, and keeps no stage from completing.
  bool repetitions_wait_aside = false;
  /// An item without entry criteria repeats when it is terminated, as when it completes.
  bool termination_repeats = true;
  /// Each repetition has a local variable with its number.
  bool repetitions_are_counted = false;
  /// Only a cycle makes a timer repeat.
  bool timers_ignore_repetition_rules = false;
  /// A criterion whose sentry has no part is left out, rather than satisfied.
  bool empty_sentries_are_ignored = false;
  /// An on-part that names no plan item is refused, rather than left out of its sentry.
  bool on_parts_need_a_plan_item = true;
  /// What an entry criterion has heard without being satisfied counts for the next repetition.
  bool repetitions_inherit_on_parts = false;
  /// An if-part that was true once stays satisfied.
  bool if_parts_latch = false;
  /// An if-part or available condition that is no boolean is false, and no failure.
  bool only_true_meets_a_condition = false;
  /// An if-part with no on-part is only tested when its stage starts and when a variable changes.
  bool if_parts_wait_for_variables = false;
  /// A task's variables reach the sentries before the task completes.
  bool variables_act_before_completion = false;
  /// Exit criteria leave alone what is not active.
  bool exits_need_an_active_item = false;
  /// An item forgets the satisfied parts of its exit criteria when it is enabled or started.
  bool entry_resets_exit_criteria = false;
  /// An on-part can name an item of another stage, and starts the stages around its own item.
  bool on_parts_cross_stages = true;
  /// Starting an enabled item is the event `start`, and enabling it again is `enable`.
  bool manual_moves_are_plain_events = false;
  /// A listener is terminated once no sentry can use it any more.
  bool unused_listeners_end = false;
  /// A stage without `autoComplete` does not wait for sentries to see the events that are left.
  bool stages_complete_eagerly = false;
  /// Each item of a stage that starts has had all its effects before the next one starts.
  bool items_start_in_turn = false;
};

/// For a file that names no engine. Many such files were written for Flowable, and rely on these.
inline constexpr Rules plain_rules{.repetition_rules_gate_entry = true,
                                   .repetitions_wait_aside = true,
                                   .repetitions_are_counted = true,
                                   .only_true_meets_a_condition = true,
                                   .unused_listeners_end = true};

inline constexpr Rules flowable_rules{.default_controls_apply = false,
                                      .required_rules_stay_live = true,
                                      .repetition_rules_gate_entry = true,
                                      .repetitions_wait_aside = true,
                                      .termination_repeats = false,
                                      .repetitions_are_counted = true,
                                      .timers_ignore_repetition_rules = true,
                                      .if_parts_latch = true,
                                      .only_true_meets_a_condition = true,
                                      .entry_resets_exit_criteria = true,
                                      .manual_moves_are_plain_events = true,
                                      .unused_listeners_end = true,
                                      .stages_complete_eagerly = true};

/// Of Camunda 7 and Operaton.
inline constexpr Rules camunda_rules{.plain_tasks_wait = false,
                                     .empty_sentries_are_ignored = true,
                                     .on_parts_need_a_plan_item = false,
                                     .repetitions_inherit_on_parts = true,
                                     .if_parts_wait_for_variables = true,
                                     .variables_act_before_completion = true,
                                     .exits_need_an_active_item = true,
                                     .on_parts_cross_stages = false,
                                     .items_start_in_turn = true};

}  // namespace signalbox::model::cmmn
