#include "camunda/repository.hpp"

#include "camunda/routes.hpp"
#include "routing/listing.hpp"
#include "text.hpp"

// Deployments, and definitions of processes and cases.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;

/// So many instances are read at a time, to change them one by one.
constexpr Paging a_batch{.limit = 256};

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

constexpr Shape<Definition> definition_shape{"DefinitionDto", write_definition};

void write_deployment(Output& out, const Deployment& it) {
  out("id", it.id);
  out("name", it.name);
  out("source", it.source);
  out("deploymentTime", it.time);
  out("links", std::vector<Value>{});
  out.nulls({"tenantId"});
}

constexpr Shape<Deployment> deployment_shape{"DeploymentDto", write_deployment};

std::optional<Entries<Definition>> by_id(const Deployment& deployment, DefinitionKind kind) {
  Entries<Definition> all;
  for (const Definition& definition : deployment.definitions) {
    if (definition.kind == kind) all.items.emplace_back(to_string(definition.id), definition);
  }
  if (all.items.empty()) return std::nullopt;
  return all;
}

void write_deployed(Output& out, const Deployment& it) {
  write_deployment(out, it);
  out("deployedProcessDefinitions", by_id(it, DefinitionKind::process), definition_shape);
  out("deployedCaseDefinitions", by_id(it, DefinitionKind::case_model), definition_shape);
  out.nulls({"deployedDecisionDefinitions", "deployedDecisionRequirementsDefinitions"});
}

/// Its id is its place in the deployment, from 1.
struct DeployedFile {
  std::string id{};
  std::string name{};
  DeploymentId deployment{};
};

void write_file(Output& out, const DeployedFile& it) {
  out("id", it.id);
  out("name", it.name);
  out("deploymentId", it.deployment);
}

constexpr Shape<DeployedFile> file_shape{"DeploymentResourceDto", write_file};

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

constexpr auto deployment_filters = std::to_array<Filter>({
    {"id", "id"},
    {"name", "name"},
    {"nameLike", "name", Test::like},
    {"source", "source"},
    {"withoutSource", "source", Test::is_null},
    {"withoutTenantId", "tenantId", Test::is_null},
    {"before", "deploymentTime", Test::before},
    {"after", "deploymentTime", Test::after},
});

constexpr auto deployment_sorts =
    std::to_array<Sort>({{"id", "id"}, {"name", "name"}, {"deploymentTime", "deploymentTime"}});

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

void create_deployment(Call& call) {
  Deploy command{resources_in(call)};
  Input& in = call.in();
  command.name = in.get("deployment-name");
  command.source = in.get("deployment-source");
  // The same bytes again never make a new version.
  in.flag("enable-duplicate-filtering");
  in.flag("deploy-changed-only");
  in.unsupported({"tenant-id", "deployment-activation-time"});
  answer(call, std::move(command),
         Shape<Deployment>{"DeploymentWithDefinitionsDto", write_deployed});
}

void list_deployments(Call& call) {
  answer_list(call, std::vector<FindDeployments>(1), deployment_shape,
              Listing{call, deployment_filters, deployment_sorts});
}

FindDeployments deployment_in_path(const Call& call) {
  return {call.path<DeploymentId>("id")};
}

std::string deployment_described(const Call& call) {
  return "deployment " + call.path("id");
}

void get_deployment(Call& call) {
  answer_one(call, deployment_in_path(call), deployment_shape, deployment_described(call));
}

void delete_deployment(Call& call) {
  const auto reply = call.replies_nothing();
  const bool cascade = call.in().flag("cascade");
  call.in().unsupported({"skipCustomListeners", "skipIoMappings"});
  FindDeployments find = deployment_in_path(call);
  Page<Deployment> found = co_await call.run(find);
  const Deployment deployment = only(std::move(found), deployment_described(call));
  for (const Definition& definition : deployment.definitions) {
    for (bool more = cascade; more;) {
      FindInstances query{.in = {.definition = definition.id}, .paging = a_batch};
      const Page<Instance> running = co_await call.run(query);
      for (const Instance& instance : running.items) {
        CancelInstance cancel{instance.id, "its deployment was deleted"};
        const Result<Done> cancelled = co_await call.attempt(cancel);
        throw_unless_gone(cancelled);
      }
      more = running.count == a_batch.limit;
    }
  }
  Undeploy undeploy{deployment.id};
  co_await call.run(undeploy);
  reply();
}

std::vector<DeployedFile> files_of(const Deployment& deployment) {
  std::vector<DeployedFile> files;
  files.reserve(deployment.files.size());
  for (const std::string& name : deployment.files) {
    files.push_back({std::to_string(files.size() + 1), name, deployment.id});
  }
  return files;
}

DeployedFile file_in_path(const Call& call, Page<Deployment> found) {
  std::vector<DeployedFile> files = files_of(only(std::move(found), deployment_described(call)));
  const std::string id = call.path("resourceId");
  std::erase_if(files, [&id](const DeployedFile& file) { return file.id != id; });
  return only(Page<DeployedFile>{std::move(files)}, "resource " + excerpt(id));
}

void list_files(Call& call) {
  const auto reply = call.replies<std::vector<DeployedFile>>(file_shape);
  FindDeployments find = deployment_in_path(call);
  Page<Deployment> found = co_await call.run(find);
  reply(files_of(only(std::move(found), deployment_described(call))));
}

void get_file(Call& call) {
  const auto reply = call.replies<DeployedFile>(file_shape);
  FindDeployments find = deployment_in_path(call);
  Page<Deployment> found = co_await call.run(find);
  reply(file_in_path(call, std::move(found)));
}

void download_file(Call& call) {
  const auto reply = call.replies_download();
  FindDeployments find = deployment_in_path(call);
  Page<Deployment> found = co_await call.run(find);
  const DeployedFile file = file_in_path(call, std::move(found));
  GetResource get{file.deployment, file.name};
  Resource resource = co_await call.run(get);
  reply(std::move(resource.bytes));
}

DefinitionKind kind_in_path(const Call& call) {
  return call.is_at("case-definition") ? DefinitionKind::case_model : DefinitionKind::process;
}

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
  FindDefinitions find = definition_in_path(call);
  Page<Definition> found = co_await call.run(find);
  const Definition definition = only(std::move(found), definition_described(call));
  GetResource get{definition.deployment, definition.file};
  const Resource file = co_await call.run(get);
  reply({text_of(file), definition.id});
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
  for (const Definition& definition : found.items) {
    SuspendDefinition change{definition.id, suspended};
    co_await call.run(change);
    for (bool more = with_instances; more;) {
      FindInstances query{.in = {.definition = definition.id, .suspended = !suspended},
                          .paging = a_batch};
      const Page<Instance> others = co_await call.run(query);
      for (const Instance& instance : others.items) {
        SuspendInstance follow{instance.id, suspended};
        const Result<Done> followed = co_await call.attempt(follow);
        throw_unless_gone(followed);
      }
      more = others.count == a_batch.limit;
    }
  }
  reply();
}

void get_version(Call& call) {
  const auto write = [](Output& out, const Done& /*it*/) {
    out("version", std::string_view{"7.22.0"});
  };
  call.replies<Done>(Shape<Done>{"VersionDto", write})({});
}

void list_engines(Call& call) {
  const auto write = [](Output& out, const std::string& name) { out("name", name); };
  call.replies<std::vector<std::string>>(Shape<std::string>{"ProcessEngineDto", write})(
      {"default"});
}

constexpr auto repository_routes = std::to_array<Route>({
    {"GET /engine", "List the one engine", list_engines},
    {"GET /version", "Get the version of Camunda's API that this follows", get_version},
    {"LIST /deployment", "deployments", list_deployments},
    {"POST /deployment/create", "Deploy files, all or none", create_deployment},
    {"GET /deployment/{id}", "Get a deployment", get_deployment},
    {"DELETE /deployment/{id}", "Undeploy; cascade cancels its instances", delete_deployment},
    {"GET /deployment/{id}/resources", "List its files", list_files},
    {"GET /deployment/{id}/resources/{resourceId}", "Get a file's name", get_file},
    {"GET /deployment/{id}/resources/{resourceId}/data", "Get a file", download_file},
    {"PUT /process-definition/{id}/suspended", "Suspend or resume a version", suspend_definitions},
    {"PUT /process-definition/key/{key}/suspended", "The same for all", suspend_definitions},
});

constexpr auto definition_routes = std::to_array<Route>({
    {"LIST /", "definitions", list_definitions},
    {"GET /{id}", "Get a version", get_definition},
    {"GET /{id}/xml", "Get its XML", get_xml},
    {"GET /key/{key}", "Get the latest version", get_definition},
    {"GET /key/{key}/xml", "Get its XML", get_xml},
});

}  // namespace

FindDefinitions definition_in_path(const Call& call) {
  return {.definition = call.path<DefinitionId>("id"),
          .kind = kind_in_path(call),
          .key = call.path("key"),
          .latest = call.is_at("key")};
}

std::string definition_described(const Call& call) {
  return "the definition " + excerpt(call.path("id") + call.path("key"));
}

void add_repository_routes(Router& router) {
  constexpr std::string_view group = "Camunda: deployments and definitions";
  router.add(Dialect::camunda, group, repository_routes);
  router.add(Dialect::camunda, group, definition_routes, "/process-definition");
  router.add(Dialect::camunda, group, definition_routes, "/case-definition");
}

}  // namespace signalbox::server::camunda
