#include "model/bpmn/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view definition_suffix = "EventDefinition";

/// The element that the attribute refers to. A reference to nothing is a problem.
const xml::Element* referred(const Site& site, const xml::Element& carrier, std::string_view type) {
  const std::string_view reference = carrier.attribute(fmt::format("{}Ref", type)).value_or("");
  const xml::Element* found = site.source.find(reference);
  if (found != nullptr && found->name == type) return found;
  if (!reference.empty()) {
    site.reporter.problem(carrier,
                          fmt::format("expected the id of a <{}>, found '{}'", type, reference));
  }
  return nullptr;
}

std::string_view name_or_id(const xml::Element& element) {
  const std::string_view name = element.attribute("name").value_or("");
  return name.empty() ? element.attribute("id").value_or("") : name;
}

const xml::Element* message_named_by(const Source& source, const xml::Element* element) {
  if (element == nullptr) return nullptr;
  const xml::Element* definition = element->child("messageEventDefinition");
  return source.find(
      (definition != nullptr ? definition : element)->attribute("messageRef").value_or(""));
}

/// What the two ends of a message flow agree on: a message that the flow or either end names, or
/// else the receiver itself.
const xml::Element* message_by_flow(const Site& site) {
  for (const xml::Element* flow : site.source.message_flows(site.element)) {
    const xml::Element* from = site.source.find(flow->attribute("sourceRef").value_or(""));
    const xml::Element* to = site.source.find(flow->attribute("targetRef").value_or(""));
    for (const xml::Element* part : {to, from, flow}) {
      if (const xml::Element* message = message_named_by(site.source, part)) return message;
    }
    if (to->name == "receiveTask" || to->child("messageEventDefinition") != nullptr) return to;
  }
  return nullptr;
}

std::optional<OnMessage> read_message(const Site& site, const xml::Element& carrier) {
  const xml::Element* message = referred(site, carrier, "message");
  if (message == nullptr) {
    if (auto name = site.name(carrier, carrier.vendor_attribute("messageExpression"))) {
      return OnMessage{std::move(name)};
    }
    if (!carrier.attribute("messageRef").value_or("").empty()) return OnMessage{};
    message = message_by_flow(site);
  }
  if (message == nullptr) return std::nullopt;
  if (message->name != "message") return OnMessage{literal(message->attribute("id").value_or(""))};
  const std::string_view name = name_or_id(*message);
  OnMessage cause{site.speaks(Dialect::flowable) ? literal(name) : site.name(*message, name)};
  if (const auto* subscription = message->extension("subscription", {xml::Namespace::zeebe})) {
    cause.key =
        site.reporter.feel_or_text(*subscription, subscription->attribute("correlationKey"));
  }
  return cause;
}

OnSignal read_signal(const Site& site, const xml::Element& definition) {
  if (const xml::Element* signal = referred(site, definition, "signal")) {
    return {site.name(*signal, name_or_id(*signal)),
            signal->vendor_attribute("scope") == "processInstance"};
  }
  const OptionalText computed = definition.vendor_attribute("signalExpression");
  if (!computed && definition.attribute("signalRef").value_or("").empty()) {
    site.problem("expected a signalRef that names its signal, found none");
  }
  return {site.name(definition, computed)};
}

/// The code of the error or escalation. A reference to none that is declared is the code itself.
std::string_view code_of(const Site& site, const xml::Element& definition, std::string_view type) {
  const std::string_view reference = definition.attribute(fmt::format("{}Ref", type)).value_or("");
  const xml::Element* declared = site.source.find(reference);
  if (declared == nullptr || declared->name != type) return reference;
  return declared->attribute(fmt::format("{}Code", type)).value_or("");
}

Raise::Kind kind_named(std::string_view type) {
  return type == "error" ? Raise::Kind::error : Raise::Kind::escalation;
}

OnThrow read_catch(const Site& site, const xml::Element& definition, std::string_view type) {
  OnThrow cause{kind_named(type), std::string{code_of(site, definition, type)},
                read_mappings(site.element, "in", site.reporter)};
  const auto keep = [&](std::string source, std::string_view attribute) -> Mapping* {
    const std::string_view variable = definition.vendor_attribute(attribute).value_or("");
    if (variable.empty()) return nullptr;
    return &cause.out.emplace_back(
        Mapping{.source = std::move(source), .target = literal(variable)});
  };
  keep("errorCode", "errorCodeVariable");
  keep("errorCode", "escalationCodeVariable");
  keep("errorMessage", "errorMessageVariable");
  if (Mapping* code = keep("errorCode", "errorVariableName")) {
    code->transient = is_true(definition.vendor_attribute("errorVariableTransient"), true);
    code->local = is_true(definition.vendor_attribute("errorVariableLocalScope"), true);
  }
  return cause;
}

Throw read_throw(const Site& site, const xml::Element& definition, std::string_view type) {
  const std::string_view reference = definition.attribute(fmt::format("{}Ref", type)).value_or("");
  const std::string_view code = code_of(site, definition, type);
  const xml::Element* declared = site.source.find(reference);
  return {kind_named(type), site.name(definition, code.empty() ? reference : code),
          declared != nullptr ? site.reporter.label(declared->vendor_attribute("errorMessage"))
                              : Expression{},
          read_mappings(site.element, "out", site.reporter)};
}

/// `kinds` names the changes that count, such as `create, update`; with none named, all do.
OnChange on_change(Expression condition, OptionalText variable, std::string_view kinds) {
  const auto counts = [&](std::string_view kind) {
    return kinds.empty() || kinds == "all" || kinds.find(kind) != std::string_view::npos;
  };
  return {std::move(condition), std::string{variable.value_or("")}, counts("create"),
          counts("update"), counts("delete")};
}

OnChange read_conditional(const Site& site, const xml::Element& definition) {
  const xml::Element* condition = definition.child("condition");
  if (text_of(condition).value_or("").empty()) site.problem("expected a condition, found none");
  return on_change(site.condition(condition), definition.vendor_attribute("variableName"),
                   definition.vendor_attribute("variableEvents").value_or(""));
}

/// The causes that Flowable writes as extensions.
Cause read_extension_cause(const Site& site) {
  if (auto event = read_event_subscription(site.element, site.reporter)) return std::move(*event);
  const xml::Element* listener = vendor_extension(site.element, "variableListenerEventDefinition");
  if (listener == nullptr) return {};
  site.process.listens_to_variables = true;
  return on_change({}, site.reporter.required(*listener, "variableName"),
                   listener->attribute("variableChangeType").value_or(""));
}

Cause read_cause(const Site& site, const xml::Element& definition, std::string_view type) {
  if (type == "timer") return read_timer_definition(site, definition);
  if (type == "error" || type == "escalation") return read_catch(site, definition, type);
  if (type == "conditional") return read_conditional(site, definition);
  if (type == "cancel") return OnCancel{};
  if (type == "compensate") return OnCompensation{};
  if (type == "signal") {
    OnSignal signal = read_signal(site, definition);
    site.mention(Mention::Kind::catches_signal, signal.name);
    return signal;
  }
  const std::optional<OnMessage> message = read_message(site, definition);
  if (!message) site.problem("expected a messageRef that names its message, found none");
  if (message) site.mention(Mention::Kind::catches_message, message->name);
  return message.value_or(OnMessage{});
}

Compensate read_compensate(const Site& site, const xml::Element& definition) {
  site.process.compensates = true;
  // Camunda always waits and Flowable never does, whatever the model says.
  Compensate order{.waits = site.speaks(Dialect::specification)
                                ? is_true(definition.attribute("waitForCompletion"), true)
                                : !site.speaks(Dialect::flowable)};
  const std::string_view reference = definition.attribute("activityRef").value_or("");
  order.activity = site.node_named(reference);
  if (!order.activity && !reference.empty()) {
    site.problem(fmt::format("expected an activity to compensate, found '{}'", reference));
  }
  return order;
}

Work read_result(const Site& site, const xml::Element& definition, std::string_view type) {
  if (type == "error" || type == "escalation") return read_throw(site, definition, type);
  if (type == "compensate") return read_compensate(site, definition);
  if (type == "terminate") {
    if (is_true(definition.vendor_attribute("terminateAll")))
      return Terminate{Terminate::Reach::callers};
    const bool loop = is_true(definition.vendor_attribute("terminateMultiInstance"));
    return Terminate{loop ? Terminate::Reach::multi_instance : Terminate::Reach::scope};
  }
  if (type == "cancel") {
    site.process.compensates = true;
    if (site.process.elements[site.node().parent].type != "transaction") {
      site.problem("expected a cancel end event inside a transaction, found it outside one");
    }
    return CancelTransaction{};
  }
  if (type == "signal") {
    SendSignal send{read_signal(site, definition), read_mappings(definition, "in", site.reporter),
                    read_mapped_business_key(definition, site.reporter)};
    for (Mapping& in : read_mappings(site.element, "out", site.reporter))
      send.in.push_back(std::move(in));
    if (site.speaks(Dialect::zeebe)) send.in.push_back({.local = true});
    site.mention(Mention::Kind::throws_signal, send.signal.name);
    return send;
  }
  if (std::optional<Work> send = read_send(site, definition)) return std::move(*send);
  site.reporter.warning(site.element,
                        "names no message and no implementation, so it sends nothing");
  return Pass{};
}

/// The event definitions that the specification allows in the event's position.
std::string_view allowed_definitions(const Site& site) {
  const std::string& type = site.element.name;
  if (type == "endEvent")
    return "message, signal, error, escalation, compensate, cancel, terminate";
  if (type == "intermediateThrowEvent") return "message, signal, escalation, compensate, link";
  if (type == "intermediateCatchEvent") return "message, signal, timer, conditional, link";
  if (type == "boundaryEvent") {
    return "message, signal, timer, conditional, error, escalation, compensate, cancel";
  }
  const ElementIndex parent = site.node().parent;
  if (site.process.nodes[parent].role == Node::Role::event_sub_process) {
    return "message, signal, timer, conditional, error, escalation, compensate";
  }
  return parent == 0 ? "message, signal, timer, conditional" : "none";
}

/// Its event definitions, with null for a reference to none.
std::vector<const xml::Element*> definitions_of(const Site& site) {
  std::vector<const xml::Element*> definitions;
  for (const xml::Element& child : site.element.children) {
    if (child.space != xml::Namespace::bpmn) continue;
    if (child.name.ends_with(definition_suffix)) definitions.push_back(&child);
    if (child.name != "eventDefinitionRef") continue;
    const xml::Element* found = site.source.find(child.text);
    const bool fits = found != nullptr && found->name.ends_with(definition_suffix);
    definitions.push_back(fits ? found : nullptr);
  }
  return definitions;
}

const xml::Element* only_definition(const Site& site) {
  const std::vector<const xml::Element*> definitions = definitions_of(site);
  if (definitions.empty()) return nullptr;
  if (definitions.size() > 1) {
    site.problem(fmt::format("expected one event definition, found {}; use an event for each",
                             definitions.size()));
  } else if (definitions.front() == nullptr) {
    site.problem("expected its eventDefinitionRef to name an event definition, found none");
  }
  return definitions.front();
}

void read_definition(const Site& site, bool throws) {
  Node& node = site.node();
  const xml::Element* definition = only_definition(site);
  if (definition == nullptr) {
    if (!throws) node.cause = read_extension_cause(site);
    return;
  }
  const std::string type =
      definition->name.substr(0, definition->name.size() - definition_suffix.size());
  if (std::ranges::count(split_list(allowed_definitions(site)), type) == 0) {
    site.problem(fmt::format("expected one of these event definitions here: {}; found {}",
                             allowed_definitions(site), type));
  } else if (type == "link") {
    return;  // It becomes a flow.
  } else if (throws) {
    node.work = read_result(site, *definition, type);
  } else {
    node.cause = read_cause(site, *definition, type);
    const bool starts_instance = node.role == Node::Role::start && node.parent == 0;
    if (site.speaks(Dialect::flowable) && !starts_instance && !node.catches<OnThrow>()) {
      node.payload = read_mappings(site.element, "in", site.reporter);
    }
  }
}

bool interrupts(const Site& site) {
  const auto* thrown = std::get_if<OnThrow>(&site.node().cause);
  if (thrown != nullptr && thrown->kind == Raise::Kind::error) return true;
  if (site.node().catches<OnCancel>()) return true;
  // Flowable starts an escalation's event sub-process beside the rest, whatever the model says.
  if (thrown != nullptr && site.speaks(Dialect::flowable) && site.node().role == Node::Role::start)
    return false;
  const bool boundary = site.node().role == Node::Role::boundary;
  return is_true(site.element.attribute(boundary ? "cancelActivity" : "isInterrupting"), true);
}

}  // namespace

TimerSpec read_timer_definition(const Site& site, const xml::Element& definition) {
  const TimerKind cycle =
      site.speaks(Dialect::flowable) ? TimerKind::flowable_cycle : TimerKind::cycle;
  for (const auto& [name, kind] :
       {std::pair{"timeDate", TimerKind::date}, std::pair{"timeCycle", cycle},
        std::pair{"timeDuration", TimerKind::duration}}) {
    const xml::Element* time = definition.child(name);
    if (time != nullptr && !time->text.empty()) {
      return read_timer(*time, kind, site.value(time), site.reporter, site.speaks(Dialect::zeebe));
    }
  }
  site.problem("expected a timeDate, timeDuration or timeCycle, found none");
  return {};
}

void read_event(const Site& site) {
  Node& node = site.node();
  const std::string& type = site.element.name;
  constexpr std::array known{"startEvent"sv, "endEvent"sv, "boundaryEvent"sv,
                             "intermediateCatchEvent"sv, "intermediateThrowEvent"sv};
  if (std::ranges::count(known, type) == 0) {
    return site.problem(fmt::format("expected a supported element, found <{}>", type));
  }
  if (type == "startEvent") node.role = Node::Role::start;
  if (type == "boundaryEvent") node.role = Node::Role::boundary;
  read_definition(site, type == "endEvent" || type == "intermediateThrowEvent");
  node.interrupting = interrupts(site);
  const bool has_cause = !node.catches<std::monostate>();
  if (type == "intermediateCatchEvent" && has_cause) node.work = Await{};
  const bool needs_cause = type == "boundaryEvent" || type == "intermediateCatchEvent" ||
                           (type == "startEvent" &&
                            site.process.nodes[node.parent].role == Node::Role::event_sub_process);
  if (needs_cause && !has_cause && definitions_of(site).empty()) {
    site.problem("expected an event definition that says what it catches, found none");
  }
}

std::optional<std::string_view> link_name(const Site& site) {
  for (const xml::Element* definition : definitions_of(site)) {
    if (definition == nullptr || definition->name != "linkEventDefinition") continue;
    const std::string_view name = definition->attribute("name").value_or("");
    return name.empty() ? site.element.attribute("name").value_or("") : name;
  }
  return std::nullopt;
}

void read_receive_task(const Site& site) {
  Cause& cause = site.node().cause;
  if (auto event = read_event_subscription(site.element, site.reporter)) {
    cause = std::move(*event);
  } else if (const std::optional<OnMessage> message = read_message(site, site.element)) {
    site.mention(Mention::Kind::catches_message, message->name);
    cause = *message;
  }
}

std::optional<Work> read_send(const Site& site, const xml::Element& carrier) {
  for (const xml::Element* implemented : {&carrier, &site.element}) {
    if (std::optional<Work> work = read_implementation(site, *implemented)) return work;
  }
  const std::optional<OnMessage> message = read_message(site, carrier);
  if (!message) return std::nullopt;
  site.mention(Mention::Kind::throws_message, message->name);
  SendMessage send{*message, read_mappings(carrier, "in", site.reporter)};
  if (!site.element.extensions("inputOutput", {xml::Namespace::camunda}).empty() ||
      site.zeebe("ioMapping") != nullptr) {
    send.in.push_back({.local = true});
  }
  return send;
}

}  // namespace signalbox::model::bpmn
