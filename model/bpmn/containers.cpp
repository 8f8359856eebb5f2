#include "model/bpmn/families.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

constexpr std::string_view start_note = "start";
constexpr std::string_view payload_note = "payload";
/// On an ad-hoc sub-process: its completion condition has held, and nothing more may start.
constexpr std::string_view fulfilled_note = "fulfilled";

bool start_at_event(Run& run, const Scope& container) {
  const Value* start = container.notes.if_contains(start_note);
  if (start == nullptr) return false;
  const auto element = start->to_number<ElementIndex>();
  Variables payload = container.notes.at(payload_note).as_object();
  run.state.remove_note(container, start_note);
  run.state.remove_note(container, payload_note);
  continue_from(run, container, element, std::move(payload));
  return true;
}

bool is_offer(const Scope& scope) {
  return phase_of(scope) == Phase::offered;
}

bool is_idle(Run& run, const Scope& container) {
  return !run.has_tokens(container) && std::ranges::all_of(container.children, is_offer);
}

void start_chosen(Run& run, const Scope& container, const AdHoc& ad_hoc) {
  ScopeContext context{run.step, container};
  const std::vector<ElementIndex>& entries = run.node(container).entries;
  std::vector<ElementIndex> chosen;
  for (const std::string& id : text_list(ad_hoc.chosen.evaluate(context))) {
    const auto found = run.process.element_by_id.find(id);
    if (found == run.process.element_by_id.end() ||
        !std::ranges::binary_search(entries, found->second)) {
      throw refusal(ErrorCode::invalid_argument,
                    "expected an activity that the ad-hoc sub-process can start, found '{}'", id);
    }
    chosen.push_back(found->second);
  }
  for (const ElementIndex element : chosen) start_token(run, container, element);
  if (!chosen.empty()) return;
  for (const ElementIndex element : entries) {
    run.step.open_wait(run.open(container, element, Phase::offered),
                       {.kind = WaitKind::enabled,
                        .element = element,
                        .name = run.process.elements[element].name});
  }
}

void withdraw_offers(Run& run, const Scope& container) {
  // They are the oldest children.
  while (!container.children.empty() && is_offer(container.children.front())) {
    run.state.close_scope(container.children.front());
  }
}

void fulfil(Run& run, const Scope& container, const AdHoc& ad_hoc) {
  run.state.set_note(container, fulfilled_note, true);
  withdraw_offers(run, container);
  if (ad_hoc.cancels_remaining) interrupt_content(run, container);
}

void test_completion(Run& run, const Scope& container, const AdHoc& ad_hoc) {
  if (container.notes.contains(fulfilled_note)) return;
  ScopeContext context{run.step, container};
  if (ad_hoc.completion ? ad_hoc.completion.holds(context)
                        : ad_hoc.chosen && is_idle(run, container)) {
    fulfil(run, container, ad_hoc);
  }
}

bool main_flow_has_ended(Run& run, const Scope& container) {
  return !run.has_tokens(container) &&
         std::ranges::all_of(container.children, [&](const Scope& child) {
           return run.node(child).role == Node::Role::event_sub_process;
         });
}

bool is_open_ad_hoc(const Process& process, const Scope& scope) {
  return process.nodes[scope.element].does<AdHoc>() && phase_of(scope) == Phase::working;
}

}  // namespace

void aim_at_event(Run& run, const Scope& container, ElementIndex event, Variables payload) {
  run.state.set_note(container, start_note, event);
  run.state.set_note(container, payload_note, std::move(payload));
}

bool is_awaiting_start(const Scope& container) {
  return container.notes.contains(start_note);
}

void start_content(Run& run, const Scope& container) {
  const Node& node = run.node(container);
  if (phase_of(container) == Phase::opening) {
    run.set_phase(container, Phase::working);
    arm(run, container, node.event_starts);
    if (node.watches && test_conditions(run, container)) return;
  }
  if (start_at_event(run, container) || start_as_aimed(run, container)) return;
  if (const auto* ad_hoc = std::get_if<AdHoc>(&node.work)) {
    start_chosen(run, container, *ad_hoc);
  } else {
    for (const ElementIndex entry : node.entries) start_token(run, container, entry);
  }
  if (node.entries.empty()) run.then(container, Stage::settle);
}

void settle(Run& run, const Scope& scope) {
  const Phase phase = phase_of(scope);
  const Node& node = run.node(scope);
  if (is_open_ad_hoc(run.process, scope)) test_completion(run, scope, std::get<AdHoc>(node.work));
  const bool held = phase == Phase::working && scope.notes.contains(held_note);
  if (held || !scope.children.empty() || run.has_tokens(scope)) {
    if (run.process.rules.unsubscribes_after_main_flow && !node.event_starts.empty() &&
        main_flow_has_ended(run, scope)) {
      disarm_event_starts(run, scope);
    }
  } else if (phase == Phase::compensating) {
    run.state.close_scope(scope);
    run.then(*scope.parent, Stage::settle);
  } else if (scope.notes.contains(cancelled_note)) {
    leave_cancelled(run, scope);
  } else if (phase == Phase::working || phase == Phase::interrupted) {
    run.then(scope, Stage::finish);
  } else if (phase == Phase::loop) {
    run.then(scope, Stage::gather);
  }
}

void start_offered(Run& run, const Scope& offer, Variables variables) {
  const Scope& container = *offer.parent;
  if (std::get<AdHoc>(run.node(container).work).sequential && !is_idle(run, container)) {
    throw refusal(
        ErrorCode::invalid_state,
        "expected no active activity in the sequential ad-hoc sub-process '{}', found one",
        run.process.elements[container.element].id);
  }
  run.step.set_variables(container, std::move(variables));
  start_token(run, container, offer.element);
}

void Process::act_on_item(Step& step, ActOnItem& act) const {
  Run run{*this, step};
  const Scope* scope = step.state.find(act.scope);
  if (scope != nullptr && is_offer(*scope) && act.action == PlanItemAction::start) {
    start_offered(run, *scope, std::move(act.variables));
  } else if (scope != nullptr && is_open_ad_hoc(*this, *scope) &&
             act.action == PlanItemAction::complete) {
    step.set_variables(*scope, std::move(act.variables));
    fulfil(run, *scope, std::get<AdHoc>(run.node(*scope).work));
    run.then(*scope, Stage::settle);
  } else {
    throw refusal(ErrorCode::invalid_state,
                  "expected to complete an ad-hoc sub-process or to start an activity that it "
                  "offers, found '{}' on something else",
                  to_string(act.action));
  }
  run.to_rest();
}

std::vector<PlanItem> Process::plan_items(const State& state) const {
  std::vector<PlanItem> items;
  for (const Scope* scope : State::subtree(state.root())) {
    const bool offer = is_offer(*scope);
    if (!offer && !is_open_ad_hoc(*this, *scope)) continue;
    const ElementLabel& label = elements[scope->element];
    items.push_back({.id = {state.header.id, scope->number},
                     .stage = {state.header.id, scope->parent->number},
                     .item = label.id,
                     .element = label.id,
                     .type = label.type,
                     .name = label.name,
                     .state = offer ? PlanItemState::enabled : PlanItemState::active,
                     .actions = {offer ? PlanItemAction::start : PlanItemAction::complete}});
  }
  return items;
}

}  // namespace signalbox::model::bpmn
