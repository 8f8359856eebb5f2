#include "model/cmmn/roster.hpp"

#include <limits>
#include <memory>

namespace signalbox::model::cmmn {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

}  // namespace

Roster& Roster::of(State& state, const CasePlan& plan) {
  if (!state.derived) {
    auto roster = std::make_unique<Roster>(plan);
    if (!state.root().children.empty()) {
      for (const Scope* scope : State::subtree(state.root())) roster->add(*scope);
    }
    state.derived = std::move(roster);
  }
  return static_cast<Roster&>(*state.derived);
}

Roster::Entry Roster::entry_of(const Scope& scope) {
  return {scope.element, phase_of(scope), scope.parent->number, scope.number, &scope};
}

void Roster::add(const Scope& scope) {
  if (scope.parent == nullptr) return;
  if (spare_) {
    spare_.value() = entry_of(scope);
    entries_.insert(std::move(spare_));
  } else {
    entries_.insert(entry_of(scope));
  }
  tally(scope, 1);
}

void Roster::remove(const Scope& scope) {
  if (scope.parent == nullptr) return;
  spare_ = entries_.extract(entry_of(scope));
  tally(scope, -1);
}

void Roster::tally(const Scope& scope, std::int32_t change) {
  const Item& item = plan_.items[scope.element];
  const ScopeNumber stage = scope.parent->number;
  if (item.repetition) {
    const std::pair key{stage, scope.element};
    counts_[key] += change;
    if (counts_[key] == 0) counts_.erase(key);
  }
  const Status status = Status::of(scope);
  if (status.failed) return tally(scope, Hold::firm, change);
  if (item.excusable && is_running(status.phase)) return;
  if (!item.hold_varies || !is_optional(status.phase)) {
    const Standing standing{.required = status.required,
                            .neutral = static_cast<bool>(item.neutral)};
    return tally(scope, hold_of(item, status.phase, standing), change);
  }
  if (change > 0) {
    unweighed_.emplace(std::pair{stage, scope.number}, &scope);
  } else if (unweighed_.erase({stage, scope.number}) == 0) {
    tally(scope, weights_.at(scope.number), change);
    weights_.erase(scope.number);
  }
}

void Roster::tally(const Scope& scope, Hold hold, std::int32_t change) {
  if (hold == Hold::none) return;
  const ScopeNumber stage = scope.parent->number;
  const bool in_case = scope.parent->parent == nullptr;
  Tally& tally = in_case ? case_tally_ : stage_tallies_[stage];
  (hold == Hold::firm ? tally.firm : tally.loose) += change;
  if (!in_case && tally.firm == 0 && tally.loose == 0) stage_tallies_.erase(stage);
}

const Scope* Roster::next_to_weigh(const Scope& stage) const {
  const auto next = unweighed_.lower_bound({stage.number, ScopeNumber{}});
  return next != unweighed_.end() && next->first.first == stage.number ? next->second : nullptr;
}

void Roster::weigh(const Scope& scope, Hold hold) {
  if (unweighed_.erase({scope.parent->number, scope.number}) == 0) return;
  weights_[scope.number] = hold;
  tally(scope, hold, 1);
}

void Roster::doubt(const Scope& scope) {
  tally(scope, -1);
  tally(scope, 1);
}

void Roster::collect(Scopes& found, ElementIndex item, Phases phases, const Scope* stage,
                     std::size_t most) const {
  const ScopeNumber wanted = stage != nullptr ? stage->number : ScopeNumber{};
  for (const Phase phase : phases) {
    for (auto at = entries_.lower_bound({item, phase, wanted}); at != entries_.end(); ++at) {
      if (at->item != item || at->phase != phase || (wanted && at->stage != wanted)) break;
      found.push_back(at->scope);
      if (found.size() == most) return;
    }
  }
}

Scopes Roster::find(ElementIndex item, Phases phases, const Scope* stage) const {
  Scopes found;
  collect(found, item, phases, stage, unlimited);
  return found;
}

Scopes Roster::find_under(ElementIndex item, Phases phases, const Scope& top) const {
  Scopes found;
  if (item != top.element && top.parent == nullptr) {
    collect(found, item, phases, nullptr, unlimited);
    return found;
  }
  if (item < top.element || (item != top.element && item >= plan_.items[top.element].end))
    return found;
  boost::container::small_vector<ElementIndex, 8> path;
  for (ElementIndex at = item; at != top.element; at = plan_.items[at].parent) path.push_back(at);
  // Level by level, the stages give way to what lies in them.
  for (found.push_back(&top); !path.empty(); path.pop_back()) {
    const std::size_t stages = found.size();
    for (std::size_t stage = 0; stage < stages; ++stage) {
      collect(found, path.back(), path.size() == 1 ? phases : all_phases, found[stage], unlimited);
    }
    found.erase(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(stages));
  }
  return found;
}

const Scope* Roster::first(ElementIndex item, Phases phases, const Scope* stage) const {
  Scopes found;
  collect(found, item, phases, stage, 1);
  return found.empty() ? nullptr : found.front();
}

std::size_t Roster::count(ElementIndex item, const Scope& stage) const {
  const auto found = counts_.find({stage.number, item});
  return found != counts_.end() ? static_cast<std::size_t>(found->second) : 0;
}

Hold Roster::known_hold(const Scope& stage) const {
  Tally tally = case_tally_;
  if (stage.parent != nullptr) {
    const auto found = stage_tallies_.find(stage.number);
    tally = found != stage_tallies_.end() ? found->second : Tally{};
  }
  if (tally.firm > 0) return Hold::firm;
  return tally.loose > 0 ? Hold::unless_auto_complete : Hold::none;
}

}  // namespace signalbox::model::cmmn
