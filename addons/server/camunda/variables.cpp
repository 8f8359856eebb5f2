#include "camunda/routes.hpp"
#include "camunda/typed_value.hpp"
#include "routing/listing.hpp"
#include "text.hpp"

#include <functional>
#include <map>
#include <set>

// The variables of instances, executions and tasks.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;

/// Goes on with the execution in the path, or with that of the task in it.
void with_owner(Call& call, std::function<void(ExecutionId)> then) {
  if (!call.is_at("task")) co_return then(call.path<ExecutionId>("id"));
  auto find = query_for<FindTasks>(call.path<WaitId>("id"));
  Page<Task> found = co_await call.run(find);
  then(only(std::move(found), "task " + call.path("id")).execution);
}

using Reader = std::function<void(const Variables&)>;

void read_seen(Call& call, GetVariables get, Reader reply) {
  const Variables variables = co_await call.run(get);
  reply(variables);
}

void with_variables(Call& call, const Reader& reply) {
  // Camunda's Java client asks its task's execution for any file that the task was given.
  const bool is_workers_file = call.is_at("execution") && call.is_at("data");
  const bool local = call.is_at("localVariables") && !is_workers_file;
  with_owner(call, [&call, reply, local](ExecutionId owner) {
    read_seen(call, variables_with_notes(owner, local), reply);
  });
}

/// Takes from `rest` what it would do to the variables that `scope` holds, and to their notes.
SetVariables split_off(SetVariables& rest, ScopeNumber scope, const Variables& held) {
  const auto is_held = [&held](std::string_view name) {
    return held.contains(name.substr(is_note(name) ? type_note_prefix.size() : 0));
  };
  SetVariables part{rest.instance, scope};
  for (std::string& name : std::exchange(rest.remove, {})) {
    (is_held(name) ? part : rest).remove.push_back(std::move(name));
  }
  for (auto& variable : std::exchange(rest.variables, {})) {
    (is_held(variable.key()) ? part : rest).variables[variable.key()] = std::move(variable.value());
  }
  return part;
}

/// Changes each variable in the nearest scope around `from` that has it, or else in the instance.
void change_seen(Call& call, ExecutionId from, SetVariables rest) {
  FindExecutions find{{from.instance}};
  const Page<Execution> executions = co_await call.run(find);
  std::map<ExecutionId, ExecutionId> parents;
  for (const Execution& one : executions.items) parents[one.id] = one.parent;
  for (ExecutionId at = from; at.number; at = parents[at]) {
    GetVariables get{at.instance, at.number, true};
    const Variables held = co_await call.run(get);
    SetVariables part = split_off(rest, at.number, held);
    if (!part.variables.empty() || !part.remove.empty()) co_await call.run(part);
  }
  answer(call, std::move(rest));
}

/// A variable that is set with no note loses the one that it had.
void change(Call& call, Variables variables, std::vector<std::string> remove) {
  call.replies_nothing();
  add_names_of_notes(remove);
  for (const auto& variable : variables) {
    std::string note = note_of(variable.key());
    if (!is_note(variable.key()) && !variables.contains(note)) remove.push_back(std::move(note));
  }
  SetVariables set{.variables = std::move(variables), .remove = std::move(remove)};
  with_owner(call, [&call, set = std::move(set)](ExecutionId owner) mutable {
    set.instance = owner.instance;
    if (owner.number && !call.is_at("localVariables")) {
      return change_seen(call, owner, std::move(set));
    }
    set.scope = owner.number;
    answer(call, std::move(set));
  });
}

void get_all(Call& call) {
  const auto reply = call.replies<TypedValues>(typed_value_shape);
  const bool deserialize = call.in().get("deserializeValues", true);
  const auto names = call.in().get<std::vector<std::string>>("variableNames");
  with_variables(call, [=](const Variables& variables) {
    if (names.empty()) return reply(to_typed(variables, deserialize));
    TypedValues named;
    for (const std::string& name : std::set(names.begin(), names.end())) {
      if (!variables.contains(name) || is_note(name)) continue;
      named.items.emplace_back(name, to_typed(variables, name, deserialize));
    }
    reply(named);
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
  const std::vector<Part> files = call.files();
  const auto type = call.in().get<std::string>("valueType", "Bytes");
  const bool is_file = equal_ignoring_case(type, "File");
  if (!is_file && !equal_ignoring_case(type, "Bytes")) {
    Field{"valueType", Value(type)}.refuse("Bytes or File");
  }
  Variables typed{{"type", type}};
  for (const Part& file : files) {
    if (files.size() > 1) refuse_field("data", "expected one file, found more");
    typed["value"] = to_base64(file.bytes);
    if (!is_file) continue;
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
    GetVariables get = variables_with_notes({instance});
    const Result<Variables> variables = co_await call.attempt(get);
    throw_unless_gone(variables);
    if (!variables) continue;
    const TypedValues all = to_typed(variables.value(), deserialize);
    listing.add_count(all.items.size());
    for (const auto& [name, typed] : all.items) {
      const VariableInstance one{instance, name, call.counts() ? TypedValue{} : typed};
      listing.add(encode(Dialect::camunda, one, shape));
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
