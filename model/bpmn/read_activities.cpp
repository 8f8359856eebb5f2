#include "model/bpmn/source.hpp"

#include <fmt/core.h>

#include <utility>

namespace signalbox::model::bpmn {
namespace {

std::string_view id_of(const Site& site) {
  return site.process.elements[site.index].id;
}

/// Camunda's `errorEventDefinition`s on an external task.
std::vector<Job::Failure> read_failures(const Site& site) {
  std::vector<Job::Failure> failures;
  for (const xml::Element* failure : vendor_extensions(site.element, "errorEventDefinition")) {
    const std::string_view reference = failure->attribute("errorRef").value_or("");
    const xml::Element* error = site.source.find(reference);
    Expression when = site.reporter.juel(*failure, failure->attribute("expression"));
    if (!when || error == nullptr) continue;
    failures.push_back({std::move(when), std::string{error->attribute("errorCode").value_or("")},
                        site.reporter.juel(*error, error->vendor_attribute("errorMessage"))});
  }
  return failures;
}

Job read_handled(const Site& site, const xml::Element& carrier) {
  Job job{read_job(carrier, id_of(site), site.reporter),
          read_mappings(carrier, "externalWorkerOutParameter", site.reporter), read_failures(site)};
  site.mention(Mention::Kind::needs_handler, job.spec.topic);
  return job;
}

Work read_service(const Site& site) {
  const OptionalText type = site.element.vendor_attribute("type");
  if (type == "send-event") return read_send_event(site.element, site.reporter);
  if (type == "case") {
    const OptionalText key = site.element.vendor_attribute("caseDefinitionKey");
    if (!key) site.problem("expected a flowable:caseDefinitionKey, found none");
    return read_call(site.element, DefinitionKind::case_model,
                     site.reporter.juel(site.element, key), site.reporter);
  }
  site.node().lingers = is_true(site.element.vendor_attribute("triggerable"));
  std::optional<Work> work = read_implementation(site, site.element);
  return work ? std::move(*work) : read_handled(site, site.element);
}

Work read_script(const Site& site) {
  const xml::Element& element = site.element;
  if (const xml::Element* script = site.zeebe("script")) {
    return ExpressionSpec{
        .expression = site.reporter.feel(*script, site.reporter.required(*script, "expression")),
        .result = {.target = literal(site.reporter.required(*script, "resultVariable")),
                   .local = site.zeebe("ioMapping") != nullptr &&
                            site.zeebe("ioMapping")->child("output") != nullptr}};
  }
  // Both peers take a script of no stated language as JUEL.
  const bool juel_by_default = site.speaks(Dialect::camunda) || site.speaks(Dialect::flowable);
  const auto language = element.attribute("scriptFormat").value_or(juel_by_default ? "juel" : "");
  const std::string_view text = text_of(element.child("script")).value_or("");
  if (std::optional<Expression> in_place = site.script(element, language, text);
      in_place && *in_place) {
    ExpressionSpec spec = read_expression(element, {}, site.reporter);
    spec.expression = std::move(*in_place);
    return spec;
  }
  Job job = read_handled(site, element);
  const auto add_header = [&](std::string_view name, std::string_view value) {
    if (!value.empty())
      job.spec.headers.push_back({.value = literal(value), .target = literal(name)});
  };
  add_header("script", text);
  add_header("scriptFormat", language);
  add_header("resource", element.vendor_attribute("resource").value_or(""));
  add_header("resultVariable", element.vendor_attribute("resultVariable").value_or(""));
  return job;
}

Work read_global_task(const Site& site, const xml::Element& task) {
  if (task.name == "globalUserTask") return read_user_task(site.element, site.reporter);
  if (task.name == "globalTask" || task.name == "globalManualTask") return Pass{};
  return read_handled(site, site.element);
}

Work read_call_activity(const Site& site) {
  const xml::Element& element = site.element;
  if (const xml::Element* called = site.zeebe("calledElement")) {
    return read_zeebe_call(*called, site.reporter);
  }
  if (const OptionalText key = element.vendor_attribute("caseRef")) {
    return read_call(element, DefinitionKind::case_model, site.reporter.juel(element, key),
                     site.reporter);
  }
  if (element.vendor_attribute("variableMappingClass") ||
      element.vendor_attribute("variableMappingDelegateExpression")) {
    site.problem("expected in and out mappings, found a Java variable mapping, which cannot run");
  }
  std::string key = site.reporter.required(element, "calledElement");
  if (const xml::Element* called = site.source.find(key)) {
    if (called->name.starts_with("global")) return read_global_task(site, *called);
    key = called->attribute("id").value_or("");
  }
  return read_call(element, DefinitionKind::process, site.reporter.juel(element, key),
                   site.reporter);
}

Work read_ad_hoc(const Site& site) {
  const xml::Element& element = site.element;
  const xml::Element* zeebe = site.zeebe("adHoc");
  if (site.zeebe("taskDefinition") != nullptr) {
    site.problem("expected an ad-hoc sub-process that the engine runs, found one for a job worker");
  }
  return AdHoc{
      .completion = site.condition(element.child("completionCondition")),
      .chosen = zeebe != nullptr
                    ? site.reporter.feel(*zeebe, zeebe->attribute("activeElementsCollection"))
                    : Expression{},
      .sequential = element.attribute("ordering") == "Sequential",
      .cancels_remaining = is_true(element.attribute("cancelRemainingInstances"), true)};
}

/// `{{name}}` as `${name}`.
std::string with_juel_braces(std::string text) {
  for (auto open = text.find("{{"); open != std::string::npos; open = text.find("{{", open)) {
    const auto close = text.find("}}", open);
    if (close == std::string::npos) break;
    text.erase(close, 1);
    text[open] = '$';
  }
  return text;
}

const xml::Element* child_named(const xml::Element& parent, std::string_view name) {
  for (const xml::Element& child : parent.children) {
    if (child.name == name) return &child;
  }
  return nullptr;
}

/// WorkFusion writes these elements with no prefix, which puts them in the default namespace.
std::vector<const xml::Element*> own_extensions(const Site& site, std::string_view name) {
  return site.element.extensions(
      name, {xml::Namespace::signalbox, xml::Namespace::none, xml::Namespace::bpmn});
}

void read_signal_id_call(const Site& site, const xml::Element& config) {
  const std::string text{text_of(child_named(config, "signalId")).value_or("")};
  if (text.empty()) site.reporter.problem(config, "expected a signalId to call, found none");
  if (!text.empty() && text == site.process.signal_id) {
    site.reporter.problem(
        config,
        fmt::format("expected the signal ID of another process, found its own, '{}'", text));
  }
  const CallBySignalId call{site.reporter.juel_name(config, with_juel_braces(text)),
                            is_true(text_of(child_named(config, "synchronous")))};
  if (call.synchronous) site.mention(Mention::Kind::calls_signal_id_and_waits, call.signal_id);
  site.node().work = call;
}

bool is_task(const Site& site) {
  return site.element.name == "task" || site.element.name.ends_with("Task");
}

/// True if it has found one, which takes the place of the task's own work.
bool read_signal_id_call(const Site& site) {
  for (const xml::Element* config : own_extensions(site, "config")) {
    if (config->attribute("type") != "bp-call-event") continue;
    if (!is_task(site)) site.problem("expected a call by signal ID on a task, found it elsewhere");
    read_signal_id_call(site, *config);
    return is_task(site);
  }
  return false;
}

Work read_work(const Site& site) {
  const std::string& type = site.element.name;
  if (type == "task" || type == "manualTask") return Pass{};
  if (type == "userTask") return read_user_task(site.element, site.reporter);
  if (type == "serviceTask" || type == "businessRuleTask") return read_service(site);
  if (type == "scriptTask") return read_script(site);
  if (type == "callActivity") return read_call_activity(site);
  if (type == "adHocSubProcess") return read_ad_hoc(site);
  if (type == "process" || type == "subProcess" || type == "transaction") return Contain{};
  if (type == "receiveTask") {
    read_receive_task(site);
    return Await{};
  }
  if (type == "sendTask") {
    std::optional<Work> send =
        site.element.vendor_attribute("type") ? read_service(site) : read_send(site, site.element);
    return send ? std::move(*send) : read_handled(site, site.element);
  }
  site.problem(fmt::format("expected a supported element, found <{}>", type));
  return Pass{};
}

}  // namespace

std::optional<Work> read_implementation(const Site& site, const xml::Element& carrier) {
  if (names_job(carrier)) return read_handled(site, carrier);
  const OptionalText expression = carrier.vendor_attribute("expression");
  if (!expression) return std::nullopt;
  ExpressionSpec spec = read_expression(carrier, *expression, site.reporter);
  site.mention(Mention::Kind::needs_handler, spec.job.topic);
  return spec;
}

void read_activity(const Site& site) {
  Node& node = site.node();
  const xml::Element& element = site.element;
  if (!read_signal_id_call(site)) node.work = read_work(site);
  node.for_compensation = is_true(element.attribute("isForCompensation"));
  node.skip = site.reporter.juel(element, element.vendor_attribute("skipExpression"));
  if (node.contains() && is_true(element.attribute("triggeredByEvent"))) {
    node.role = Node::Role::event_sub_process;
  }
  if (!site.speaks(Dialect::specification)) return;  // The peers ignore quantities.
  for (const char* quantity : {"startQuantity", "completionQuantity"}) {
    const std::string_view value = element.attribute(quantity).value_or("1");
    if (value != "1" && value != "0") {
      site.problem(fmt::format("expected a {} of 1, found {}", quantity, value));
    }
  }
}

void read_export(const Site& site) {
  std::vector<const xml::Element*> exports = own_extensions(site, "export");
  for (const xml::Element* config : own_extensions(site, "config")) {
    if (const xml::Element* inner = child_named(*config, "export")) exports.push_back(inner);
  }
  for (const xml::Element* element : exports) {
    if (!is_true(element->attribute("send-to-external-connector"), true)) continue;
    if (!is_task(site) && site.element.name != "endEvent") {
      site.problem("expected an export on a task or an end event, found it elsewhere");
    }
    const std::string records{element->attribute("records").value_or("")};
    site.node().exports = {is_true(element->attribute("include-original-data"), true),
                           site.reporter.juel(*element, with_juel_braces(records))};
    site.process.mentions.push_back({Mention::Kind::exports, site.index});
  }
}

}  // namespace signalbox::model::bpmn
