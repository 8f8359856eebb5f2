#include "model/elements/call.hpp"

#include <fmt/core.h>

#include <utility>

namespace signalbox::model {
namespace {

using Binding = CallOrder::Binding;

Binding binding_named(const xml::Element& at, std::string_view name, const Reporter& reporter) {
  if (name == "deployment") return Binding::deployment;
  if (name == "version") return Binding::version;
  if (name == "versionTag") return Binding::version_tag;
  if (name != "latest" && !name.empty()) {
    reporter.problem(at, fmt::format("expected the binding latest, deployment, version or "
                                     "versionTag, found \"{}\"",
                                     name));
  }
  return Binding::latest;
}

void check_argument(const CallSpec& call, const xml::Element& at, const Reporter& reporter) {
  const bool needed = call.binding == Binding::version || call.binding == Binding::version_tag;
  if (needed && !call.argument) {
    reporter.problem(at, "expected the version or tag that the binding asks for, found none");
  }
}

void read_binding(CallSpec& call, const xml::Element& element, const Reporter& reporter) {
  for (const std::string prefix : {"calledElement", "process", "case"}) {
    const auto binding = element.vendor_attribute(prefix + "Binding");
    if (!binding) continue;
    call.binding = binding_named(element, *binding, reporter);
    const char* suffix = call.binding == Binding::version_tag ? "VersionTag" : "Version";
    call.argument = reporter.juel(element, element.vendor_attribute(prefix + suffix));
    check_argument(call, element, reporter);
  }
  if (is_true(element.vendor_attribute("sameDeployment"))) {
    call.binding = Binding::deployment_else_latest;
  }
  if (element.vendor_attribute("calledElementType") == "id") call.binding = Binding::id;
}

}  // namespace

CallOrder CallSpec::order(ScopeContext& context) const {
  return {.kind = kind,
          .key = key.text(context),
          .binding = binding,
          .argument = optional_text(argument, context),
          .business_key = inherits_business_key && !business_key
                              ? context.step.state.header.business_key
                              : optional_text(business_key, context),
          .variables = map_in(in, context)};
}

void CallSpec::start(ScopeContext& context, CallOrder order, std::uint32_t purpose) const {
  const std::string variable = order.waits ? optional_text(id_variable, context) : std::string{};
  context.step.call(context.scope, context.element, std::move(order), purpose);
  if (variable.empty()) return;
  const InstanceId callee = std::get<CallDetails>(context.scope.waits.back().details).callee;
  context.set_variable(context.scope, variable, Value(to_string(callee)));
}

CallSpec read_call(const xml::Element& element, DefinitionKind kind, Expression key,
                   const Reporter& reporter) {
  CallSpec call{.kind = kind,
                .key = std::move(key),
                .business_key = reporter.juel(element, element.vendor_attribute("businessKey")),
                .inherits_business_key = is_true(element.vendor_attribute("inheritBusinessKey")),
                .id_variable = reporter.juel(element, element.vendor_attribute("idVariableName")),
                .in = read_mappings(element, "in", reporter),
                .out = read_mappings(element, "out", reporter)};
  read_binding(call, element, reporter);
  if (!call.business_key) call.business_key = read_mapped_business_key(element, reporter);
  if (is_true(element.vendor_attribute("inheritVariables")))
    call.in.insert(call.in.begin(), Mapping{});
  if (is_true(element.vendor_attribute("useLocalScopeForOutParameters"))) {
    for (Mapping& mapping : call.out) mapping.local = true;
  }
  return call;
}

CallSpec read_zeebe_call(const xml::Element& called, const Reporter& reporter) {
  CallSpec call{
      .key = reporter.feel_or_text(called, reporter.required(called, "processId")),
      .binding = binding_named(called, called.attribute("bindingType").value_or(""), reporter),
      .argument = reporter.feel_or_text(called, called.attribute("versionTag"))};
  check_argument(call, called, reporter);
  call.in.push_back({.local = !is_true(called.attribute("propagateAllParentVariables"), true)});
  if (is_true(called.attribute("propagateAllChildVariables"), true)) call.out.emplace_back();
  return call;
}

}  // namespace signalbox::model
