#include "model/cmmn/compilation.hpp"

#include <utility>

namespace signalbox::model::cmmn {
namespace {

using Transitions = std::vector<Transition>;
using enum Transition;

/// Flowable's names for states, by the transitions that lead there. Any, if none is named.
Transitions leading_to(const xml::Element& hook, bool of_case, const Reporter& reporter) {
  const std::string_view state = hook.attribute("targetState").value_or("");
  if (state.empty()) return {};
  if (of_case && state == "active") return {create};
  return read_choice<Transitions>(hook, state,
                                  {{"available", {create, initiate}},
                                   {"unavailable", {dismiss}},
                                   {"enabled", {enable, reenable}},
                                   {"disabled", {disable}},
                                   {"active", {start, manual_start}},
                                   {"completed", {complete, occur}},
                                   {"terminated", {exit, terminate}}},
                                  reporter);
}

std::optional<PlanItemState> source_state(const xml::Element& hook, const Reporter& reporter) {
  const std::string_view state = hook.attribute("sourceState").value_or("");
  if (state.empty()) return std::nullopt;
  return read_choice<PlanItemState>(hook, state,
                                    {{"available", PlanItemState::available},
                                     {"unavailable", PlanItemState::unavailable},
                                     {"enabled", PlanItemState::enabled},
                                     {"disabled", PlanItemState::disabled},
                                     {"active", PlanItemState::active}},
                                    reporter);
}

Transitions task_events(const xml::Element& hook, const Reporter& reporter) {
  const bool flowable = hook.space == xml::Namespace::flowable;
  return read_choice<Transitions>(
      hook, hook.attribute("event").value_or("all"),
      {{"create", {start, manual_start}},
       {"assignment", {assign}},
       {"update", {assign}},
       {"complete", {complete}},
       {"delete", flowable ? Transitions{complete, exit, terminate} : Transitions{exit, terminate}},
       {"all", {start, manual_start, assign, complete, exit, terminate}}},
      reporter);
}

}  // namespace

std::vector<Hook> read_hooks(const xml::Element& owner, const Reporter& reporter) {
  std::vector<Hook> hooks;
  const auto add = [&](const xml::Element& element, Transitions on) -> Hook& {
    Hook& hook = hooks.emplace_back(Hook{.on = std::move(on)});
    if (const OptionalText expression = element.attribute("expression")) {
      hook.action = read_expression(element, *expression, reporter);
    } else {
      hook.action.job = read_job(element, owner.attribute("id").value_or(element.name), reporter);
    }
    if (const OptionalText script = text_of(element.child("script"))) {
      hook.action.job.headers.push_back({.value = Expression::constant(Value(*script)),
                                         .target = Expression::constant("script")});
    }
    return hook;
  };
  const bool of_case = owner.name == "case" || owner.name == "casePlanModel";
  for (const char* name : {"planItemLifecycleListener", "caseLifecycleListener"}) {
    for (const xml::Element* element : vendor_extensions(owner, name)) {
      add(*element, leading_to(*element, of_case, reporter)).from =
          source_state(*element, reporter);
    }
  }
  for (const xml::Element* element : vendor_extensions(owner, "caseExecutionListener")) {
    const OptionalText event = element->attribute("event");
    add(*element, event ? Transitions{read_transition(*element, *event, reporter)} : Transitions{});
  }
  for (const xml::Element* element : vendor_extensions(owner, "taskListener")) {
    add(*element, task_events(*element, reporter));
  }
  for (const xml::Element* element : vendor_extensions(owner, "variableListener")) {
    reporter.problem(*element,
                     "expected no variableListener, which is not supported; use a task "
                     "whose sentry has a variableOnPart");
  }
  return hooks;
}

}  // namespace signalbox::model::cmmn
