#pragma once

#include "model/deployment/catalog.hpp"
#include "model/instance/state.hpp"
#include "persistence/records.hpp"

#include <signalbox/views.hpp>

#include <cstdint>
#include <limits>

// The engine's own records, as users see them.

namespace signalbox::actors {

/// The caller of a record for whose result the host itself waits. The number of its wait is the
/// record's instance id.
inline constexpr InstanceId the_host{std::numeric_limits<std::uint64_t>::max()};

inline InstanceId calling_instance(const model::Header& header) {
  const InstanceId caller = header.caller.wait.instance;
  return caller == the_host ? InstanceId{} : caller;
}

/// An instance that has not ended, with its version.
struct Subject {
  const model::State& state;
  const model::Version& version;

  [[nodiscard]] const std::string& element(model::ElementIndex index) const {
    return version.definition->elements[index].id;
  }
};

Definition definition_view(const model::Version& version);
Deployment deployment_view(const model::Bundle& bundle,
                           const persistence::DeploymentRecord& record);
Instance instance_view(const model::Header& header, const model::Version& version);
Execution execution_view(const Subject& subject, const model::Scope& scope);
Wait wait_view(const Subject& subject, const model::OpenWait& wait);
Task task_view(const Subject& subject, const model::OpenWait& wait);
Incident incident_view(const Subject& subject, const model::OpenWait& wait);
/// Without its lock.
OpenJob job_view(const Subject& subject, const model::OpenWait& wait);

/// A task with no details has the defaults.
const model::TaskDetails& task_details(const model::Wait& wait);

}  // namespace signalbox::actors
