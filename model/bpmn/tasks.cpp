#include "model/bpmn/families.hpp"
#include "model/encoding.hpp"
#include "model/instance/steering.hpp"
#include "model/refusal.hpp"

#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// Each operator does one kind of work, and says whether it is done.
struct Worker {
  Run& run;
  ScopeContext& context;

  [[nodiscard]] const Node& node() const { return run.node(context.element); }

  bool operator()(const Pass& /*pass*/) const { return true; }
  bool operator()(const Contain& /*contain*/) const { return false; }
  bool operator()(const AdHoc& /*ad_hoc*/) const { return false; }

  bool operator()(const Await& /*await*/) const {
    subscribe(context, node().cause);
    return false;
  }

  bool operator()(const Race& /*race*/) const {
    arm(run, context.scope, contenders(run.process, node()));
    return false;
  }

  bool operator()(const UserTaskSpec& task) const {
    task.open(context);
    if (node().listeners.empty()) return false;
    notify_listeners(run, context.scope, Listener::Moment::creation);
    if (!std::get<TaskDetails>(context.scope.waits.back().details).assignee.empty()) {
      notify_listeners(run, context.scope, Listener::Moment::assignment);
    }
    for (std::uint32_t index = 0; index < node().listeners.size(); ++index) {
      time_listener(run, context.scope, index);
    }
    return false;
  }

  bool operator()(const Job& job) const {
    job.spec.open(context);
    return false;
  }

  bool operator()(const ExpressionSpec& expression) const {
    if (!expression.run(context)) return false;
    if (node().lingers) subscribe(context, {});
    return !node().lingers;
  }

  bool operator()(const CallSpec& call) const {
    CallOrder order = call.order(context);
    order.notes = notes_for_callee(run, context.scope);
    call.start(context, std::move(order));
    return false;
  }

  bool operator()(const CallBySignalId& call) const {
    run.step.call_signal_id(context.scope, context.element, call.signal_id.text(context),
                            call.synchronous);
    return !call.synchronous;
  }

  bool operator()(const SendEventSpec& event) const {
    if (!event.reply) {
      event.send(context);
      return true;
    }
    // Subscribing comes first, as it can be taken back and sending cannot.
    event.reply->subscribe(context);
    try {
      event.send(context);
    } catch (const Error&) {
      run.state.close_wait(context.scope.waits.back());
      throw;
    }
    return false;
  }

  bool operator()(const SendMessage& send) const {
    run.step.throw_message(context.element, send.message.name.text(context),
                           send.message.key ? send.message.key.text(context) : std::string{},
                           map_in(send.in, context));
    return true;
  }

  bool operator()(const SendSignal& send) const {
    run.step.throw_signal(
        {.name = send.signal.name.text(context),
         .variables = map_in(send.in, context),
         .business_key = optional_text(send.business_key, context),
         .confined_to = send.signal.confined ? run.state.header.id : InstanceId{}});
    return true;
  }

  bool operator()(const Throw& thrown) const {
    Raise raise{.kind = thrown.kind,
                .code = optional_text(thrown.code, context),
                .message = optional_text(thrown.message, context),
                .variables = map_in(thrown.data, context)};
    const Value* mapped = raise.variables.if_contains("errorMessage");
    if (mapped != nullptr && !mapped->is_null()) raise.message = to_text(*mapped);
    export_early();
    return throw_from(run, context.scope, raise);
  }

  bool operator()(const Terminate& termination) const {
    export_early();
    complete(run, context.scope);
    terminate(run, *context.scope.parent, termination.reach);
    return false;
  }

  bool operator()(const Compensate& order) const { return compensate(run, context.scope, order); }

  bool operator()(const CancelTransaction& /*cancel*/) const {
    export_early();
    cancel_transaction(run, context.scope);
    return false;
  }

  /// For an end event that the token does not leave in the usual way.
  void export_early() const {
    if (node().exports) export_result(run, context.scope);
  }
};

/// What Camunda's error expressions see: a job's result, and its failure as `externalTask`.
class FailureContext final : public OverlayContext {
 public:
  FailureContext(Context& base, const Variables& result, std::string_view message)
      : OverlayContext{base, result, Below::visible}, message_{message} {}

  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override {
    if (object == "externalTask" && (member == "errorMessage" || member == "getErrorMessage")) {
      return message_.empty() ? Value{} : Value(message_);
    }
    if (object == "externalTask" && (member == "errorDetails" || member == "getErrorDetails")) {
      return Value{};
    }
    return OverlayContext::call(object, member, arguments);
  }

 private:
  std::string_view message_;
};

/// The mappings that say what is kept of the node's result; null if all of it is.
const std::vector<Mapping>* result_mappings(const Node& node) {
  if (const auto* call = std::get_if<CallSpec>(&node.work)) return &call->out;
  if (const auto* event = std::get_if<EventSubscriptionSpec>(&node.cause)) return &event->out;
  if (const auto* thrown = std::get_if<OnThrow>(&node.cause)) return &thrown->out;
  if (!node.payload.empty()) return &node.payload;
  const auto* send = std::get_if<SendEventSpec>(&node.work);
  if (send != nullptr && send->reply) return &send->reply->out;
  const auto* job = std::get_if<Job>(&node.work);
  return job != nullptr && !job->out.empty() ? &job->out : nullptr;
}

}  // namespace

bool do_work(Run& run, ScopeContext& context) {
  if (!std::visit(Worker{run, context}, run.node(context.element).work)) return false;
  return context.scope.element != context.element || !hold(run.step, context.scope);
}

std::optional<Raise> failure_in(Run& run, const Scope& scope, const Variables& result,
                                std::string_view message) {
  const auto* job = std::get_if<Job>(&run.node(scope).work);
  if (job == nullptr || job->failures.empty()) return std::nullopt;
  ScopeContext context{run.step, scope};
  FailureContext with_result{context, result, message};
  for (const Job::Failure& failure : job->failures) {
    if (failure.when.evaluate(with_result) != Value(true)) continue;
    return Raise{.code = failure.code, .message = optional_text(failure.message, with_result)};
  }
  return std::nullopt;
}

bool keep_result(Run& run, const Scope& scope, Variables& result) {
  const Node& node = run.node(scope);
  ScopeContext context{run.step, scope};
  if (const std::optional<Raise> failure = failure_in(run, scope, result)) {
    run.step.set_variables(scope, result);
    return throw_from(run, scope, *failure);
  }
  if (run.process.rules.outputs_filter_results && !node.outputs.empty()) {
    for (auto& entry : result) run.step.set_local(scope, entry.key(), std::move(entry.value()));
  } else if (const std::vector<Mapping>* mappings = result_mappings(node)) {
    map_out(*mappings, result, context);
  } else {
    run.step.set_variables(scope, std::move(result));
  }
  return true;
}

void export_result(Run& run, const Scope& scope) {
  const Export& exports = *run.node(scope).exports;
  ScopeContext context{run.step, scope};
  Value scratch;
  const Value& records = exports.records.view(context, scratch);
  const boost::json::array* list = records.if_array();
  const bool none = records.is_null() || (list != nullptr && list->empty());
  if (!none && (list == nullptr || !list->front().is_object())) {
    throw refusal(ErrorCode::invalid_argument, "expected a list of objects from {}, found {}",
                  exports.records.source(), excerpt(to_json(records)));
  }
  run.step.export_result(scope, exports.includes_original,
                         none ? Variables{} : list->front().get_object());
}

}  // namespace signalbox::model::bpmn
