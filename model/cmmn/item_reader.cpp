#include "model/cmmn/compilation.hpp"

#include <fmt/core.h>

#include <charconv>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

Expression truth(bool value) {
  return Expression::constant(Value(value));
}

/// Reads one plan item and its definition.
class ItemReader {
 public:
  ItemReader(Item& item, Origin origin, const Compilation& compilation)
      : item_{item},
        origin_{origin},
        element_{*origin.definition},
        compilation_{compilation},
        rules_{compilation.plan.rules},
        reporter_{compilation.reporter.about(element_)} {}

  void read() {
    item_.listens = element_.name.ends_with("ventListener");
    if (item_.listens) item_.available = juel(setting("availableCondition"));
    item_.work = item_.listens ? read_listener() : read_work();
    item_.business_status = juel(setting("businessStatus"));
    item_.hooks = read_hooks(element_, reporter_);
    read_controls();
  }

 private:
  [[nodiscard]] OptionalText setting(std::string_view name) const {
    return filled_setting(element_, name);
  }
  [[nodiscard]] Expression juel(OptionalText text) const { return reporter_.juel(element_, text); }

  /// The plain words `true` and `false` are conditions too.
  [[nodiscard]] Expression condition(const xml::Element& at, OptionalText text,
                                     bool otherwise) const {
    if (!text || text->empty()) return truth(otherwise);
    if (*text == "true" || *text == "false") return truth(*text == "true");
    return reporter_.juel(at, text);
  }

  Work read_work() {
    const std::string& name = element_.name;
    if (name == "stage" || name == "casePlanModel") {
      return Stage{.auto_complete = condition(element_, setting("autoCompleteCondition"),
                                              is_true(element_.attribute("autoComplete")))};
    }
    if (name == "milestone") return Milestone{juel(setting("milestoneVariable"))};
    if (setting("isBlockingExpression") || !is_true(element_.attribute("isBlocking"), true)) {
      item_.blocking = condition(element_, setting("isBlockingExpression"), false);
    }
    item_.starts_later = is_true(setting("async"));
    item_.leaves_later = is_true(setting("asyncLeave"));
    if (name == "humanTask") return read_manual_task();
    if (name == "processTask") return read_call_task(DefinitionKind::process, "process");
    if (name == "caseTask") return read_call_task(DefinitionKind::case_model, "case");
    if (name == "decisionTask") return read_job_task(referenced_key("decision"));
    if (name == "task") return read_task();
    reporter_.problem(*origin_.item,
                      fmt::format("expected a stage, task, milestone or event listener for the "
                                  "plan item '{}', found <{}>",
                                  item_.id, name));
    return Page{};
  }

  [[nodiscard]] Work read_manual_task() const {
    ManualTask manual{read_user_task(element_, reporter_),
                      juel(setting("taskCompleterVariableName"))};
    if (!manual.task.description) {
      const OptionalText text = text_of(origin_.item->child("documentation"));
      manual.task.description =
          compilation_.reporter.label(text ? text : element_.attribute("description"));
    }
    return manual;
  }

  Work read_task() {
    const OptionalText type = setting("type");
    if (type == "send-event") return read_send_event(element_, reporter_);
    if (type == "casePage") {
      item_.ignored = Ignored::always;
      return Page{};
    }
    if (const OptionalText expression = setting("expression"); expression && !setting("class")) {
      return read_expression(element_, *expression, reporter_);
    }
    if (names_job(element_)) return read_job_task({});
    if (!rules_.plain_tasks_wait) item_.blocking = truth(false);
    return read_manual_task();
  }

  Work read_job_task(Expression topic) {
    JobSpec job = read_job(element_, element_.attribute("id").value_or(item_.id), reporter_);
    if (topic) job.topic = std::move(topic);
    item_.out = read_mappings(element_, "externalWorkerOutParameter", reporter_);
    item_.maps_result = !item_.out.empty();
    return job;
  }

  /// From `processRef`, which may name a `process` with an `externalRef`, or from
  /// `processRefExpression`; and likewise for cases and decisions.
  [[nodiscard]] Expression referenced_key(const std::string& kind) const {
    const OptionalText reference = element_.attribute(kind + "Ref");
    const xml::Element* declared = reference ? compilation_.find(*reference) : nullptr;
    if (declared != nullptr && declared->name == kind) {
      if (Expression external = juel(declared->attribute("externalRef"))) return external;
    }
    Expression computed = juel(expression_text(element_.child(kind + "RefExpression")));
    return computed ? computed : juel(reference);
  }

  Work read_call_task(DefinitionKind kind, const std::string& word) {
    Expression key = referenced_key(word);
    if (!key) {
      reporter_.warning(
          element_,
          fmt::format(
              "expected a {0}Ref or a {0}RefExpression, found none, so starting it is an incident",
              word));
      key = Expression::constant("");
    }
    CallSpec call = read_call(element_, kind, std::move(key), reporter_);
    item_.out = std::move(call.out);
    item_.maps_result = true;
    return call;
  }

  Work read_listener() {
    if (element_.name == "timerEventListener") return read_timer_listener();
    if (auto event = read_event_subscription(element_, reporter_)) {
      item_.out = std::move(event->out);
      item_.maps_result = true;
      return std::move(*event);
    }
    const std::string_view type = setting("eventType").value_or("");
    if (type == "signal") return SignalListener{reporter_.juel_name(element_, needed("signalRef"))};
    if (type == "variable") return read_variable_listener();
    if (type == "reactivate") {
      reporter_.warning(element_,
                        "expected a listener of a running case, found one that "
                        "reactivates an ended case, which never becomes available");
      item_.available = truth(false);
    }
    return UserListener{};
  }

  [[nodiscard]] std::string_view needed(std::string_view name) const {
    if (const OptionalText text = setting(name)) return *text;
    reporter_.problem(element_, fmt::format("expected a flowable:{}, found none", name));
    return {};
  }

  [[nodiscard]] Work read_timer_listener() const {
    const xml::Element* timer = element_.child("timerExpression");
    if (timer != nullptr && timer->child("body") != nullptr) timer = timer->child("body");
    const xml::Element& at = timer != nullptr ? *timer : element_;
    const bool cycle = rules_.timers_ignore_repetition_rules && at.text.starts_with('R');
    return read_timer(at, cycle ? TimerKind::flowable_cycle : TimerKind::any, juel(at.text),
                      reporter_);
  }

  [[nodiscard]] Work read_variable_listener() const {
    using enum VariableChange::Kind;
    using Changes = std::vector<VariableChange::Kind>;
    return VariableListener{
        std::string{needed("variableName")},
        read_choice<Changes>(element_, setting("variableChangeType").value_or("all"),
                             {{"all", {created, updated, removed}},
                              {"create", {created}},
                              {"update", {updated}},
                              {"update-create", {created, updated}},
                              {"delete", {removed}}},
                             reporter_)};
  }

  /// The rule of that name in the item's control, else in its definition's default control.
  [[nodiscard]] const xml::Element* find_rule(std::string_view name) const {
    const xml::Element* fallback =
        rules_.default_controls_apply ? element_.child("defaultControl") : nullptr;
    for (const xml::Element* control : {origin_.item->child("itemControl"), fallback}) {
      if (control == nullptr) continue;
      if (const xml::Element* rule = control->child(name)) return rule;
      if (const xml::Element* rule = vendor_extension(*control, name)) return rule;
    }
    return nullptr;
  }

  /// A rule with no condition holds.
  [[nodiscard]] Expression read_rule(const xml::Element* rule) const {
    if (rule == nullptr) return {};
    for (const xml::Element& child : rule->children) {
      if (child.name == "condition") return condition(child, expression_text(&child), true);
    }
    return truth(true);
  }

  void read_controls() {
    if (origin_.item == origin_.definition) return;
    item_.required = read_rule(find_rule("requiredRule"));
    item_.manual = read_rule(find_rule("manualActivationRule"));
    item_.neutral = read_rule(find_rule("completionNeutralRule"));
    if (const xml::Element* rule = find_rule("parentCompletionRule")) {
      item_.ignored =
          read_choice<Ignored>(*rule, rule->attribute("type").value_or("default"),
                               {{"default", Ignored::never},
                                {"ignore", Ignored::always},
                                {"ignoreIfAvailable", Ignored::if_available},
                                {"ignoreIfAvailableOrEnabled", Ignored::if_available_or_enabled},
                                {"ignoreAfterFirstCompletion", Ignored::after_first_completion},
                                {"ignoreAfterFirstCompletionIfAvailableOrEnabled",
                                 Ignored::after_first_completion_if_available_or_enabled}},
                               reporter_);
    }
    const bool timer = std::holds_alternative<TimerSpec>(item_.work);
    if (timer && rules_.timers_ignore_repetition_rules) return;
    if (const xml::Element* rule = find_rule("repetitionRule")) {
      item_.repetition = read_repetition(*rule);
    }
  }

  [[nodiscard]] Repetition read_repetition(const xml::Element& rule) const {
    const auto text = [&](std::string_view name) {
      return std::string{rule.vendor_attribute(name).value_or("")};
    };
    Repetition repetition{.condition = read_rule(&rule),
                          .after = {Transition::complete},
                          .limit = read_limit(rule, text("maxInstanceCount")),
                          .element_variable = text("elementVariable"),
                          .index_variable = text("elementIndexVariable"),
                          .aggregations = read_aggregations(rule, reporter_)};
    if (rules_.termination_repeats) repetition.after.push_back(Transition::terminate);
    if (const std::string event = text("repeatOnStandardEvent"); !event.empty()) {
      repetition.after = {read_transition(rule, event, reporter_)};
    }
    const bool wanted = !is_true(text("ignoreCounterVariable")) || !repetition.aggregations.empty();
    if (rules_.repetitions_are_counted && wanted) {
      repetition.counter = text("counterVariable");
      if (repetition.counter.empty()) repetition.counter = "repetitionCounter";
    }
    const std::string collection = text("collectionVariable");
    if (collection.starts_with("${") || collection.starts_with("#{")) {
      repetition.collection = Mapping{.value = reporter_.juel(rule, collection)};
    } else if (!collection.empty()) {
      repetition.collection = Mapping{.source = collection};
    }
    return repetition;
  }

  [[nodiscard]] std::uint32_t read_limit(const xml::Element& rule, std::string_view text) const {
    if (text.empty() || text == "unlimited" || text == "-1") return 0;
    std::uint32_t limit = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, limit).ptr != end || limit == 0) {
      reporter_.problem(rule, fmt::format("expected a positive number or \"unlimited\" as "
                                          "maxInstanceCount, found \"{}\"",
                                          text));
    }
    return limit;
  }

  Item& item_;
  Origin origin_;
  const xml::Element& element_;
  const Compilation& compilation_;
  const Rules& rules_;
  Reporter reporter_;
};

}  // namespace

void read_item(Item& item, Origin origin, const Compilation& compilation) {
  ItemReader{item, origin, compilation}.read();
}

}  // namespace signalbox::model::cmmn
