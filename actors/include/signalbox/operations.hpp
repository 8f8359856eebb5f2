#pragma once

#include <signalbox/commands.hpp>
#include <signalbox/executor.hpp>

#include <optional>
#include <string>
#include <utility>

namespace signalbox {

/// The short forms of `Engine`: a blocking call and its `_async` twin for each plain command. Any
/// thread may call them. The command structs say what each does and when it is refused.
class Operations : public Executor {
 public:
  using Executor::Executor;

  /// An empty `business_key` gets `invalid_argument`: pass `std::nullopt` for none.
  Receipt correlate_message(std::string name, std::optional<std::string> business_key = {},
                            Variables variables = {});
  void correlate_message_async(std::string name, std::optional<std::string> business_key,
                               Variables variables, Callback<Receipt> done);
  Receipt receive_event(std::string key, Variables payload) {
    return execute(ReceiveEvent{std::move(key), std::move(payload)});
  }
  void receive_event_async(std::string key, Variables payload, Callback<Receipt> done) {
    execute_async(ReceiveEvent{std::move(key), std::move(payload)}, std::move(done));
  }
  Receipt send_record(std::string signal_id, Variables variables = {}) {
    return execute(SendRecord{std::move(signal_id), std::move(variables)});
  }
  void send_record_async(std::string signal_id, Variables variables, Callback<Receipt> done) {
    execute_async(SendRecord{std::move(signal_id), std::move(variables)}, std::move(done));
  }
  Receipt evaluate_conditions(Variables variables) {
    return execute(EvaluateConditions{std::move(variables)});
  }
  void evaluate_conditions_async(Variables variables, Callback<Receipt> done) {
    execute_async(EvaluateConditions{std::move(variables)}, std::move(done));
  }
  void message_event_received(std::string name, ExecutionId execution, Variables variables = {}) {
    execute(TriggerExecution{execution, WaitKind::message, std::move(name), std::move(variables)});
  }
  void message_event_received_async(std::string name, ExecutionId execution, Variables variables,
                                    Callback<Done> done) {
    execute_async(
        TriggerExecution{execution, WaitKind::message, std::move(name), std::move(variables)},
        std::move(done));
  }
  void signal_event_received(std::string name, ExecutionId execution, Variables variables = {}) {
    execute(TriggerExecution{execution, WaitKind::signal, std::move(name), std::move(variables)});
  }
  void signal_event_received_async(std::string name, ExecutionId execution, Variables variables,
                                   Callback<Done> done) {
    execute_async(
        TriggerExecution{execution, WaitKind::signal, std::move(name), std::move(variables)},
        std::move(done));
  }
  void trigger(WaitId wait, Variables variables = {}) {
    execute(TriggerWait{wait, std::move(variables)});
  }
  void trigger_async(WaitId wait, Variables variables, Callback<Done> done) {
    execute_async(TriggerWait{wait, std::move(variables)}, std::move(done));
  }

  void complete_task(WaitId task, Variables variables = {}) {
    execute(CompleteTask{task, std::move(variables)});
  }
  void complete_task_async(WaitId task, Variables variables, Callback<Done> done) {
    execute_async(CompleteTask{task, std::move(variables)}, std::move(done));
  }
  /// Refused with `invalid_state` if someone else has it.
  void claim(WaitId task, std::string user) { execute(AssignTask{task, std::move(user), true}); }
  void claim_async(WaitId task, std::string user, Callback<Done> done) {
    execute_async(AssignTask{task, std::move(user), true}, std::move(done));
  }
  /// Takes it from whoever has it. An empty `user` is no one.
  void set_assignee(WaitId task, std::string user) { execute(AssignTask{task, std::move(user)}); }
  void set_assignee_async(WaitId task, std::string user, Callback<Done> done) {
    execute_async(AssignTask{task, std::move(user)}, std::move(done));
  }
  void retry_incident(WaitId incident) { execute(RetryIncident{incident}); }
  void retry_incident_async(WaitId incident, Callback<Done> done) {
    execute_async(RetryIncident{incident}, std::move(done));
  }
  void reschedule_timer(WaitId timer, TimePoint due) { execute(RescheduleTimer{timer, due}); }
  void reschedule_timer_async(WaitId timer, TimePoint due, Callback<Done> done) {
    execute_async(RescheduleTimer{timer, due}, std::move(done));
  }

  /// Also of an instance that has ended, while history keeps it.
  Variables variables(InstanceId instance) { return execute(GetVariables{instance}); }
  void variables_async(InstanceId instance, Callback<Variables> done) {
    execute_async(GetVariables{instance}, std::move(done));
  }
  void set_variables(InstanceId instance, Variables variables) {
    execute(SetVariables{instance, {}, std::move(variables)});
  }
  void set_variables_async(InstanceId instance, Variables variables, Callback<Done> done) {
    execute_async(SetVariables{instance, {}, std::move(variables)}, std::move(done));
  }
  void suspend(InstanceId instance) { execute(SuspendInstance{instance}); }
  void suspend_async(InstanceId instance, Callback<Done> done) {
    execute_async(SuspendInstance{instance}, std::move(done));
  }
  void resume(InstanceId instance) { execute(SuspendInstance{instance, false}); }
  void resume_async(InstanceId instance, Callback<Done> done) {
    execute_async(SuspendInstance{instance, false}, std::move(done));
  }
  void cancel(InstanceId instance, std::string reason = {}) {
    execute(CancelInstance{instance, std::move(reason)});
  }
  void cancel_async(InstanceId instance, std::string reason, Callback<Done> done) {
    execute_async(CancelInstance{instance, std::move(reason)}, std::move(done));
  }
  void move_token(InstanceId instance, std::string from, std::string to) {
    execute(MoveTokens{instance, {std::move(from)}, {std::move(to)}});
  }
  void move_token_async(InstanceId instance, std::string from, std::string to,
                        Callback<Done> done) {
    execute_async(MoveTokens{instance, {std::move(from)}, {std::move(to)}}, std::move(done));
  }

  void act_on_plan_item(ExecutionId item, PlanItemAction action, Variables variables = {}) {
    execute(ActOnPlanItem{item, action, std::move(variables)});
  }
  void act_on_plan_item_async(ExecutionId item, PlanItemAction action, Variables variables,
                              Callback<Done> done) {
    execute_async(ActOnPlanItem{item, action, std::move(variables)}, std::move(done));
  }
  void complete_case(InstanceId instance) {
    execute(ActOnPlanItem{{instance}, PlanItemAction::complete});
  }
  void complete_case_async(InstanceId instance, Callback<Done> done) {
    execute_async(ActOnPlanItem{{instance}, PlanItemAction::complete}, std::move(done));
  }
  void terminate_case(InstanceId instance) {
    execute(ActOnPlanItem{{instance}, PlanItemAction::terminate});
  }
  void terminate_case_async(InstanceId instance, Callback<Done> done) {
    execute_async(ActOnPlanItem{{instance}, PlanItemAction::terminate}, std::move(done));
  }

  void undeploy(DeploymentId deployment) { execute(Undeploy{deployment}); }
  void undeploy_async(DeploymentId deployment, Callback<Done> done) {
    execute_async(Undeploy{deployment}, std::move(done));
  }
  void suspend(DefinitionId definition) { execute(SuspendDefinition{definition}); }
  void suspend_async(DefinitionId definition, Callback<Done> done) {
    execute_async(SuspendDefinition{definition}, std::move(done));
  }
  void resume(DefinitionId definition) { execute(SuspendDefinition{definition, false}); }
  void resume_async(DefinitionId definition, Callback<Done> done) {
    execute_async(SuspendDefinition{definition, false}, std::move(done));
  }

  Run start_run(std::string signal_id, DefinitionId definition = {}) {
    return execute(ControlRun{std::move(signal_id), RunState::running, definition});
  }
  void start_run_async(std::string signal_id, DefinitionId definition, Callback<Run> done) {
    execute_async(ControlRun{std::move(signal_id), RunState::running, definition}, std::move(done));
  }
  Run pause_run(std::string signal_id) {
    return execute(ControlRun{std::move(signal_id), RunState::paused});
  }
  void pause_run_async(std::string signal_id, Callback<Run> done) {
    execute_async(ControlRun{std::move(signal_id), RunState::paused}, std::move(done));
  }
  Run resume_run(std::string signal_id) {
    return execute(ControlRun{std::move(signal_id), RunState::running});
  }
  void resume_run_async(std::string signal_id, Callback<Run> done) {
    execute_async(ControlRun{std::move(signal_id), RunState::running}, std::move(done));
  }
  Run stop_run(std::string signal_id) {
    return execute(ControlRun{std::move(signal_id), RunState::stopped});
  }
  void stop_run_async(std::string signal_id, Callback<Run> done) {
    execute_async(ControlRun{std::move(signal_id), RunState::stopped}, std::move(done));
  }
};

}  // namespace signalbox
