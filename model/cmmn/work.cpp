#include "model/cmmn/run.hpp"
#include "model/expression/text.hpp"
#include "model/instance/steering.hpp"
#include "model/overloaded.hpp"

#include <string>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

void set_named(const Expression& name, CaseContext& context, Value value) {
  const std::string variable = optional_text(name, context);
  if (!variable.empty()) context.set_variable(context.scope, variable, std::move(value));
}

void set_business_status(const Item& item, CaseContext& context) {
  const std::string status = optional_text(item.business_status, context);
  State& state = context.step.state;
  if (!status.empty()) state.set_note(state.root(), notes::business_status, Value(status));
}

}  // namespace

void Run::work(const Scope& scope) {
  const Item& active = item(scope);
  CaseContext context{*this, scope};
  const auto wait_for = [&](WaitKind kind, std::string name) {
    step_.open_wait(scope, {.kind = kind, .element = scope.element, .name = std::move(name)});
  };
  const auto blocks = [&] { return !active.blocking || rule_holds(active.blocking, scope); };
  const auto done_unless_held = [&] {
    if (!hold(step_, scope)) done(scope);
  };
  if (active.listens && phase_of(scope) != Phase::available) return;
  if (active.name) state_.set_note(scope, notes::name, Value(label_text(active.name, context)));
  if (active.business_status) set_business_status(active, context);
  std::visit(Overloaded{
                 [&](const Stage&) { populate(scope); },
                 [&](const Milestone& milestone) {
                   set_named(milestone.variable, context, true);
                   plan(scope, Move::occur);
                 },
                 [&](const ManualTask& manual) {
                   if (!blocks()) return done_unless_held();
                   manual.task.open(context);
                   if (!active.hooks.empty() && manual.task.assignee) plan(scope, Move::assign);
                 },
                 [&](const JobSpec& job) { job.open(context); },
                 [&](const ExpressionSpec& expression) {
                   if (expression.run(context)) done_unless_held();
                   notice_transients();
                 },
                 [&](const CallSpec& call) {
                   CallOrder order = call.order(context);
                   const bool waits = order.waits = blocks();
                   call.start(context, std::move(order));
                   if (!waits) done(scope);
                 },
                 [&](const SendEventSpec& event) {
                   event.send(context);
                   done_unless_held();
                 },
                 [&](const UserListener&) { wait_for(WaitKind::listener, name_of(plan_, scope)); },
                 [&](const SignalListener& signal) {
                   wait_for(WaitKind::signal, signal.name.text(context));
                 },
                 [&](const TimerSpec& timer) {
                   step_.open_wait(scope, timer.wait(context, scope.element));
                 },
                 [&](const EventSubscriptionSpec& event) { event.subscribe(context); },
                 [](const VariableListener&) {},
                 [](const Page&) {},
             },
             active.work);
}

void Run::done(const Scope& scope) {
  (item(scope).leaves_later ? later_ : moves_).push({&scope, Move::complete});
}

void Run::receive(const Scope& scope, Variables result, Move next) {
  const Item& waiting = item(scope);
  CaseContext context{*this, scope};
  try {
    if (const auto* manual = std::get_if<ManualTask>(&waiting.work)) {
      set_named(manual->completer_variable, context, nullptr);
    }
    if (waiting.maps_result) map_out(waiting.out, result, context);
  } catch (const Error& error) {
    boost::json::array kept;
    kept.emplace_back(static_cast<std::int64_t>(next));
    kept.emplace_back(std::move(result));
    state_.set_note(scope, notes::result, std::move(kept));
    return fail(scope, Move::deliver, error.message());
  }
  if (!waiting.maps_result) context.set_variables(std::move(result));
  notice_transients();
  const bool in_turn = rules_.variables_act_before_completion && !step_.variable_changes.empty();
  const bool later = in_turn || (next == Move::complete && waiting.leaves_later);
  (later ? later_ : moves_).push({&scope, next});
}

void Run::deliver(const Scope& scope) {
  const Value* note = scope.notes.if_contains(notes::result);
  if (note == nullptr) return;
  boost::json::array kept = note->as_array();
  state_.remove_note(scope, notes::result);
  receive(scope, std::move(kept[1].as_object()), static_cast<Move>(kept[0].as_int64()));
}

void Run::tick(const Scope& listener) {
  const Item& repeating = item(listener);
  step_.record(Passage::Kind::completed, listener.element);
  announce(listener, Transition::occur);
  note_completion(listener);
  if (plan_.counts_ended_items) Census::count_ended(state_, listener, repeating, true);
  stir(*listener.parent);
  if (listener.waits.empty() && repeating.entry.empty()) plan(listener, Move::work);
}

void CaseContext::set_variable(const Scope& from, std::string_view name, Value value) {
  const Scope* at = &from;
  while (at->parent != nullptr && !at->variables.contains(name) && !run_.item(*at).aggregates()) {
    at = at->parent;
  }
  step.set_local(*at, name, std::move(value));
}

void CaseContext::set_variables(Variables variables) {
  for (auto& variable : variables) set_variable(scope, variable.key(), std::move(variable.value()));
}

std::optional<Value> CaseContext::call(std::string_view object, std::string_view member,
                                       std::span<const Value> arguments) {
  if (object == Census::name) census_.emplace(run_.case_plan(), scope);
  if (census_ && object.substr(0, object.find('.')) == Census::name) {
    return census_->call(member, arguments);
  }
  std::optional<Value> result;
  if (object == "caseInstance") result = call_on_item(step.state.root(), member, arguments);
  if (object == "planItemInstance" || object == "caseExecution") {
    result = call_on_item(scope, member, arguments);
  }
  if (object == "cmmn" && arguments.empty()) result = call_function(member);
  return result ? std::move(result) : ScopeContext::call(object, member, arguments);
}

std::optional<Value> CaseContext::call_function(std::string_view name) {
  const Item& item = run_.item(scope);
  if (name == "isPlanItemCompleted") {
    return Value(scope.parent != nullptr && scope.parent->notes.contains(notes::completed(item)));
  }
  if (name != "isStageCompletable") return std::nullopt;
  const Scope& stage = item.stage() != nullptr ? scope : *scope.parent;
  // Asked afresh, so that the listener is there before its stage would complete without it.
  if (item.available && stage.parent != nullptr) {
    return Value(run_.is_completable_without(scope));
  }
  return Value(Status::of(stage).completable);
}

std::optional<Value> CaseContext::call_on_item(const Scope& on, std::string_view member,
                                               std::span<const Value> arguments) {
  const Definition& definition = step.definition();
  const ElementLabel& label = definition.elements[on.element];
  const std::string asked = expression::property_of_getter(member);
  if (asked == "name") {
    return Value(on.parent != nullptr ? name_of(definition, on) : definition.name);
  }
  if (asked == "state") return Value(to_string(state_of(on)));
  if (asked == "elementId") return Value(run_.item(on).id);
  if (asked == "planItemDefinitionId") return Value(label.id);
  if (asked == "businessStatus") {
    return value_or_null(step.state.root().notes.if_contains(notes::business_status));
  }
  if (asked == "stageInstanceId") {
    const bool in_stage = on.parent != nullptr && on.parent->parent != nullptr;
    return in_stage ? call_on_scope(*on.parent, "id", {}) : Value{};
  }
  if (member == "completable" || member == "isCompletable") {
    return Value(Status::of(on).completable);
  }
  return call_on_scope(on, member, arguments);
}

}  // namespace signalbox::model::cmmn
