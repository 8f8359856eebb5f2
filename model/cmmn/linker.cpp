#include "model/cmmn/census.hpp"
#include "model/cmmn/compilation.hpp"

#include <algorithm>
#include <string>

namespace signalbox::model::cmmn {
namespace {

using Concern = Watcher::Concern;

bool varies(const Expression& expression) {
  return expression && expression.constant_value() == nullptr;
}

bool names(const Expression& expression, std::string_view word) {
  return expression && expression.source().find(word) != std::string_view::npos;
}

/// Whether it is one `cmmn:` function and nothing else, and so reads no variable.
bool only_asks_the_plan(const Expression& expression) {
  const auto calls = expression.host_calls();
  return calls.size() == 1 && expression.source() == "${cmmn:" + calls[0].member + "()}";
}

void add_once(std::vector<Watcher>& watchers, Watcher watcher) {
  const bool known = !watchers.empty() && watchers.back().item == watcher.item &&
                     watchers.back().concern == watcher.concern;
  if (!known) watchers.push_back(watcher);
}

/// Works out one item's shortcuts.
class Linker {
 public:
  Linker(CasePlan& plan, ElementIndex index)
      : plan_{plan}, rules_{plan.rules}, index_{index}, item_{plan.items[index]} {}

  void link() {
    link_hold();
    link_criteria();
    item_.may_multiply = may_multiply();
    watch(item_.available, Concern::availability);
    if (const Stage* stage = item_.stage()) watch(stage->auto_complete, Concern::completion);
    if (const auto* listener = std::get_if<VariableListener>(&item_.work)) {
      plan_.variables[listener->name].listeners.push_back(index_);
    }
    note_questions(item_.manual);
    if (item_.repetition) note_questions(item_.repetition->condition);
    mention();
    if (!item_.hooks.empty()) plan_.has_hooks = true;
    if (index_ == 0) return;
    auto& stage = std::get<Stage>(plan_.items[item_.parent].work);
    if (item_.excusable) stage.excusable.push_back(index_);
    if (item_.curious) stage.curious.push_back(index_);
  }

 private:
  void link_hold() {
    const bool live = rules_.required_rules_stay_live;
    item_.remembered = item_.ignored == Ignored::after_first_completion ||
                       item_.ignored == Ignored::after_first_completion_if_available_or_enabled ||
                       (live && item_.required && item_.repetition);
    const Value* neutral = item_.neutral ? item_.neutral.constant_value() : nullptr;
    item_.excusable = item_.ignored == Ignored::after_first_completion ||
                      (item_.ignored == Ignored::always && item_.stage() != nullptr);
    item_.hold_varies = item_.remembered || (live && varies(item_.required)) ||
                        (item_.neutral && (neutral == nullptr || *neutral != Value(true)));
    if (!item_.hold_varies) return;
    watch(item_.required, Concern::hold);
    watch(item_.neutral, Concern::hold);
    if (item_.remembered && item_.repetition) watch(item_.repetition->condition, Concern::hold);
  }

  void link_criteria() {
    // In Camunda's dialect any change tests these again, for an instance that has missed its own.
    const bool catches_up = rules_.if_parts_wait_for_variables;
    for (const Criterion& criterion : item_.entry) {
      watch(criterion.condition, Concern::entry, catches_up && item_.repetition);
    }
    for (const Criterion& criterion : item_.exit) {
      watch(criterion.condition, Concern::exit, catches_up);
    }
    if (!item_.repetition) return;
    if (const auto& collection = item_.repetition->collection) {
      watch(collection->value, Concern::entry);
      if (!collection->value) watch_variable(collection->source, Concern::entry);
    } else if (rules_.repetition_rules_gate_entry && !item_.entry.empty()) {
      watch(item_.repetition->condition, Concern::entry);
    }
  }

  [[nodiscard]] bool may_multiply() const {
    if (!item_.repetition || item_.repetition->limit != 0) return false;
    const std::string& counter = item_.repetition->counter;
    const auto counts = [&](const Expression& condition) {
      return !counter.empty() && names(condition, counter);
    };
    return !counts(item_.repetition->condition) &&
           std::ranges::any_of(item_.entry, [&](const Criterion& criterion) {
             return criterion.is_a_condition_alone() && !counts(criterion.condition);
           });
  }

  void watch(const Expression& expression, Concern concern, bool blind = false) {
    if (!expression) return;
    note_questions(expression);
    if (only_asks_the_plan(expression)) return;
    if (names(expression, Census::name)) add_once(plan_.census_watchers, {index_, concern});
    const auto read = expression.variables_read();
    if (blind || !read) return add_once(plan_.blind_watchers, {index_, concern});
    for (const std::string& name : *read) watch_variable(name, concern);
  }

  void watch_variable(const std::string& name, Concern concern) {
    add_once(plan_.variables[name].watchers, {index_, concern});
  }

  /// Notes what the expression asks about the plan itself.
  void note_questions(const Expression& expression) {
    const auto asks = [&](std::string_view word) { return names(expression, word); };
    if (asks("isPlanItemCompleted")) item_.remembered = item_.curious = true;
    if (asks("ompletable") || asks("planItemInstance.state")) item_.curious = true;
  }

  void mention() {
    const auto add = [&](Mention::Kind kind, const Expression& name, bool even_if_computed) {
      const Value* fixed = name ? name.constant_value() : nullptr;
      if (fixed == nullptr && !even_if_computed) return;
      plan_.mentions.push_back({kind, index_, fixed != nullptr ? to_text(*fixed) : std::string{}});
    };
    for (const Hook& hook : item_.hooks) {
      if (!hook.action.expression) add(Mention::Kind::needs_handler, hook.action.job.topic, false);
    }
    if (const auto* signal = std::get_if<SignalListener>(&item_.work)) {
      add(Mention::Kind::catches_signal, signal->name, true);
    } else if (const auto* job = std::get_if<JobSpec>(&item_.work)) {
      add(Mention::Kind::needs_handler, job->topic, false);
    }
  }

  CasePlan& plan_;
  const Rules& rules_;
  ElementIndex index_;
  Item& item_;
};

}  // namespace

void link(CasePlan& plan) {
  for (ElementIndex index = 0; index < plan.items.size(); ++index) Linker{plan, index}.link();
  plan.watches_variables = !plan.variables.empty() || !plan.blind_watchers.empty();
}

}  // namespace signalbox::model::cmmn
