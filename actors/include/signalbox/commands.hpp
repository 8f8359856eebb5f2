#pragma once

#include <signalbox/commands/correlation.hpp>
#include <signalbox/commands/deployments.hpp>
#include <signalbox/commands/instances.hpp>
#include <signalbox/commands/jobs.hpp>
#include <signalbox/commands/queries.hpp>
#include <signalbox/commands/transport.hpp>

/// Applies `X` to every command: the engine's whole vocabulary. Each is a plain struct that names
/// its `Result`. Builders fill them in; `Engine::execute` and the mailbox take them as they are.
// clang-format off
#define SIGNALBOX_FOR_EACH_COMMAND(X)                                                            \
  X(Deploy) X(Undeploy) X(SuspendDefinition) X(Subscribe) X(MigrateSubscriptions)                \
  X(DeleteSubscriptions) X(ControlRun)                                                           \
  X(StartInstance) X(CorrelateMessage) X(SendSignal) X(ReceiveEvent) X(SendRecord)               \
  X(EvaluateConditions) X(Explain<CorrelateMessage>) X(Explain<SendSignal>)                      \
  X(Explain<ReceiveEvent>)                                                                       \
  X(TriggerWait) X(TriggerExecution) X(CompleteTask) X(AssignTask) X(CompleteJob) X(FailJob)     \
  X(ThrowJobError) X(RetryIncident) X(RescheduleTimer) X(GetVariables) X(SetVariables)           \
  X(SuspendInstance) X(CancelInstance) X(ActOnPlanItem) X(MoveTokens) X(MigrateInstances)        \
  X(FindInstances) X(FindExecutions) X(FindWaits) X(FindTasks) X(FindIncidents) X(FindPlanItems) \
  X(FindActivities) X(FindDefinitions) X(FindStartSubscriptions) X(FindUndelivered) X(FindRuns)  \
  X(FindOutboundEvents) X(FindDeployments) X(GetResource) X(FindEventDefinitions)                \
  X(FindChannels) X(CountElements) X(SendRecordAndWait)                                          \
  X(LockJobs) X(LockJob) X(UnlockJob) X(SetJobRetries) X(FindJobs)                               \
  X(SkipOffsets) X(ForgetSource) X(FindSources) X(PublishEvent) X(RelayThrow)
// clang-format on
