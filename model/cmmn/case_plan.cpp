#include "model/cmmn/case_plan.hpp"

#include "model/cmmn/run.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

PlanItemState shown_state(const Scope& scope) {
  const auto stops = [](const OpenWait& wait) { return wait.kind == WaitKind::incident; };
  return std::ranges::any_of(scope.waits, stops) ? PlanItemState::failed : state_of(scope);
}

std::vector<PlanItemAction> actions_on(const Item& item, const Scope& scope) {
  const Status status = Status::of(scope);
  std::vector<PlanItemAction> actions;
  const auto offer = [&](PlanItemAction action, bool possible) {
    if (possible && !status.failed) actions.push_back(action);
  };
  const bool milestone = std::holds_alternative<Milestone>(item.work);
  const bool available = status.phase == Phase::available;
  const bool enabled = status.phase == Phase::enabled;
  offer(PlanItemAction::start, enabled);
  offer(PlanItemAction::enable,
        status.phase == Phase::disabled ||
            (available && !item.listens && !milestone && !item.repeats_over_collection()));
  offer(PlanItemAction::disable, enabled);
  offer(PlanItemAction::complete,
        status.phase == Phase::active && (item.stage() == nullptr || status.completable));
  offer(PlanItemAction::occur, available && item.listens);
  if (status.phase != Phase::ending) actions.push_back(PlanItemAction::terminate);
  return actions;
}

Move move_for(PlanItemAction action, const Scope& scope) {
  switch (action) {
    case PlanItemAction::start: return Move::manual_start;
    case PlanItemAction::enable:
      return phase_of(scope) == Phase::disabled ? Move::reenable : Move::enable;
    case PlanItemAction::disable: return Move::disable;
    case PlanItemAction::complete: return Move::complete;
    case PlanItemAction::occur: return Move::occur;
    case PlanItemAction::terminate: break;
  }
  return Move::terminate;
}

Error impossible(const ElementLabel& label, const Item& item, const Scope& scope,
                 PlanItemAction action) {
  std::string possible;
  for (const PlanItemAction one : actions_on(item, scope)) {
    possible += fmt::format("{}{}", possible.empty() ? "" : ", ", to_string(one));
  }
  const bool unfinished = action == PlanItemAction::complete && item.stage() != nullptr &&
                          shown_state(scope) == PlanItemState::active;
  return refusal(ErrorCode::invalid_state, "expected one of {} for {} '{}', which {}, found {}",
                 possible, label.type, label.id,
                 unfinished ? "still has an active or required item"
                            : fmt::format("is {}", to_string(shown_state(scope))),
                 to_string(action));
}

}  // namespace

PlanItemState state_of(const Scope& scope) {
  switch (phase_of(scope)) {
    case Phase::active:
    case Phase::ending:
    case Phase::starting: return PlanItemState::active;
    case Phase::unavailable: return PlanItemState::unavailable;
    case Phase::enabled: return PlanItemState::enabled;
    case Phase::disabled: return PlanItemState::disabled;
    default: return PlanItemState::available;
  }
}

std::string name_of(const Definition& definition, const Scope& scope) {
  const Value* computed = scope.notes.if_contains(notes::name);
  return computed != nullptr ? to_text(*computed) : definition.elements[scope.element].name;
}

const std::vector<Criterion>& CasePlan::criteria(ElementIndex index, Side side) const {
  const Item& item = items[index];
  if (side == Side::entry) return item.entry;
  return side == Side::exit ? item.exit : item.entry_from_outside;
}

void CasePlan::begin(Step& step, Begin& begin) const {
  if (!begin.at.empty()) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected a process to start at chosen elements, found the case '{}'", key);
  }
  const Scope& root = step.state.root();
  if (!initiator_variable.empty() && !root.variables.contains(initiator_variable)) {
    step.state.set_variable(root, initiator_variable, nullptr);
  }
  step.variable_changes.clear();
  for (const auto& [variable, use] : variables) {
    if (use.listeners.empty() || !root.variables.contains(variable)) continue;
    step.variable_changes.push_back({VariableChange::Kind::created, &root, variable});
  }
  Run run{*this, step};
  if (begin.start) {
    run.receive(root, std::move(begin.payload), Move::work);
  } else {
    run.plan(root, Move::work);
  }
  run.finish();
}

void CasePlan::occur(Step& step, const OpenWait& wait, Occur& occur) const {
  Run run{*this, step};
  const Scope& scope = *wait.scope;
  for (auto& local : occur.local) step.set_local(scope, local.key(), std::move(local.value()));
  if (is_of_hook(wait)) {
    step.state.close_wait(wait);
    step.set_variables(scope, std::move(occur.variables));
    run.hook_done();
  } else if (wait.kind == WaitKind::enabled) {
    CaseContext{run, scope}.set_variables(std::move(occur.variables));
    run.plan(scope, Move::manual_start);
  } else if (wait.kind == WaitKind::timer && step.repeat_timer(wait)) {
    run.tick(scope);
    run.announce(scope, Transition::create);
  } else {
    const Item& item = run.item(scope);
    // A listener that may repeat keeps its subscription, and so the key that it was opened with.
    if (!wait.closed && !(item.listens && item.repetition)) step.state.close_wait(wait);
    run.receive(scope, std::move(occur.variables), item.listens ? Move::occur : Move::complete);
  }
  run.finish();
}

void CasePlan::raise(Step& step, const OpenWait& wait, Raise& raise) const {
  // A case has nothing that catches an escalation, and the thrower goes on.
  if (raise.kind == Raise::Kind::escalation) return;
  Run run{*this, step};
  const Scope& scope = *wait.scope;
  if (raise.kind == Raise::Kind::error) {
    Wait incident = wait;
    incident.kind = WaitKind::incident;
    incident.due.reset();
    incident.opened = step.now();
    incident.failure = fmt::format("expected a result, found the error '{}'{}{}", raise.code,
                                   raise.message.empty() ? "" : ": ", raise.message);
    run.announce(scope, Transition::fault);
    step.state.replace_wait(wait, std::move(incident));
  } else if (raise.code == "terminate") {
    run.plan(scope, Move::terminate);
  } else {
    step.state.close_wait(wait);
    run.receive(scope, std::move(raise.variables),
                raise.code == "exit" ? Move::exit : Move::complete);
  }
  run.finish();
}

void CasePlan::retry(Step& step, const OpenWait& incident) const {
  Run run{*this, step};
  run.retry(*incident.scope, static_cast<Move>(incident.purpose));
  run.finish();
}

void CasePlan::variables_changed(Step& step) const {
  Run run{*this, step};
  run.notify_variable_listeners();
  run.finish();
}

void CasePlan::assigned(Step& step, const OpenWait& task) const {
  if (!has_hooks) return;
  Run run{*this, step};
  run.plan(*task.scope, Move::assign);
  run.finish();
}

void CasePlan::cancelling(Step& step) const {
  if (!step.environment.records_passages) return;
  for (const Scope* scope : State::subtree(step.state.root())) {
    const bool entered = scope->parent != nullptr && phase_of(*scope) == Phase::active;
    if (entered) step.record(Passage::Kind::cancelled, scope->element, scope->number);
  }
}

void CasePlan::act_on_item(Step& step, ActOnItem& act) const {
  const Scope* scope = act.scope ? step.state.find(act.scope) : &step.state.root();
  if (scope == nullptr) {
    throw refusal(ErrorCode::not_found, "expected a plan item {}, found none; it may have ended",
                  ExecutionId{step.state.header.id, act.scope});
  }
  const Item& item = items[scope->element];
  if (std::ranges::count(actions_on(item, *scope), act.action) == 0) {
    throw impossible(elements[scope->element], item, *scope, act.action);
  }
  Run run{*this, step};
  CaseContext{run, *scope}.set_variables(std::move(act.variables));
  run.plan(*scope, move_for(act.action, *scope));
  run.finish();
}

std::vector<PlanItem> CasePlan::plan_items(const State& state) const {
  std::vector<PlanItem> found;
  const bool suspended = state.header.state == InstanceState::suspended;
  for (const Scope* scope : State::subtree(state.root())) {
    if (scope->parent == nullptr) continue;
    const Item& item = items[scope->element];
    const ElementLabel& label = elements[scope->element];
    found.push_back({.id = {state.header.id, scope->number},
                     .stage = {state.header.id, scope->parent->number},
                     .item = item.id,
                     .element = label.id,
                     .type = label.type,
                     .name = name_of(*this, *scope),
                     .state = suspended ? PlanItemState::suspended : shown_state(*scope)});
    if (!suspended) found.back().actions = actions_on(item, *scope);
  }
  return found;
}

}  // namespace signalbox::model::cmmn
