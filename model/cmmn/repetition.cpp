#include "model/cmmn/run.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <string>

namespace signalbox::model::cmmn {
namespace {

/// Of the repetitions that one step opens on the strength of an if-part alone.
constexpr std::size_t max_multiplied = 1000;

/// The note of a finished repetition: its number, and then an object for each aggregation.
struct Gathered {
  std::string_view note;
  const boost::json::array* values;
};

std::vector<Gathered> gathered_in(const Scope& stage, const Item& repeated) {
  const std::string prefix = notes::gathered(repeated);
  std::vector<Gathered> runs;
  for (const auto& note : stage.notes) {
    if (note.key().starts_with(prefix)) runs.push_back({note.key(), &note.value().get_array()});
  }
  std::ranges::sort(runs, {}, [](const Gathered& run) {
    return std::tuple{run.values->front().as_int64(), run.note.size(), run.note};
  });
  return runs;
}

void check_spread(const Step& step, const Repetition& rule, std::size_t count) {
  if (count > max_iterations) {
    throw refusal(ErrorCode::limit_exceeded, "expected at most {} items to repeat over, found {}",
                  max_iterations, count);
  }
  step.check_room(count * (size_of_a_part + rule.counter.size() + rule.element_variable.size() +
                           rule.index_variable.size()));
}

}  // namespace

/// The repetition rule never holds back an item that starts its stage from outside.
void Run::admit(const Scope& scope) {
  const Item& admitted = item(scope);
  if (admitted.repetition) step_.spend();
  if (admitted.repeats_over_collection()) return spread_collection(scope);
  if (admitted.repetition && !admitted.entry.empty()) {
    if (may_repeat(scope)) {
      if (admitted.may_multiply) check_multiplying(scope);
      repeat(scope);
    } else if (rules_.repetition_rules_gate_entry && phase_of(*scope.parent) == Phase::active) {
      return;
    }
  }
  claim(scope);
}

void Run::check_multiplying(const Scope& scope) {
  ++multiplied_;
  if (std::min(multiplied_, roster_.count(scope.element, *scope.parent)) <= max_multiplied) return;
  throw refusal(ErrorCode::limit_exceeded,
                "expected the repetitions to stop, found an if-part that stays true and opens "
                "them without end; add an on-part or a maxInstanceCount");
}

/// Makes an instance for each element. The one that waited only stays if an event can come again.
void Run::spread_collection(const Scope& scope) {
  const Item& spread = item(scope);
  const Repetition& rule = *spread.repetition;
  CaseContext context{*this, scope};
  Value collection = rule.collection.value().read(context);
  const bool stays = !std::ranges::all_of(spread.entry, &Criterion::is_a_condition_alone);
  if (collection.is_null() && !stays) return;
  if (!collection.is_null() && !collection.is_array()) {
    throw expression::mismatch("a list to repeat over", collection);
  }
  if (boost::json::array* elements = collection.if_array()) {
    check_spread(step_, rule, elements->size());
    std::int64_t index = 0;
    for (Value& element : *elements) {
      const Scope& copy = create(*scope.parent, scope.element, Phase::entering, index + 1);
      if (!rule.element_variable.empty()) {
        state_.set_variable(copy, rule.element_variable, std::move(element));
      }
      if (!rule.index_variable.empty()) state_.set_variable(copy, rule.index_variable, index);
      perform({&copy, Move::prepare});
      ++index;
    }
  }
  for (const Criterion& criterion : spread.entry) forget(scope, criterion);
  if (!stays) return plan(scope, Move::terminate);
  // A condition that still holds is satisfied anew.
  if (std::ranges::none_of(spread.entry, &Criterion::is_a_condition_alone)) touch(scope);
}

bool Run::may_repeat(const Scope& scope) {
  const Repetition& rule = *item(scope).repetition;
  const bool full = rule.limit != 0 && roster_.count(scope.element, *scope.parent) > rule.limit;
  return !full && rule_holds(rule.condition, scope);
}

bool Run::repeats_after(const Scope& scope, Move move, Transition transition) {
  const Item& moved = item(scope);
  if (moved.listens) return move == Move::occur && may_repeat(scope);
  if (moved.repeats_over_collection()) return false;
  if (moved.entry.empty()) {
    const bool by_criterion = move == Move::exit_by_completing || move == Move::exit_by_force;
    const bool due =
        move == Move::exit_and_repeat ||
        (!by_criterion && std::ranges::count(moved.repetition->after, transition) != 0);
    return due && may_repeat(scope);
  }
  // One that is dropped before it ever entered may still enter on a later occasion.
  const bool dropped = transition == Transition::exit || transition == Transition::terminate;
  return dropped && rules_.repetitions_wait_aside && phase_of(scope) == Phase::available &&
         roster_.first(scope.element, {Phase::aside}, scope.parent) == nullptr;
}

/// Creates the instance that follows `scope`, which may be closed.
void Run::repeat(const Scope& scope) {
  const Phase waiting = rules_.repetitions_wait_aside ? Phase::aside : Phase::available;
  const Phase phase = item(scope).entry.empty() ? Phase::entering : waiting;
  const Scope& next = create(*scope.parent, scope.element, phase, number_of(scope) + 1);
  if (rules_.repetitions_inherit_on_parts) hand_down_on_parts(scope, next);
  perform({&next, Move::prepare});
}

std::int64_t Run::number_of(const Scope& scope) const {
  const Value* counter = scope.variables.if_contains(item(scope).repetition->counter);
  return counter != nullptr && counter->is_int64() ? counter->get_int64() : 0;
}

void Run::gather(const Scope& scope) {
  const Item& repeated = item(scope);
  if (!repeated.aggregates()) return;
  CaseContext context{*this, scope};
  boost::json::array values;
  values.emplace_back(number_of(scope));
  for (const Aggregation& aggregation : repeated.repetition->aggregations) {
    values.emplace_back(aggregation.collect(context));
  }
  state_.set_note(*scope.parent, notes::gathered(repeated) + to_string(scope.number),
                  std::move(values));
  aggregate(*scope.parent, repeated, true);
}

/// Sets the lists from what has been gathered.
void Run::aggregate(const Scope& stage, const Item& repeated, bool overview_only) {
  CaseContext context{*this, stage};
  std::size_t place = 0;
  for (const Aggregation& aggregation : repeated.repetition->aggregations) {
    ++place;
    if (overview_only && !aggregation.overview) continue;
    boost::json::array list;
    for (const Gathered& run : gathered_in(stage, repeated)) {
      if (place < run.values->size()) list.push_back((*run.values)[place]);
    }
    aggregation.store(context, std::move(list));
  }
}

/// After the last instance, the lists are set if it completed, and removed if it did not.
void Run::conclude_aggregations(const Scope& scope, bool completed) {
  const Item& repeated = item(scope);
  const Scope& stage = *scope.parent;
  if (!repeated.aggregates() || roster_.count(scope.element, stage) != 0) return;
  attempt(stage, Move::assess, [&] {
    if (completed) return aggregate(stage, repeated, false);
    CaseContext context{*this, stage};
    for (const Aggregation& aggregation : repeated.repetition->aggregations) {
      step_.remove_variable(stage, aggregation.target.text(context));
    }
  });
  notice_transients();
  std::vector<std::string> used;
  for (const Gathered& run : gathered_in(stage, repeated)) used.emplace_back(run.note);
  for (; !used.empty(); used.pop_back()) state_.remove_note(stage, used.back());
}

}  // namespace signalbox::model::cmmn
