#include "camunda/instances.hpp"

#include "camunda/instance_filters.hpp"
#include "camunda/routes.hpp"

#include <set>

// Process instances, running and in history.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;
using Among = FindInstances::Among;

bool has_ended(const Instance& instance) {
  return instance.state == InstanceState::completed || instance.state == InstanceState::cancelled;
}

void write_instance(Output& out, const Instance& it) {
  out("links", std::vector<Value>{});
  out("id", it.id);
  out("definitionId", it.definition);
  out("definitionKey", it.definition_key);
  out("businessKey", it.business_key);
  out("ended", has_ended(it));
  out("suspended", it.state == InstanceState::suspended);
  out.nulls({"caseInstanceId", "tenantId"});
}

struct StartedInstance {
  Instance instance{};
  std::optional<TypedValues> variables{};
};

void write_started(Output& out, const StartedInstance& it) {
  write_instance(out, it.instance);
  out.maybe("variables", it.variables, typed_value_shape);
}

/// For lists, in which fields that are not sent can be filtered by.
void write_listed(Output& out, const Instance& it) {
  write_instance(out, it);
  out("_caller", if_any(it.caller));
}

std::optional<Duration::rep> milliseconds_from(TimePoint start, std::optional<TimePoint> end) {
  if (!end) return std::nullopt;
  return (*end - start).count();
}

void write_historic(Output& out, const Instance& it) {
  constexpr auto states = std::to_array<std::string_view>(
      {"ACTIVE", "SUSPENDED", "COMPLETED", "EXTERNALLY_TERMINATED"});
  out("id", it.id);
  out("businessKey", it.business_key);
  out("processDefinitionId", it.definition);
  out("processDefinitionKey", it.definition_key);
  out("processDefinitionVersion", it.version);
  out("superProcessInstanceId", if_any(it.caller));
  out("state", states.at(static_cast<std::size_t>(it.state)));
  out("startTime", it.started);
  out("endTime", it.ended);
  out("durationInMillis", milliseconds_from(it.started, it.ended));
  out.nulls({"caseInstanceId", "tenantId"});
  out("_completed", it.state == InstanceState::completed);
}

constexpr Shape<Instance> historic_shape{"HistoricProcessInstanceDto", write_historic};

void write_activity(Output& out, const Activity& it) {
  out("activityId", it.element);
  out("activityType", it.type);
  out("startTime", it.entered);
  out("endTime", it.left);
  out("durationInMillis", milliseconds_from(it.entered, it.left));
  out("canceled", it.cancelled);
}

constexpr auto running_filters = std::to_array<Filter>({
    {"businessKeyLike", "businessKey", Test::like},
    {"processDefinitionKeyNotIn", "definitionKey", Test::not_among},
    {"superProcessInstance", "_caller"},
    {"rootProcessInstances", "_caller", Test::is_null},
});

constexpr auto running_sorts = std::to_array<Sort>({{"instanceId", "id"},
                                                    {"definitionId", "definitionId"},
                                                    {"definitionKey", "definitionKey"},
                                                    {"businessKey", "businessKey"}});

constexpr auto historic_filters = std::to_array<Filter>({
    {"processInstanceBusinessKeyLike", "businessKey", Test::like},
    {"processDefinitionKeyNotIn", "processDefinitionKey", Test::not_among},
    {"superProcessInstanceId", "superProcessInstanceId"},
    {"rootProcessInstances", "superProcessInstanceId", Test::is_null},
    {"completed", "_completed", Test::is_set},
    {"startedBefore", "startTime", Test::until},
    {"startedAfter", "startTime", Test::since},
    {"finishedBefore", "endTime", Test::until},
    {"finishedAfter", "endTime", Test::since},
});

/// Ids rise with time.
constexpr auto historic_sorts = std::to_array<Sort>({{"instanceId", "id"},
                                                     {"startTime", "id"},
                                                     {"endTime", "endTime"},
                                                     {"duration", "durationInMillis"},
                                                     {"definitionId", "processDefinitionId"},
                                                     {"definitionKey", "processDefinitionKey"},
                                                     {"businessKey", "businessKey"}});

constexpr auto activity_filters = std::to_array<Filter>({
    {"activityId", "activityId"},
    {"activityType", "activityType"},
    {"finished", "endTime", Test::is_set},
    {"unfinished", "endTime", Test::is_null},
    {"canceled", "canceled", Test::is_set},
});

constexpr auto activity_sorts = std::to_array<Sort>(
    {{"startTime", "startTime"}, {"endTime", "endTime"}, {"duration", "durationInMillis"}});

struct Instruction {
  bool cancels = false;
  std::string element{};
};

Instruction read_instruction(Input& in) {
  constexpr auto types = std::to_array<std::string_view>({"startBeforeActivity", "cancel"});
  const bool cancels = in.choice("type", types) == 1;
  in.flag("cancelCurrentActiveActivityInstances");
  return {cancels, in.need("activityId")};
}

MoveTokens read_instructions(Input& in, std::string_view field) {
  MoveTokens move;
  for (Instruction& one : in.each(field, read_instruction, Input::Strictness::filters)) {
    (one.cancels ? move.cancel : move.start_before).push_back(std::move(one.element));
  }
  in.unsupported({"skipCustomListeners", "skipIoMappings"});
  return move;
}

void start_instance(Call& call) {
  const auto reply = call.replies<StartedInstance>(
      Shape<StartedInstance>{"ProcessInstanceWithVariablesDto", write_started});
  Input& in = call.in();
  MoveTokens instructions = read_instructions(in, "startInstructions");
  if (!instructions.cancel.empty()) {
    refuse_field("startInstructions", "expected startBeforeActivity, found cancel");
  }
  if (!call.is_at("key")) in.unsupported({"versionTag"});
  StartInstance start{.definition_key = call.path("key"),
                      .version_tag = call.is_at("key") ? in.filter("versionTag") : "",
                      .definition = call.path<DefinitionId>("id"),
                      .business_key = in.get("businessKey"),
                      .variables = read_variables(in, "variables"),
                      .start_before = std::move(instructions.start_before),
                      .request_id = in.get("requestId")};
  const bool with_variables = in.flag("withVariablesInReturn");
  in.unsupported({"caseInstanceId"});
  StartedInstance started;
  started.instance = co_await call.run(start);
  if (with_variables) {
    GetVariables get = variables_with_notes({started.instance.id});
    const Result<Variables> variables = co_await call.attempt(get);
    started.variables = variables_afterwards(variables);
  }
  reply(started);
}

/// Adds a copy of `query` for each instance that is in all the sets.
void add_for_each(const FindInstances& query, std::span<const std::set<InstanceId>> sets,
                  std::vector<FindInstances>& queries) {
  for (const InstanceId id : sets.front()) {
    if (std::ranges::all_of(sets, [id](const auto& set) { return set.contains(id); })) {
      queries.emplace_back(query).in.instance = id;
    }
  }
}

template <class Item>
void add_owners(const Page<Item>& found, std::set<InstanceId>& owners) {
  Listing::check_scanned(found.count + owners.size());
  for (const Item& item : found.items) owners.insert(item.id.instance);
}

void answer_instances(Call& call, InstanceFilters filters, Among among, Shape<Instance> shape,
                      Listing listing) {
  const bool historic = call.is_at("history");
  filters.by_any("processInstanceIds", &InstanceFilter::instance)
      .by_suspension()
      .by_variables("variables");
  const bool with_incident = call.in().flag(historic ? "withIncidents" : "withIncident");
  const auto elements =
      filters.alternatives<std::string>(historic ? "activeActivityIdIn" : "activityIdIn");
  const bool newest_first = listing.leave_sort_to_engine("id");
  constexpr Paging scan{.limit = Listing::most + 1};

  std::vector<FindInstances> wanted = filters.spread(FindInstances{.among = among});
  std::vector<FindInstances> queries;
  for (FindInstances& query : wanted) {
    // What has ended is neither active nor suspended.
    if (query.in.suspended.has_value() && among == Among::ended) continue;
    if (query.in.suspended.has_value()) query.among = Among::unfinished;
    query.in.newest_first = newest_first;
    std::vector<std::set<InstanceId>> owners;
    if (!elements.empty()) owners.emplace_back();
    for (const std::string& element : elements) {
      FindExecutions find{.in = query.in, .element = element, .paging = scan};
      const Page<Execution> found = co_await call.run(find);
      add_owners(found, owners.back());
    }
    if (with_incident) {
      FindIncidents find{.in = query.in, .paging = scan};
      const Page<Incident> found = co_await call.run(find);
      add_owners(found, owners.emplace_back());
    }
    owners.empty() ? queries.push_back(query) : add_for_each(query, owners, queries);
  }
  answer_list(call, std::move(queries), shape, std::move(listing));
}

void list_running(Call& call) {
  InstanceFilters filters{call.in(), DefinitionKind::process};
  filters.by("businessKey", &InstanceFilter::business_key);
  answer_instances(call, filters, Among::unfinished, {instance_shape.name, write_listed},
                   Listing{call, running_filters, running_sorts});
}

void list_historic(Call& call) {
  InstanceFilters filters{call.in(), DefinitionKind::process};
  filters.by("processInstanceId", &InstanceFilter::instance)
      .by("processInstanceBusinessKey", &InstanceFilter::business_key)
      .by_any("processInstanceBusinessKeyIn", &InstanceFilter::business_key);
  const bool finished = call.in().flag("finished");
  const bool unfinished = call.in().flag("unfinished");
  if (finished && unfinished) filters.match_nothing();
  const Among one_kind = finished ? Among::ended : Among::unfinished;
  answer_instances(call, filters, finished || unfinished ? one_kind : Among::all, historic_shape,
                   Listing{call, historic_filters, historic_sorts});
}

void get_instance(Call& call) {
  const bool historic = call.is_at("history");
  answer_one(
      call,
      FindInstances{{.instance = call.path<InstanceId>("id"), .kind = DefinitionKind::process},
                    historic ? Among::all : Among::unfinished},
      historic ? historic_shape : instance_shape,
      (historic ? "process instance " : "a running process instance ") + call.path("id"));
}

void list_activities(Call& call) {
  answer_list(call, std::vector{FindActivities{call.in().need<InstanceId>("processInstanceId")}},
              Shape<Activity>{"HistoricActivityInstanceDto", write_activity},
              Listing{call, activity_filters, activity_sorts});
}

void delete_instance(Call& call) {
  const auto reply = call.replies_nothing();
  const bool must_exist = call.in().get("failIfNotExists", true);
  call.in().unsupported({"skipCustomListeners", "skipIoMappings", "skipSubprocesses"});
  CancelInstance cancel{call.path<InstanceId>("id")};
  const Result<Done> cancelled = co_await call.attempt(cancel);
  if (must_exist && !cancelled) throw Error{cancelled.error()};
  throw_unless_gone(cancelled);
  reply();
}

void suspend_instance(Call& call) {
  answer(call, SuspendInstance{call.path<InstanceId>("id"), call.in().need<bool>("suspended")});
}

void modify_instance(Call& call) {
  MoveTokens move = read_instructions(call.in(), "instructions");
  move.instance = call.path<InstanceId>("id");
  answer(call, std::move(move));
}

constexpr auto instance_routes = std::to_array<Route>({
    {"POST /process-definition/{id}/start", "Start a version", start_instance},
    {"POST /process-definition/key/{key}/start", "Start the latest version", start_instance},
    {"QUERY /process-instance", "running instances", list_running},
    {"GET /process-instance/{id}", "Get a running instance", get_instance},
    {"DELETE /process-instance/{id}", "Cancel it", delete_instance},
    {"PUT /process-instance/{id}/suspended", "Suspend or resume it", suspend_instance},
    {"POST /process-instance/{id}/modification", "Cancel and start activities", modify_instance},
    {"QUERY /history/process-instance", "instances, running or ended", list_historic},
    {"GET /history/process-instance/{id}", "Get an instance, running or ended", get_instance},
    {"QUERY /history/activity-instance", "an instance's activities, if kept", list_activities},
});

}  // namespace

const Shape<Instance> instance_shape{"ProcessInstanceDto", write_instance};

TypedValues variables_afterwards(const Result<Variables>& variables) {
  return variables ? to_typed(variables.value()) : TypedValues{};
}

void add_instance_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: instances", instance_routes);
}

}  // namespace signalbox::server::camunda
