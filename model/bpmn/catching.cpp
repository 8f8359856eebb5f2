#include "model/bpmn/families.hpp"

#include <utility>

namespace signalbox::model::bpmn {
namespace {

void fire_boundary(Run& run, const Scope& activity, ElementIndex event, Variables payload) {
  if (run.node(event).interrupting) interrupt(run, activity);
  continue_from(run, *activity.parent, event, std::move(payload));
}

void fire_event_start(Run& run, const Scope& container, ElementIndex event, Variables payload) {
  if (run.node(event).interrupting) {
    interrupt_content(run, container);
    disarm_event_starts(run, container);
    if (phase_of(container) != Phase::compensating) run.set_phase(container, Phase::interrupted);
  }
  const Scope& sub_process = activate(run, container, run.node(event).parent);
  aim_at_event(run, sub_process, event, std::move(payload));
  run.plan(sub_process, Stage::open);
}

}  // namespace

void subscribe(ScopeContext& context, const Cause& cause) {
  Wait wait{.kind = WaitKind::receive, .element = context.element};
  if (const auto* message = std::get_if<OnMessage>(&cause)) {
    wait.kind = WaitKind::message;
    wait.name = message->name.text(context);
    if (message->key) wait.key = message->key.text(context);
  } else if (const auto* signal = std::get_if<OnSignal>(&cause)) {
    wait.kind = WaitKind::signal;
    wait.name = signal->name.text(context);
    wait.details = SignalDetails{signal->confined};
  } else if (const auto* timer = std::get_if<TimerSpec>(&cause)) {
    wait = timer->wait(context, context.element);
  } else if (const auto* event = std::get_if<EventSubscriptionSpec>(&cause)) {
    return event->subscribe(context);
  } else if (!std::holds_alternative<std::monostate>(cause)) {
    return;  // These come from inside the instance, which finds their catchers by its scopes.
  }
  context.step.open_wait(context.scope, std::move(wait));
}

void arm(Run& run, const Scope& scope, std::span<const ElementIndex> catchers) {
  for (const ElementIndex catcher : catchers) {
    ScopeContext context{run.step, scope, catcher};
    try {
      subscribe(context, run.node(catcher).cause);
    } catch (const Error& error) {
      run.stall({&scope, catcher, Stage::arm}, error);
    }
  }
}

std::vector<ElementIndex> contenders(const Process& process, const Node& gateway) {
  std::vector<ElementIndex> events;
  events.reserve(gateway.outgoing.size());
  for (const FlowIndex out : gateway.outgoing) events.push_back(process.flows[out].target);
  return events;
}

void fire(Run& run, const Scope& scope, ElementIndex catcher, Variables payload) {
  const Node::Role role = run.node(catcher).role;
  if (catcher == scope.element) {
    run.set_phase(scope, Phase::closing);
    run.plan(scope, Stage::finish);
  } else if (role == Node::Role::boundary) {
    fire_boundary(run, scope, catcher, std::move(payload));
  } else if (role == Node::Role::start) {
    fire_event_start(run, scope, catcher, std::move(payload));
  } else {
    complete(run, scope);
    continue_from(run, *scope.parent, catcher, std::move(payload));
  }
}

void continue_from(Run& run, const Scope& container, ElementIndex event, Variables payload) {
  if (run.node(event).instant) {
    run.step.set_variables(container, std::move(payload));
    run.plan({&container, event, Stage::enter});
  } else {
    absorb(run, activate(run, container, event, Phase::caught), std::move(payload));
  }
}

void disarm_event_starts(Run& run, const Scope& container) {
  std::vector<const OpenWait*> starts;
  for (const OpenWait& wait : container.waits) {
    if (run.node(wait.element).role == Node::Role::start) starts.push_back(&wait);
  }
  for (const OpenWait* wait : starts) run.state.close_wait(*wait);
}

}  // namespace signalbox::model::bpmn
