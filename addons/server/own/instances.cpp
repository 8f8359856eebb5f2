#include "own/routes.hpp"
#include "routing/listing.hpp"
#include "routing/type_notes.hpp"

// Instances of processes and cases, and what is inside them.

namespace signalbox::server::own {
namespace {

void write_instance(Output& out, const Instance& it) {
  out("id", it.id);
  out("definition", it.definition);
  out("kind", it.kind);
  out("definitionKey", it.definition_key);
  out("version", it.version);
  out("versionTag", it.version_tag);
  out("businessKey", it.business_key);
  out("state", it.state);
  out("caller", if_any(it.caller));
  out("started", it.started);
  out("ended", it.ended);
  out("duplicate", it.duplicate);
}

constexpr Shape<Instance> instance_shape{"Instance", write_instance};

void write_execution(Output& out, const Execution& it) {
  out("id", it.id);
  out("instance", it.id.instance);
  out("parent", if_any(it.parent));
  out("definition", it.definition);
  out("businessKey", it.business_key);
  out("element", it.element);
}

constexpr Shape<Execution> execution_shape{"Execution", write_execution};

void write_wait(Output& out, const Wait& it) {
  out("id", it.id);
  out("instance", it.id.instance);
  out("execution", it.execution);
  out("definition", it.definition);
  out("businessKey", it.business_key);
  out("kind", it.kind);
  out("element", it.element);
  out("name", it.name);
  out("correlationKey", it.correlation_key);
  out("correlation", it.correlation);
  out("callee", if_any(it.callee));
  out("opened", it.opened);
  out("due", it.due);
  out("suspended", it.suspended);
}

void write_task(Output& out, const Task& it) {
  write_wait(out, it);
  out("assignee", it.assignee);
  out("candidateUsers", it.candidate_users);
  out("candidateGroups", it.candidate_groups);
  out("followUp", it.follow_up);
  out("priority", it.priority);
  out("formKey", it.form_key);
  out("description", it.description);
}

constexpr Shape<Task> task_shape{"Task", write_task};

void write_incident(Output& out, const Incident& it) {
  write_wait(out, it);
  out("message", it.message);
}

constexpr Shape<Incident> incident_shape{"Incident", write_incident};

void write_activity(Output& out, const Activity& it) {
  out("element", it.element);
  out("type", it.type);
  out("entered", it.entered);
  out("left", it.left);
  out("cancelled", it.cancelled);
}

constexpr Shape<Activity> activity_shape{"Activity", write_activity};

void write_plan_item(Output& out, const PlanItem& it) {
  out("id", it.id);
  out("instance", it.id.instance);
  out("stage", if_any(it.stage));
  out("item", it.item);
  out("element", it.element);
  out("type", it.type);
  out("name", it.name);
  out("state", it.state);
  out("actions", it.actions);
}

constexpr Shape<PlanItem> plan_item_shape{"PlanItem", write_plan_item};

using Obstacle = Migration::Obstacle;

void write_obstacle(Output& out, const Obstacle& it) {
  out("instance", it.instance);
  out("reason", it.reason);
}

constexpr Shape<Obstacle> obstacle_shape{"Obstacle", write_obstacle};

void write_migration(Output& out, const Migration& it) {
  out.counted("moved", it.moved);
  out.counted("obstacles", it.obstacles, obstacle_shape);
}

constexpr Shape<Migration> migration_shape{"Migration", write_migration};

using Texts = std::vector<std::string>;

InstanceFilter read_filter(Input& in) {
  return {.instance = in.get<InstanceId>("instance"),
          .business_key = in.get("businessKey"),
          .kind = in.find<DefinitionKind>("definitionKind"),
          .definition_key = in.get("definitionKey"),
          .definition = in.get<DefinitionId>("definition"),
          .version_tag = in.get("versionTag"),
          .variables_equal = in.get<Variables>("variablesEqual"),
          .suspended = in.find<bool>("suspended"),
          .after = in.get<InstanceId>("after"),
          .newest_first = in.get<Direction>("order") == Direction::desc};
}

Variables variables_in(Call& call) {
  return call.in().get<Variables>("variables");
}

void list_instances(Call& call) {
  Input& in = call.in();
  answer_list(call, FindInstances{read_filter(in), in.get<FindInstances::Among>("among")},
              instance_shape);
}

void get_instance(Call& call) {
  answer_one(call, FindInstances{{call.path<InstanceId>("id")}, FindInstances::Among::all},
             instance_shape, "instance " + call.path("id"));
}

void start_instance(Call& call) {
  Input& in = call.in();
  const auto definition = in.filter<DefinitionId>("definition");
  if (!definition && !in.is_describing()) in.require("definitionKey");
  answer(call,
         StartInstance{.kind = in.get<DefinitionKind>("kind"),
                       .definition_key = in.get("definitionKey"),
                       .version_tag = in.filter("versionTag"),
                       .definition = definition,
                       .business_key = in.get("businessKey"),
                       .variables = variables_in(call),
                       .start_before = in.get<Texts>("startBefore"),
                       .request_id = in.get("requestId"),
                       .ordering_key = in.get("orderingKey")},
         instance_shape);
}

void cancel_instance(Call& call) {
  answer(call, CancelInstance{call.path<InstanceId>("id"), call.in().get("reason")});
}

void suspend_instance(Call& call) {
  answer(call, SuspendInstance{call.path<InstanceId>("id"), call.is_at("suspend")});
}

void get_variables(Call& call) {
  const auto [instance, scope] = call.path<ExecutionId>("id");
  answer(call, GetVariables{instance, scope, call.in().flag("local")});
}

void change_variables(Call& call) {
  const auto [instance, scope] = call.path<ExecutionId>("id");
  SetVariables command{instance, scope, variables_in(call), call.in().get<Texts>("remove")};
  add_names_of_notes(command.remove);
  answer(call, std::move(command));
}

void list_activities(Call& call) {
  answer_list(call, FindActivities{call.path<InstanceId>("id")}, activity_shape);
}

void move_tokens(Call& call) {
  answer(call, MoveTokens{call.path<InstanceId>("id"), call.in().get<Texts>("cancel"),
                          call.in().get<Texts>("startBefore"), variables_in(call)});
}

void migrate_instances(Call& call) {
  Input& in = call.in();
  MigrateInstances command{.source = in.need<DefinitionId>("source"),
                           .target = in.need<DefinitionId>("target")};
  // A selection that happens to be empty must not move them all.
  if (auto chosen = in.find<std::vector<InstanceId>>("instances")) {
    if (chosen->empty())
      refuse_field("instances", "expected some ids, found none; omit it for all");
    command.instances = std::move(*chosen);
  }
  command.dry_run = in.flag("dryRun");
  for (const auto& [from, to] : in.get<Variables>("renamed")) {
    command.renamed.emplace(from, Field{"renamed", to}.text());
  }
  answer(call, std::move(command), migration_shape);
}

void list_executions(Call& call) {
  answer_list(call, FindExecutions{read_filter(call.in()), call.in().get("element")},
              execution_shape);
}

void list_waits(Call& call) {
  Input& in = call.in();
  answer_list(
      call,
      FindWaits{read_filter(in), {in.find<WaitKind>("kind"), in.get("name"), in.get("element")}},
      Shape<Wait>{"Wait", write_wait});
}

void trigger_wait(Call& call) {
  answer(call, TriggerWait{call.path<WaitId>("id"), variables_in(call)});
}

void reschedule_timer(Call& call) {
  answer(call, RescheduleTimer{call.path<WaitId>("id"), call.in().need<TimePoint>("due")});
}

void list_tasks(Call& call) {
  Input& in = call.in();
  std::optional<std::string> assignee = in.find("assignee");
  if (in.flag("unassigned")) {
    if (assignee) refuse_field("unassigned", "expected this or assignee, found both");
    assignee = "";
  }
  answer_list(call,
              FindTasks{.in = read_filter(in),
                        .wait = {.name = in.get("name"), .element = in.get("element")},
                        .assignee = std::move(assignee),
                        .candidate_user = in.get("candidateUser"),
                        .candidate_group = in.get("candidateGroup"),
                        .due_before = in.find<TimePoint>("dueBefore"),
                        .due_after = in.find<TimePoint>("dueAfter"),
                        .min_priority = in.find<std::int32_t>("minPriority")},
              task_shape);
}

void complete_task(Call& call) {
  answer(call, CompleteTask{call.path<WaitId>("id"), variables_in(call)});
}

void assign_task(Call& call) {
  answer(call,
         AssignTask{call.path<WaitId>("id"), call.in().get("assignee"), call.in().flag("claim")});
}

void list_incidents(Call& call) {
  answer_list(call, FindIncidents{read_filter(call.in()), {.element = call.in().get("element")}},
              incident_shape);
}

void retry_incident(Call& call) {
  answer(call, RetryIncident{call.path<WaitId>("id")});
}

void list_plan_items(Call& call) {
  Input& in = call.in();
  answer_list(call,
              FindPlanItems{read_filter(in), in.get("element"), in.find<PlanItemState>("state"),
                            in.flag("actionable")},
              plan_item_shape);
}

void act_on_plan_item(Call& call) {
  answer(call, ActOnPlanItem{call.path<ExecutionId>("id"), call.in().need<PlanItemAction>("action"),
                             variables_in(call)});
}

constexpr auto instance_routes = std::to_array<Route>({
    {"LIST /instances", "instances of processes and cases", list_instances},
    {"POST /instances", "Start a process or a case", start_instance},
    {"GET /instances/{id}", "Get an instance, running or in history", get_instance},
    {"DELETE /instances/{id}", "Cancel it", cancel_instance},
    {"POST /instances/{id}/suspend", "Suspend it", suspend_instance},
    {"POST /instances/{id}/resume", "Resume it", suspend_instance},
    {"GET /instances/{id}/variables", "Get its variables", get_variables},
    {"PATCH /instances/{id}/variables", "Set and remove its variables", change_variables},
    {"LIST /instances/{id}/activities", "its stays at elements, if kept", list_activities},
    {"POST /instances/{id}/move", "Cancel some elements, and start before others", move_tokens},
    {"POST /migrations", "Move instances to another version", migrate_instances},
    {"LIST /executions", "active elements", list_executions},
    {"GET /executions/{id}/variables", "Get the variables that it sees", get_variables},
    {"PATCH /executions/{id}/variables", "Set and remove its own variables", change_variables},
    {"LIST /waits", "what instances wait for, under evaluated names", list_waits},
    {"POST /waits/{id}/trigger", "End a wait", trigger_wait},
    {"POST /waits/{id}/reschedule", "Move a timer", reschedule_timer},
    {"LIST /tasks", "user tasks", list_tasks},
    {"POST /tasks/{id}/complete", "Complete a task", complete_task},
    {"POST /tasks/{id}/assign", "Assign or claim it", assign_task},
    {"LIST /incidents", "incidents", list_incidents},
    {"POST /incidents/{id}/retry", "Retry an incident", retry_incident},
    {"LIST /plan-items", "plan items of cases", list_plan_items},
    {"POST /plan-items/{id}/act", "Act on one, or by its instance's id on a case",
     act_on_plan_item},
});

}  // namespace

void add_instance_routes(Router& router) {
  router.add(Dialect::own, "Instances", instance_routes);
}

}  // namespace signalbox::server::own
