#pragma once

#include "actors/instances/instance_actor.hpp"
#include "actors/runtime/routine.hpp"

#include <utility>

// The work of a command that is one step of one instance.

namespace signalbox::actors {

/// Takes the step whose trigger `make(InstanceActor&)` returns.
template <class Make>
Routine<> step(Errand& errand, InstanceId id, Make make) {
  auto act = [&make](InstanceActor& instance) { instance.apply(make(instance)); };
  co_await errand.visit(id, act);
  co_return Done{};
}

/// Takes a step that needs an open wait of that kind.
template <class Trigger>
Routine<> step_at(Errand& errand, WaitId wait, WaitKind kind, Trigger trigger) {
  return step(errand, wait.instance, [kind, trigger = std::move(trigger)](auto& instance) mutable {
    instance.wait(trigger.wait, {kind});
    return std::move(trigger);
  });
}

template <class Trigger>
Routine<> step_with(Errand& errand, InstanceId id, Trigger trigger) {
  return step(errand, id,
              [trigger = std::move(trigger)](auto&) mutable { return std::move(trigger); });
}

}  // namespace signalbox::actors
