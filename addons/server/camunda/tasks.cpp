#include "camunda/instance_filters.hpp"
#include "camunda/instances.hpp"
#include "camunda/routes.hpp"

// User tasks.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;
using PlacedTask = WithDefinition<Task>;

void write_task(Output& out, const PlacedTask& placed) {
  const Task& it = placed.item;
  const Definition definition = placed.definition();
  const auto in = [&definition](DefinitionKind kind, auto id) {
    return definition.kind == kind ? std::optional{id} : std::nullopt;
  };
  out("id", it.id);
  out("name", it.name);
  out("description", it.description);
  out("assignee", it.assignee);
  out("created", it.opened);
  out("due", it.due);
  out("followUp", it.follow_up);
  out("priority", it.priority);
  out("taskDefinitionKey", it.element);
  out("formKey", it.form_key);
  out("suspended", it.suspended);
  out("executionId", in(DefinitionKind::process, it.execution));
  out("processInstanceId", in(DefinitionKind::process, it.id.instance));
  out("processDefinitionId", in(DefinitionKind::process, it.definition));
  out("caseExecutionId", in(DefinitionKind::case_model, it.execution));
  out("caseInstanceId", in(DefinitionKind::case_model, it.id.instance));
  out("caseDefinitionId", in(DefinitionKind::case_model, it.definition));
  out.nulls(
      {"owner", "delegationState", "parentTaskId", "lastUpdated", "camundaFormRef", "tenantId"});
  out("_businessKey", in(DefinitionKind::process, it.business_key));
  out("_definitionName", in(DefinitionKind::process, definition.name));
  out("_hasGroups", it.assignee.empty() && !it.candidate_groups.empty());
}

constexpr Shape<PlacedTask> task_shape{"TaskDto", write_task};

constexpr auto task_filters = std::to_array<Filter>({
    {"taskIdIn", "id", Test::among},
    {"processInstanceBusinessKeyLike", "_businessKey", Test::like},
    {"processDefinitionName", "_definitionName"},
    {"processDefinitionNameLike", "_definitionName", Test::like},
    {"taskDefinitionKeyIn", "taskDefinitionKey", Test::among},
    {"taskDefinitionKeyLike", "taskDefinitionKey", Test::like},
    {"nameNotEqual", "name", Test::unequal},
    {"nameLike", "name", Test::like_in_any_case},
    {"description", "description"},
    {"descriptionLike", "description", Test::like_in_any_case},
    {"assigneeIn", "assignee", Test::among},
    {"assigneeLike", "assignee", Test::like},
    {"assigned", "assignee", Test::is_set},
    {"withCandidateGroups", "_hasGroups", Test::is_set},
    {"priority", "priority", Test::number_equal},
    {"maxPriority", "priority", Test::at_most},
    {"dueDate", "due", Test::at},
    {"withoutDueDate", "due", Test::is_null},
    {"followUpDate", "followUp", Test::at},
    {"followUpBefore", "followUp", Test::before},
    {"followUpAfter", "followUp", Test::after},
    {"createdOn", "created", Test::at},
    {"createdBefore", "created", Test::before},
    {"createdAfter", "created", Test::after},
});

constexpr auto task_sorts = std::to_array<Sort>({{"id", "id"},
                                                 {"instanceId", "processInstanceId"},
                                                 {"caseInstanceId", "caseInstanceId"},
                                                 {"executionId", "executionId"},
                                                 {"name", "name"},
                                                 {"description", "description"},
                                                 {"assignee", "assignee"},
                                                 {"priority", "priority"},
                                                 {"created", "created"},
                                                 {"dueDate", "due"},
                                                 {"followUpDate", "followUp"}});

void list_tasks(Call& call) {
  Input& in = call.in();
  Listing listing{call, task_filters, task_sorts};
  InstanceFilters filters{in};
  filters.by_instance()
      .by("processInstanceBusinessKey", &InstanceFilter::business_key)
      .by_any("processInstanceBusinessKeyIn", &InstanceFilter::business_key)
      .by_variables("processVariables")
      .implying(DefinitionKind::process)
      .by("caseInstanceId", &InstanceFilter::instance)
      .by("caseInstanceBusinessKey", &InstanceFilter::business_key)
      .by("caseDefinitionKey", &InstanceFilter::definition_key)
      .implying(DefinitionKind::case_model)
      .by_part("taskId", listing, "id")
      .by_part("executionId", listing, "executionId")
      .by_suspension();
  FindTasks query{.wait = {.name = in.get("name"), .element = in.get("taskDefinitionKey")},
                  .assignee = in.find("assignee"),
                  .candidate_user = in.get("candidateUser"),
                  .candidate_group = in.get("candidateGroup"),
                  .due_before = in.find<TimePoint>("dueBefore"),
                  .due_after = in.find<TimePoint>("dueAfter"),
                  .min_priority = in.find<std::int32_t>("minPriority")};
  if (in.flag("unassigned")) {
    if (query.assignee) filters.match_nothing();
    query.assignee = "";
  }
  std::vector<std::string> groups = filters.alternatives<std::string>("candidateGroups");
  if (!groups.empty() && !query.candidate_group.empty()) {
    refuse_field("candidateGroups", "expected this or candidateGroup, found both");
  }
  if (groups.empty()) groups = {query.candidate_group};
  if (groups.size() > 1) listing.expect_overlap();
  std::vector<FindTasks> queries;
  for (std::string& group : groups) {
    query.candidate_group = std::move(group);
    filters.spread(query, queries);
  }
  answer_list(call, std::move(queries), task_shape, std::move(listing));
}

void get_task(Call& call) {
  answer_one(call, query_for<FindTasks>(call.path<WaitId>("id")), task_shape,
             "task " + call.path("id"));
}

struct IdentityLink {
  std::string user{};
  std::string group{};
  std::string type = "candidate";
};

void write_link(Output& out, const IdentityLink& it) {
  out("userId", it.user);
  out("groupId", it.group);
  out("type", it.type);
}

constexpr Shape<IdentityLink> link_shape{"IdentityLinkDto", write_link};

void list_identity_links(Call& call) {
  const auto reply = call.replies<std::vector<IdentityLink>>(link_shape);
  const auto type = call.in().find("type");
  auto find = query_for<FindTasks>(call.path<WaitId>("id"));
  Page<Task> found = co_await call.run(find);
  const Task task = only(std::move(found), "task " + call.path("id"));
  std::vector<IdentityLink> links;
  if (!task.assignee.empty()) links.push_back({.user = task.assignee, .type = "assignee"});
  for (const std::string& user : task.candidate_users) links.push_back({.user = user});
  for (const std::string& group : task.candidate_groups) links.push_back({.group = group});
  std::erase_if(links, [&type](const IdentityLink& link) { return type && type != link.type; });
  reply(links);
}

void complete_task(Call& call) {
  const auto reply = call.replies<TypedValues>(typed_value_shape);
  const auto reply_nothing = call.replies_nothing();
  CompleteTask complete{call.path<WaitId>("id"), read_variables(call.in(), "variables")};
  GetVariables get = variables_with_notes({complete.task.instance});
  const bool with_variables = call.in().flag("withVariablesInReturn");
  call.refuses(ErrorCode::not_found, Status::internal_error);
  co_await call.run(complete);
  if (!with_variables) co_return reply_nothing();
  const Result<Variables> variables = co_await call.attempt(get);
  reply(variables_afterwards(variables));
}

void claim_task(Call& call) {
  answer(call, AssignTask{call.path<WaitId>("id"), call.in().need("userId"), true});
}

void unclaim_task(Call& call) {
  answer(call, AssignTask{call.path<WaitId>("id")});
}

void assign_task(Call& call) {
  answer(call, AssignTask{call.path<WaitId>("id"), call.in().get("userId")});
}

constexpr auto task_routes = std::to_array<Route>({
    {"QUERY /task", "tasks", list_tasks},
    {"GET /task/{id}", "Get a task", get_task},
    {"GET /task/{id}/identity-links", "List its assignee and candidates", list_identity_links},
    {"POST /task/{id}/complete", "Complete it", complete_task},
    {"POST /task/{id}/submit-form", "Complete it; forms are not validated", complete_task},
    {"POST /task/{id}/claim", "Assign it, unless someone else has it", claim_task},
    {"POST /task/{id}/unclaim", "Assign it to no one", unclaim_task},
    {"POST /task/{id}/assignee", "Assign it", assign_task},
});

}  // namespace

void add_task_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: tasks", task_routes);
}

}  // namespace signalbox::server::camunda
