#pragma once

#include "model/instance/state.hpp"

namespace signalbox::actors {

/// Calls `look(Variables, Scope*)` for each place where a job finds variables, until it says false.
/// An earlier place hides the later ones. The first, of its transient variables, has no scope.
template <class Look>
void for_each_layer(const model::OpenWait& job, Look look) {
  bool goes_on = look(std::get<model::JobDetails>(job.details).transients, nullptr);
  for (const model::Scope* scope = job.scope; goes_on && scope != nullptr; scope = scope->parent) {
    goes_on = look(scope->variables, scope);
  }
}

}  // namespace signalbox::actors
