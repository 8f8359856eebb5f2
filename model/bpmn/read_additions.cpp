#include "model/bpmn/source.hpp"

#include "model/encoding.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

Expression read_inline_script(const Site& site, const xml::Element& script) {
  const std::string_view language = script.attribute("scriptFormat").value_or("");
  const std::optional<Expression> expression = site.script(script, language, script.text);
  if (expression && !script.attribute("resource")) return *expression;
  site.reporter.problem(script,
                        fmt::format("expected a mapping's script to be JUEL or FEEL in the "
                                    "model itself, found {}",
                                    excerpt(script.attribute("resource").value_or(language))));
  return {};
}

/// `element` is a parameter, a map's entry, or an item of a list.
Parameter read_parameter(const Site& site, const xml::Element& element) {
  const bool is_item = element.name == "list" || element.name == "map" || element.name == "script";
  const xml::Element& content =
      is_item || element.children.empty() ? element : element.children.front();
  Parameter parameter{.name = std::string{element.attribute("name").value_or("")},
                      .key = site.reporter.juel(element, element.attribute("key"))};
  if (element.name == "entry" && !parameter.key) parameter.key = literal("");
  if (content.name == "script") {
    parameter.value = read_inline_script(site, content);
  } else if (content.name == "list" || content.name == "map") {
    parameter.shape = content.name == "list" ? Parameter::Shape::list : Parameter::Shape::map;
    for (const xml::Element& part : content.children) {
      parameter.parts.push_back(read_parameter(site, part));
    }
  } else {
    parameter.value = site.reporter.juel(content, content.text);
  }
  return parameter;
}

Parameter read_zeebe_parameter(const Site& site, const xml::Element& element) {
  std::string target = site.reporter.required(element, "target");
  std::ranges::replace(target, '.', ',');
  Parameter parameter{.path = split_list(target),
                      .value = site.reporter.feel_or_text(element, element.attribute("source"))};
  if (!parameter.path.empty()) {
    parameter.name = parameter.path.front();
    parameter.path.erase(parameter.path.begin());
  }
  return parameter;
}

/// Who completed a task is null, as nobody is logged in.
void read_parameters(const Site& site) {
  Node& node = site.node();
  for (const xml::Element* mapping :
       site.element.extensions("inputOutput", {xml::Namespace::camunda})) {
    for (const xml::Element& parameter : mapping->children) {
      if (site.reporter.required(parameter, "name").empty()) continue;
      auto& side = parameter.name == "inputParameter" ? node.inputs : node.outputs;
      side.push_back(read_parameter(site, parameter));
    }
  }
  const OptionalText completer = site.element.vendor_attribute("taskCompleterVariableName");
  if (completer && !completer->empty()) node.outputs.push_back({.name = std::string{*completer}});
  if (const xml::Element* mapping = site.zeebe("ioMapping")) {
    for (const xml::Element& parameter : mapping->children) {
      auto& side = parameter.name == "input" ? node.inputs : node.outputs;
      side.push_back(read_zeebe_parameter(site, parameter));
    }
  }
}

Value data_value(const Site& site, const xml::Element& object) {
  const OptionalText text = text_of(vendor_extension(object, "value"));
  if (!text || text->empty()) return {};
  std::string_view type = object.attribute("itemSubjectRef").value_or("");
  if (const xml::Element* item = site.source.find(type)) {
    type = item->attribute("structureRef").value_or("");
  }
  type.remove_prefix(type.find(':') + 1);
  if (type == "boolean") return is_true(text);
  if (type != "int" && type != "long" && type != "double" && type != "json") return Value(*text);
  try {
    return parse_json(*text);
  } catch (const Error&) {
    site.reporter.about(object).problem(
        object, fmt::format("expected a value of type {}, found {}", type, excerpt(*text)));
    return {};
  }
}

/// Only Flowable makes variables of data objects. An initiator is null, as nobody is logged in.
void read_data(const Site& site) {
  if (const OptionalText initiator = site.element.vendor_attribute("initiator")) {
    if (site.node().parent == 0 && !initiator->empty()) {
      site.process.nodes.front().data.push_back({.name = std::string{*initiator}});
    }
  }
  if (!site.speaks(Dialect::flowable)) return;
  for (const xml::Element* object : site.element.children_named("dataObject")) {
    const std::string_view name = object->attribute("name").value_or("");
    if (name.empty()) continue;
    site.node().data.push_back(
        {.name = std::string{name}, .value = Expression::constant(data_value(site, *object))});
  }
}

/// The peers ignore what data associations compute; a model for none of them may rely on it.
void refuse_computed_associations(const Site& site) {
  if (!site.speaks(Dialect::specification)) return;
  for (const xml::Element& association : site.element.children) {
    if (!association.name.ends_with("putAssociation")) continue;
    if (association.child("assignment") != nullptr ||
        !text_of(association.child("transformation")).value_or("").empty()) {
      site.reporter.problem(association,
                            "expected a data association without an assignment or a "
                            "transformation; use input and output mappings instead");
    }
  }
}

/// The variable that a reference to a data element stands for.
std::string variable_of(const Site& site, std::string_view reference) {
  const xml::Element* data = site.source.find(reference);
  const bool named = data != nullptr && site.speaks(Dialect::specification);
  return std::string{named ? data->attribute("name").value_or(reference) : reference};
}

std::string item_name(const xml::Element* item) {
  if (item == nullptr) return {};
  return std::string{item->attribute("name").value_or(item->attribute("id").value_or(""))};
}

void read_standard_data(const Site& site, const xml::Element& element, Loop& loop) {
  const OptionalText collection = element.vendor_attribute("collection");
  const std::string input =
      variable_of(site, text_of(element.child("loopDataInputRef")).value_or(""));
  loop.collection =
      site.reporter.juel(element, collection && !collection->empty() ? collection : input);
  loop.item_variable = element.vendor_attribute("elementVariable").value_or("");
  if (loop.item_variable.empty()) loop.item_variable = item_name(element.child("inputDataItem"));
  const std::string_view index = element.vendor_attribute("elementIndexVariable").value_or("");
  if (!index.empty()) loop.index_variable = index;
  const std::string output = item_name(element.child("outputDataItem"));
  if (output.empty() || !site.speaks(Dialect::specification)) return;
  loop.output_collection =
      variable_of(site, text_of(element.child("loopDataOutputRef")).value_or(""));
  loop.output_item = site.reporter.feel(element, fmt::format("`{}`", output));
  loop.locals.push_back(output);
}

void read_zeebe_data(const Site& site, const xml::Element& element, Loop& loop) {
  loop.collection = site.reporter.feel(element, element.attribute("inputCollection"));
  loop.item_variable = element.attribute("inputElement").value_or("");
  loop.output_collection = element.attribute("outputCollection").value_or("");
  loop.output_item = site.reporter.feel(element, element.attribute("outputElement"));
  if (!loop.output_item) return;
  const auto read = loop.output_item.variables_read();
  if (read && read->size() == 1) loop.locals.push_back(read->front());
}

Loop read_multi_instance(const Site& site, const xml::Element& element) {
  const std::size_t problems_before = site.reporter.problem_count();
  Loop loop{.kind = is_true(element.attribute("isSequential")) ? Loop::Kind::sequential
                                                               : Loop::Kind::parallel,
            .count = site.value(element.child("loopCardinality")),
            .condition = site.condition(element.child("completionCondition")),
            .aggregations = read_aggregations(element, site.reporter)};
  if (const auto* zeebe = element.extension("loopCharacteristics", {xml::Namespace::zeebe})) {
    read_zeebe_data(site, *zeebe, loop);
  } else {
    read_standard_data(site, element, loop);
  }
  for (const Aggregation& aggregation : loop.aggregations) {
    for (const Mapping& variable : aggregation.variables) {
      if (!variable.source.empty()) loop.locals.push_back(variable.source);
    }
  }
  if (!loop.count && !loop.collection && site.reporter.problem_count() == problems_before) {
    site.reporter.problem(element, "expected a loop cardinality or a collection, found neither");
  }
  if (element.child("complexBehaviorDefinition") != nullptr ||
      element.attribute("oneBehaviorEventRef") || element.attribute("noneBehaviorEventRef")) {
    site.reporter.problem(element, "expected iterations that throw no events, found some that do");
  }
  return loop;
}

void read_loop(const Site& site) {
  if (const xml::Element* multi = site.element.child("multiInstanceLoopCharacteristics")) {
    site.node().loop = std::make_unique<Loop>(read_multi_instance(site, *multi));
  }
  const xml::Element* standard = site.element.child("standardLoopCharacteristics");
  if (standard == nullptr) return;
  const xml::Element* condition = standard->child("loopCondition");
  const OptionalText maximum = standard->attribute("loopMaximum");
  if (text_of(condition).value_or("").empty() && !maximum) {
    return site.reporter.warning(*standard, "has no loop condition or maximum, so it runs once");
  }
  site.node().loop =
      std::make_unique<Loop>(Loop{.kind = Loop::Kind::standard,
                                  .count = site.reporter.juel(*standard, maximum),
                                  .condition = site.condition(condition),
                                  .tests_before = is_true(standard->attribute("testBefore"))});
}

}  // namespace

void read_additions(const Site& site) {
  Node& node = site.node();
  const auto is_set = [&](std::string_view name) {
    return is_true(site.element.vendor_attribute(name));
  };
  node.deferred_before = is_set("async") || is_set("asyncBefore");
  node.deferred_after = is_set("asyncAfter") || is_set("asyncLeave");
  node.listeners = read_listeners(site);
  read_parameters(site);
  read_data(site);
  read_loop(site);
  read_export(site);
  refuse_computed_associations(site);
}

}  // namespace signalbox::model::bpmn
