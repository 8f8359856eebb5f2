#include "model/bpmn/families.hpp"

#include <algorithm>
#include <utility>

// These events have no waits: which of them listen follows from the scopes that are open.

namespace signalbox::model::bpmn {
namespace {

struct Watch {
  const Scope* scope;
  ElementIndex catcher;
};

bool is_listening(const Run& run, const Watch& watch) {
  const Scope& scope = *watch.scope;
  const Phase phase = phase_of(scope);
  if (scope.closed || run.step.ended()) return false;
  if (run.node(watch.catcher).role != Node::Role::boundary || watch.catcher == scope.element) {
    return phase == Phase::working;
  }
  return has_boundaries(scope) && phase != Phase::opening;
}

void add_watches(const Run& run, const Scope& scope, std::vector<Watch>& watches) {
  const auto add = [&](ElementIndex catcher) {
    const Watch watch{&scope, catcher};
    if (run.node(catcher).catches<OnChange>() && is_listening(run, watch)) watches.push_back(watch);
  };
  const Node& node = run.node(scope);
  std::ranges::for_each(node.boundaries, add);
  std::ranges::for_each(node.event_starts, add);
  if (node.does<Await>()) add(scope.element);
  if (node.does<Race>()) std::ranges::for_each(contenders(run.process, node), add);
}

/// Those that can see the variables of `top`, outermost first.
std::vector<Watch> watches_from(const Run& run, const Scope& top) {
  std::vector<Watch> watches;
  std::vector<const Scope*> scopes{&top};
  for (std::size_t next = 0; next < scopes.size(); ++next) {
    const Scope& scope = *scopes[next];
    add_watches(run, scope, watches);
    // Compensation puts handlers inside scopes that do not hold them in the model.
    const bool anywhere = run.process.compensates;
    if (!anywhere && !run.node(scope).watches_inside) continue;
    for (const Scope& child : scope.children) {
      if (anywhere || run.node(child).watches) scopes.push_back(&child);
    }
  }
  run.step.meter.add(scopes.size());
  return watches;
}

const OnChange& cause_of(const Run& run, const Watch& watch) {
  return std::get<OnChange>(run.node(watch.catcher).cause);
}

bool concerns(const OnChange& cause, const VariableChange& change) {
  if (!cause.variable.empty() && cause.variable != change.name) return false;
  if (change.kind == VariableChange::Kind::created) return cause.created;
  return change.kind == VariableChange::Kind::updated ? cause.updated : cause.removed;
}

/// A loop's counters change with each iteration, so they count only where they are named.
bool matters(const Process& process, const VariableChange& change) {
  return process.watched.contains(change.name) || (process.watches_all && !is_loop(*change.scope));
}

/// A change takes the place of an earlier one of its kind, so that a loop does not pile them up.
void announce(Run& run, VariableChange change) {
  std::erase_if(run.heard, [&](const Run::Heard& earlier) {
    return earlier.change.kind == change.kind && earlier.change.name == change.name;
  });
  run.heard.push_back({std::move(change)});
}

bool has_incident(const Watch& watch) {
  return std::ranges::any_of(watch.scope->waits, [&](const OpenWait& wait) {
    return wait.kind == WaitKind::incident && wait.element == watch.catcher;
  });
}

}  // namespace

void test_condition(Run& run, const Scope& scope, ElementIndex catcher) {
  const Watch watch{&scope, catcher};
  const auto* cause = std::get_if<OnChange>(&run.node(catcher).cause);
  if (cause == nullptr || !cause->condition || !is_listening(run, watch)) return;
  ScopeContext context{run.step, scope, catcher};
  try {
    if (has_incident(watch) || !cause->condition.holds(context)) return;
    run.step.spend();
  } catch (const Error& error) {
    // A variable that is not there yet makes the condition false.
    if (error.code() != ErrorCode::not_found) {
      run.stall({&scope, catcher, Stage::test_condition}, error);
    }
    return;
  }
  fire(run, scope, catcher, {});
}

bool test_conditions(Run& run, const Scope& scope) {
  const Phase phase = phase_of(scope);
  std::vector<Watch> watches;
  add_watches(run, scope, watches);
  for (const Watch& watch : watches) test_condition(run, scope, watch.catcher);
  return scope.closed || phase_of(scope) != phase;
}

void react_to_changes(Run& run) {
  std::vector<VariableChange> changes = std::exchange(run.step.variable_changes, {});
  const Scope* tested = nullptr;
  for (VariableChange& change : changes) {
    if (change.scope->closed || !matters(run.process, change)) continue;
    const bool again = std::exchange(tested, change.scope) == change.scope;
    for (const Watch& watch : watches_from(run, *change.scope)) {
      const OnChange& cause = cause_of(run, watch);
      const bool due =
          !again || run.process.rules.tests_conditions_per_variable || !cause.variable.empty();
      if (due && concerns(cause, change)) test_condition(run, *watch.scope, watch.catcher);
    }
    if (run.process.listens_to_variables) announce(run, std::move(change));
  }
}

bool wake_variable_listeners(Run& run) {
  bool woken = false;
  for (const Watch& watch : watches_from(run, run.state.root())) {
    const OnChange& cause = cause_of(run, watch);
    if (cause.condition) continue;
    for (Run::Heard& heard : run.heard) {
      if (!concerns(cause, heard.change) || !is_listening(run, watch)) continue;
      if (std::ranges::count(heard.by, watch.catcher) != 0) continue;
      heard.by.push_back(watch.catcher);
      const Node& catcher = run.node(watch.catcher);
      if (run.process.rules.fired_listeners_hold_scope && catcher.role == Node::Role::start &&
          !catcher.interrupting) {
        run.state.set_note(*watch.scope, held_note, true);
      }
      fire(run, *watch.scope, watch.catcher, {});
      woken = true;
    }
  }
  return woken;
}

}  // namespace signalbox::model::bpmn
