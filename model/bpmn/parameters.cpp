#include "model/bpmn/families.hpp"

#include <utility>

namespace signalbox::model::bpmn {
namespace {

Value value_of(const Parameter& parameter, Context& context) {
  if (parameter.shape == Parameter::Shape::value) return parameter.value.evaluate(context);
  if (parameter.shape == Parameter::Shape::list) {
    boost::json::array list;
    for (const Parameter& part : parameter.parts) list.push_back(value_of(part, context));
    return list;
  }
  Variables map;
  for (const Parameter& part : parameter.parts) {
    Value value = value_of(part, context);
    map[part.key.text(context)] = std::move(value);
  }
  return map;
}

/// The parameter's variable with its value in place. `before` is what that variable holds now.
Value variable_from(const Parameter& parameter, Context& context, const Value* before) {
  if (parameter.path.empty()) return value_of(parameter, context);
  Value whole = before != nullptr ? paid_for(*before, context) : Value{};
  Value* place = &whole;
  for (const std::string& member : parameter.path) {
    if (!place->is_object()) place->emplace_object();
    place = &place->get_object()[member];
  }
  *place = value_of(parameter, context);
  return whole;
}

/// True if it is done, and false if it has opened a job.
bool run_listener(const Listener& listener, ScopeContext& context, std::uint32_t purpose) {
  if (const auto* expression = std::get_if<ExpressionSpec>(&listener.action)) {
    return expression->run(context, purpose);
  }
  std::get<JobSpec>(listener.action).open(context, purpose);
  return false;
}

void notify(Run& run, const Scope& scope, std::uint32_t index) {
  const Scope& aside = run.open(scope, scope.element, Phase::aside);
  try {
    listen_aside(run, aside, index);
  } catch (const Error& error) {
    run.stall({&aside, aside.element, Stage::listen_aside, index}, error);
  }
  if (aside.closed) return;
  // The job or incident outlives the element, with the local variables that it saw.
  for (const auto& local : scope.variables)
    run.state.set_variable(aside, local.key(), local.value());
  run.state.move_scope(aside, run.state.root(), aside.element);
}

/// Null if that listener is of another kind, or a migration has taken it away.
const Listener* timeout_listener(const Run& run, const Scope& task, std::uint32_t index) {
  const std::vector<Listener>& listeners = run.node(task).listeners;
  if (index >= listeners.size()) return nullptr;
  return listeners[index].moment == Listener::Moment::timeout ? &listeners[index] : nullptr;
}

}  // namespace

void map_inputs(Run& run, const Scope& scope) {
  const Node& node = run.node(scope);
  if (node.data.empty() && node.inputs.empty()) return;
  ScopeContext context{run.step, scope};
  for (const Parameter& object : node.data) {
    if (scope.variables.contains(object.name)) continue;
    run.step.set_local(scope, object.name, value_of(object, context));
  }
  for (const Parameter& input : node.inputs) {
    run.step.set_local(scope, input.name,
                       variable_from(input, context, scope.variables.if_contains(input.name)));
  }
}

void map_outputs(Run& run, const Scope& scope) {
  if (scope.parent == nullptr) return;
  ScopeContext context{run.step, scope};
  const Scope& outer = is_iteration(scope) ? scope : *scope.parent;
  // Later outputs see earlier ones, but none is set unless all can be: a retry starts afresh.
  Variables mapped;
  OverlayContext so_far{context, mapped, OverlayContext::Below::visible};
  for (const Parameter& output : run.node(scope).outputs) {
    const Value* before = mapped.if_contains(output.name);
    if (before == nullptr) before = run.step.variable(outer, output.name);
    Value value = variable_from(output, so_far, before);
    mapped[output.name] = std::move(value);
  }
  run.step.set_variables(outer, std::move(mapped));
}

bool run_listeners(Run& run, const Scope& scope, Stage stage, std::uint32_t index) {
  const std::vector<Listener>& listeners = run.node(scope).listeners;
  if (index >= listeners.size()) return true;
  const auto moment =
      stage == Stage::start_listeners ? Listener::Moment::start : Listener::Moment::end;
  ScopeContext context{run.step, scope};
  if (listeners[index].moment != moment ||
      run_listener(listeners[index], context, purpose_of(stage, index))) {
    run.then(scope, stage, index + 1);
  }
  return false;
}

void notify_listeners(Run& run, const Scope& scope, Listener::Moment moment) {
  const std::vector<Listener>& listeners = run.node(scope).listeners;
  for (std::uint32_t index = 0; index < listeners.size(); ++index) {
    if (listeners[index].moment == moment) notify(run, scope, index);
  }
}

void time_listener(Run& run, const Scope& task, std::uint32_t index) {
  const Listener* listener = timeout_listener(run, task, index);
  if (listener == nullptr) return;
  ScopeContext context{run.step, task};
  try {
    run.step.open_wait(
        task, listener->timer.wait(context, task.element, purpose_of(Stage::time_listener, index)));
  } catch (const Error& error) {
    run.stall({&task, task.element, Stage::time_listener, index}, error);
  }
}

void time_out(Run& run, const OpenWait& timer) {
  const Scope& task = *timer.scope;
  const std::uint32_t index = index_of(timer.purpose);
  if (timeout_listener(run, task, index) == nullptr) return run.state.close_wait(timer);
  run.step.repeat_timer(timer);
  notify(run, task, index);
}

void stop_timeouts(Run& run, const Scope& task) {
  std::vector<const OpenWait*> timers;
  for (const OpenWait& wait : task.waits) {
    if (stage_of(wait.purpose) == Stage::time_listener) timers.push_back(&wait);
  }
  for (const OpenWait* timer : timers) run.state.close_wait(*timer);
}

void listen_aside(Run& run, const Scope& aside, std::uint32_t index) {
  const std::vector<Listener>& listeners = run.node(aside).listeners;
  if (index < listeners.size()) {
    const bool in_element = listeners[index].is_inline() && aside.parent->element == aside.element;
    ScopeContext context{run.step, in_element ? *aside.parent : aside};
    if (!run_listener(listeners[index], context, purpose_of(Stage::listen_aside, index))) return;
  }
  run.state.close_scope(aside);
  if (aside.parent->parent == nullptr) run.plan(*aside.parent, Stage::settle);
}

}  // namespace signalbox::model::bpmn
