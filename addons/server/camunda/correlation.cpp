#include "camunda/instance_filters.hpp"
#include "camunda/instances.hpp"
#include "camunda/routes.hpp"
#include "text.hpp"

#include <fmt/core.h>

#include <functional>

// Messages and signals, and the executions and subscriptions that wait for them.

namespace signalbox::server::camunda {
namespace {

struct ExecutionFacts {
  ExecutionId id{};  ///< With no number, it is the instance itself.
  bool ended = false;
};

void write_execution_facts(Output& out, const ExecutionFacts& it) {
  out("id", it.id.number ? to_string(it.id) : to_string(it.id.instance));
  out("processInstanceId", it.id.instance);
  out("ended", it.ended);
  out.nulls({"tenantId"});
}

constexpr Shape<ExecutionFacts> execution_facts_shape{"ExecutionDto", write_execution_facts};

void write_execution(Output& out, const Execution& it) {
  write_execution_facts(out, {it.parent.instance ? it.id : ExecutionId{it.id.instance}});
  out("_fullId", it.id);
  out("_definitionId", it.definition);
}

constexpr Shape<Execution> execution_shape{"ExecutionDto", write_execution};

void write_subscription(Output& out, const Wait& it) {
  out("id", it.id);
  out("eventType", to_string(it.kind));
  out("eventName", it.name);
  out("executionId", it.execution);
  out("processInstanceId", it.id.instance);
  out("activityId", it.element);
  out("createdDate", it.opened);
  out.nulls({"tenantId"});
}

constexpr Shape<Wait> subscription_shape{"EventSubscriptionDto", write_subscription};

/// An instance that a message has reached or started.
struct Reached {
  Instance instance{};
  bool started = false;
  std::optional<TypedValues> variables{};
};

void write_reached(Output& out, const Reached& it) {
  const ExecutionFacts execution{{it.instance.id}, it.instance.ended.has_value()};
  out("resultType", std::string_view{it.started ? "ProcessDefinition" : "Execution"});
  out("execution", it.started ? std::nullopt : std::optional{execution}, execution_facts_shape);
  out("processInstance", it.started ? std::optional{it.instance} : std::nullopt, instance_shape);
  out.maybe("variables", it.variables, typed_value_shape);
}

constexpr Shape<Reached> reached_shape{"MessageCorrelationResultDto", write_reached};

CorrelateMessage read_message(Input& in) {
  in.unsupported({"tenantId", "processVariablesToTriggeredScope"});
  return {.name = in.need("messageName"),
          .business_key = in.filter("businessKey"),
          .correlation_key = in.filter("correlationKey"),
          .instance = in.filter<InstanceId>("processInstanceId"),
          .version_tag = in.filter("versionTag"),
          .variables_equal = read_comparands(in, "correlationKeys"),
          .local_variables_equal = read_comparands(in, "localCorrelationKeys"),
          .variables = read_variables(in, "processVariables"),
          .local_variables = read_variables(in, "processVariablesLocal"),
          .all = in.flag("all"),
          .time_to_live = in.find<Duration>("timeToLive"),
          .message_id = in.get("messageId")};
}

/// Each is taken to have ended with no history, until it is found.
std::vector<Reached> reached_by(const Receipt& receipt) {
  std::vector<Reached> all;
  const auto add = [&all](InstanceId id, DefinitionId definition, bool started) {
    all.push_back({{.id = id,
                    .definition = definition,
                    .state = InstanceState::completed,
                    .ended = TimePoint{}},
                   started});
  };
  for (const WaitId wait : receipt.delivered) add(wait.instance, {}, false);
  for (const Started& one : receipt.started) add(one.instance, one.definition, true);
  return all;
}

using Results = std::function<void(const std::vector<Reached>&)>;

void correlate_for_results(Call& call, CorrelateMessage message, bool with_variables,
                           Results reply) {
  const Receipt receipt = co_await call.run(message);
  std::vector<Reached> results = reached_by(receipt);
  for (Reached& result : results) {
    FindInstances find{{result.instance.id}, FindInstances::Among::all};
    const Result<Page<Instance>> found = co_await call.attempt(find);
    if (found && !found->items.empty()) result.instance = found->items.front();
    if (!with_variables) continue;
    GetVariables get = variables_with_notes({result.instance.id});
    const Result<Variables> variables = co_await call.attempt(get);
    result.variables = variables_afterwards(variables);
  }
  reply(results);
}

/// Results that would be too large are refused beforehand, while the message has had no effect.
void correlate_if_results_fit(Call& call, CorrelateMessage message, bool with_variables,
                              Results reply) {
  Explain<CorrelateMessage> explain{message};
  const Explanation foreseen = co_await call.run(explain);
  if (foreseen.reaches.size() > most_items) {
    refuse_field("resultEnabled",
                 fmt::format("expected at most {} results, found {}; nothing was sent", most_items,
                             foreseen.reaches.size()));
  }
  const std::size_t added = bytes_in(message.variables);
  std::size_t bytes = 0;
  for (std::size_t at = 0; with_variables && at < foreseen.reaches.size(); ++at) {
    GetVariables get{foreseen.reaches[at].instance};
    Result<Variables> variables = co_await call.attempt(get);
    if (variables) bytes += added + bytes_in(std::move(variables).value());
    if (bytes <= most_gathered_bytes) continue;
    refuse_field("variablesInResultEnabled",
                 fmt::format("expected at most {} MiB of variables, found more; nothing was sent",
                             most_gathered_bytes >> 20U));
  }
  correlate_for_results(call, std::move(message), with_variables, std::move(reply));
}

void correlate_message(Call& call) {
  const auto reply = call.replies<std::vector<Reached>>(reached_shape);
  const auto reply_nothing = call.replies_nothing();
  CorrelateMessage message = read_message(call.in());
  const bool with_result = call.in().flag("resultEnabled");
  const bool with_variables = call.in().flag("variablesInResultEnabled");
  if (with_variables && !with_result) {
    refuse_field("variablesInResultEnabled", "expected resultEnabled beside it, found none");
  }
  if (with_result) {
    const auto correlate = message.all ? correlate_if_results_fit : correlate_for_results;
    co_return correlate(call, std::move(message), with_variables, reply);
  }
  co_await call.run(message);
  reply_nothing();
}

/// Camunda's users often address an execution by its instance's id, which here stands for all the
/// executions in it. One of them must wait for this.
void trigger(Call& call, ExecutionId execution, WaitFilter wanted, Variables variables) {
  const auto reply = call.replies_nothing();
  call.refuses(ErrorCode::not_found, Status::internal_error);
  const std::string what = "one execution in " + to_string(execution.instance) +
                           " that waits for " + std::string{to_string(*wanted.kind)} +
                           (wanted.name.empty() ? "" : ' ' + excerpt(wanted.name));
  FindWaits find{{execution.instance}, std::move(wanted)};
  Page<Wait> waits = co_await call.run(find);
  std::erase_if(waits.items, [execution](const Wait& wait) {
    return execution.number && wait.execution != execution;
  });
  if (waits.items.size() > 1) {
    throw Error{ErrorCode::ambiguous, "expected " + what + ", found several; give its own id"};
  }
  TriggerWait command{only(std::move(waits), what).id, std::move(variables)};
  co_await call.run(command);
  reply();
}

void send_signal(Call& call) {
  const auto reply = call.replies_nothing();
  Input& in = call.in();
  in.unsupported({"tenantId"});
  SendSignal signal{in.need("name"), read_variables(in, "variables"), in.get("requestId")};
  if (const auto execution = in.filter<ExecutionId>("executionId"); execution.instance) {
    if (!signal.request_id.empty()) {
      refuse_field("requestId", "expected this or executionId, found both");
    }
    co_return trigger(call, execution, {WaitKind::signal, signal.name}, signal.variables);
  }
  co_await call.run(signal);
  reply();
}

void signal_execution(Call& call) {
  trigger(call, call.path<ExecutionId>("id"), {WaitKind::receive},
          read_variables(call.in(), "variables"));
}

void trigger_subscription(Call& call) {
  trigger(call, call.path<ExecutionId>("id"), {WaitKind::message, call.path("messageName")},
          read_variables(call.in(), "variables"));
}

void get_subscription(Call& call) {
  const auto execution = call.path<ExecutionId>("id");
  const FindWaits query{{execution.instance}, {WaitKind::message, call.path("messageName")}};
  Listing listing = Listing::single("a subscription to " + excerpt(query.wait.name));
  if (execution.number) listing.where("executionId", to_string(execution));
  answer_list(call, std::vector{query}, subscription_shape, std::move(listing));
}

void list_executions(Call& call) {
  constexpr auto sorts =
      std::to_array<Sort>({{"instanceId", "processInstanceId"}, {"definitionId", "_definitionId"}});
  Input& in = call.in();
  InstanceFilters filters{in, DefinitionKind::process};
  filters.by_instance()
      .by("businessKey", &InstanceFilter::business_key)
      .by_suspension()
      .by_variables("processVariables");
  FindExecutions query{.element = in.get("activityId")};
  if (const auto name = in.find("messageEventSubscriptionName")) {
    query.waiting = {WaitKind::message, *name};
    in.unsupported({"signalEventSubscriptionName"});
  } else if (const auto signal = in.find("signalEventSubscriptionName")) {
    query.waiting = {WaitKind::signal, *signal};
  }
  answer_list(call, filters.spread(query), execution_shape, Listing{call, {}, sorts});
}

void get_execution(Call& call) {
  const auto execution = call.path<ExecutionId>("id");
  Listing listing = Listing::single("execution " + call.path("id"));
  if (execution.number) listing.where("_fullId", to_string(execution));
  answer_list(call, std::vector{FindExecutions{{execution.instance}}}, execution_shape,
              std::move(listing));
}

void list_subscriptions(Call& call) {
  constexpr auto sorts = std::to_array<Sort>({{"created", "createdDate"}});
  constexpr auto types = std::to_array<std::string_view>({"message", "signal"});
  Input& in = call.in();
  Listing listing{call, {}, sorts};
  InstanceFilters filters{in};
  filters.by_instance()
      .by_part("eventSubscriptionId", listing, "id")
      .by_part("executionId", listing, "executionId");
  const auto type = in.find("eventType");
  if (type) std::ignore = Field{"eventType", Value(*type)}.choice(types);
  FindWaits query{.wait = {.name = in.get("eventName"), .element = in.get("activityId")}};
  std::vector<FindWaits> queries;
  for (const WaitKind kind : {WaitKind::message, WaitKind::signal}) {
    query.wait.kind = kind;
    if (!type || type == to_string(kind)) filters.spread(query, queries);
  }
  answer_list(call, std::move(queries), subscription_shape, std::move(listing));
}

constexpr auto correlation_routes = std::to_array<Route>({
    {"POST /message", "Correlate a message", correlate_message},
    {"POST /signal", "Broadcast a signal, or send it to one execution", send_signal},
    {"QUERY /execution", "executions", list_executions},
    {"GET /execution/{id}", "Get an execution", get_execution},
    {"POST /execution/{id}/signal", "End its receive task", signal_execution},
    {"GET /execution/{id}/messageSubscriptions/{messageName}", "Get its subscription",
     get_subscription},
    {"POST /execution/{id}/messageSubscriptions/{messageName}/trigger", "Give it the message",
     trigger_subscription},
    {"LIST /event-subscription", "the subscriptions of running instances", list_subscriptions},
});

}  // namespace

void add_correlation_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: messages, signals and executions", correlation_routes);
}

}  // namespace signalbox::server::camunda
