#pragma once

#include <signalbox/builders/query.hpp>

namespace signalbox {

/// Instances that have not ended, unless told otherwise.
class InstanceQuery : public QueryInInstances<InstanceQuery, FindInstances, Instance> {
 public:
  using QueryInInstances::QueryInInstances;

  InstanceQuery& ended() { return set(command_.among, FindInstances::Among::ended); }
  InstanceQuery& include_ended() { return set(command_.among, FindInstances::Among::all); }
};

/// Active elements.
class ExecutionQuery : public QueryInInstances<ExecutionQuery, FindExecutions, Execution> {
 public:
  using QueryInInstances::QueryInInstances;

  ExecutionQuery& activity_id(std::string id) {
    return select(command_.element, std::move(id), "an element id");
  }
  ExecutionQuery& message_event_subscription_name(std::string name) {
    return waiting_for(WaitKind::message, std::move(name));
  }
  ExecutionQuery& signal_event_subscription_name(std::string name) {
    return waiting_for(WaitKind::signal, std::move(name));
  }

 private:
  ExecutionQuery& waiting_for(WaitKind kind, std::string name) {
    return select(command_.waiting.emplace(WaitFilter{kind}).name, std::move(name), "a name");
  }
};

/// All that instances wait for: messages, signals, events, timers, jobs, tasks and incidents.
class WaitQuery : public QueryInInstances<WaitQuery, FindWaits, Wait> {
 public:
  using QueryInInstances::QueryInInstances;

  WaitQuery& kind(WaitKind wanted) { return set(command_.wait.kind, wanted); }
  /// The evaluated name: of a message or signal, an event's key, or a job's topic.
  WaitQuery& name(std::string wanted) {
    return select(command_.wait.name, std::move(wanted), "a name");
  }
  WaitQuery& element(std::string id) {
    return select(command_.wait.element, std::move(id), "an element id");
  }
};

/// Open user tasks and human tasks.
class TaskQuery : public QueryInInstances<TaskQuery, FindTasks, Task> {
 public:
  using QueryInInstances::QueryInInstances;

  TaskQuery& task_id(WaitId id) {
    return instance_id(id.instance).select(command_.wait.number, id.number, "a task id");
  }
  TaskQuery& task_name(std::string name) {
    return select(command_.wait.name, std::move(name), "a name");
  }
  /// The id of the task's element.
  TaskQuery& task_definition_key(std::string id) {
    return select(command_.wait.element, std::move(id), "an element id");
  }
  TaskQuery& task_assignee(std::string user) {
    return select(command_.assignee, std::move(user), "a user");
  }
  TaskQuery& task_unassigned() { return set(command_.assignee, std::string{}); }
  /// These two find only tasks that have no assignee.
  TaskQuery& task_candidate_user(std::string user) {
    return select(command_.candidate_user, std::move(user), "a user");
  }
  TaskQuery& task_candidate_group(std::string group) {
    return select(command_.candidate_group, std::move(group), "a group");
  }
  TaskQuery& due_before(TimePoint time) { return set(command_.due_before, time); }
  TaskQuery& due_after(TimePoint time) { return set(command_.due_after, time); }
  TaskQuery& task_min_priority(std::int32_t least) { return set(command_.min_priority, least); }
};

class IncidentQuery : public QueryInInstances<IncidentQuery, FindIncidents, Incident> {
 public:
  using QueryInInstances::QueryInInstances;

  IncidentQuery& element(std::string id) {
    return select(command_.wait.element, std::move(id), "an element id");
  }
};

/// The plan items of cases, until they end.
class PlanItemQuery : public QueryInInstances<PlanItemQuery, FindPlanItems, PlanItem> {
 public:
  using QueryInInstances::QueryInInstances;

  /// The id of the plan item, or of the definition that it refers to.
  PlanItemQuery& element(std::string id) {
    return select(command_.element, std::move(id), "an element id");
  }
  PlanItemQuery& state(PlanItemState wanted) { return set(command_.state, wanted); }
  /// What a user can do next.
  PlanItemQuery& actionable() { return set(command_.actionable, true); }
};

/// The path of one instance. It is recorded only under `History::activities`.
class ActivityQuery : public Query<ActivityQuery, FindActivities, Activity> {
 public:
  using Query::Query;
};

class DefinitionQuery : public Query<DefinitionQuery, FindDefinitions, Definition> {
 public:
  using Query::Query;

  DefinitionQuery& definition_id(DefinitionId id) {
    return select(command_.definition, id, "a definition id");
  }
  DefinitionQuery& kind(DefinitionKind wanted) { return set(command_.kind, wanted); }
  DefinitionQuery& key(std::string wanted) {
    return select(command_.key, std::move(wanted), "a definition key");
  }
  DefinitionQuery& version_tag(std::string tag) {
    return select(command_.version_tag, std::move(tag), "a version tag");
  }
  DefinitionQuery& latest_version() { return set(command_.latest, true); }
};

class StartSubscriptionQuery
    : public Query<StartSubscriptionQuery, FindStartSubscriptions, StartSubscription> {
 public:
  using Query::Query;

  StartSubscriptionQuery& definition_id(DefinitionId id) {
    return select(command_.definition, id, "a definition id");
  }
  StartSubscriptionQuery& definition_key(std::string key) {
    return select(command_.definition_key, std::move(key), "a definition key");
  }
  template <class T>
  StartSubscriptionQuery& add_correlation_parameter_value(std::string_view name, T&& value) {
    return put(command_.correlation, name, std::forward<T>(value));
  }
};

/// Messages and events that are buffered, or the last 1,000 that reached nothing or expired.
class UndeliveredQuery : public Query<UndeliveredQuery, FindUndelivered, Undelivered> {
 public:
  using Query::Query;

  UndeliveredQuery& name(std::string wanted) {
    return select(command_.name, std::move(wanted), "a name");
  }
  UndeliveredQuery& business_key(std::string key) {
    return select(command_.business_key, std::move(key), "a business key");
  }
};

class OutboundEventQuery : public Query<OutboundEventQuery, FindOutboundEvents, OutboundEvent> {
 public:
  using Query::Query;
};

class RunQuery : public Query<RunQuery, FindRuns, Run> {
 public:
  using Query::Query;

  RunQuery& signal_id(std::string id) {
    return select(command_.signal_id, std::move(id), "a signal ID");
  }
};

}  // namespace signalbox
