#include "camunda/definitions.hpp"

#include "camunda/routes.hpp"
#include "routing/listing.hpp"
#include "routing/models.hpp"

// Definitions of processes and cases.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;

void write_definition(Output& out, const Definition& it) {
  out("id", it.id);
  out("key", it.key);
  out("name", it.name);
  out("version", it.version);
  out("versionTag", it.version_tag);
  out("resource", it.file);
  out("deploymentId", it.deployment);
  out("suspended", it.suspended);
  out("startableInTasklist", true);
  out.nulls({"category", "description", "diagram", "historyTimeToLive", "tenantId"});
}

struct Xml {
  std::string text{};
  DefinitionId definition{};
};

void write_bpmn(Output& out, const Xml& it) {
  out("id", it.definition);
  out("bpmn20Xml", it.text);
}

constexpr Shape<Xml> bpmn_shape{"ProcessDefinitionDiagramDto", write_bpmn};

void write_cmmn(Output& out, const Xml& it) {
  out("id", it.definition);
  out("cmmnXml", it.text);
}

constexpr Shape<Xml> cmmn_shape{"CaseDefinitionDiagramDto", write_cmmn};

constexpr auto definition_filters = std::to_array<Filter>({
    {"processDefinitionId", "id"},
    {"processDefinitionIdIn", "id", Test::among},
    {"caseDefinitionId", "id"},
    {"name", "name"},
    {"nameLike", "name", Test::like_in_any_case},
    {"deploymentId", "deploymentId"},
    {"keysIn", "key", Test::among},
    {"keyLike", "key", Test::like},
    {"version", "version", Test::number_equal},
    {"resourceName", "resource"},
    {"resourceNameLike", "resource", Test::like},
    {"active", "suspended", Test::is_null},
    {"suspended", "suspended", Test::is_set},
    {"versionTag", "versionTag"},
    {"versionTagLike", "versionTag", Test::like},
    {"withoutVersionTag", "versionTag", Test::is_null},
    {"withoutTenantId", "tenantId", Test::is_null},
});

constexpr auto definition_sorts = std::to_array<Sort>({{"id", "id"},
                                                       {"key", "key"},
                                                       {"name", "name"},
                                                       {"version", "version"},
                                                       {"versionTag", "versionTag"},
                                                       {"deploymentId", "deploymentId"},
                                                       {"deployTime", "deploymentId"}});

void list_definitions(Call& call) {
  const FindDefinitions query{.kind = kind_in_path(call),
                              .key = call.in().get("key"),
                              .latest = call.in().flag("latestVersion")};
  answer_list(call, std::vector{query}, definition_shape,
              Listing{call, definition_filters, definition_sorts});
}

void get_definition(Call& call) {
  answer_one(call, definition_in_path(call), definition_shape, definition_described(call));
}

void get_xml(Call& call) {
  const auto reply = call.replies<Xml>(call.is_at("case-definition") ? cmmn_shape : bpmn_shape);
  with_source(call, [reply](const Definition& definition, std::string text) {
    reply({std::move(text), definition.id});
  });
}

/// By key, it is for every version.
void suspend_definitions(Call& call) {
  const auto reply = call.replies_nothing();
  const bool suspended = call.in().need<bool>("suspended");
  const bool with_instances = call.in().flag("includeProcessInstances");
  call.in().unsupported({"executionDate"});
  FindDefinitions find = definition_in_path(call);
  find.latest = false;
  const Page<Definition> found = co_await call.run(find);
  only(found, definition_described(call));
  std::vector<InstanceFilter> to_follow;
  for (const Definition& definition : found.items) {
    SuspendDefinition change{definition.id, suspended};
    co_await call.run(change);
    if (with_instances) to_follow.push_back({.definition = definition.id, .suspended = !suspended});
  }
  tell_each(call, std::move(to_follow), SuspendInstance{.suspended = suspended}, reply);
}

constexpr auto definition_routes = std::to_array<Route>({
    {"LIST /", "definitions", list_definitions},
    {"GET /{id}", "Get a version", get_definition},
    {"GET /{id}/xml", "Get its XML", get_xml},
    {"GET /key/{key}", "Get the latest version", get_definition},
    {"GET /key/{key}/xml", "Get its XML", get_xml},
});

constexpr auto suspension_routes = std::to_array<Route>({
    {"PUT /{id}/suspended", "Suspend or resume a version", suspend_definitions},
    {"PUT /key/{key}/suspended", "The same for all", suspend_definitions},
});

}  // namespace

const Shape<Definition> definition_shape{"DefinitionDto", write_definition};

void add_definition_routes(Router& router) {
  constexpr std::string_view group = "Camunda: definitions";
  router.add(Dialect::camunda, group, definition_routes, "/process-definition");
  router.add(Dialect::camunda, group, suspension_routes, "/process-definition");
  router.add(Dialect::camunda, group, definition_routes, "/case-definition");
}

}  // namespace signalbox::server::camunda
