#pragma once

#include "model/deployment/catalog.hpp"
#include "model/instance/state.hpp"

#include <signalbox/views.hpp>

// The engine's own records, as users see them.

namespace signalbox::actors {

/// An instance that has not ended, with its version.
struct Subject {
  const model::State& state;
  const model::Version& version;

  [[nodiscard]] const std::string& element(model::ElementIndex index) const {
    return version.definition->elements[index].id;
  }
};

Definition definition_view(const model::Version& version);
Instance instance_view(const model::Header& header, const model::Version& version);
Execution execution_view(const Subject& subject, const model::Scope& scope);
Wait wait_view(const Subject& subject, const model::OpenWait& wait);
Task task_view(const Subject& subject, const model::OpenWait& wait);
Incident incident_view(const Subject& subject, const model::OpenWait& wait);

/// A task with no details has the defaults.
const model::TaskDetails& task_details(const model::Wait& wait);

}  // namespace signalbox::actors
