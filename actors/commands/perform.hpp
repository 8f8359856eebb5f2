#pragma once

#include "actors/commands/prepare.hpp"
#include "actors/runtime/routine.hpp"

#include <signalbox/commands.hpp>

#include <cstddef>

// The work of each command, on the router's actor. What needs other actors is a coroutine.

namespace signalbox::actors {

// deployments.cpp
Deployment perform(Context& context, Errand& errand, ReadDeploy& deploy);
Done perform(Context& context, Errand& errand, Undeploy& command);
Done perform(Context& context, Errand& errand, SuspendDefinition& command);

// catalog_queries.cpp
Page<Definition> perform(Context& context, Errand& errand, FindDefinitions& query);
Page<Deployment> perform(Context& context, Errand& errand, FindDeployments& query);
Resource perform(Context& context, Errand& errand, GetResource& query);
Page<EventDefinition> perform(Context& context, Errand& errand, FindEventDefinitions& query);
Page<Channel> perform(Context& context, Errand& errand, FindChannels& query);
Page<ElementCount> perform(Context& context, Errand& errand, CountElements& query);

// subscriptions.cpp
std::size_t perform(Context& context, Errand& errand, Subscribe& command);
std::size_t perform(Context& context, Errand& errand, MigrateSubscriptions& command);
std::size_t perform(Context& context, Errand& errand, DeleteSubscriptions& command);
Page<StartSubscription> perform(Context& context, Errand& errand, FindStartSubscriptions& query);

// starts.cpp
Routine<Instance> perform(Context& context, Errand& errand, StartInstance& command);
Routine<Receipt> perform(Context& context, Errand& errand, EvaluateConditions& command);

// runs.cpp
Routine<Receipt> perform(Context& context, Errand& errand, SendRecord& command);
Routine<RecordResult> perform(Context& context, Errand& errand, SendRecordAndWait& command);
Routine<Run> perform(Context& context, Errand& errand, ControlRun& command);
Page<Run> perform(Context& context, Errand& errand, FindRuns& query);

// correlation.cpp and explain.cpp
Routine<Receipt> perform(Context& context, Errand& errand, Correlation& correlation);
Routine<Explanation> perform(Context& context, Errand& errand, Explaining& explaining);

// instances.cpp
Routine<> perform(Context& context, Errand& errand, TriggerWait& command);
Routine<> perform(Context& context, Errand& errand, TriggerExecution& command);
Routine<> perform(Context& context, Errand& errand, CompleteTask& command);
Routine<> perform(Context& context, Errand& errand, AssignTask& command);
Routine<> perform(Context& context, Errand& errand, RetryIncident& command);
Routine<> perform(Context& context, Errand& errand, RescheduleTimer& command);
Routine<> perform(Context& context, Errand& errand, SetVariables& command);
Routine<> perform(Context& context, Errand& errand, SuspendInstance& command);
Routine<> perform(Context& context, Errand& errand, CancelInstance& command);
Routine<> perform(Context& context, Errand& errand, ActOnPlanItem& command);
Routine<> perform(Context& context, Errand& errand, MoveTokens& command);
Routine<Migration> perform(Context& context, Errand& errand, MigrateInstances& command);

// job_locks.cpp and jobs.cpp
Routine<std::vector<LockedJob>> perform(Context& context, Errand& errand, LockJobs& command);
Routine<> perform(Context& context, Errand& errand, LockJob& command);
Routine<> perform(Context& context, Errand& errand, UnlockJob& command);
Routine<> perform(Context& context, Errand& errand, SetJobRetries& command);
Routine<> perform(Context& context, Errand& errand, CompleteJob& command);
/// With `failures`, it is refused unless just so many tries have failed before.
Routine<> perform(Context& context, Errand& errand, FailJob& command,
                  std::optional<std::uint32_t> failures = {});
Routine<> perform(Context& context, Errand& errand, ThrowJobError& command);

// transport.cpp
Done perform(Context& context, Errand& errand, SkipOffsets& command);
Done perform(Context& context, Errand& errand, ForgetSource& command);
Page<Source> perform(Context& context, Errand& errand, FindSources& query);
Done perform(Context& context, Errand& errand, PublishEvent& command);
Done perform(Context& context, Errand& errand, Relayed& relayed);

// queries.cpp
Routine<Page<Execution>> perform(Context& context, Errand& errand, FindExecutions& query);
Routine<Page<Wait>> perform(Context& context, Errand& errand, FindWaits& query);
Routine<Page<Task>> perform(Context& context, Errand& errand, FindTasks& query);
Routine<Page<Incident>> perform(Context& context, Errand& errand, FindIncidents& query);
Routine<Page<OpenJob>> perform(Context& context, Errand& errand, FindJobs& query);
Routine<Page<PlanItem>> perform(Context& context, Errand& errand, FindPlanItems& query);

// history_queries.cpp
Routine<Page<Instance>> perform(Context& context, Errand& errand, FindInstances& query);
Routine<Variables> perform(Context& context, Errand& errand, GetVariables& query);
Routine<Page<Activity>> perform(Context& context, Errand& errand, FindActivities& query);
Routine<Page<Undelivered>> perform(Context& context, Errand& errand, FindUndelivered& query);
Routine<Page<OutboundEvent>> perform(Context& context, Errand& errand, FindOutboundEvents& query);

}  // namespace signalbox::actors
