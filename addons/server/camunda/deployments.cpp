#include "camunda/definitions.hpp"
#include "camunda/routes.hpp"
#include "routing/listing.hpp"
#include "routing/models.hpp"
#include "text.hpp"

// The engine, its deployments and their files.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;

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

std::optional<std::vector<std::string>> warnings_of(const Deployment& deployment) {
  std::vector<std::string> lines;
  lines.reserve(deployment.warnings.size());
  for (const Problem& warning : deployment.warnings) lines.push_back(to_string(warning));
  if (lines.empty()) return std::nullopt;
  return lines;
}

void write_deployed(Output& out, const Deployment& it) {
  write_deployment(out, it);
  out("deployedProcessDefinitions", by_id(it, DefinitionKind::process), definition_shape);
  out("deployedCaseDefinitions", by_id(it, DefinitionKind::case_model), definition_shape);
  out.nulls({"deployedDecisionDefinitions", "deployedDecisionRequirementsDefinitions"});
  out.maybe("warnings", warnings_of(it), Plain{});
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
  call.replies_nothing();
  const bool cascade = call.in().flag("cascade");
  call.in().unsupported({"skipCustomListeners", "skipIoMappings"});
  FindDeployments find = deployment_in_path(call);
  Page<Deployment> found = co_await call.run(find);
  const Deployment deployment = only(std::move(found), deployment_described(call));
  const auto undeploy = [&call, id = deployment.id] { answer(call, Undeploy{id}); };
  if (!cascade) co_return undeploy();
  std::vector<InstanceFilter> running;
  running.reserve(deployment.definitions.size());
  for (const Definition& one : deployment.definitions) running.push_back({.definition = one.id});
  tell_each(call, std::move(running), CancelInstance{.reason = "its deployment was deleted"},
            undeploy);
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

constexpr auto deployment_routes = std::to_array<Route>({
    {"GET /engine", "List the one engine", list_engines},
    {"GET /version", "Get the version of Camunda's API that this follows", get_version},
    {"LIST /deployment", "deployments", list_deployments},
    {"POST /deployment/create", "Deploy files, all or none", create_deployment},
    {"GET /deployment/{id}", "Get a deployment", get_deployment},
    {"DELETE /deployment/{id}", "Undeploy; cascade cancels its instances", delete_deployment},
    {"GET /deployment/{id}/resources", "List its files", list_files},
    {"GET /deployment/{id}/resources/{resourceId}", "Get a file's name", get_file},
    {"GET /deployment/{id}/resources/{resourceId}/data", "Get a file", download_file},
});

}  // namespace

void add_deployment_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: deployments", deployment_routes);
}

}  // namespace signalbox::server::camunda
