#include "model/cmmn/run.hpp"

#include <algorithm>
#include <string>

namespace signalbox::model::cmmn {
namespace {

/// That of a job is retried without the case's knowing.
bool is_incident(const OpenWait& wait) {
  return wait.kind == WaitKind::incident && !std::holds_alternative<JobDetails>(wait.details);
}

Phases phases_concerned(Watcher::Concern concern) {
  static constexpr Phases listening{Phase::available, Phase::unavailable};
  static constexpr Phases active{Phase::active};
  switch (concern) {
    case Watcher::Concern::entry: return waiting_phases;
    case Watcher::Concern::exit: return exitable_phases;
    case Watcher::Concern::availability: return listening;
    case Watcher::Concern::hold: return optional_phases;
    case Watcher::Concern::completion: break;
  }
  return active;
}

}  // namespace

Run::Run(const CasePlan& plan, Step& step)
    : plan_{plan},
      rules_{plan.rules},
      step_{step},
      state_{step.state},
      roster_{Roster::of(step.state, plan)} {
  if (rules_.if_parts_wait_for_variables) return;
  // These may ask the clock or the host, whose answers change unannounced.
  for (const Watcher& watcher : plan.blind_watchers) touch(watcher, state_.root());
}

void Run::finish() {
  while (!step_.ended() && phase_of(state_.root()) != Phase::ending) {
    if (!moves_.empty()) {
      perform(moves_.pop());
    } else if (!events_.empty()) {
      evaluate(events_.pop(), false);
    } else if (!visits_.empty() || !stirred_.empty() || !step_.variable_changes.empty()) {
      evaluate({}, false);
    } else if (!later_.empty()) {
      perform(later_.pop());
    } else if (notify_variable_listeners(); moves_.empty()) {
      if (deferred_.empty()) return forget_this_step();
      evaluate({}, true);
    }
  }
}

void Run::perform(Planned planned) {
  const Scope& scope = *planned.scope;
  if (scope.closed) return;
  if (!step_.may_go_on()) return fail(scope, planned.move, step_.meter.overrun()->message());
  attempt(scope, planned.move, [&] { make(scope, planned.move); });
}

void Run::evaluate(Event event, bool calm) {
  notice_variables();
  if (event.dependents != nullptr) show(event);
  for (const Scope* stage : stirred_) touch_curious(*stage);
  if (!stirred_.empty()) {
    for (const Watcher& watcher : plan_.census_watchers) touch(watcher, state_.root());
  }
  step_.meter.add(visits_.size() + stirred_.size());
  if (!visits_.empty()) assess_visits();
  if (calm || !stirred_.empty()) review_stages(calm);
}

void Run::fail(const Scope& scope, Move move, std::string_view message) {
  const auto purpose = static_cast<std::uint32_t>(move);
  const auto same = [&](const OpenWait& wait) {
    return is_incident(wait) && wait.purpose == purpose;
  };
  if (scope.closed || std::ranges::any_of(scope.waits, same)) return;
  step_.raise_incident(scope, scope.element, std::string{message}, purpose);
  Status status = Status::of(scope);
  status.failed = true;
  set_status(scope, status);
}

void Run::retry(const Scope& scope, Move move) {
  Status status = Status::of(scope);
  status.failed = std::ranges::any_of(scope.waits, is_incident);
  set_status(scope, status);
  if (move == Move::work) announce(scope, Transition::reactivate);
  plan(scope, move);
  if (!rules_.if_parts_wait_for_variables) touch(scope);
  if (item(scope).stage() != nullptr) stir(scope);
}

void Run::set_status(const Scope& scope, Status status) {
  if (status.packed() == scope.phase) return;
  roster_.remove(scope);
  state_.set_phase(scope, status.packed());
  roster_.add(scope);
  if (scope.parent != nullptr) stir(*scope.parent);
}

void Run::set_phase(const Scope& scope, Phase phase) {
  Status status = Status::of(scope);
  status.phase = phase;
  set_status(scope, status);
}

void Run::touch(const Watcher& watcher, const Scope& top) {
  for (const Scope* scope :
       roster_.find_under(watcher.item, phases_concerned(watcher.concern), top)) {
    if (watcher.concern == Watcher::Concern::hold) {
      roster_.doubt(*scope);
      stir(*scope->parent);
    } else if (watcher.concern == Watcher::Concern::completion) {
      stir(*scope);
    } else {
      touch(*scope);
    }
  }
}

void Run::notice_variables() {
  if (step_.variable_changes.empty()) return;
  const Scope* last = nullptr;
  for (const VariableChange& change : step_.variable_changes) {
    if (change.scope->closed) continue;
    notice(change);
    if (std::exchange(last, change.scope) == change.scope) continue;
    for (const Watcher& watcher : plan_.blind_watchers) touch(watcher, *change.scope);
  }
  step_.variable_changes.clear();
}

void Run::notice(const VariableChange& change) {
  const auto found = plan_.variables.find(change.name);
  if (found == plan_.variables.end()) return;
  const VariableUse& use = found->second;
  for (const Watcher& watcher : use.watchers) touch(watcher, *change.scope);
  for (const auto& [kind, cue] : use.cues) {
    if (kind == change.kind) show({&plan_.cues[cue], change.scope});
  }
  for (const ElementIndex index : use.listeners) {
    const auto& wanted = std::get<VariableListener>(plan_.items[index].work).changes;
    if (std::ranges::count(wanted, change.kind) != 0) unheard_.push_back(index);
  }
}

void Run::notice_transients() {
  if (!plan_.watches_variables) return;
  for (const auto& transient : step_.transients) {
    const auto found = plan_.variables.find(std::string_view{transient.key()});
    if (found == plan_.variables.end()) continue;
    for (const Watcher& watcher : found->second.watchers) touch(watcher, state_.root());
  }
  if (step_.transients.empty()) return;
  for (const Watcher& watcher : plan_.blind_watchers) touch(watcher, state_.root());
}

void Run::notify_variable_listeners() {
  notice_variables();
  // A listener that becomes available later in the step still hears of the change.
  std::erase_if(unheard_, [&](ElementIndex index) {
    const Scopes listeners = roster_.find(index, {Phase::available});
    for (const Scope* listener : listeners) plan(*listener, Move::occur);
    return !listeners.empty();
  });
}

bool Run::rule_holds(const Expression& rule, const Scope& scope) {
  if (!rule) return false;
  CaseContext context{*this, scope};
  return rule.holds(context);
}

bool Run::is_met(const Expression& condition, const Scope& scope) {
  if (!rules_.only_true_meets_a_condition) return rule_holds(condition, scope);
  CaseContext context{*this, scope};
  Value scratch;
  const Value& value = condition.view(context, scratch);
  return value.is_bool() && value.get_bool();
}

}  // namespace signalbox::model::cmmn
