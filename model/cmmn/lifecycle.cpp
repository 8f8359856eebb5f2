#include "model/cmmn/run.hpp"

#include <algorithm>

namespace signalbox::model::cmmn {
namespace {

bool is_tested_by_condition_alone(const Item& item) {
  const auto alone = &Criterion::is_a_condition_alone;
  return std::ranges::any_of(item.entry, alone) || std::ranges::any_of(item.exit, alone);
}

}  // namespace

void Run::make(const Scope& scope, Move move) {
  if (const auto transition = transition_of(scope, move)) {
    make_transition(scope, move, *transition);
  } else if (move == Move::work) {
    work(scope);
  } else if (move == Move::prepare) {
    prepare(scope);
  } else if (move == Move::admit) {
    if (std::ranges::count(waiting_phases, phase_of(scope)) != 0) admit(scope);
  } else if (move == Move::enter) {
    enter(scope);
  } else if (move == Move::deliver) {
    deliver(scope);
  } else if (move == Move::assign) {
    run_hooks(scope, Transition::assign);
  } else if (move == Move::adopt) {
    adopt(scope);
  } else if (move == Move::assess) {
    touch(scope);
    if (item(scope).stage() != nullptr) stir(scope);
  }
}

/// Empty for a move that is no transition, or that another has made needless.
std::optional<Transition> Run::transition_of(const Scope& scope, Move move) const {
  const bool plain = rules_.manual_moves_are_plain_events;
  const auto from = [&](Phase phase, Transition transition) {
    return phase_of(scope) == phase ? std::optional{transition} : std::nullopt;
  };
  switch (move) {
    case Move::initiate: return from(Phase::unavailable, Transition::initiate);
    case Move::dismiss: return from(Phase::available, Transition::dismiss);
    case Move::enable: return Transition::enable;
    case Move::disable: return Transition::disable;
    case Move::reenable: return plain ? Transition::enable : Transition::reenable;
    case Move::start: return Transition::start;
    case Move::manual_start: return plain ? Transition::start : Transition::manual_start;
    case Move::occur: return Transition::occur;
    case Move::terminate: return Transition::terminate;
    case Move::exit:
    case Move::exit_and_repeat: return Transition::exit;
    case Move::complete:
    case Move::exit_by_completing:
    case Move::exit_by_force: return Transition::complete;
    default: return std::nullopt;
  }
}

void Run::make_transition(const Scope& scope, Move move, Transition transition) {
  // All that can fail comes before the first change, so that a retry can make the whole move.
  if (move == Move::initiate || move == Move::occur) step_.spend();
  if (move == Move::exit_by_completing) check_completable(scope);
  const Item& moved = item(scope);
  const bool again = moved.repetition && repeats_after(scope, move, transition);
  if (moved.repetition && move == Move::complete) gather(scope);
  run_hooks(scope, transition);
  const bool was_active = phase_of(scope) == Phase::active;

  switch (move) {
    case Move::initiate:
      set_phase(scope, Phase::available);
      plan(scope, Move::work);
      touch(scope);
      break;
    case Move::dismiss:
    case Move::disable:
      close_waits(scope);
      set_phase(scope, move == Move::dismiss ? Phase::unavailable : Phase::disabled);
      break;
    case Move::enable:
    case Move::reenable:
      leave_waiting(scope, Phase::enabled);
      step_.open_wait(
          scope,
          {.kind = WaitKind::enabled, .element = scope.element, .name = name_of(plan_, scope)});
      break;
    case Move::start:
    case Move::manual_start:
      leave_waiting(scope, Phase::active);
      step_.record(Passage::Kind::entered, scope.element, scope.number);
      break;
    default:
      if (again && moved.listens && move == Move::occur) return tick(scope);
      end(scope, transition);
      if (again) return repeat(scope);
      if (was_active && moved.repetition) conclude_aggregations(scope, move == Move::complete);
      return;
  }
  announce(scope, transition);
  if (move == Move::start || move == Move::manual_start) perform({&scope, Move::work});
  if (again) repeat(scope);
}

void Run::announce(const Scope& scope, Transition transition) {
  Event event{.source = &scope};
  for (const auto& [awaited, cue] : item(scope).cues) {
    if (awaited == transition) event.dependents = &plan_.cues[cue];
  }
  // An event that no sentry awaits still gives what was touched its turn before the next.
  events_.push(event);
}

const Scope& Run::create(const Scope& stage, ElementIndex index, Phase phase, std::int64_t number) {
  const Item& created = plan_.items[index];
  const Scope& scope = state_.open_scope(stage, index, Status{phase}.packed());
  roster_.add(scope);
  stir(stage);
  if (created.repetition && !created.repetition->counter.empty()) {
    state_.set_variable(scope, created.repetition->counter, number);
  }
  if (!created.entry_from_outside.empty()) {
    state_.set_note(state_.root(), notes::created(created), true);
  }
  announce(scope, Transition::create);
  return scope;
}

void Run::add_to_stage(const Scope& stage, ElementIndex index) {
  const Item& added = plan_.items[index];
  const Scope& scope =
      create(stage, index, added.available ? Phase::unavailable : Phase::available);
  if (added.aggregates()) attempt(scope, Move::prepare, [&] { aggregate(stage, added, true); });
  perform({&scope, Move::prepare});
}

void Run::prepare(const Scope& scope) {
  const Item& fresh = item(scope);
  if (fresh.required && !fresh.hold_varies) {
    Status status = Status::of(scope);
    status.required = rule_holds(fresh.required, scope);
    set_status(scope, status);
  }
  run_hooks(scope, Transition::create);
  if (fresh.name) {
    CaseContext context{*this, scope};
    state_.set_note(scope, notes::name, Value(label_text(fresh.name, context)));
  }
  if (phase_of(scope) == Phase::entering) return plan(scope, Move::enter);
  if (fresh.listens && !fresh.available && fresh.entry.empty()) perform({&scope, Move::work});
  if (rules_.items_start_in_turn && fresh.entry.empty() && !fresh.listens) {
    set_phase(scope, Phase::entering);
    later_.push({&scope, Move::enter});
  } else if (!rules_.if_parts_wait_for_variables || fresh.available) {
    touch(scope);
  }
}

void Run::populate(const Scope& stage) {
  if (stage.parent == nullptr) run_hooks(stage, Transition::create);
  const bool entered_early = !stage.children.empty() || !ended_.empty();
  const std::vector<ElementIndex>& children = item(stage).stage()->children;
  for (const ElementIndex index : children) {
    const bool exists = entered_early && (roster_.first(index, all_phases, &stage) != nullptr ||
                                          ended_in_this_step(index, stage.number));
    if (!exists) add_to_stage(stage, index);
  }
  stir(stage);
  if (!rules_.if_parts_wait_for_variables) return touch(stage);
  for (const Scope& child : stage.children) {
    if (is_tested_by_condition_alone(item(child))) later_.push({&child, Move::assess});
  }
  if (stage.parent == nullptr) later_.push({&stage, Move::assess});
}

/// Takes it out of the sentries' sight, and plans its entry.
void Run::claim(const Scope& scope) {
  set_phase(scope, Phase::entering);
  plan(scope, Move::enter);
}

void Run::enter(const Scope& scope) {
  step_.spend();
  const Item& entering = item(scope);
  if (entering.starts_later && phase_of(scope) != Phase::starting) {
    set_phase(scope, Phase::starting);
    later_.push({&scope, Move::enter});
  } else {
    plan(scope, rule_holds(entering.manual, scope) ? Move::enable : Move::start);
  }
}

void Run::leave_waiting(const Scope& scope, Phase phase) {
  const Item& moved = item(scope);
  close_waits(scope);
  set_phase(scope, phase);
  for (const Criterion& criterion : moved.entry) forget(scope, criterion);
  if (rules_.entry_resets_exit_criteria) {
    for (const Criterion& criterion : moved.exit) forget(scope, criterion);
  }
  if (!moved.exit.empty() && !rules_.if_parts_wait_for_variables) touch(scope);
  release_listeners(moved);
}

/// Closes all but its incidents.
void Run::close_waits(const Scope& scope) {
  for (auto at = scope.waits.begin(); at != scope.waits.end();) {
    const OpenWait& wait = *at++;
    if (wait.kind != WaitKind::incident) state_.close_wait(wait);
  }
}

}  // namespace signalbox::model::cmmn
