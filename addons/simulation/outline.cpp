#include "outline.hpp"

#include "xml_names.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace signalbox::simulation {
namespace {

using boost::json::array;
using Elements = std::map<std::string, pugi::xml_node, std::less<>>;

/// A reference may have a namespace prefix.
std::string reference(pugi::xml_node node, std::string_view attribute) {
  const std::string text = attribute_named(node, attribute);
  return text.substr(text.find(':') + 1);
}

bool is_container(std::string_view type) {
  return type == "subProcess" || type == "transaction" || type == "adHocSubProcess";
}

bool is_flow_node(std::string_view type) {
  return type == "task" || type == "callActivity" || type.ends_with("Task") ||
         type.ends_with("Event") || type.ends_with("Gateway") || is_container(type);
}

Part& add_part(Outline& outline, Part part) {
  outline.by_id.emplace(part.id, outline.parts.size());
  outline.by_id.emplace(part.element, outline.parts.size());
  return outline.parts.emplace_back(std::move(part));
}

void add_link(Outline& outline, Link link) {
  const auto from = outline.by_id.find(link.from);
  if (from == outline.by_id.end()) return;
  outline.parts[from->second].out.push_back(outline.links.size());
  outline.links.push_back(std::move(link));
}

Part flow_node(pugi::xml_node node, const std::string& parent) {
  const std::string id = attribute_named(node, "id");
  const std::string_view definition = local_name(event_definition(node));
  Part part{id, id, std::string{local_name(node)}, attribute_named(node, "name"), parent};
  part.attached_to = reference(node, "attachedToRef");
  part.trigger = definition.substr(0, definition.rfind("EventDefinition"));
  if (!child_named(child_named(node, "extensionElements"), "eventType").empty()) {
    part.trigger = "message";
  }
  part.default_flow = attribute_named(node, "default");
  part.interrupts = node.attribute("cancelActivity").as_bool(true) &&
                    node.attribute("isInterrupting").as_bool(true);
  part.loops = !child_named(node, "standardLoopCharacteristics").empty();
  part.repeats = part.loops || !child_named(node, "multiInstanceLoopCharacteristics").empty();
  part.aside = part.type == "boundaryEvent" ||
               (part.type == "startEvent" && node.parent().attribute("triggeredByEvent").as_bool());
  return part;
}

void read_flow_nodes(pugi::xml_node container, const std::string& parent, Outline& outline) {
  for (const pugi::xml_node node : container.children()) {
    if (!is_flow_node(local_name(node))) continue;
    const std::string id = add_part(outline, flow_node(node, parent)).id;
    if (is_container(local_name(node))) read_flow_nodes(node, id, outline);
  }
  for (const pugi::xml_node node : container.children()) {
    if (local_name(node) != "sequenceFlow") continue;
    add_link(outline, {attribute_named(node, "id"), attribute_named(node, "name"),
                       reference(node, "sourceRef"), reference(node, "targetRef"),
                       !child_named(node, "conditionExpression").text().empty()});
  }
}

class PlanReader {
 public:
  PlanReader(const Elements& elements, Outline& outline) : elements_{elements}, outline_{outline} {}

  void read(pugi::xml_node plan) {
    const std::string id = attribute_named(plan, "id");
    add_part(outline_, {id, id, "casePlanModel", attribute_named(plan, "name")});
    read_items(plan, id);
    for (Link& link : on_parts_) add_link(outline_, std::move(link));
  }

 private:
  [[nodiscard]] pugi::xml_node referred(pugi::xml_node node, std::string_view attribute) const {
    const auto found = elements_.find(reference(node, attribute));
    return found != elements_.end() ? found->second : pugi::xml_node{};
  }

  void read_items(pugi::xml_node stage, const std::string& parent) {
    for (const pugi::xml_node item : stage.children()) {
      if (local_name(item) == "planItem") read_item(item, parent);
      if (local_name(item).ends_with("Criterion")) read_criterion(item, parent);
    }
  }

  void read_item(pugi::xml_node item, const std::string& parent) {
    const pugi::xml_node definition = referred(item, "definitionRef");
    const std::string id = attribute_named(item, "id");
    Part part{id, attribute_named(definition, "id"), std::string{local_name(definition)},
              attribute_named(item, "name"), parent};
    if (part.name.empty()) part.name = attribute_named(definition, "name");
    if (part.type == "timerEventListener") part.trigger = "timer";
    for (const auto control :
         {child_named(item, "itemControl"), child_named(definition, "defaultControl")}) {
      part.repeats = part.repeats || !child_named(control, "repetitionRule").empty();
      part.manual = part.manual || !child_named(control, "manualActivationRule").empty();
    }
    part.loops = part.repeats;
    add_part(outline_, std::move(part));
    read_items(item, id);
    read_items(definition, id);
  }

  void read_criterion(pugi::xml_node criterion, const std::string& host) {
    const std::string id = attribute_named(criterion, "id");
    add_part(
        outline_,
        {.id = id, .element = id, .type = std::string{local_name(criterion)}, .attached_to = host});
    for (const pugi::xml_node on : referred(criterion, "sentryRef").children()) {
      if (local_name(on) != "planItemOnPart") continue;
      on_parts_.push_back({attribute_named(on, "id"), {}, reference(on, "sourceRef"), id});
    }
  }

  const Elements& elements_;
  Outline& outline_;
  std::vector<Link> on_parts_;
};

array coordinates(pugi::xml_node node, std::initializer_list<const char*> names) {
  array all;
  for (const char* name : names) {
    const double value = node.attribute(name).as_double();
    all.emplace_back(std::abs(value) < 1e9 ? std::lround(value) : 0L);
  }
  return all;
}

array bounds_of(pugi::xml_node shape) {
  return coordinates(child_named(shape, "Bounds"), {"x", "y", "width", "height"});
}

void read_drawing(pugi::xml_node drawn, const std::string& id, Outline& outline) {
  array points;
  for (const pugi::xml_node child : drawn.children()) {
    if (local_name(child) == "waypoint") points.emplace_back(coordinates(child, {"x", "y"}));
    if (local_name(child).ends_with("Label") && !child_named(child, "Bounds").empty()) {
      outline.labels.emplace(id, bounds_of(child));
    }
  }
  outline.layout.emplace(id, local_name(drawn).ends_with("Shape") ? bounds_of(drawn) : points);
}

/// Takes the diagram that shows the most of the model. Others are for collapsed sub-processes.
void read_layout(pugi::xml_node definitions, Outline& outline) {
  std::set<std::string> ids;
  for (const Link& link : outline.links) ids.insert(link.id);
  for (const Value& lane : outline.lanes) ids.insert(to_text(lane.at(0)));
  const auto shown = [](pugi::xml_node drawn) {
    return reference(drawn, "bpmnElement") + reference(drawn, "cmmnElementRef");
  };
  const auto is_top = [&](pugi::xml_node drawn) {
    const Part* part = outline.find(shown(drawn));
    return part != nullptr && part->parent.empty();
  };
  const pugi::xml_node diagram = definitions.find_node(is_top).parent();
  for (const pugi::xml_node drawn : diagram.children()) {
    const std::string id = shown(drawn);
    if (ids.contains(id) || outline.by_id.contains(id)) read_drawing(drawn, id, outline);
  }
}

/// The name, if the text is nothing else, or has `${name}` in it.
std::string variable_in(std::string_view text, bool bare) {
  const std::size_t open = std::min({text.find("${"), text.find("#{"), text.find("$<")});
  if (open != std::string_view::npos) {
    text = text.substr(open + 2, text.find(text[open + 1] == '<' ? '>' : '}', open) - open - 2);
  } else if (text.starts_with('=')) {
    text.remove_prefix(std::min(text.find_first_not_of("= "), text.size()));
  } else if (!bare) {
    return {};
  }
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  const bool is_name = !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                       std::ranges::all_of(text, plain);
  const bool known = text == "true" || text == "false" || text == "businessKey";
  return is_name && !known ? std::string{text} : std::string{};
}

/// A null example stands for a key, which each case needs a value of its own for.
void read_needs(pugi::xml_node node, Outline& outline) {
  const auto need = [&](std::string_view text, const Value& example, bool bare = false) {
    const std::string name = variable_in(text, bare);
    if (!name.empty()) outline.needs.emplace(name, example);
  };
  const std::string_view type = local_name(node);
  if (type == "message" || type == "signal") need(attribute_named(node, "name"), {});
  if (type == "eventCorrelationParameter") need(attribute_named(node, "value"), {});
  if (type == "loopCardinality") need(node.text().get(), 3);
  if (type == "timeDuration" || type == "timerExpression") need(node.text().get(), "PT1H");
  if (type == "condition") need(node.text().get(), true);
  need(attribute_named(node, "correlationKey"), {});
  need(attribute_named(node, "assignee"), "someone");
  for (const char* list : {"collection", "collectionVariable", "inputCollection"}) {
    need(attribute_named(node, list), array{1, 2, 3}, true);
  }
}

void read_surroundings(pugi::xml_node definitions, pugi::xml_node model, Outline& outline) {
  const auto add_lane = [&](pugi::xml_node lane) {
    outline.lanes.emplace_back(array{attribute_named(lane, "id"), attribute_named(lane, "name")});
  };
  for_each_element(definitions, [&](pugi::xml_node node) {
    read_needs(node, outline);
    if (local_name(node) == "participant" && reference(node, "processRef") == outline.key) {
      add_lane(node);
    }
  });
  for_each_element(model, [&](pugi::xml_node node) {
    if (local_name(node) == "lane") add_lane(node);
    for (const char* call : {"calledElement", "processId", "processRef", "caseRef"}) {
      if (std::string key = reference(node, call); !key.empty()) outline.calls.push_back(key);
    }
  });
  read_layout(definitions, outline);
}

bool has_conditions(const Outline& outline, const Part& part) {
  return std::ranges::any_of(part.out,
                             [&](std::size_t link) { return outline.links[link].conditional; });
}

}  // namespace

void read_outlines(pugi::xml_node definitions, const std::string& file,
                   std::vector<Outline>& into) {
  Elements elements;
  for_each_element(definitions, [&](pugi::xml_node node) {
    if (const auto id = node.attribute("id")) elements.emplace(id.value(), node);
  });
  for (const pugi::xml_node model : definitions.children()) {
    const pugi::xml_node plan = child_named(model, "casePlanModel");
    const bool is_process = local_name(model) == "process";
    if (!is_process && plan.empty()) continue;
    Outline outline{file, attribute_named(model, "id"), attribute_named(model, "name")};
    if (is_process) {
      read_flow_nodes(model, {}, outline);
    } else {
      outline.kind = DefinitionKind::case_model;
      PlanReader{elements, outline}.read(plan);
    }
    read_surroundings(definitions, model, outline);
    into.push_back(std::move(outline));
  }
}

const Part* Outline::find(std::string_view id) const {
  const auto found = by_id.find(id);
  return found != by_id.end() ? &parts[found->second] : nullptr;
}

bool Outline::forks(const Part& part) const {
  if (kind != DefinitionKind::process || part.out.size() < 2) return false;
  if (part.type == "exclusiveGateway" || part.type == "inclusiveGateway") return true;
  return !part.type.ends_with("Gateway") && has_conditions(*this, part);
}

bool Outline::leaves_open(const Part& part) const {
  return part.type == "exclusiveGateway" && part.out.size() > 1 && !has_conditions(*this, part);
}

Value Outline::diagram() const {
  const auto drawn = [&](const std::string& id, Variables facts) {
    if (const Value* at = layout.if_contains(id)) facts["at"] = *at;
    if (const Value* label = labels.if_contains(id)) facts["label"] = *label;
    return facts;
  };
  array nodes;
  for (const Part& part : parts) {
    nodes.emplace_back(drawn(part.id, {{"id", part.id},
                                       {"element", part.element},
                                       {"type", part.type},
                                       {"name", part.name},
                                       {"parent", part.parent},
                                       {"host", part.attached_to},
                                       {"trigger", part.trigger},
                                       {"interrupts", part.interrupts},
                                       {"repeats", part.repeats}}));
  }
  array edges;
  for (const Link& link : links) {
    edges.emplace_back(drawn(
        link.id, {{"id", link.id}, {"name", link.name}, {"from", link.from}, {"to", link.to}}));
  }
  array bands;
  for (const Value& lane : lanes) {
    bands.emplace_back(drawn(to_text(lane.at(0)), {{"name", lane.at(1)}}));
  }
  return Variables{{"kind", to_string(kind)}, {"nodes", nodes}, {"edges", edges}, {"lanes", bands}};
}

}  // namespace signalbox::simulation
