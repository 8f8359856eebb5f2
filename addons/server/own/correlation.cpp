#include "own/routes.hpp"
#include "routing/listing.hpp"

// Messages, signals, events and records, and what became of them.

namespace signalbox::server::own {
namespace {

constexpr Duration longest_record_wait = std::chrono::minutes{5};

void write_started(Output& out, const Started& it) {
  out("instance", it.instance);
  out("definition", it.definition);
}

constexpr Shape<Started> started_shape{"Started", write_started};

void write_receipt(Output& out, const Receipt& it) {
  out.counted("delivered", it.delivered);
  out("started", it.started, started_shape);
  out("bufferedUntil", it.buffered_until);
  out("queued", it.queued);
  out("duplicate", it.duplicate);
  out("unmatched", it.unmatched);
}

constexpr Shape<Receipt> receipt_shape{"Receipt", write_receipt};

void write_record(Output& out, const RecordResult& it) {
  out("receipt", it.receipt, receipt_shape);
  out("result", it.variables);
  out("failure", it.failure);
}

constexpr Shape<RecordResult> record_shape{"RecordResult", write_record};

void write_near_miss(Output& out, const NearMiss& it) {
  out("reason", it.reason);
  out("instance", if_any(it.instance));
  out("text", it.text);
}

constexpr Shape<NearMiss> near_miss_shape{"NearMiss", write_near_miss};

void write_explanation(Output& out, const Explanation& it) {
  out.counted("reaches", it.reaches);
  out("starts", it.starts);
  out("buffers", it.buffers);
  out("refusal", it.refusal);
  out("nearMisses", it.near_misses, near_miss_shape);
  out("text", it.text);
}

constexpr Shape<Explanation> explanation_shape{"Explanation", write_explanation};

void write_undelivered(Output& out, const Undelivered& it) {
  out("kind", it.kind);
  out("name", it.name);
  out("businessKey", it.business_key);
  out("correlationKey", it.correlation_key);
  out("instance", if_any(it.instance));
  out("filters", it.filters);
  out("variables", it.variables);
  out("received", it.received);
  out("expires", it.expires);
  out("reason", it.reason);
}

constexpr Shape<Undelivered> undelivered_shape{"Undelivered", write_undelivered};

void write_outbound(Output& out, const OutboundEvent& it) {
  out("id", std::to_string(it.id));
  out("channel", it.channel);
  out("key", it.key);
  out("payload", it.payload);
  out("body", it.body);
  out("headers", it.headers);
  out("lastFailure", it.last_failure);
}

constexpr Shape<OutboundEvent> outbound_shape{"OutboundEvent", write_outbound};

void write_run(Output& out, const Run& it) {
  out("signalId", it.signal_id);
  out("id", std::to_string(it.id));
  out("definition", it.definition);
  out("state", it.state);
  out("records", it.records);
  out("queued", it.queued);
}

constexpr Shape<Run> run_shape{"Run", write_run};

CorrelateMessage read_message(Input& in) {
  return {.name = in.get("name"),
          .business_key = in.filter("businessKey"),
          .correlation_key = in.filter("correlationKey"),
          .instance = in.filter<InstanceId>("instance"),
          .version_tag = in.filter("versionTag"),
          .variables_equal = in.filter<Variables>("variablesEqual"),
          .local_variables_equal = in.filter<Variables>("localVariablesEqual"),
          .variables = in.get<Variables>("variables"),
          .local_variables = in.get<Variables>("localVariables"),
          .reach = in.get<CorrelateMessage::Reach>("reach"),
          .all = in.flag("all"),
          .time_to_live = in.find<Duration>("timeToLive"),
          .message_id = in.get("messageId"),
          .ordering_key = in.get("orderingKey")};
}

SendSignal read_signal(Input& in) {
  return {.name = in.need("name"),
          .variables = in.get<Variables>("variables"),
          .request_id = in.get("requestId"),
          .ordering_key = in.get("orderingKey")};
}

ReceiveEvent read_event(Input& in) {
  return {.key = in.get("key"),
          .payload = in.get<Variables>("payload"),
          .channel = in.get("channel"),
          .body = in.get("body"),
          .headers = in.get<Variables>("headers"),
          .time_to_live = in.find<Duration>("timeToLive"),
          .request_id = in.get("requestId"),
          .ordering_key = in.get("orderingKey")};
}

template <auto Read>
void deliver(Call& call) {
  answer(call, Read(call.in()), receipt_shape);
}

template <auto Read>
void explain(Call& call) {
  answer(call, Explain<decltype(Read(call.in()))>{Read(call.in())}, explanation_shape);
}

void feed_channel(Call& call) {
  Input& in = call.query();
  answer(call,
         ReceiveEvent{.channel = call.path("key"),
                      .body = call.raw_body(),
                      .headers = in.get<Variables>("headers"),
                      .time_to_live = in.find<Duration>("timeToLive"),
                      .request_id = in.get("requestId"),
                      .ordering_key = in.get("orderingKey")},
         receipt_shape);
}

void evaluate_conditions(Call& call) {
  Input& in = call.in();
  answer(call,
         EvaluateConditions{in.get<Variables>("variables"), in.get("businessKey"),
                            in.get("requestId")},
         receipt_shape);
}

void list_undelivered(Call& call) {
  Input& in = call.in();
  FindUndelivered query{call.is_at("buffered"), in.get("name"), in.get("businessKey")};
  Listing listing{call};
  if (!query.buffered) listing.read_order(in);
  answer_list(call, std::vector{std::move(query)}, undelivered_shape, std::move(listing));
}

void list_outbound(Call& call) {
  answer_list(call, FindOutboundEvents{call.path("key")}, outbound_shape);
}

void list_runs(Call& call) {
  answer_list(call, FindRuns{call.in().get("signalId")}, run_shape);
}

void control_run(Call& call) {
  answer(call,
         ControlRun{call.path("signalId"), call.in().need<RunState>("state"),
                    call.in().get<DefinitionId>("definition")},
         run_shape);
}

void send_record(Call& call) {
  const auto reply = call.replies<RecordResult>(record_shape);
  Input& in = call.in();
  SendRecordAndWait command{{.signal_id = call.path("signalId"),
                             .variables = in.get<Variables>("variables"),
                             .business_key = in.get("businessKey"),
                             .request_id = in.get("requestId"),
                             .ordering_key = in.get("orderingKey")},
                            in.duration_up_to("wait", longest_record_wait)};
  RecordResult result;
  if (command.wait > Duration::zero()) {
    result = co_await call.run(command);
  } else {
    result.receipt = co_await call.run(command.record);
  }
  reply(result);
}

constexpr auto correlation_routes = std::to_array<Route>({
    {"POST /messages", "Correlate a message", deliver<read_message>},
    {"POST /messages/explain", "Say what it would reach, or why nothing", explain<read_message>},
    {"POST /signals", "Broadcast a signal", deliver<read_signal>},
    {"POST /signals/explain", "Say what it would reach, or why nothing", explain<read_signal>},
    {"POST /events", "Send an event by its key, or a body to a channel", deliver<read_event>},
    {"POST /events/explain", "Say what it would reach, or why nothing", explain<read_event>},
    {"POST /channels/{key}/inbound", "Give the request's body to a channel", feed_channel},
    {"LIST /channels/{key}/outbound", "events that wait for a transport", list_outbound},
    {"POST /conditions", "Start the processes whose start conditions hold", evaluate_conditions},
    {"LIST /buffered", "buffered messages and events", list_undelivered},
    {"LIST /unmatched", "the last 1,000 that reached nothing", list_undelivered},
    {"LIST /runs", "the most recent run of each signal ID", list_runs},
    {"PUT /runs/{signalId}", "Start, pause, resume or stop a run", control_run},
    {"POST /runs/{signalId}/records", "Stream a record; with wait, get its result", send_record},
});

}  // namespace

void add_correlation_routes(Router& router) {
  router.add(Dialect::own, "Correlation", correlation_routes);
}

}  // namespace signalbox::server::own
