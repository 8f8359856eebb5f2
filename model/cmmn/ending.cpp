#include "model/cmmn/run.hpp"

#include <algorithm>

namespace signalbox::model::cmmn {
namespace {

bool is_success(Transition transition) {
  return transition == Transition::complete || transition == Transition::occur;
}

}  // namespace

void Run::end(const Scope& scope, Transition transition) {
  const Item& ended = item(scope);
  const bool is_case = scope.parent == nullptr;
  if (!is_case) retire(scope, transition);
  if (!scope.children.empty() &&
      (!is_case || plan_.has_hooks || step_.environment.records_passages)) {
    for (const Scope* inner : State::subtree(scope)) {
      if (inner == &scope) continue;
      const bool stoppable = phase_of(*inner) == Phase::active || item(*inner).listens;
      const bool terminated = transition == Transition::terminate && stoppable;
      const Transition own = terminated ? Transition::terminate : Transition::exit;
      // Its scope is about to close, so the stage around this one carries a failure.
      attempt(is_case ? scope : *scope.parent, Move::assess, [&] { run_hooks(*inner, own); });
      retire(*inner, own);
    }
  }
  if (is_case) return end_case(transition);

  const Scope& stage = *scope.parent;
  state_.close_scope(scope);
  stir(stage);
  if (ended.repetition && ended.repetition->limit != 0) {
    for (const Scope* next : roster_.find(scope.element, waiting_phases, &stage)) touch(*next);
  }
  // The next repetition of a stage needs the same listeners.
  if (!rules_.unused_listeners_end || ended.repetition) return;
  for (ElementIndex index = scope.element; index < ended.end; ++index) {
    release_listeners(plan_.items[index]);
  }
}

/// The bookkeeping for an instance whose scope is about to close.
void Run::retire(const Scope& scope, Transition transition) {
  const Item& ended = item(scope);
  const bool success = is_success(transition);
  roster_.remove(scope);
  announce(scope, transition);
  if (phase_of(scope) == Phase::active) {
    step_.record(success ? Passage::Kind::completed : Passage::Kind::cancelled, scope.element,
                 scope.number);
  } else if (success) {
    step_.record(Passage::Kind::completed, scope.element);
  }
  if (success) note_completion(scope);
  if (plan_.counts_ended_items) Census::count_ended(state_, scope, ended, success);
  if (ended.remembered || !ended.listeners.empty() || !ended.entry_from_outside.empty()) {
    ended_[{scope.parent->number, scope.element}] |= success;
    ended_[{ScopeNumber{}, scope.element}] |= success;
  }
}

void Run::run_hooks(const Scope& scope, Transition transition) {
  for (const Hook& hook : item(scope).hooks) {
    const bool any = hook.on.empty() && transition != Transition::assign;
    if (!any && std::ranges::count(hook.on, transition) == 0) continue;
    if (hook.from && (transition == Transition::create || hook.from != state_of(scope))) continue;
    CaseContext context{*this, scope};
    if (hook.action.expression && !hook.action.needs_job(context)) {
      hook.action.run(context);
      continue;
    }
    // The job belongs to the case, as the item may be gone before the job is done.
    CaseContext of_case{*this, state_.root()};
    of_case.element = scope.element;
    hook.action.job.open(of_case, static_cast<std::uint32_t>(Move::hook));
  }
}

void Run::hook_done() {
  const Value* ending = state_.root().notes.if_contains(notes::ending);
  if (ending != nullptr) end_case(static_cast<Transition>(ending->as_int64()));
}

void Run::end_case(Transition transition) {
  const Scope& root = state_.root();
  if (std::ranges::any_of(root.waits, is_of_hook)) {
    while (!root.children.empty()) state_.close_scope(root.children.front());
    state_.set_phase(root, Status{Phase::ending}.packed());
    return state_.set_note(root, notes::ending, static_cast<std::int64_t>(transition));
  }
  if (transition == Transition::complete) return step_.end(InstanceState::completed);
  const bool exited = transition == Transition::exit;
  step_.raise_in_caller({.kind = Raise::Kind::termination,
                         .code = exited ? "exit" : "terminate",
                         .variables = state_.root().variables});
  step_.end(InstanceState::cancelled,
            exited ? "an exit criterion of the case was satisfied" : "the case was terminated");
}

}  // namespace signalbox::model::cmmn
