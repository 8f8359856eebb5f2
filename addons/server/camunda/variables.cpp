#include "camunda/routes.hpp"
#include "camunda/typed_value.hpp"
#include "routing/listing.hpp"
#include "text.hpp"

#include <functional>
#include <set>

// The variables of instances, executions and tasks.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;

std::string task_described(const Call& call) {
  return "task " + call.path("id");
}

void with_variables(Call& call, std::function<void(const Variables&)> reply) {
  auto owner = call.path<ExecutionId>("id");
  if (call.is_at("task")) {
    auto find = query_for<FindTasks>(call.path<WaitId>("id"));
    Page<Task> found = co_await call.run(find);
    owner = only(std::move(found), task_described(call)).execution;
  }
  GetVariables get{owner.instance, owner.number, call.is_at("localVariables")};
  const Variables variables = co_await call.run(get);
  reply(variables);
}

/// A variable that is set with no note loses the one that it had.
void change(Call& call, Variables variables, std::vector<std::string> remove) {
  const auto reply = call.replies_nothing();
  auto owner = call.path<ExecutionId>("id");
  if (call.is_at("task")) {
    auto find = query_for<FindTasks>(call.path<WaitId>("id"));
    Page<Task> found = co_await call.run(find);
    owner = only(std::move(found), task_described(call)).execution;
  }
  add_names_of_notes(remove);
  for (const auto& variable : variables) {
    std::string note = note_of(variable.key());
    if (!is_note(variable.key()) && !variables.contains(note)) remove.push_back(std::move(note));
  }
  SetVariables set{owner.instance, call.is_at("localVariables") ? owner.number : ScopeNumber{},
                   std::move(variables), std::move(remove)};
  co_await call.run(set);
  reply();
}

void get_all(Call& call) {
  const auto reply = call.replies<TypedValues>(typed_value_shape);
  const bool deserialize = call.in().get("deserializeValues", true);
  const auto names = call.in().get<std::vector<std::string>>("variableNames");
  with_variables(call, [=](const Variables& variables) {
    TypedValues all = to_typed(variables, deserialize);
    std::erase_if(all.items, [&names](const auto& one) {
      return !names.empty() && std::ranges::count(names, one.first) == 0;
    });
    reply(all);
  });
}

void get_one(Call& call) {
  const auto reply = call.replies<TypedValue>(typed_value_shape);
  const bool deserialize = call.in().get("deserializeValue", true);
  with_variables(call, [=, name = call.path("name")](const Variables& variables) {
    reply(to_typed(variables, name, deserialize));
  });
}

void download(Call& call) {
  const auto reply = call.replies_download();
  with_variables(call, [=, name = call.path("name")](const Variables& variables) {
    reply(bytes_of(variables, name), to_text(to_typed(variables, name, false).info["mimeType"]));
  });
}

void modify(Call& call) {
  Variables variables = read_variables(call.in(), "modifications");
  change(call, std::move(variables), call.in().get<std::vector<std::string>>("deletions"));
}

void put_one(Call& call) {
  change(call, read_variable(call.in(), call.path("name")), {});
}

void delete_one(Call& call) {
  change(call, {}, {call.path("name")});
}

void upload(Call& call) {
  constexpr auto types = std::to_array<std::string_view>({"Bytes", "File"});
  const std::vector<Part> files = call.files();
  const std::string_view type = types.at(
      Field{"valueType", Value(call.in().get<std::string>("valueType", "Bytes"))}.choice(types));
  Variables typed{{"type", type}};
  for (const Part& file : files) {
    if (files.size() > 1) refuse_field("data", "expected one file, found more");
    typed["value"] = to_base64(file.bytes);
    if (type != "File") continue;
    const std::string media_type = file.content_type.substr(0, file.content_type.find(';'));
    typed["valueInfo"] = Variables{{"filename", *file.filename}, {"mimeType", media_type}};
  }
  Input in{std::move(typed), Input::Strictness::lenient};
  change(call, read_variable(in, call.path("name")), {});
}

struct VariableInstance {
  InstanceId instance{};
  std::string name{};
  TypedValue typed{};
};

void write_variable_instance(Output& out, const VariableInstance& it) {
  out("id", to_string(it.instance) + ':' + it.name);
  out("name", it.name);
  typed_value_shape.write(out, it.typed);
  out("processInstanceId", it.instance);
  out("executionId", it.instance);
  out("activityInstanceId", it.instance);
  out.nulls({"caseInstanceId", "caseExecutionId", "taskId", "tenantId", "errorMessage"});
}

constexpr auto variable_filters = std::to_array<Filter>({
    {"variableName", "name"},
    {"variableNameIn", "name", Test::among},
    {"variableNameLike", "name", Test::like},
});

constexpr auto variable_sorts = std::to_array<Sort>(
    {{"variableName", "name"}, {"variableType", "type"}, {"instanceId", "processInstanceId"}});

/// Variables have no index, so the request must name its instances.
std::set<InstanceId> instances_named(Input& in) {
  constexpr std::size_t most = 1'000;
  const auto listed = in.get<std::vector<InstanceId>>("processInstanceIdIn");
  std::set<InstanceId> instances(listed.begin(), listed.end());
  const auto one = in.find<InstanceId>("processInstanceId");
  if (!in.is_describing() && ((!one && listed.empty()) || listed.size() > most)) {
    refuse_field("processInstanceIdIn", "expected from 1 to 1000 instances to look in, found " +
                                            std::to_string(listed.size()));
  }
  if (!one) return instances;
  return listed.empty() || instances.contains(*one) ? std::set{*one} : std::set<InstanceId>{};
}

void list_variables(Call& call) {
  const Shape<VariableInstance> shape{"VariableInstanceDto", write_variable_instance};
  Listing listing{call, variable_filters, variable_sorts};
  listing.declare(call, shape);
  const bool deserialize = call.query().get("deserializeValues", true);
  const std::set<InstanceId> instances = instances_named(call.in());
  for (const InstanceId instance : instances) {
    GetVariables get{instance};
    const Result<Variables> variables = co_await call.attempt(get);
    throw_unless_gone(variables);
    if (!variables) continue;
    const TypedValues all = to_typed(variables.value(), deserialize);
    listing.add_count(all.items.size());
    for (const auto& [name, typed] : all.items) {
      listing.add(encode(Dialect::camunda, VariableInstance{instance, name, typed}, shape));
    }
  }
  call.reply(listing.finish());
}

constexpr auto owned_routes = std::to_array<Route>({
    {"GET /", "Get its variables", get_all},
    {"POST /", "Set and remove variables", modify},
    {"GET /{name}", "Get a variable", get_one},
    {"PUT /{name}", "Set it", put_one},
    {"DELETE /{name}", "Remove it", delete_one},
    {"GET /{name}/data", "Get the content of a File or Bytes", download},
    {"POST /{name}/data", "Set it to a file's content", upload},
});

constexpr auto variable_routes = std::to_array<Route>({
    {"GET /task/{id}/form-variables", "Get the variables that a task sees", get_all},
    {"QUERY /variable-instance", "the variables of some instances", list_variables},
    {"QUERY /history/variable-instance", "the variables of some instances", list_variables},
});

}  // namespace

void add_variable_routes(Router& router) {
  constexpr std::string_view group = "Camunda: variables";
  for (const char* owner : {"/process-instance/{id}/variables", "/execution/{id}/localVariables",
                            "/task/{id}/variables", "/task/{id}/localVariables"}) {
    router.add(Dialect::camunda, group, owned_routes, owner);
  }
  router.add(Dialect::camunda, group, variable_routes);
}

}  // namespace signalbox::server::camunda
