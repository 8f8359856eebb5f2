#include "actors/instances/views.hpp"

#include "model/events/correlation_key.hpp"

namespace signalbox::actors {

Definition definition_view(const model::Version& version) {
  const model::Definition& definition = *version.definition;
  return {.id = version.id,
          .deployment = version.deployment,
          .kind = definition.kind,
          .key = definition.key,
          .name = definition.name,
          .version = version.number,
          .version_tag = definition.version_tag,
          .signal_id = definition.signal_id,
          .file = definition.file,
          .suspended = version.suspended};
}

Deployment deployment_view(const model::Bundle& bundle,
                           const persistence::DeploymentRecord& record) {
  Deployment view{
      .id = bundle.id, .time = bundle.time, .name = record.name, .source = record.source};
  for (const auto& version : bundle.versions) view.definitions.push_back(definition_view(version));
  for (const auto& event : bundle.events) view.events.push_back(event->key);
  for (const auto& channel : bundle.channels) view.channels.push_back(channel->key);
  for (const Resource& resource : record.resources) view.files.push_back(resource.name);
  return view;
}

Instance instance_view(const model::Header& header, const model::Version& version) {
  return {.id = header.id,
          .definition = version.id,
          .kind = version.definition->kind,
          .definition_key = version.definition->key,
          .version = version.number,
          .version_tag = version.definition->version_tag,
          .business_key = header.business_key,
          .state = header.state,
          .caller = calling_instance(header),
          .started = header.started};
}

Execution execution_view(const Subject& subject, const model::Scope& scope) {
  const model::Header& header = subject.state.header;
  return {.id = {header.id, scope.number},
          .parent = scope.parent != nullptr ? ExecutionId{header.id, scope.parent->number}
                                            : ExecutionId{},
          .definition = header.definition,
          .business_key = header.business_key,
          .element = subject.element(scope.element)};
}

Wait wait_view(const Subject& subject, const model::OpenWait& wait) {
  const model::Header& header = subject.state.header;
  Wait view{.id = {header.id, wait.number},
            .execution = {header.id, wait.scope->number},
            .definition = header.definition,
            .business_key = header.business_key,
            .kind = wait.kind,
            .element = subject.element(wait.element),
            .name = wait.name,
            .opened = wait.opened,
            .due = wait.kind == WaitKind::task ? task_details(wait).due : wait.due,
            .suspended = header.state == InstanceState::suspended};
  if (wait.kind == WaitKind::event) {
    view.correlation = model::parameters(wait.key);
  } else {
    view.correlation_key = wait.key;
  }
  if (const auto* call = std::get_if<model::CallDetails>(&wait.details)) view.callee = call->callee;
  return view;
}

Task task_view(const Subject& subject, const model::OpenWait& wait) {
  const model::TaskDetails& task = task_details(wait);
  return {wait_view(subject, wait), task.assignee, task.candidate_users, task.candidate_groups,
          task.follow_up,           task.priority, task.form_key,        task.description};
}

Incident incident_view(const Subject& subject, const model::OpenWait& wait) {
  return {wait_view(subject, wait), wait.failure};
}

OpenJob job_view(const Subject& subject, const model::OpenWait& wait) {
  const auto& job = std::get<model::JobDetails>(wait.details);
  OpenJob view{wait_view(subject, wait), job.priority, job.failures, {},
               job.last_failure,         job.headers};
  if (job.tries) view.retries = *job.tries - std::min(job.failures, *job.tries);
  if (wait.kind == WaitKind::incident) view.retries = 0;
  return view;
}

const model::TaskDetails& task_details(const model::Wait& wait) {
  static const model::TaskDetails defaults;
  const auto* details = std::get_if<model::TaskDetails>(&wait.details);
  return details != nullptr ? *details : defaults;
}

}  // namespace signalbox::actors
