#include "model/elements/scope_context.hpp"

#include "model/elements/user_task.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <charconv>

namespace signalbox::model {
namespace {

Value text_or_null(std::string_view text) {
  return text.empty() ? Value{} : Value(text);
}

std::optional<Value> access_variable(Step& step, const Scope& on, std::string_view member,
                                     const std::string& name) {
  if (member == "getVariable") return value_or_null(step.variable(on, name));
  if (member == "getVariableLocal") return value_or_null(on.variables.if_contains(name));
  if (member == "getTransientVariable") return value_or_null(step.transients.if_contains(name));
  if (member == "hasVariable") return Value(step.variable(on, name) != nullptr);
  if (member == "hasVariableLocal") return Value(on.variables.contains(name));
  if (member == "removeVariable") {
    step.remove_variable(on, name);
  } else if (member == "removeVariableLocal") {
    if (on.variables.contains(name)) step.remove_variable(on, name);
  } else if (member == "removeTransientVariable") {
    step.transients.erase(name);
  } else {
    return std::nullopt;
  }
  return Value{};
}

std::optional<Value> assign_variable(ScopeContext& context, const Scope& on,
                                     std::string_view member, const std::string& name,
                                     const Value& value) {
  Step& step = context.step;
  if (member == "setVariable") {
    context.set_variable(on, name, value);
  } else if (member == "setVariableLocal") {
    step.set_local(on, name, value);
  } else if (member == "setTransientVariable" || member == "setTransientVariableLocal") {
    step.set_transient(name, value);
  } else {
    return std::nullopt;
  }
  return Value{};
}

}  // namespace

const Value* ScopeContext::variable(std::string_view name) const {
  if (const Value* found = step.variable(scope, name)) return found;
  static const Value nobody;
  if (name == "authenticatedUserId") return &nobody;
  const std::string& business_key = step.state.header.business_key;
  if (name != "businessKey" || business_key.empty()) return nullptr;
  if (business_key_.is_null()) business_key_ = business_key;
  return &business_key_;
}

std::optional<Value> ScopeContext::call(std::string_view object, std::string_view member,
                                        std::span<const Value> arguments) {
  if (object == "execution" || object == "task.execution" || object == "variableContainer") {
    return call_on_scope(scope, member, arguments);
  }
  if (object == "execution.processInstance")
    return call_on_scope(step.state.root(), member, arguments);
  if (object == "task") {
    auto answer = call_on_task(step, scope, expression::property_of_getter(member), arguments);
    return answer ? answer : call_on_scope(scope, member, arguments);
  }
  auto answer = call_host(step.environment.functions, object, member, arguments);
  const bool asks_for_user =
      object.empty() && (member == "currentUser" || member == "currentUserGroups");
  if (!answer && asks_for_user) answer.emplace();
  return answer;
}

std::optional<Value> ScopeContext::call_on_scope(const Scope& on, std::string_view member,
                                                 std::span<const Value> arguments) {
  if (arguments.empty()) return property(on, expression::property_of_getter(member));
  if (member == "setVariables" && arguments[0].is_object()) {
    for (const auto& entry : arguments[0].get_object())
      set_variable(on, entry.key(), entry.value());
    return Value{};
  }
  const std::string name = to_text(arguments[0]);
  // A further argument is the peers' hint on how to fetch or deserialise.
  if (member.starts_with("set") && arguments.size() > 1) {
    return assign_variable(*this, on, member, name, arguments[1]);
  }
  return access_variable(step, on, member, name);
}

std::optional<Value> ScopeContext::property(const Scope& on, std::string_view name) const {
  const Header& header = step.state.header;
  const ElementLabel& label = step.definition().elements[&on == &scope ? element : on.element];
  if (name == "id" && on.parent != nullptr) {
    return Value(to_string(ExecutionId{header.id, on.number}));
  }
  if (name == "id" || name == "processInstanceId" || name == "caseInstanceId") {
    return Value(to_string(header.id));
  }
  if (name == "businessKey" || name.ends_with("BusinessKey")) {
    return text_or_null(header.business_key);
  }
  if (name == "processDefinitionId" || name == "caseDefinitionId") {
    return Value(to_string(header.definition));
  }
  if (name == "processDefinitionKey" || name == "caseDefinitionKey") {
    return Value(step.definition().key);
  }
  if (name == "activityId" || name == "currentActivityId") return Value(label.id);
  if (name == "activityName" || name == "currentActivityName") return text_or_null(label.name);
  if (name == "variables") return Value(visible_variables(on));
  if (name == "variablesLocal") return Value(on.variables);
  if (name == "tenantId") return Value{};
  return std::nullopt;
}

const Value* OverlayContext::variable(std::string_view name) const {
  const Value* found = values_.if_contains(name);
  return found != nullptr || below_ == Below::hidden ? found : base_.variable(name);
}

std::optional<Value> OverlayContext::call(std::string_view object, std::string_view member,
                                          std::span<const Value> arguments) {
  const bool own = object == "execution" || object == "caseInstance" || object == "caseExecution";
  if (own && !arguments.empty()) {
    if (member == "getVariable") return value_or_null(variable(to_text(arguments[0])));
    if (member == "hasVariable") return Value(variable(to_text(arguments[0])) != nullptr);
  }
  return base_.call(object, member, arguments);
}

std::string optional_text(const Expression& expression, Context& context) {
  if (!expression) return {};
  Value scratch;
  const Value& value = paid_for(expression.view(context, scratch), context);
  return value.is_null() ? std::string{} : to_text(value);
}

std::int64_t whole_number(const Expression& expression, Context& context, std::string_view what) {
  const std::string text = to_text(expression.evaluate(context));
  std::int64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, number);
  if (fault != std::errc{} || stop != end) {
    throw refusal(ErrorCode::invalid_argument, "expected a whole number as {}, found {}", what,
                  excerpt(text));
  }
  return number;
}

}  // namespace signalbox::model
