// Reads the files of a deployment, and completes models that were only sketched.

#include "outline.hpp"
#include "xml_names.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace signalbox::simulation {
namespace {

/// With the element's own namespace prefix.
std::string name_beside(pugi::xml_node element, std::string_view name) {
  const std::string_view own = element.name();
  return fmt::format("{}{}", own.substr(0, own.find(':') + 1), name);
}

pugi::xml_node append_element(pugi::xml_node parent, std::string_view name) {
  return parent.append_child(name_beside(parent, name).c_str());
}

bool says_nothing(pugi::xml_node definition) {
  const auto has_text = [](pugi::xml_node node) {
    return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
  };
  const auto refers = [](pugi::xml_attribute one) {
    return local_name(one).ends_with("Ref") && *one.value() != '\0';
  };
  return definition.find_node(has_text).empty() && definition.find_attribute(refers).empty();
}

std::string name_the_trigger(pugi::xml_node event, pugi::xml_node definition, const char* kind) {
  const std::string id = attribute_named(event, "id");
  const std::string reference = fmt::format("{}-{}", id, kind);
  pugi::xml_node declared = append_element(event.root().first_child(), kind);
  declared.append_attribute("id") = reference.c_str();
  declared.append_attribute("name") = id.c_str();
  const std::string attribute = fmt::format("{}Ref", kind);
  definition.remove_attribute(attribute.c_str());
  definition.append_attribute(attribute.c_str()) = reference.c_str();
  return fmt::format("names no {0}, so its {0} is called '{1}'", kind, id);
}

/// Each of these three says what it has done; nothing if the fault is no mere gap.
std::string complete_activity(pugi::xml_node node, std::string_view fault) {
  const auto about = [&](std::string_view part) {
    return fault.find(part) != std::string_view::npos;
  };
  if (about("a loop cardinality or a collection")) {
    node.remove_child(child_named(node, "multiInstanceLoopCharacteristics"));
    return "does not say how many instances it has, so it runs once";
  }
  if (about("Quantity of 1")) {
    node.remove_attribute("startQuantity");
    node.remove_attribute("completionQuantity");
    return "takes and gives one token, whatever its quantities say";
  }
  if (!about("'calledElement'") && !about("'processId'")) return {};
  node.remove_child(child_named(node, "extensionElements"));
  node.set_name(name_beside(node, "task").c_str());
  return "names nothing to call, so it is a plain task";
}

std::string complete_flow(pugi::xml_node node) {
  const pugi::xml_node condition = child_named(node, "conditionExpression");
  if (condition.empty()) return {};
  const std::string_view text = condition.text().get();
  if (text.starts_with('=') || text.find('{') != std::string_view::npos) return {};
  node.remove_child(condition);
  return "has a condition that is no expression, so probabilities decide";
}

std::string complete_event(pugi::xml_node node) {
  const pugi::xml_node definition = event_definition(node);
  if (!says_nothing(definition)) return {};
  if (local_name(definition) == "messageEventDefinition") {
    return name_the_trigger(node, definition, "message");
  }
  if (local_name(definition) == "signalEventDefinition") {
    return name_the_trigger(node, definition, "signal");
  }
  const bool timer = local_name(definition) == "timerEventDefinition";
  node.remove_child(definition);
  if (local_name(node) == "startEvent" && local_name(node.parent()) == "process") {
    return "does not say when it happens, so it is a plain start";
  }
  if (!timer)
    return name_the_trigger(node, append_element(node, "messageEventDefinition"), "message");
  append_element(append_element(node, "timerEventDefinition"), "timeDuration").text() = "PT1H";
  return "has no time, so it takes an hour unless event_distribution says otherwise";
}

std::string complete_sketch(pugi::xml_node node, std::string_view fault) {
  if (local_name(node) == "sequenceFlow") return complete_flow(node);
  return local_name(node).ends_with("Event") ? complete_event(node)
                                             : complete_activity(node, fault);
}

bool is_xml(const Resource& file) {
  return !file.name.ends_with(".event") && !file.name.ends_with(".channel");
}

/// Leaves in `problems` those that it could not mend.
void complete_sketches(Resource& file, std::vector<Problem>& problems,
                       std::vector<std::string>& notes) {
  const auto concerns = [&](const Problem& one) {
    return one.file == file.name && !one.element.empty();
  };
  if (!is_xml(file) || std::ranges::none_of(problems, concerns)) return;
  pugi::xml_document document;
  document.load_string(text_of(file).c_str());
  std::map<std::string, pugi::xml_node> elements;
  for_each_element(
      document, [&](pugi::xml_node node) { elements.emplace(attribute_named(node, "id"), node); });
  std::set<std::string> mended;
  std::erase_if(problems, [&](const Problem& problem) {
    if (!concerns(problem)) return false;

    const std::string done = complete_sketch(elements[problem.element], problem.message);
    if (done.empty()) return mended.contains(problem.element);
    mended.insert(problem.element);
    notes.push_back(fmt::format("{}:{}: '{}' {}", file.name, problem.line, problem.element, done));
    return true;
  });
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  file.bytes = std::move(text).str();
}

void refuse_problems(const std::vector<Problem>& problems) {
  std::string lines;
  for (const Problem& problem : problems) lines += (lines.empty() ? "" : "\n") + to_string(problem);
  if (!lines.empty()) throw Error{ErrorCode::invalid_model, lines};
}

}  // namespace

Bundle read_bundle(std::vector<Resource> files) {
  Bundle bundle{std::move(files)};
  CheckReport report = check(bundle.resources);
  if (!report.problems.empty()) {
    for (Resource& file : bundle.resources) complete_sketches(file, report.problems, bundle.notes);
    refuse_problems(report.problems);
    report = check(bundle.resources);
    refuse_problems(report.problems);
  }
  for (const Resource& file : bundle.resources) {
    if (!is_xml(file)) continue;
    pugi::xml_document document;
    document.load_string(text_of(file).c_str());
    read_outlines(document.document_element(), file.name, bundle.outlines);
  }
  std::erase_if(bundle.outlines, [&](const Outline& outline) {
    return std::ranges::none_of(report.definitions, [&](const FoundDefinition& found) {
      return found.key == outline.key && found.file == outline.file && !found.skipped;
    });
  });
  return bundle;
}

const Outline& main_model(const Bundle& bundle) {
  if (bundle.outlines.empty()) {
    throw Error{ErrorCode::invalid_model, "expected a process or a case to simulate, found none"};
  }
  const auto leads = [&](const Outline& model) {
    return !model.parts.empty() && std::ranges::none_of(bundle.outlines, [&](const Outline& other) {
      return &other != &model && std::ranges::count(other.calls, model.key) > 0;
    });
  };
  // In a collaboration, the other pools start on this one's messages.
  const auto merit = [&](const Outline& model) {
    const bool starts_plainly = std::ranges::any_of(model.parts, [](const Part& part) {
      return part.parent.empty() &&
             (part.type == "casePlanModel" || (part.type == "startEvent" && part.trigger.empty()));
    });
    return std::pair{leads(model), starts_plainly};
  };
  return *std::ranges::max_element(bundle.outlines, {}, merit);
}

}  // namespace signalbox::simulation
