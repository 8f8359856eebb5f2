#include "camunda/failures.hpp"
#include "camunda/instance_filters.hpp"
#include "camunda/routes.hpp"

// Incidents, of external tasks and of anything else.

namespace signalbox::server::camunda {

/// Camunda tells the incidents of external tasks from the rest.
struct TypedIncident {
  std::optional<FindJobs> turn_to(Incident next) {
    item = std::move(next);
    auto query = query_for<FindJobs>(item.id);
    query.wait.kind = WaitKind::incident;
    return query;
  }
  void join(const Page<OpenJob>& jobs) { of_job = jobs.count > 0; }

  Incident item{};
  bool of_job = false;
};

namespace {

using Test = Filter::Test;

void write_incident(Output& out, const TypedIncident& typed) {
  const Incident& it = typed.item;
  out("id", it.id);
  out("incidentType", std::string_view{typed.of_job ? "failedExternalTask" : "failedJob"});
  out("incidentMessage", message_in(it.message));
  out("incidentTimestamp", it.opened);
  out("activityId", it.element);
  out("failedActivityId", it.element);
  out("executionId", it.execution);
  out("processInstanceId", it.id.instance);
  out("processDefinitionId", it.definition);
  out("configuration", it.id);
  out("causeIncidentId", it.id);
  out("rootCauseIncidentId", it.id);
  out.nulls({"jobDefinitionId", "annotation", "tenantId"});
}

constexpr Shape<TypedIncident> incident_shape{"IncidentDto", write_incident};

constexpr auto incident_filters = std::to_array<Filter>({
    {"incidentType", "incidentType"},
    {"incidentMessage", "incidentMessage"},
    {"incidentMessageLike", "incidentMessage", Test::like},
    {"incidentTimestampBefore", "incidentTimestamp", Test::before},
    {"incidentTimestampAfter", "incidentTimestamp", Test::after},
    {"failedActivityId", "failedActivityId"},
});

constexpr auto incident_sorts =
    std::to_array<Sort>({{"incidentId", "id"},
                         {"incidentTimestamp", "incidentTimestamp"},
                         {"incidentType", "incidentType"},
                         {"incidentMessage", "incidentMessage"},
                         {"activityId", "activityId"},
                         {"processInstanceId", "processInstanceId"},
                         {"processDefinitionId", "processDefinitionId"}});

void list_incidents(Call& call) {
  Listing listing{call, incident_filters, incident_sorts};
  InstanceFilters filters{call.in()};
  filters.by_instance()
      .by_part("incidentId", listing, "id")
      .by_part("configuration", listing, "id")
      .by_part("executionId", listing, "executionId");
  answer_list(call, filters.spread(FindIncidents{.wait = {.element = call.in().get("activityId")}}),
              incident_shape, std::move(listing));
}

void get_incident(Call& call) {
  answer_one(call, query_for<FindIncidents>(call.path<WaitId>("id")), incident_shape,
             "incident " + call.path("id"));
}

/// Only an external task counts its tries.
void retry_failed_job(Call& call) {
  const auto reply = call.replies_nothing();
  SetJobRetries set{call.path<WaitId>("id"), read_retries(call.in())};
  RetryIncident retry{set.job};
  const Result<Done> of_job = co_await call.attempt(set);
  throw_unless_gone(of_job);
  if (!of_job) co_await call.run(retry);
  reply();
}

constexpr auto incident_routes = std::to_array<Route>({
    {"LIST /incident", "incidents", list_incidents},
    {"GET /incident/{id}", "Get an incident", get_incident},
    {"PUT /job/{id}/retries", "Retry the incident with this configuration", retry_failed_job},
});

}  // namespace

void add_incident_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: incidents", incident_routes);
}

}  // namespace signalbox::server::camunda
