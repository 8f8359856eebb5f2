#include "model/bpmn/reader.hpp"

#include "model/bpmn/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

using namespace std::string_view_literals;

constexpr std::array containers{"process"sv, "subProcess"sv, "transaction"sv, "adHocSubProcess"sv};

/// What a container can hold beside flow nodes: its own parts, and what only describes.
constexpr std::array other_content{"association"sv,
                                   "auditing"sv,
                                   "categoryValueRef"sv,
                                   "completionCondition"sv,
                                   "correlationSubscription"sv,
                                   "dataInputAssociation"sv,
                                   "dataObject"sv,
                                   "dataObjectReference"sv,
                                   "dataOutputAssociation"sv,
                                   "dataStore"sv,
                                   "dataStoreReference"sv,
                                   "documentation"sv,
                                   "extensionElements"sv,
                                   "group"sv,
                                   "humanPerformer"sv,
                                   "incoming"sv,
                                   "ioBinding"sv,
                                   "ioSpecification"sv,
                                   "laneSet"sv,
                                   "monitoring"sv,
                                   "multiInstanceLoopCharacteristics"sv,
                                   "outgoing"sv,
                                   "performer"sv,
                                   "potentialOwner"sv,
                                   "property"sv,
                                   "resourceRole"sv,
                                   "sequenceFlow"sv,
                                   "standardLoopCharacteristics"sv,
                                   "supportedInterfaceRef"sv,
                                   "supports"sv,
                                   "textAnnotation"sv};

/// A sequence flow with listeners becomes a node, so that it has a scope in which to run them.
bool is_node(const xml::Element& element) {
  if (element.space != xml::Namespace::bpmn) return false;
  if (element.name == "sequenceFlow")
    return vendor_extension(element, "executionListener") != nullptr;
  return std::ranges::count(other_content, element.name) == 0;
}

void declare(std::vector<Site>& sites, const Site& parent, const xml::Element& element) {
  Process& process = parent.process;
  const auto index = static_cast<ElementIndex>(process.nodes.size());
  const std::string id{element.attribute("id").value_or("")};
  process.nodes.emplace_back().parent = parent.index;
  process.elements.push_back(
      {id, element.name, std::string{element.attribute("name").value_or("")}, element.line});
  sites.push_back({parent.source, process, element, index, parent.reporter.about(element)});
  if (id.empty()) return;
  const auto [first, fresh] = process.element_by_id.emplace(id, index);
  if (!fresh) {
    sites.back().problem(fmt::format("expected an id of its own, found that of the {} at line {}",
                                     process.elements[first->second].type,
                                     process.elements[first->second].line));
  }
}

/// Gives each node its index and its label, parents first.
std::vector<Site> declare_all(const Site& top) {
  std::vector<Site> sites;
  declare(sites, top, top.element);
  for (std::size_t next = 0; next < sites.size(); ++next) {
    const Site parent = sites[next];
    if (std::ranges::count(containers, parent.element.name) == 0) continue;
    for (const xml::Element& child : parent.element.children) {
      if (is_node(child)) declare(sites, parent, child);
    }
  }
  return sites;
}

void read_gateway(const Site& site) {
  Node& node = site.node();
  const std::string& type = site.element.name;
  if (type == "exclusiveGateway") {
    node.split = Node::Split::exclusive;
  } else if (type == "parallelGateway") {
    node.split = Node::Split::parallel;
    node.join = Node::Join::parallel;
  } else if (type == "inclusiveGateway") {
    node.join = Node::Join::inclusive;
  } else if (type != "eventBasedGateway") {
    site.problem(
        "expected an exclusive, parallel, inclusive or event-based gateway; no other kind "
        "is supported");
  } else if (site.element.attribute("eventGatewayType") == "Parallel") {
    site.problem("expected an exclusive event-based gateway, found a parallel one");
  } else {
    node.work = Race{};
  }
}

void read_node(const Site& site) {
  const std::string& type = site.element.name;
  if (type == "sequenceFlow") {
    site.node().listeners = read_listeners(site);
    return;
  }
  if (type.ends_with("Gateway")) {
    read_gateway(site);
  } else if (type.ends_with("Event")) {
    read_event(site);
  } else {
    read_activity(site);
  }
  read_additions(site);
}

bool enables_skipping(const xml::Element& process) {
  return std::ranges::any_of(vendor_extensions(process, "property"), [](const xml::Element* entry) {
    return entry->attribute("name") == "enableSkipExpression" && is_true(entry->attribute("value"));
  });
}

void read_heading(const Site& top) {
  Process& process = top.process;
  const xml::Element& element = top.element;
  process.key = top.reporter.required(element, "id");
  process.name = element.attribute("name").value_or("");
  process.version_tag = element.vendor_attribute("versionTag").value_or("");
  if (const xml::Element* tag = top.zeebe("versionTag")) {
    process.version_tag = tag->attribute("value").value_or("");
  }
  const OptionalText signal_id = element.attribute("signalId", xml::Namespace::signalbox);
  process.signal_id = signal_id.value_or(element.attribute("signalId").value_or(""));
  process.history_time_to_live = read_history_time_to_live(element, top.reporter);
  process.rules = top.source.rules();
  process.rules.skipping_enabled = enables_skipping(element);
}

std::shared_ptr<Process> read_process(const Source& source, const xml::Element& element,
                                      const Reporter& reporter) {
  auto process = std::make_shared<Process>();
  const Site top{source, *process, element, 0, reporter.about(element)};
  read_heading(top);
  const std::vector<Site> sites = declare_all(top);
  std::ranges::for_each(sites, read_node);
  connect(sites);
  read_starts(sites);
  return process;
}

/// How strongly a process asks to be run. Camunda skips one that is not marked, and Flowable
/// runs it.
int claim_to_run(const Source& source, const xml::Element& process) {
  const OptionalText flag = process.attribute("isExecutable");
  if (!is_true(flag, true)) return 0;
  const bool wants_mark = source.dialect == Dialect::camunda || source.dialect == Dialect::zeebe;
  return wants_mark && !is_true(flag) ? 1 : 2;
}

}  // namespace

void read(const xml::Document& document, const std::string& file, Reading& reading) {
  const Reporter reporter{file, reading.report};
  const Source source{document};
  const std::vector<const xml::Element*> processes = document.root.children_named("process");
  if (processes.empty()) reporter.problem(document.root, "expected a process, found none");
  int strongest = 0;
  for (const xml::Element* element : processes) {
    strongest = std::max(strongest, claim_to_run(source, *element));
  }
  for (const xml::Element* element : processes) {
    const bool skipped = claim_to_run(source, *element) < strongest;
    reading.report.definitions.push_back({std::string{element->attribute("id").value_or("")},
                                          DefinitionKind::process, file, skipped});
    if (skipped) continue;
    const std::shared_ptr<Process> process = read_process(source, *element, reporter);
    process->file = file;
    reading.definitions.push_back(process);
  }
}

}  // namespace signalbox::model::bpmn
