#include "model/instance/steering.hpp"

#include "model/overloaded.hpp"

#include <algorithm>

namespace signalbox {

const Value* Steering::Place::variable(std::string_view name) const {
  for (const model::Scope* at = scope; at != nullptr; at = at->parent) {
    if (const Value* value = at->variables.if_contains(name)) return value;
  }
  return nullptr;
}

namespace model {
namespace {

Steering::Waiting waiting_of(const Step& step, const OpenWait& wait) {
  const auto* job = std::get_if<JobDetails>(&wait.details);
  return {.id = {step.state.header.id, wait.number},
          .kind = wait.kind,
          .name = wait.name,
          .due = wait.due,
          .failures = job != nullptr ? job->failures : 0,
          .incident = wait.failure};
}

/// A job or a timer that is an element's own has no purpose, in either language.
Steering::Place place_of_wait(const Step& step, const OpenWait& wait, ElementIndex element) {
  Steering::Place place = place_of(step, *wait.scope, element);
  const bool job_or_timer = wait.kind == WaitKind::job || wait.kind == WaitKind::timer;
  if (job_or_timer && wait.purpose != 0) place.type = "listener";
  return place;
}

Steering::Origin origin_of(const Definition& definition, const Begin& begin) {
  Steering::Origin origin{.caller = begin.caller.wait.instance};
  if (!begin.start) return origin;
  const auto start = std::ranges::find(definition.starts, *begin.start, &Start::element);
  if (start == definition.starts.end()) return origin;
  origin.name = start->name;
  switch (start->kind) {
    case Start::Kind::message: origin.kind = WaitKind::message; break;
    case Start::Kind::signal: origin.kind = WaitKind::signal; break;
    case Start::Kind::event: origin.kind = WaitKind::event; break;
    case Start::Kind::timer: origin.kind = WaitKind::timer; break;
    case Start::Kind::condition: break;
  }
  return origin;
}

void reschedule_new_timers(Step& step, Steering& steering) {
  const Changes& changes = step.state.changes();
  // Replacing a wait adds to this list.
  for (std::size_t at = 0, count = changes.opened_waits.size(); at < count; ++at) {
    const OpenWait& timer = *changes.opened_waits[at];
    if (timer.kind != WaitKind::timer || timer.closed) continue;
    if (timer.number.value <= changes.settled_number) continue;
    const TimePoint due =
        steering.reschedule(place_of_wait(step, timer, timer.element), *timer.due);
    if (due == timer.due) continue;
    Wait moved = timer;
    moved.due = due;
    step.state.replace_wait(timer, std::move(moved));
  }
}

void tell_of_waits(const Step& step, Steering& steering) {
  const Changes& changes = step.state.changes();
  for (const OpenWait* wait : changes.closed_waits) {
    if (step.state.find(wait->number) != nullptr) continue;
    // After a migration, the wait's element is one of the other version.
    const bool known = wait->element < step.definition().elements.size();
    steering.closed(place_of_wait(step, *wait, known ? wait->element : 0), waiting_of(step, *wait));
  }
  for (const OpenWait* wait : changes.opened_waits) {
    if (wait->closed) continue;
    const Steering::Place place = place_of_wait(step, *wait, wait->element);
    if (wait->number.value > changes.settled_number) {
      steering.opened(place, waiting_of(step, *wait));
    } else {
      steering.changed(place, waiting_of(step, *wait));
    }
  }
}

void tell_of_throw(const Effect& effect, const Steering::Place& root, Steering& steering) {
  std::visit(
      Overloaded{
          [&](const ThrowMessage& one) { steering.threw(root, WaitKind::message, one.name); },
          [&](const ThrowSignal& one) { steering.threw(root, WaitKind::signal, one.name); },
          [&](const ThrowEvent& one) { steering.threw(root, WaitKind::event, one.key); },
          [&](const CallSignalId& one) { steering.threw(root, WaitKind::call, one.signal_id); },
          [&](const Tell& one) {
            if (std::holds_alternative<Begin>(one.trigger))
              steering.threw(root, WaitKind::child, {});
          },
          [](const Publish& /*outbound*/) {},
      },
      effect);
}

}  // namespace

Steering::Place place_of(const Step& step, const Scope& scope, ElementIndex element) {
  const Header& header = step.state.header;
  const ElementLabel& label = step.definition().elements[element];
  return {header.id, header.definition, label.id, label.type, element, step.now(), &scope};
}

bool steering_holds(const Step& step, const Scope& scope, ElementIndex element) {
  Steering* steering = step.environment.steering;
  const Steering::Place place = place_of(step, scope, element);
  return (place.type == "task" || place.type.ends_with("Task")) && steering->holds(place);
}

bool hold(Step& step, const Scope& scope) {
  if (!is_held(step, scope, scope.element)) return false;
  step.open_wait(scope, {.kind = WaitKind::task,
                         .element = scope.element,
                         .name = step.definition().elements[scope.element].name,
                         .details = TaskDetails{}});
  return true;
}

void tell_of_trigger(Step& step, const Trigger& trigger) {
  Steering& steering = *step.environment.steering;
  if (const auto* begin = std::get_if<Begin>(&trigger)) {
    steering.started(place_of(step, step.state.root(), 0), origin_of(step.definition(), *begin));
  } else if (const auto* occur = std::get_if<Occur>(&trigger)) {
    const OpenWait* wait = step.state.find(occur->wait);
    if (wait == nullptr || wait->kind == WaitKind::incident) return;
    const Steering::Place place = place_of_wait(step, *wait, wait->element);
    const Steering::Waiting waiting = waiting_of(step, *wait);
    steering.occurred(place, waiting, occur->variables, occur->local);
    step.set_variables(*wait->scope, steering.supply(place, waiting));
  }
}

void tell_of_step(Step& step, const Effects& effects) {
  Steering& steering = *step.environment.steering;
  const Scope& root = step.state.root();
  reschedule_new_timers(step, steering);
  for (const Passage& passage : effects.passages) {
    if (passage.kind == Passage::Kind::entered) continue;
    steering.left(place_of(step, root, passage.element), passage.kind == Passage::Kind::completed);
  }
  tell_of_waits(step, steering);
  for (const Effect& effect : effects.sent)
    tell_of_throw(effect, place_of(step, root, 0), steering);
  if (step.state.ended()) steering.ended(place_of(step, root, 0), step.state.header.state);
}

}  // namespace model
}  // namespace signalbox
