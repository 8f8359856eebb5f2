#include "model/bpmn/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

// A completed activity leaves a record in a note on its parent: its element, its local variables,
// and the records that were left on it in turn. Compensation brings it back as a scope.

namespace signalbox::model::bpmn {
namespace {

constexpr std::string_view record_note = "undo:";
constexpr std::string_view count_note = "undos";

struct Record {
  std::uint64_t order = 0;
  ElementIndex element = 0;
  bool loop = false;
  Variables variables{};
  boost::json::array inner{};

  static Record from(const Value& stored) {
    const boost::json::array& fields = stored.as_array();
    return {fields.at(0).to_number<std::uint64_t>(), fields.at(1).to_number<ElementIndex>(),
            fields.at(2).as_bool(), fields.at(3).as_object(), fields.at(4).as_array()};
  }

  [[nodiscard]] Value stored() const {
    return boost::json::array{order, element, loop, variables, inner};
  }

  [[nodiscard]] std::string note() const { return fmt::format("{}{}", record_note, order); }
};

/// Takes the records of `activity`, or all, off the scope; the newest first.
std::vector<Record> take_records(Run& run, const Scope& scope,
                                 std::optional<ElementIndex> activity = {}) {
  std::vector<Record> records;
  for (const auto& note : scope.notes) {
    if (!note.key().starts_with(record_note)) continue;
    Record record = Record::from(note.value());
    if (!activity || record.element == *activity) records.push_back(std::move(record));
  }
  std::ranges::sort(records, std::greater{}, &Record::order);
  for (const Record& record : records) run.state.remove_note(scope, record.note());
  return records;
}

std::optional<ElementIndex> compensation_start(const Run& run, const Node& node) {
  for (const ElementIndex start : node.event_starts) {
    if (run.node(start).catches<OnCompensation>()) return start;
  }
  return std::nullopt;
}

/// The boundary handler that applies to this activation: to the loop, or to each iteration.
std::optional<ElementIndex> handler_of(const Run& run, const Node& node, bool loop) {
  const bool applies = !node.loop || loop != run.process.rules.compensates_each_iteration;
  return applies ? node.compensation_handler : std::nullopt;
}

/// Starts the handlers of `records` inside `holder`.
void start_handlers(Run& run, const Scope& holder, std::vector<Record> records) {
  std::vector<std::pair<const Scope*, Record>> pending;
  pending.reserve(records.size());
  for (Record& record : records) pending.emplace_back(&holder, std::move(record));
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    auto [parent, record] = std::move(pending.back());
    pending.pop_back();
    const Node& node = run.node(record.element);
    const Scope& revived = run.open(*parent, record.element, Phase::compensating);
    for (auto& local : record.variables) {
      run.state.set_variable(revived, local.key(), std::move(local.value()));
    }
    const auto start = record.loop ? std::nullopt : compensation_start(run, node);
    if (const auto handler = handler_of(run, node, record.loop)) {
      start_token(run, revived, *handler);
      if (!run.process.rules.compensates_inside_handled) continue;
      for (const Value& inner : record.inner) pending.emplace_back(&revived, Record::from(inner));
    } else if (start) {
      for (const Value& inner : record.inner) {
        run.state.set_note(revived, Record::from(inner).note(), inner);
      }
      fire(run, revived, *start, {});
    } else {
      for (const Value& inner : record.inner) pending.emplace_back(&revived, Record::from(inner));
      if (record.inner.empty()) run.plan(revived, Stage::settle);
    }
  }
}

/// The records of a loop's iterations, finished or not.
std::vector<Record> take_all_iterations(Run& run, const Scope& body) {
  std::vector<Record> records;
  for (const Scope& iteration : body.children) {
    std::ranges::move(take_records(run, iteration), std::back_inserter(records));
  }
  std::ranges::move(take_records(run, body), std::back_inserter(records));
  return records;
}

/// Leaves it on the scope as the newest.
void add_record(Run& run, const Scope& scope, Record record) {
  const Value* count = scope.notes.if_contains(count_note);
  record.order = count != nullptr ? count->to_number<std::uint64_t>() + 1 : 1;
  run.state.set_note(scope, count_note, record.order);
  run.state.set_note(scope, record.note(), record.stored());
}

/// Appends the record, or if its element is gone, those inside it that are left.
void migrate_record(Record record, std::span<const std::optional<ElementIndex>> moved,
                    std::vector<Record>& migrated) {
  const std::optional<ElementIndex> element = moved[record.element];
  std::vector<Record> inner;
  for (const Value& stored : std::exchange(record.inner, {})) {
    migrate_record(Record::from(stored), moved, element ? inner : migrated);
  }
  if (!element) return;
  record.element = *element;
  for (Record& one : inner) {
    one.order = record.inner.size() + 1;
    record.inner.push_back(one.stored());
  }
  migrated.push_back(std::move(record));
}

}  // namespace

void remember_for_compensation(Run& run, const Scope& scope) {
  const Node& node = run.node(scope);

  const std::vector<Record> inner = take_records(run, scope);
  const bool loop = is_loop(scope);
  if (inner.empty() && !handler_of(run, node, loop) && (loop || !compensation_start(run, node))) {
    return;
  }
  Record record{.element = scope.element, .loop = loop, .variables = scope.variables};
  for (auto each = inner.rbegin(); each != inner.rend(); ++each) {
    record.inner.push_back(each->stored());
  }
  add_record(run, *scope.parent, std::move(record));
}

bool compensate(Run& run, const Scope& thrower, const Compensate& order) {
  const Scope& holder = order.waits ? thrower : *thrower.parent;
  // An event sub-process compensates for the scope that holds it, too.
  for (const Scope* scope = thrower.parent;; scope = scope->parent) {
    start_handlers(run, holder, take_records(run, *scope, order.activity));
    if (run.node(*scope).role != Node::Role::event_sub_process) break;
  }
  return thrower.children.empty();
}

void cancel_transaction(Run& run, const Scope& end_event) {
  const Scope& transaction = *end_event.parent;
  complete(run, end_event);
  interrupt_content(run, transaction);
  disarm_event_starts(run, transaction);
  run.set_phase(transaction, Phase::interrupted);
  run.state.set_note(transaction, cancelled_note, true);
  const Scope& outer =
      is_iteration(transaction) ? *transaction.parent->parent : *transaction.parent;
  const Rules& rules = run.process.rules;
  const bool all = is_iteration(transaction) && rules.cancellation_compensates_siblings;
  start_handlers(
      run, rules.cancellation_awaits_compensation ? transaction : outer,
      all ? take_all_iterations(run, *transaction.parent) : take_records(run, transaction));
  run.then(transaction, Stage::settle);
}

void leave_cancelled(Run& run, const Scope& transaction) {
  const Scope& activity = is_iteration(transaction) ? *transaction.parent : transaction;
  for (const ElementIndex boundary : run.node(activity).boundaries) {
    if (run.node(boundary).catches<OnCancel>()) return fire(run, activity, boundary, {});
  }
  interrupt(run, activity);
  run.then(*activity.parent, Stage::settle);
}

void migrate_records(Run& run, const Scope& scope, const Scope& heir,
                     std::span<const std::optional<ElementIndex>> moved) {
  std::vector<Record> records = take_records(run, scope);
  std::vector<Record> migrated;
  for (auto older = records.rbegin(); older != records.rend(); ++older) {
    migrate_record(std::move(*older), moved, migrated);
  }
  for (Record& record : migrated) add_record(run, heir, std::move(record));
}

}  // namespace signalbox::model::bpmn
