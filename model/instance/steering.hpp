#pragma once

#include "model/instance/step.hpp"

#include <signalbox/steering.hpp>

// The step's side of `Steering`.

namespace signalbox::model {

Steering::Place place_of(const Step& step, const Scope& scope, ElementIndex element);

bool steering_holds(const Step& step, const Scope& scope, ElementIndex element);

/// Whether the host wants a wait at this element, which would end at once.
inline bool is_held(const Step& step, const Scope& scope, ElementIndex element) {
  return step.environment.steering != nullptr && steering_holds(step, scope, element);
}

/// Opens that wait on the element's own scope, if so.
bool hold(Step& step, const Scope& scope);

/// These need `Environment::steering`. The first comes before the step and the second after it.
void tell_of_trigger(Step& step, const Trigger& trigger);
void tell_of_step(Step& step, const Effects& effects);

}  // namespace signalbox::model
