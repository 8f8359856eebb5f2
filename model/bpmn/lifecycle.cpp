#include "model/bpmn/families.hpp"

#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// Keeps a result whose mappings failed, for the retry.
constexpr std::string_view result_note = "result";

void pass_on(Run& run, const Scope& container, ElementIndex element) {
  ScopeContext context{run.step, container, element};
  Flows flows;
  choose_flows(run, context, flows);
  run.step.record(Passage::Kind::completed, element);
  take_flows(run, container, flows);
}

void pass_through(Run& run, const Scope& container, ElementIndex element) {
  const Node& node = run.node(element);
  if (!node.does<Pass>()) {
    ScopeContext context{run.step, container, element};
    do_work(run, context);
  }
  const Move onward{&container, element, Stage::pass_on};
  if (node.deferred_after) return run.defer(onward);
  try {
    pass_on(run, container, element);
  } catch (const Error& error) {
    run.stall(onward, error);
  }
}

void enter(Run& run, const Scope& container, ElementIndex element) {
  run.step.spend();
  if (run.node(element).instant) return pass_through(run, container, element);
  run.then(activate(run, container, element), Stage::open);
}

void open(Run& run, const Scope& scope) {
  const Node& node = run.node(scope);
  if (phase_of(scope) == Phase::caught) run.step.spend();
  if (!is_loop(scope)) map_inputs(run, scope);
  if (has_boundaries(scope)) arm(run, scope, node.boundaries);
  if (is_loop(scope)) return run.then(scope, Stage::iterate);
  run.then(scope, node.listeners.empty() ? Stage::work : Stage::start_listeners);
}

bool skips(Run& run, ScopeContext& context) {
  const Expression& skip = run.node(context.scope).skip;
  return skip && skipping_enabled(run, context) && skip.holds(context);
}

void work(Run& run, const Scope& scope) {
  ScopeContext context{run.step, scope};
  const Node& node = run.node(scope);
  if (phase_of(scope) == Phase::caught || skips(run, context)) {
    return run.then(scope, Stage::finish);
  }
  if (node.contains()) return start_content(run, scope);
  if (phase_of(scope) == Phase::opening) {
    run.set_phase(scope, Phase::working);
    if (node.watches && test_conditions(run, scope)) return;
  }
  if (do_work(run, context)) run.then(scope, Stage::finish);
}

void absorb_again(Run& run, const Scope& scope) {
  Variables result = scope.notes.at(result_note).as_object();
  run.state.remove_note(scope, result_note);
  absorb(run, scope, std::move(result));
}

void hand_locals_on(Run& run, const Scope& scope) {
  if (run.node(scope).contains() || is_loop(scope)) return;
  for (const auto& local : scope.variables) {
    run.state.set_variable(*scope.parent, local.key(), local.value());
  }
}

void depart(Run& run, const Scope& scope) {
  if (scope.parent == nullptr) return run.step.end(InstanceState::completed);
  ScopeContext context{run.step, scope};
  Flows flows;
  choose_flows(run, context, flows);
  if (run.node(scope).exports) export_result(run, scope);
  if (run.process.rules.locals_outlive_elements) hand_locals_on(run, scope);
  complete(run, scope);
  take_flows(run, *scope.parent, flows);
}

void leave(Run& run, const Scope& scope) {
  if (is_iteration(scope)) {
    run.then(scope, Stage::count_iteration);
  } else if (run.node(scope).deferred_after) {
    run.defer({&scope, scope.element, Stage::depart});
  } else {
    run.then(scope, Stage::depart);
  }
}

void finish(Run& run, const Scope& scope) {
  const Node& node = run.node(scope);
  run.set_phase(scope, is_loop(scope) ? Phase::loop_closing : Phase::closing);
  if (!node.event_starts.empty()) disarm_event_starts(run, scope);
  if (is_loop(scope) || (node.listeners.empty() && node.outputs.empty())) return leave(run, scope);
  run.then(scope, Stage::end_listeners);
}

/// Nothing can be retried in a scope that is going away, so a failure is dropped.
void take_leave(Run& run, const Scope& scope) {
  if (is_loop(scope) || phase_of(scope) == Phase::closing) return;
  notify_listeners(run, scope, Listener::Moment::cancellation);
  if (!run.process.rules.maps_outputs_when_interrupted) return;
  try {
    map_outputs(run, scope);
  } catch (const Error&) {
    return;
  }
}

}  // namespace

void perform(Run& run, const Move& move) {
  const Scope& scope = *move.scope;
  switch (move.stage) {
    case Stage::arrive: return arrive(run, scope, move.element, move.index);
    case Stage::enter: return enter(run, scope, move.element);
    case Stage::pass_on: return pass_on(run, scope, move.element);
    case Stage::open: return open(run, scope);
    case Stage::start_listeners:
      if (run_listeners(run, scope, move.stage, move.index)) run.then(scope, Stage::work);
      return;
    case Stage::work: return work(run, scope);
    case Stage::absorb: return absorb_again(run, scope);
    case Stage::finish: return finish(run, scope);
    case Stage::end_listeners:
      if (run_listeners(run, scope, move.stage, move.index)) run.then(scope, Stage::map_outputs);
      return;
    case Stage::map_outputs: map_outputs(run, scope); return leave(run, scope);
    case Stage::depart: return depart(run, scope);
    case Stage::settle: return settle(run, scope);
    case Stage::iterate: return iterate(run, scope);
    case Stage::count_iteration: return count_iteration(run, scope);
    case Stage::end_iteration: return end_iteration(run, scope);
    case Stage::gather: return gather_outputs(run, scope);
    case Stage::arm: return arm(run, scope, {&move.element, 1});
    case Stage::test_condition: return test_condition(run, scope, move.element);
    case Stage::map_inputs: return map_inputs(run, scope);
    case Stage::time_listener: return time_listener(run, scope, move.index);
    case Stage::listen_aside: return listen_aside(run, scope, move.index);
  }
}

const Scope& activate(Run& run, const Scope& container, ElementIndex element, Phase phase) {
  const bool body = run.node(element).loop && !is_loop(container);
  const Scope& scope = run.open(container, element, body ? Phase::loop : phase);
  run.step.record(Passage::Kind::entered, element, scope.number);
  return scope;
}

void absorb(Run& run, const Scope& scope, Variables result) {
  try {
    if (!keep_result(run, scope, result)) return;
    run.then(scope, phase_of(scope) == Phase::caught ? Stage::open : Stage::finish);
  } catch (const Error& error) {
    run.state.set_note(scope, result_note, std::move(result));
    run.stall({&scope, scope.element, Stage::absorb}, error);
  }
}

void complete(Run& run, const Scope& scope) {
  if (run.process.compensates) remember_for_compensation(run, scope);
  run.step.record(Passage::Kind::completed, scope.element, scope.number);
  run.state.close_scope(scope);
}

void interrupt(Run& run, const Scope& scope) {
  if (run.process.reacts_to_cancel || run.step.environment.records_passages) {
    const std::vector<const Scope*> doomed = State::subtree(scope);
    for (auto inner = doomed.rbegin(); inner != doomed.rend(); ++inner) {
      if (!is_activation(**inner)) continue;
      take_leave(run, **inner);
      run.step.record(Passage::Kind::cancelled, (*inner)->element, (*inner)->number);
    }
  }
  run.state.close_scope(scope);
  run.stir(*scope.parent);
}

void interrupt_content(Run& run, const Scope& container) {
  run.drop_tokens(container);
  std::vector<const Scope*> content;
  for (const Scope& child : container.children) {
    if (phase_of(child) != Phase::aside) content.push_back(&child);
  }
  for (const Scope* child : content) interrupt(run, *child);
}

}  // namespace signalbox::model::bpmn
