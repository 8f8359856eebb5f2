#include "camunda/routes.hpp"
#include "routing/models.hpp"

#include <map>

// Where one instance stands, and where all of a version's do.

namespace signalbox::server::camunda {
namespace {

struct ActivityInstance {
  Execution execution{};
  std::string id{};
  std::string parent{};
  std::string type{};
  std::vector<WaitId> incidents{};
  std::vector<ActivityInstance> children{};
};

void write_activity_instance(Output& out, const ActivityInstance& it);

constexpr Shape<ActivityInstance> activity_instance_shape{"ActivityInstanceDto",
                                                          write_activity_instance};

void write_activity_instance(Output& out, const ActivityInstance& it) {
  out("id", it.id);
  out("parentActivityInstanceId", it.parent);
  out("activityId", it.execution.element);
  out("activityType", it.type);
  out("processInstanceId", it.execution.id.instance);
  out("processDefinitionId", it.execution.definition);
  out("executionIds", std::vector{it.id});
  out("incidentIds", it.incidents);
  out("childActivityInstances", it.children, activity_instance_shape);
  out("childTransitionInstances", std::vector<Value>{});
  out.nulls({"activityName", "name"});
}

/// What the tree of one instance is made from.
struct Branches {
  std::multimap<ExecutionId, Execution> children{};
  std::map<ExecutionId, std::vector<WaitId>> incidents{};
  std::map<std::string, std::string> types{};

  ActivityInstance grow(const Execution& execution, const std::string& parent) {
    const bool is_root = parent.empty();
    ActivityInstance grown{
        execution, is_root ? to_string(execution.id.instance) : to_string(execution.id), parent,
        is_root ? "processDefinition" : types[execution.element], incidents[execution.id]};
    for (auto [child, end] = children.equal_range(execution.id); child != end; ++child) {
      grown.children.push_back(grow(child->second, grown.id));
    }
    return grown;
  }
};

void get_activity_instances(Call& call) {
  const auto reply = call.replies<ActivityInstance>(activity_instance_shape);
  FindExecutions find_executions{{call.path<InstanceId>("id")}};
  FindIncidents find_incidents{find_executions.in};
  const Page<Execution> executions = co_await call.run(find_executions);
  const Execution root = only(executions, "a running process instance " + call.path("id"));
  const Page<Incident> incidents = co_await call.run(find_incidents);
  CountElements count{root.definition};
  const Page<ElementCount> elements = co_await call.run(count);

  Branches branches;
  for (const Execution& one : executions.items) branches.children.emplace(one.parent, one);
  for (const Incident& one : incidents.items) branches.incidents[one.execution].push_back(one.id);
  for (const ElementCount& one : elements.items) branches.types[one.element] = one.type;
  reply(branches.grow(root, {}));
}

struct IncidentCount {
  std::string_view type{};
  std::size_t count = 0;
};

void write_incident_count(Output& out, const IncidentCount& it) {
  out("incidentType", it.type);
  out("incidentCount", it.count);
}

struct Statistics {
  ElementCount counted{};
  std::size_t of_jobs = 0;  ///< How many of its incidents are.
};

void write_statistics(Output& out, const Statistics& it) {
  const std::size_t others = it.counted.incidents - std::min(it.of_jobs, it.counted.incidents);
  std::vector<IncidentCount> incidents;
  if (it.of_jobs > 0) incidents.push_back({"failedExternalTask", it.of_jobs});
  if (others > 0) incidents.push_back({"failedJob", others});
  out("id", it.counted.element);
  out("instances", it.counted.executions);
  out("failedJobs", others);
  out("incidents", incidents,
      Shape<IncidentCount>{"IncidentStatisticsResultDto", write_incident_count});
}

void get_statistics(Call& call) {
  const auto reply = call.replies<std::vector<Statistics>>(
      Shape<Statistics>{"ActivityStatisticsResultDto", write_statistics});
  call.in().unsupported({"incidentsForType"});
  FindDefinitions find = definition_in_path(call);
  Page<Definition> found = co_await call.run(find);
  const DefinitionId definition = only(std::move(found), definition_described(call)).id;
  CountElements count{definition};
  const Page<ElementCount> elements = co_await call.run(count);
  std::vector<Statistics> all;
  for (const ElementCount& element : elements.items) {
    if (element.executions > 0 || element.incidents > 0) all.push_back({element});
    if (element.incidents == 0) continue;
    FindJobs failed{.in = {.definition = definition},
                    .wait = {.kind = WaitKind::incident, .element = element.element},
                    .paging = {.count_only = true}};
    const Page<OpenJob> jobs = co_await call.run(failed);
    all.back().of_jobs = jobs.count;
  }
  reply(all);
}

constexpr auto position_routes = std::to_array<Route>({
    {"GET /process-instance/{id}/activity-instances", "Get what is active", get_activity_instances},
    {"GET /process-definition/{id}/statistics", "Count by activity", get_statistics},
    {"GET /process-definition/key/{key}/statistics", "The same for the latest", get_statistics},
});

}  // namespace

void add_position_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: instances", position_routes);
}

}  // namespace signalbox::server::camunda
