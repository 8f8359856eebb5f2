#include "model/cmmn/run.hpp"

#include <algorithm>
#include <tuple>

namespace signalbox::model::cmmn {
namespace {

bool reaches(Criterion::Reach reach, Phase phase) {
  if (reach == Criterion::Reach::all || phase == Phase::active || phase == Phase::starting) {
    return true;
  }
  return reach == Criterion::Reach::active_and_enabled && phase == Phase::enabled;
}

Move exit_move(const Criterion& criterion) {
  if (criterion.ending == Criterion::Ending::complete) return Move::exit_by_completing;
  if (criterion.ending == Criterion::Ending::force_complete) return Move::exit_by_force;
  return criterion.reach == Criterion::Reach::all ? Move::exit : Move::exit_and_repeat;
}

bool has_heard_all(const Scope& holder, const Criterion& criterion) {
  // The size spares a join of thousands from a search at each arrival.
  return holder.notes.size() >= criterion.on_parts.size() &&
         std::ranges::all_of(criterion.on_parts,
                             [&](const OnPart& part) { return holder.notes.contains(part.note); });
}

}  // namespace

/// Adds a visit to each instance that waits for the event.
void Run::show(Event event) {
  const Scope& source = *event.source;
  for (const Dependent& dependent : *event.dependents) {
    if (dependent.side == Side::entry_from_outside) {
      visits_.push_back({&state_.root(), &dependent});
      continue;
    }
    const Criterion& criterion =
        plan_.criteria(dependent.item, dependent.side)[dependent.criterion];
    const Phases phases = dependent.side == Side::entry ? waiting_phases : exitable_phases;
    const bool of_variable = criterion.on_parts[dependent.part].source == 0;
    const bool of_sibling = !of_variable && dependent.item != 0 &&
                            plan_.items[dependent.item].parent == item(source).parent;
    const Scopes hearers = of_sibling ? roster_.find(dependent.item, phases, source.parent)
                                      : roster_.find_under(dependent.item, phases,
                                                           of_variable ? source : state_.root());
    for (const Scope* scope : hearers) visits_.push_back({scope, &dependent});
  }
}

/// Assesses each visited instance once, in the order of the model.
void Run::assess_visits() {
  auto visits = std::move(visits_);
  visits_.clear();
  std::ranges::sort(visits, {}, [](const Visit& visit) {
    return std::tuple{visit.scope->element, visit.scope->number, visit.heard};
  });
  for (Visits rest{visits.data(), visits.size()}; !rest.empty();) {
    const Scope& scope = *rest.front().scope;
    const auto others = std::ranges::find_if(rest, [&](Visit one) { return one.scope != &scope; });
    const Visits own{rest.begin(), others};
    if (!scope.closed) assess(scope, own);
    rest = rest.subspan(own.size());
  }
  // These come last, as they only apply to an item whose stage the event has not started.
  for (const Visit& visit : visits) {
    if (visit.heard == nullptr || visit.heard->side != Side::entry_from_outside) continue;
    attempt(state_.root(), Move::assess, [&] { enter_from_outside(*visit.heard); });
  }
}

void Run::assess(const Scope& scope, Visits visits) {
  const Item& assessed = item(scope);
  const Phase phase = phase_of(scope);
  const bool waiting = phase == Phase::available || phase == Phase::aside;
  if (waiting && (!assessed.listens || !assessed.entry.empty())) {
    attempt(scope, Move::assess, [&] {
      const bool free = assessed.entry.empty() && !Status::of(scope).failed;
      if (!free && satisfied(scope, Side::entry, visits) == nullptr) return;
      if (!assessed.listens) return attempt(scope, Move::admit, [&] { admit(scope); });
      if (scope.waits.empty()) plan(scope, Move::work);
    });
  }
  if (!assessed.exit.empty() && std::ranges::count(exitable_phases, phase) != 0) {
    attempt(scope, Move::assess, [&] { assess_exit(scope, visits); });
  }
  const Move toggle = waiting ? Move::dismiss : Move::initiate;
  if (assessed.available && !Status::of(scope).failed) {
    attempt(scope, Move::assess, [&] {
      const bool available = is_met(assessed.available, scope);
      if (available != waiting) plan(scope, toggle);
    });
  }
}

void Run::assess_exit(const Scope& scope, Visits visits) {
  const Criterion* criterion = satisfied(scope, Side::exit, visits);
  if (criterion == nullptr) return;
  const Phase phase = phase_of(scope);
  if (rules_.exits_need_an_active_item && phase != Phase::active) return forget(scope, *criterion);
  if (!reaches(criterion->reach, phase)) return;
  const Move move = exit_move(*criterion);
  // What the same event is about to start inside the stage does not keep it from completing.
  const bool ready = move == Move::exit_by_completing && hold_on(scope) != Hold::firm;
  plan(scope, ready ? Move::exit_by_force : move);
}

/// The first satisfied criterion on that side, given what the instance has just heard.
const Criterion* Run::satisfied(const Scope& scope, Side side, Visits visits) {
  const std::vector<Criterion>& criteria = plan_.criteria(scope.element, side);
  const bool failed = Status::of(scope).failed;
  const Criterion* at_once = nullptr;
  for (const Visit& visit : visits) {
    if (visit.heard == nullptr || visit.heard->side != side) continue;
    const Criterion& criterion = criteria[visit.heard->criterion];
    const bool simple = criterion.on_parts.size() == 1 && !criterion.condition;
    if (!simple || (failed && side == Side::entry)) {
      remember(scope, criterion, visit.heard->part);
    } else if (at_once == nullptr || &criterion < at_once) {
      at_once = &criterion;
    }
  }
  for (const Criterion& criterion : criteria) {
    // An item with an incident only listens, except that it can be exited with no condition.
    const bool stopped = failed && (side == Side::entry || criterion.condition);
    if (&criterion == at_once || is_satisfied(scope, criterion, stopped)) return &criterion;
  }
  return nullptr;
}

bool Run::is_satisfied(const Scope& holder, const Criterion& criterion, bool stopped) {
  if (stopped) return false;
  if (criterion.on_parts.empty()) return is_met(criterion.condition, holder);
  const bool heard = has_heard_all(holder, criterion);
  if (!criterion.condition) return heard;
  if (criterion.memory != Criterion::Memory::all_parts) {
    return heard && is_met(criterion.condition, holder);
  }
  if (holder.notes.contains(criterion.condition_note)) return heard;
  if (!is_met(criterion.condition, holder)) return false;
  state_.set_note(holder, criterion.condition_note, true);
  return heard;
}

void Run::remember(const Scope& holder, const Criterion& criterion, std::uint32_t part) {
  state_.set_note(holder, criterion.on_parts[part].note, true);
  if (criterion.memory == Criterion::Memory::this_step) {
    short_memories_.emplace_back(&holder, &criterion);
  }
}

void Run::forget(const Scope& holder, const Criterion& criterion) {
  if (holder.notes.empty()) return;
  for (const OnPart& part : criterion.on_parts) state_.remove_note(holder, part.note);
  if (criterion.condition) state_.remove_note(holder, criterion.condition_note);
}

void Run::forget_this_step() {
  for (const auto& [holder, criterion] : short_memories_) {
    // An incident keeps the event for its retry.
    if (!holder->closed && !Status::of(*holder).failed) forget(*holder, *criterion);
  }
  short_memories_.clear();
}

void Run::hand_down_on_parts(const Scope& from, const Scope& next) {
  for (const Criterion& criterion : item(from).entry) {
    if (has_heard_all(from, criterion)) continue;
    for (const OnPart& part : criterion.on_parts) {
      if (from.notes.contains(part.note)) state_.set_note(next, part.note, true);
    }
  }
}

void Run::enter_from_outside(const Dependent& dependent) {
  const Item& inner = plan_.items[dependent.item];
  const Scope& root = state_.root();
  if (roster_.first(dependent.item, all_phases) != nullptr || ended_in_this_step(dependent.item)) {
    return;
  }
  if (root.notes.contains(notes::created(inner)) &&
      !(inner.repetition && rule_holds(inner.repetition->condition, root))) {
    return;
  }
  const Criterion& criterion = inner.entry_from_outside[dependent.criterion];
  remember(root, criterion, dependent.part);
  if (!is_satisfied(root, criterion, false)) return;
  forget(root, criterion);
  start_with_stages(dependent.item);
}

/// Starts an item whose stage is not active, and each stage around it.
void Run::start_with_stages(ElementIndex index) {
  std::vector<ElementIndex> path;
  for (ElementIndex at = plan_.items[index].parent; at != 0; at = plan_.items[at].parent) {
    path.push_back(at);
  }
  const Scope* stage = &state_.root();
  Scopes inactive;
  for (; !path.empty(); path.pop_back()) {
    // One that the same event is starting comes before its next repetition.
    const Scope* found = roster_.first(path.back(), running_phases, stage);
    if (found == nullptr) found = roster_.first(path.back(), all_phases, stage);
    stage = found != nullptr ? found : &create(*stage, path.back(), Phase::available);
    if (std::ranges::count(waiting_phases, phase_of(*stage)) != 0) inactive.push_back(stage);
  }
  const Scope& scope = create(*stage, index, Phase::available);
  perform({&scope, Move::prepare});
  perform({&scope, item(scope).listens ? Move::work : Move::admit});
  for (; !inactive.empty(); inactive.pop_back()) claim(*inactive.back());
}

}  // namespace signalbox::model::cmmn
