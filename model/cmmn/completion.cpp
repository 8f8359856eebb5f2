#include "model/cmmn/run.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace signalbox::model::cmmn {
namespace {

bool is_running(Phase phase) {
  return phase == Phase::active || phase == Phase::entering || phase == Phase::starting;
}

bool is_ignored_once_completed(const Item& item) {
  return item.ignored == Ignored::after_first_completion ||
         item.ignored == Ignored::after_first_completion_if_available_or_enabled;
}

/// Inner stages first, each once.
void order(Scopes& stages) {
  if (stages.size() < 2) return;
  std::ranges::sort(stages, std::greater{},
                    [](const Scope* stage) { return std::tuple{stage->element, stage->number}; });
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
}

}  // namespace

Hold hold_of(const Item& item, Phase phase, Standing standing) {
  if (item.ignored == Ignored::always) return Hold::none;
  if (is_running(phase)) return Hold::firm;
  if (phase != Phase::available && phase != Phase::enabled) return Hold::none;
  const bool proven = standing.repeats && standing.completed_before;
  if (proven && is_ignored_once_completed(item)) return Hold::none;
  if (standing.required) return proven ? Hold::unless_auto_complete : Hold::firm;
  if (item.ignored == Ignored::if_available_or_enabled) return Hold::none;
  const bool neutral = standing.neutral || item.ignored == Ignored::if_available;
  return neutral && phase == Phase::available ? Hold::none : Hold::unless_auto_complete;
}

Hold Run::varying_hold(const Scope& scope) {
  const Item& held = item(scope);
  const Phase phase = phase_of(scope);
  const bool completed_before =
      held.remembered && scope.parent->notes.contains(notes::completed(held));
  if (!is_running(phase)) {
    const bool required = rule_holds(held.required, scope);
    const bool repeats = completed_before && held.repetition &&
                         (required || is_ignored_once_completed(held)) &&
                         rule_holds(held.repetition->condition, scope);
    return hold_of(held, phase,
                   {required, rule_holds(held.neutral, scope), repeats, completed_before});
  }
  const bool excused = held.ignored == Ignored::always ||
                       (held.ignored == Ignored::after_first_completion && completed_before);
  if (!excused) return Hold::firm;
  // Flowable does not cut short a stage with work in it, nor a task in any later step than the one
  // in which its predecessor completed.
  if (held.stage() != nullptr) {
    const auto busy = [&](const Scope& child) {
      return is_running(phase_of(child)) && item(child).ignored != Ignored::always;
    };
    return std::ranges::any_of(scope.children, busy) ? Hold::until_asked : Hold::none;
  }
  const auto ended = ended_.find({scope.parent->number, scope.element});
  const bool just_completed = ended != ended_.end() && ended->second;
  return held.ignored == Ignored::always || just_completed ? Hold::none : Hold::until_asked;
}

/// The firmest hold among the stage's instances of an item in one phase.
Hold Run::varying_hold(const Scope& stage, ElementIndex index, Phase phase) {
  const auto hold_of_one = [&](const Scope& scope) {
    Hold hold = Hold::firm;
    attempt(scope, Move::assess, [&] { hold = varying_hold(scope); });
    return hold;
  };
  const Scope* first = roster_.first(index, {phase}, &stage);
  if (first == nullptr) return Hold::none;
  Hold hold = hold_of_one(*first);
  const Item& held = plan_.items[index];
  const bool alike = is_running(phase) ? held.stage() == nullptr : !held.rules_vary;
  if (alike || hold == Hold::firm) return hold;
  for (const Scope* scope : roster_.find(index, {phase}, &stage)) {
    if (scope != first) hold = std::max(hold, hold_of_one(*scope));
  }
  return hold;
}

Hold Run::hold_on(const Scope& stage) {
  Hold hold = roster_.steady_hold(stage);
  for (const ElementIndex index : item(stage).stage()->varying) {
    for (const Phase phase : exitable_phases) {
      if (hold == Hold::firm) return hold;
      hold = std::max(hold, varying_hold(stage, index, phase));
    }
  }
  return hold;
}

void Run::check_completable(const Scope& stage) {
  if (hold_on(stage) != Hold::firm) return;
  throw refusal(ErrorCode::invalid_state,
                "expected no active or required item, as the exit criterion is to complete '{}', "
                "found one; finish it and retry, or use the exit event type forceComplete",
                plan_.elements[stage.element].id);
}

void Run::stir(const Scope& stage) {
  if (stirred_.empty() || stirred_.back() != &stage) stirred_.push_back(&stage);
  if (item(stage).hold_varies) stirred_.push_back(stage.parent);
}

void Run::touch_curious(const Scope& stage) {
  if (item(stage).curious) touch(stage);
  for (const ElementIndex index : item(stage).stage()->curious) {
    for (const Scope* scope : roster_.find(index, all_phases, &stage)) touch(*scope);
  }
}

void Run::review_stages(bool calm) {
  Scopes stages = std::move(stirred_);
  stirred_.clear();
  if (calm) {
    stages.insert(stages.end(), deferred_.begin(), deferred_.end());
    deferred_.clear();
  }
  order(stages);
  Scopes changing;
  for (const Planned& planned : moves_.waiting()) {
    for (const Scope* at = planned.scope->parent; at != nullptr; at = at->parent) {
      changing.push_back(at);
    }
  }
  std::ranges::sort(changing);
  for (const Scope* stage : stages) {
    if (stage->closed || phase_of(*stage) != Phase::active) continue;
    const bool eager = rules_.stages_complete_eagerly && stage->parent != nullptr;
    if ((calm || eager) && !std::ranges::binary_search(changing, stage)) {
      attempt(*stage, Move::assess, [&] { review(*stage, calm); });
    } else if (deferred_.empty() || deferred_.back() != stage) {
      deferred_.push_back(stage);
    }
  }
}

void Run::review(const Scope& stage, bool calm) {
  Status status = Status::of(stage);
  if (status.failed) return;
  const Hold hold = hold_on(stage);
  if (status.completable != (hold != Hold::firm)) {
    status.completable = hold != Hold::firm;
    // This flag is no concern of the roster, nor of the stage around.
    state_.set_phase(stage, status.packed());
    touch_curious(stage);
  }
  if (hold > Hold::unless_auto_complete) return;
  const bool automatic = rule_holds(item(stage).stage()->auto_complete, stage);
  if (automatic && !calm) {
    deferred_.push_back(&stage);
  } else if (automatic || hold == Hold::none) {
    plan(stage, Move::complete);
  }
}

void Run::release_listeners(const Item& user) {
  if (!rules_.unused_listeners_end || user.repetition) return;
  for (const ElementIndex listener : user.listeners) {
    if (roster_.first(listener, all_phases) == nullptr || is_needed(listener)) continue;
    for (const Scope* scope : roster_.find(listener, all_phases)) plan(*scope, Move::terminate);
  }
}

bool Run::is_needed(ElementIndex listener) {
  const std::vector<ListenerUse>& users = plan_.items[listener].users;
  std::size_t& at = roster_.last_user(listener);
  for (std::size_t tried = 0; tried < users.size(); ++tried) {
    if (needs(users[at])) return true;
    at = (at + 1) % users.size();
  }
  return false;
}

bool Run::needs(ListenerUse use) const {
  if (roster_.first(use.item, all_phases) != nullptr) {
    const Phases unstarted{Phase::available, Phase::aside, Phase::entering};
    return use.for_exit || roster_.first(use.item, unstarted) != nullptr;
  }
  if (ended_in_this_step(use.item)) return false;
  // It may yet be created, as long as a stage around it lives.
  for (ElementIndex at = plan_.items[use.item].parent; at != 0; at = plan_.items[at].parent) {
    if (roster_.first(at, all_phases) != nullptr) return true;
  }
  return false;
}

bool Run::ended_in_this_step(ElementIndex index, ScopeNumber stage) const {
  return ended_.contains({stage, index});
}

}  // namespace signalbox::model::cmmn
