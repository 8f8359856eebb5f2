#include "model/bpmn/source.hpp"

#include "model/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

void add_flow(Process& process, Flow flow) {
  const auto index = static_cast<FlowIndex>(process.flows.size());
  if (flow.id.empty()) flow.id = fmt::format("#{}", index);
  process.nodes[flow.source].outgoing.push_back(index);
  process.nodes[flow.target].incoming.push_back(index);
  process.flows.push_back(std::move(flow));
}

/// The node at one end of a flow, which must be in the flow's own container.
std::optional<ElementIndex> end_of(const Site& flow, std::string_view attribute) {
  const std::string_view reference = flow.element.attribute(attribute).value_or("");
  const std::optional<ElementIndex> end = flow.node_named(reference);
  if (end && flow.process.nodes[*end].parent == flow.index) return end;
  flow.problem(fmt::format("expected its {} to name an element of '{}', found '{}'", attribute,
                           flow.process.elements[flow.index].id, reference));
  return std::nullopt;
}

void check_ends(const Site& flow, const Site& from, const Site& to) {
  const Node::Role role = to.node().role;
  if (role == Node::Role::boundary || role == Node::Role::event_sub_process ||
      from.node().role == Node::Role::event_sub_process) {
    flow.problem("expected no flow into a boundary event, nor into or out of an event sub-process");
  }
  if (from.node().does<Race>() &&
      (!to.node().does<Await>() || to.node().catches<std::monostate>() || to.node().loop)) {
    flow.problem(
        fmt::format("expected a catch event or a message's receive task after an "
                    "event-based gateway, found the {} '{}'",
                    to.element.name, flow.process.elements[to.index].id));
  }
}

/// `flow` has the flow's element, and the index of its container.
void read_flow(const Site& flow, std::span<const Site> sites,
               std::optional<ElementIndex> own_node) {
  const xml::Element& element = flow.element;
  const std::optional<ElementIndex> from = end_of(flow, "sourceRef");
  const std::optional<ElementIndex> to = end_of(flow, "targetRef");
  if (!from || !to) return;
  check_ends(flow, sites[*from], sites[*to]);
  const Site& source = sites[*from];
  const std::string id{element.attribute("id").value_or("")};
  Flow read{id, *from, *to};
  read.is_default = !id.empty() && source.node().split != Node::Split::parallel &&
                    source.element.attribute("default") == id;
  if (!read.is_default && source.node().split != Node::Split::parallel &&
      !source.node().does<Race>()) {
    read.condition = flow.condition(element.child("conditionExpression"));
    read.skip = flow.reporter.juel(element, element.vendor_attribute("skipExpression"));
  }
  // The flows out of an event-based gateway are never taken, so their listeners never run.
  if (own_node && !source.node().does<Race>()) {
    read.target = *own_node;
    add_flow(flow.process, {id, *own_node, *to});
  }
  add_flow(flow.process, std::move(read));
}

void read_flows(std::span<const Site> sites) {
  std::map<const xml::Element*, ElementIndex> flow_nodes;
  for (const Site& site : sites) {
    if (site.element.name == "sequenceFlow") flow_nodes[&site.element] = site.index;
  }
  for (const Site& container : sites) {
    if (!container.node().contains()) continue;
    for (const xml::Element* element : container.element.children_named("sequenceFlow")) {
      const auto own = flow_nodes.find(element);
      read_flow({container.source, container.process, *element, container.index,
                 container.reporter.about(*element)},
                sites, own != flow_nodes.end() ? std::optional{own->second} : std::nullopt);
    }
  }
}

void link(std::span<const Site> sites) {
  std::map<std::pair<ElementIndex, std::string_view>, ElementIndex> catches;
  for (const Site& site : sites) {
    const OptionalText name =
        site.element.name == "intermediateCatchEvent" ? link_name(site) : std::nullopt;
    if (name && !catches.emplace(std::pair{site.node().parent, *name}, site.index).second) {
      site.problem(
          fmt::format("expected one catch event for the link '{}', found a second", *name));
    }
  }
  for (const Site& site : sites) {
    const OptionalText name =
        site.element.name == "intermediateThrowEvent" ? link_name(site) : std::nullopt;
    if (!name) continue;
    const auto target = catches.find({site.node().parent, *name});
    if (target == catches.end()) {
      site.problem(fmt::format("expected a catch event for the link {} beside it, found none",
                               excerpt(*name)));
    } else {
      site.node().outgoing.clear();
      add_flow(site.process, {.source = site.index, .target = target->second});
    }
  }
}

bool is_activity(const ElementLabel& label) {
  return !label.type.ends_with("Event") && !label.type.ends_with("Gateway") &&
         label.type != "sequenceFlow";
}

void find_handler(const Site& boundary, Node& activity) {
  Process& process = boundary.process;
  for (const xml::Element* associate : boundary.source.associates(boundary.element)) {
    const auto handler = boundary.node_named(associate->attribute("id").value_or(""));
    if (!handler || !is_activity(process.elements[*handler])) continue;
    activity.compensation_handler = handler;
    process.nodes[*handler].for_compensation = true;
    return;
  }
  boundary.reporter.warning(boundary.element,
                            "has no association to a handler, so it undoes nothing");
}

void attach(const Site& boundary) {
  Process& process = boundary.process;
  const std::string_view reference = boundary.element.attribute("attachedToRef").value_or("");
  const std::optional<ElementIndex> host = boundary.node_named(reference);
  if (!host || !is_activity(process.elements[*host])) {
    return boundary.problem(
        fmt::format("expected an activity to attach to, found '{}'", reference));
  }
  Node& activity = process.nodes[*host];
  if (activity.parent != boundary.node().parent) {
    boundary.problem(fmt::format("expected it beside '{}', found it in another scope", reference));
  }
  if (boundary.node().catches<OnCancel>() && process.elements[*host].type != "transaction") {
    boundary.problem("expected a cancel boundary event on a transaction, found it elsewhere");
  }
  if (boundary.node().catches<OnCompensation>()) return find_handler(boundary, activity);
  activity.boundaries.push_back(boundary.index);
}

/// The peers let a compensation throw name a handler in place of the activity that it undoes.
void resolve_named_handlers(Process& process) {
  std::map<std::optional<ElementIndex>, ElementIndex> undone;
  for (ElementIndex index = 0; index < process.nodes.size(); ++index) {
    if (const auto handler = process.nodes[index].compensation_handler) undone[handler] = index;
  }
  for (Node& node : process.nodes) {
    auto* order = std::get_if<Compensate>(&node.work);
    if (order != nullptr && undone.contains(order->activity))
      order->activity = undone.at(order->activity);
  }
}

/// Camunda refuses two subscriptions in one scope that a message could not tell apart.
void refuse_twin_messages(std::span<const Site> sites, const std::vector<ElementIndex>& catchers) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const ElementIndex catcher : catchers) {
    const auto* message = std::get_if<OnMessage>(&sites[catcher].node().cause);
    if (message == nullptr || !message->name) continue;
    if (!seen.emplace(message->name.source(), message->key ? message->key.source() : "").second) {
      sites[catcher].problem(
          fmt::format("expected one subscription to the message '{}' in its scope, found a second",
                      message->name.source()));
    }
  }
}

void check(const Site& site, std::span<const Site> sites) {
  const Node& node = site.node();
  if (site.speaks(Dialect::camunda) || site.speaks(Dialect::zeebe)) {
    refuse_twin_messages(sites, node.boundaries);
    refuse_twin_messages(sites, node.event_starts);
  }
  const std::string_view fallback = site.element.attribute("default").value_or("");
  const auto is_default = [&](FlowIndex out) { return site.process.flows[out].is_default; };
  if (!fallback.empty() && std::ranges::none_of(node.outgoing, is_default)) {
    site.reporter.warning(site.element,
                          fmt::format("has no outgoing flow '{}' to be its default", fallback));
  }
}

bool is_instant(const Node& node) {
  const auto* message = std::get_if<SendMessage>(&node.work);
  const auto* signal = std::get_if<SendSignal>(&node.work);
  const bool quick = node.does<Pass>() || (message != nullptr && message->in.empty()) ||
                     (signal != nullptr && signal->in.empty());
  return quick && !node.catches<OnThrow>() && !node.catches<EventSubscriptionSpec>() &&
         !node.loop && node.payload.empty() && node.inputs.empty() && node.outputs.empty() &&
         node.listeners.empty() && !node.exports && !node.skip && node.boundaries.empty() &&
         !node.compensation_handler;
}

void note_watched(Process& process, const Node& node, const OnChange& cause) {
  if (!cause.variable.empty()) {
    process.watched.insert(cause.variable);
  } else if (cause.condition) {
    const auto read = cause.condition.variables_read();
    if (read) process.watched.insert(read->begin(), read->end());
    // One that stays after it has fired does so again on any change, while its condition holds.
    process.watches_all =
        process.watches_all || !read || !node.interrupting || !cause.condition.host_calls().empty();
  }
}

/// Works out what lets a step skip work. Children come before their parents.
void summarise(Process& process, Node& node) {
  const auto changes = [&](ElementIndex catcher) {
    return process.nodes[catcher].catches<OnChange>();
  };
  const auto leads_to_change = [&](FlowIndex out) { return changes(process.flows[out].target); };
  if (node.incoming.size() < 2 && !node.awaits_all) node.join = Node::Join::none;
  node.instant = is_instant(node);
  if (const auto* cause = std::get_if<OnChange>(&node.cause)) note_watched(process, node, *cause);
  node.watches_inside = node.watches_inside || std::ranges::any_of(node.event_starts, changes) ||
                        (node.does<Await>() && node.catches<OnChange>()) ||
                        (node.does<Race>() && std::ranges::any_of(node.outgoing, leads_to_change));
  node.watches = node.watches_inside || std::ranges::any_of(node.boundaries, changes);
  Node& parent = process.nodes[node.parent];
  parent.watches_inside = parent.watches_inside || node.watches;
  parent.has_inclusive_join = parent.has_inclusive_join || node.join == Node::Join::inclusive;
  process.watches_variables = process.watches_variables || node.watches;
  process.reacts_to_cancel = process.reacts_to_cancel || !node.listeners.empty() ||
                             (process.rules.maps_outputs_when_interrupted && !node.outputs.empty());
}

/// One flow brings several tokens only after a merge or a boundary event that does not interrupt,
/// so the inclusive gateways elsewhere are spared the search.
void find_gateways_that_await_all(Process& process) {
  std::vector<ElementIndex> pending;
  for (ElementIndex index = 0; index < process.nodes.size(); ++index) {
    const Node& node = process.nodes[index];
    const bool merges = node.join == Node::Join::none && node.incoming.size() > 1;
    if (merges || (node.role == Node::Role::boundary && !node.interrupting)) {
      pending.push_back(index);
    }
  }
  std::vector<bool> seen(process.nodes.size());
  while (!pending.empty()) {
    const ElementIndex element = pending.back();
    pending.pop_back();
    if (seen[element]) continue;
    seen[element] = true;
    Node& node = process.nodes[element];
    node.awaits_all = node.join == Node::Join::inclusive;
    pending.insert(pending.end(), node.boundaries.begin(), node.boundaries.end());
    for (const FlowIndex out : node.outgoing) pending.push_back(process.flows[out].target);
  }
}

/// Walks back from each flow into an inclusive join. A node is passed at most twice in all.
void trace_joins(Process& process) {
  std::vector<std::optional<ElementIndex>> hosts(process.nodes.size());
  for (ElementIndex host = 0; host < hosts.size(); ++host) {
    for (const ElementIndex boundary : process.nodes[host].boundaries) hosts[boundary] = host;
  }
  for (FlowIndex flow = 0; flow < process.flows.size(); ++flow) {
    if (process.nodes[process.flows[flow].target].join != Node::Join::inclusive) continue;
    std::vector<ElementIndex> pending{process.flows[flow].source};
    while (!pending.empty()) {
      const ElementIndex element = pending.back();
      pending.pop_back();
      Node& node = process.nodes[element];
      if (node.into_joins.size() == 2 || std::ranges::count(node.into_joins, flow) != 0) continue;
      node.into_joins.push_back(flow);
      const std::optional<ElementIndex> host = hosts[element];
      if (host && !process.rules.joins_ignore_boundaries) pending.push_back(*host);
      if (node.join == Node::Join::inclusive) continue;
      for (const FlowIndex in : node.incoming) pending.push_back(process.flows[in].source);
    }
  }
}

}  // namespace

void connect(std::span<const Site> sites) {
  Process& process = sites.front().process;
  read_flows(sites);
  link(sites);
  for (const Site& site : sites) {
    const Node& parent = process.nodes[site.node().parent];
    if (site.node().role == Node::Role::boundary) attach(site);
    if (site.node().role == Node::Role::start && parent.role == Node::Role::event_sub_process) {
      process.nodes[parent.parent].event_starts.push_back(site.index);
    }
  }
  resolve_named_handlers(process);
  if (process.rules.joins_await_all) find_gateways_that_await_all(process);
  for (const Site& site : sites) check(site, sites);
  for (auto node = process.nodes.rbegin(); node != process.nodes.rend(); ++node) {
    summarise(process, *node);
  }
  trace_joins(process);
}

}  // namespace signalbox::model::bpmn
