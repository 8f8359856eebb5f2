#include "model/bpmn/process.hpp"

#include "model/bpmn/families.hpp"
#include "model/refusal.hpp"

#include <utility>

namespace signalbox::model::bpmn {
namespace {

bool is_listeners_job(const OpenWait& wait) {
  return wait.purpose != 0;
}

void end_listeners_job(Run& run, const OpenWait& job, Variables result) {
  const Scope& scope = *job.scope;
  run.state.close_wait(job);
  run.step.set_variables(scope, std::move(result));
  if (stage_of(job.purpose) == Stage::listen_aside) {
    run.state.close_scope(scope);
    run.then(*scope.parent, Stage::settle);
  } else {
    run.then(scope, stage_of(job.purpose), index_of(job.purpose) + 1);
  }
}

/// A catcher that does not interrupt keeps its wait, for as long as its event can come again.
void renew(Run& run, const OpenWait& wait) {
  if (wait.kind == WaitKind::timer) run.step.repeat_timer(wait);
}

/// Only an incident in its place keeps such a catcher from growing a full instance without end.
void stop_catching(Run& run, WaitNumber number) {
  const OpenWait* wait = run.state.find(number);
  if (wait == nullptr || wait->kind == WaitKind::incident) return;
  const bool of_listener = stage_of(wait->purpose) == Stage::time_listener;
  run.state.close_wait(*wait);
  run.stall({wait->scope, wait->element, of_listener ? Stage::time_listener : Stage::arm,
             index_of(wait->purpose)},
            run.step.too_large());
}

void end_own_wait(Run& run, const OpenWait& wait, Variables result) {
  const Scope& scope = *wait.scope;
  if (wait.kind == WaitKind::task && !run.node(scope).listeners.empty()) {
    remember_task(run.step, wait);
    stop_timeouts(run, scope);
  }
  run.state.close_wait(wait);
  if (wait.kind == WaitKind::job && run.node(scope).lingers) {
    run.step.set_variables(scope, std::move(result));
    run.step.open_wait(scope, {.kind = WaitKind::receive, .element = scope.element});
  } else {
    absorb(run, scope, std::move(result));
  }
}

/// Only a root with nothing to do first can take the event within this step for certain.
bool starts_at_once(const Node& root) {
  return root.listeners.empty() && root.inputs.empty() && root.data.empty() && !root.watches;
}

}  // namespace

void Process::begin(Step& step, Begin& begin) const {
  const Node& top = nodes.front();
  if (!begin.start && begin.at.empty() && top.entries.empty() && !starts.empty()) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected process '{}' to have a plain start event, found only {} that wait for "
                  "events; send one of those instead",
                  key, starts.size());
  }
  Run run{*this, step};
  const Scope& root = step.state.root();
  step.variable_changes.clear();
  if (listens_to_variables) {
    for (const auto& variable : root.variables) {
      run.heard.push_back({{VariableChange::Kind::created, &root, variable.key()}});
    }
  }
  if (!begin.at.empty()) {
    aim_at(run, root, begin.at);
    run.then(root, Stage::open);
  } else if (!begin.start) {
    run.then(root, Stage::open);
  } else if (starts_at_once(top)) {
    run.set_phase(root, Phase::working);
    arm(run, root, top.event_starts);
    continue_from(run, root, *begin.start, std::move(begin.payload));
  } else {
    aim_at_event(run, root, *begin.start, std::move(begin.payload));
    run.then(root, Stage::open);
  }
  run.to_rest();
}

void Process::occur(Step& step, const OpenWait& wait, Occur& occur) const {
  Run run{*this, step};
  const Scope& scope = *wait.scope;
  if (wait.kind == WaitKind::enabled) {
    start_offered(run, scope, std::move(occur.variables));
    run.to_rest();
    return;
  }
  for (auto& local : occur.local) step.set_local(scope, local.key(), std::move(local.value()));
  if (stage_of(wait.purpose) == Stage::time_listener) {
    time_out(run, wait);
  } else if (is_listeners_job(wait)) {
    end_listeners_job(run, wait, std::move(occur.variables));
  } else if (wait.element == scope.element) {
    end_own_wait(run, wait, std::move(occur.variables));
  } else {
    fire(run, scope, wait.element, std::move(occur.variables));
    if (!wait.closed) renew(run, wait);
  }
  run.to_rest();
  if (step.is_full()) stop_catching(run, wait.number);
}

void Process::raise(Step& step, const OpenWait& wait, Raise& raise) const {
  Run run{*this, step};
  receive_throw(run, wait, raise);
  run.to_rest();
}

void Process::retry(Step& step, const OpenWait& incident) const {
  Run run{*this, step};
  Move move{incident.scope, incident.element, stage_of(incident.purpose),
            index_of(incident.purpose)};
  if (move.is_token()) {
    step.state.close_scope(*incident.scope);
    move.scope = incident.scope->parent;
  }
  run.plan(move);
  run.to_rest();
}

void Process::variables_changed(Step& step) const {
  Run{*this, step}.to_rest();
}

void Process::assigned(Step& step, const OpenWait& task) const {
  Run run{*this, step};
  notify_listeners(run, *task.scope, Listener::Moment::assignment);
  run.to_rest();
}

bool Process::job_failed(Step& step, const OpenWait& job, const Fail& fail) const {
  if (is_listeners_job(job)) return false;
  Run run{*this, step};
  try {
    const std::optional<Raise> error = failure_in(run, *job.scope, {}, fail.message);
    if (!error) return false;
    throw_from(run, *job.scope, *error);
  } catch (const Error&) {
    return false;  // It stays the failure that it was.
  }
  run.to_rest();
  return true;
}

void Process::cancelling(Step& step) const {
  Run run{*this, step};
  interrupt_content(run, step.state.root());
  notify_listeners(run, step.state.root(), Listener::Moment::cancellation);
}

}  // namespace signalbox::model::bpmn
