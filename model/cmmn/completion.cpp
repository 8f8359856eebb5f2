#include "model/cmmn/run.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace signalbox::model::cmmn {
namespace {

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
  if (!is_optional(phase)) return Hold::none;
  const bool proven = standing.repeats && standing.completed_before;
  if (proven && is_ignored_once_completed(item)) return Hold::none;
  if (standing.required) return proven ? Hold::unless_auto_complete : Hold::firm;
  if (item.ignored == Ignored::if_available_or_enabled) return Hold::none;
  const bool neutral = standing.neutral || item.ignored == Ignored::if_available;
  return neutral && phase == Phase::available ? Hold::none : Hold::unless_auto_complete;
}

Hold Run::weigh(const Scope& scope) {
  const Item& held = item(scope);
  Standing standing{.required = rule_holds(held.required, scope),
                    .neutral = rule_holds(held.neutral, scope),
                    .completed_before = scope.parent->notes.contains(notes::completed(held))};
  standing.repeats = standing.completed_before && held.repetition &&
                     (standing.required || is_ignored_once_completed(held)) &&
                     rule_holds(held.repetition->condition, scope);
  return hold_of(held, phase_of(scope), standing);
}

/// Flowable does not cut short an ignored stage with work in it, nor a repetition in any later step
/// than the one in which another completed.
Hold Run::hold_of_running(const Scope& stage, ElementIndex index) const {
  const Item& held = plan_.items[index];
  if (roster_.first(index, running_phases, &stage) == nullptr) return Hold::none;
  if (held.ignored != Ignored::always && !stage.notes.contains(notes::completed(held))) {
    return Hold::firm;
  }
  if (held.stage() == nullptr) {
    const auto ended = ended_.find({stage.number, index});
    return ended != ended_.end() && ended->second ? Hold::none : Hold::until_asked;
  }
  const auto busy = [&](const Scope& child) {
    return is_running(phase_of(child)) && item(child).ignored != Ignored::always;
  };
  for (const Scope* inner : roster_.find(index, running_phases, &stage)) {
    if (std::ranges::any_of(inner->children, busy)) return Hold::until_asked;
  }
  return Hold::none;
}

Hold Run::hold_on(const Scope& stage) {
  Hold hold = roster_.known_hold(stage);
  weighing_ = true;
  while (hold != Hold::firm) {
    const Scope* next = roster_.next_to_weigh(stage);
    if (next == nullptr) break;
    attempt(*next, Move::assess, [&] { roster_.weigh(*next, weigh(*next)); });
    hold = roster_.known_hold(stage);
  }
  weighing_ = false;
  for (const ElementIndex index : item(stage).stage()->excusable) {
    if (hold == Hold::firm) break;
    hold = std::max(hold, hold_of_running(stage, index));
  }
  return hold;
}

bool Run::is_completable_without(const Scope& listener) {
  // A rule that is being weighed gets the last answer, as a new one would need that rule.
  if (weighing_) return Status::of(*listener.parent).completable;
  roster_.remove(listener);
  const Hold hold = hold_on(*listener.parent);
  roster_.add(listener);
  return hold != Hold::firm;
}

void Run::note_completion(const Scope& scope) {
  const Scope& stage = *scope.parent;
  if (!item(scope).remembered) return;
  const std::string note = notes::completed(item(scope));
  if (stage.notes.contains(note)) return;
  state_.set_note(stage, note, true);
  for (const Scope* other : roster_.find(scope.element, optional_phases, &stage)) {
    roster_.doubt(*other);
  }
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
  if (item(stage).excusable) stirred_.push_back(stage.parent);
}

void Run::touch_curious(const Scope& stage) {
  if (item(stage).curious) touch(stage);
  for (const ElementIndex index : item(stage).stage()->curious) {
    for (const Scope* scope : roster_.find(index, all_phases, &stage)) {
      if (plan_.items[index].hold_varies) roster_.doubt(*scope);
      touch(*scope);
    }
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
