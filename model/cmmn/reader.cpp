#include "model/cmmn/reader.hpp"

#include "model/cmmn/census.hpp"
#include "model/cmmn/compilation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

/// A stage that several plan items refer to counts once for each.
constexpr std::size_t max_items = 100'000;
constexpr std::size_t max_depth = 200;

bool is_cmmn(const xml::Element& element) {
  return element.space == xml::Namespace::cmmn10 || element.space == xml::Namespace::cmmn11;
}

Rules rules_of(const xml::Document& document) {
  const auto declares = [&](xml::Namespace space) {
    return std::ranges::count(document.declared, space) != 0;
  };
  if (declares(xml::Namespace::flowable)) return flowable_rules;
  // Flowable does not read CMMN 1.0.
  const bool camunda =
      declares(xml::Namespace::camunda) || document.root.space == xml::Namespace::cmmn10;
  return camunda ? camunda_rules : plain_rules;
}

/// Indexes the model's elements, and warns of those that no case runs.
ElementsById survey(const xml::Element& root, const Reporter& reporter) {
  ElementsById found;
  std::vector<const xml::Element*> level{&root};
  for (std::size_t next = 0; next < level.size(); ++next) {
    const xml::Element& element = *level[next];
    if (element.name == "discretionaryItem") {
      reporter.warning(element,
                       "expected a plan item, found a discretionary one, which is never "
                       "planned; use a plan item with a manual activation rule");
    }
    const OptionalText id = element.attribute("id");
    // Nothing refers to these, and a case often has the id of the process that it calls.
    const bool referable = &element != &root && element.name != "case";
    if (id && referable) {
      const auto [known, fresh] = found.emplace(*id, &element);
      if (!fresh && known->second->name == element.name) {
        reporter.problem(element, fmt::format("expected an id of its own, found it on line {} too",
                                              known->second->line));
      }
    }
    for (const xml::Element& child : element.children) {
      if (is_cmmn(child)) level.push_back(&child);
    }
  }
  return found;
}

bool asks_for_census(const xml::Element& element) {
  const auto asks = [](std::string_view text) {
    return text.find(Census::name) != std::string_view::npos;
  };
  return asks(element.text) ||
         std::ranges::any_of(element.attributes, asks, &xml::Attribute::value) ||
         std::ranges::any_of(element.children, asks_for_census);
}

/// Lays out the items of a case, each stage before its contents. A plan fragment only groups items
/// in a diagram, so its items are those of the stage around it.
class ItemTree {
 public:
  explicit ItemTree(Compilation& compilation)
      : compilation_{compilation}, plan_{compilation.plan} {}

  void read(const xml::Element& model) {
    add({&model, &model}, 0);
    while (!open_.empty() && plan_.items.size() <= max_items) {
      Container& container = open_.back();
      if (container.next == container.element->children.size()) {
        plan_.items[container.stage].end = static_cast<ElementIndex>(plan_.items.size());
        open_.pop_back();
        continue;
      }
      const xml::Element& child = container.element->children[container.next++];
      if (is_cmmn(child) && child.name == "planItem") place(child, container.stage);
    }
    if (open_.empty()) return;
    compilation_.reporter.problem(
        model, fmt::format("expected at most {} plan items, found more", max_items));
  }

 private:
  struct Container {
    const xml::Element* element;
    ElementIndex stage;
    std::size_t next = 0;
  };

  void place(const xml::Element& item, ElementIndex stage) {
    const Reporter& reporter = compilation_.reporter;
    const std::string reference = reporter.required(item, "definitionRef");
    const xml::Element* definition = compilation_.find(reference);
    if (reference.empty()) return;
    if (definition == nullptr) {
      reporter.problem(
          item, fmt::format("expected a definition with the id '{}', found none", reference));
    } else if (std::ranges::count(open_, definition, &Container::element) != 0) {
      reporter.problem(
          item,
          fmt::format("expected another stage, found '{}', which holds this item", reference));
    } else if (open_.size() > max_depth || ++placed_ > 2 * max_items) {
      reporter.problem(item, fmt::format("expected at most {} plan items, nested at most {} deep, "
                                         "found more",
                                         max_items, max_depth));
      open_.clear();
    } else if (definition->name == "planFragment") {
      open_.push_back({definition, stage});
    } else {
      add({&item, definition}, stage);
    }
  }

  void add(Origin origin, ElementIndex stage) {
    const auto index = static_cast<ElementIndex>(plan_.items.size());
    const xml::Element& definition = *origin.definition;
    Item item{.id = std::string{origin.item->attribute("id").value_or("")},
              .parent = stage,
              .end = index + 1};
    if (item.id.empty()) item.id = fmt::format("{}-{}", origin.item->name, index);
    read_item(item, origin, compilation_);
    OptionalText name = origin.item->attribute("name");
    if (!name || name->empty()) name = definition.attribute("name");
    const Expression label = compilation_.reporter.label(name);
    if (label && label.constant_value() == nullptr) item.name = label;
    if (auto* manual = std::get_if<ManualTask>(&item.work)) manual->task.name = label;

    plan_.elements.push_back({.id = std::string{definition.attribute("id").value_or(item.id)},
                              .type = definition.name,
                              .name = std::string{name.value_or("")},
                              .line = definition.line});
    plan_.element_by_id.emplace(plan_.elements.back().id, index);
    plan_.element_by_id.emplace(item.id, index);
    if (item.stage() != nullptr) open_.push_back({&definition, index});
    if (index != 0) std::get<Stage>(plan_.items[stage].work).children.push_back(index);
    plan_.items.push_back(std::move(item));
    compilation_.origins.push_back(origin);
  }

  Compilation& compilation_;
  CasePlan& plan_;
  std::vector<Container> open_;
  std::size_t placed_ = 0;
};

void read_case(CasePlan& plan, const xml::Element& element, Compilation compilation) {
  const Reporter reporter = compilation.reporter.about(element);
  plan.kind = DefinitionKind::case_model;
  plan.key = reporter.required(element, "id");
  plan.name = element.attribute("name").value_or("");
  plan.version_tag = element.vendor_attribute("versionTag").value_or("");
  plan.history_time_to_live = read_history_time_to_live(element, reporter);
  plan.initiator_variable = element.vendor_attribute("initiatorVariableName").value_or("");
  plan.counts_ended_items = asks_for_census(element);
  const xml::Element* model = element.child("casePlanModel");
  if (model == nullptr) return reporter.problem(element, "expected a casePlanModel, found none");

  ItemTree{compilation}.read(*model);
  if (auto event = read_event_subscription(element, reporter)) {
    plan.starts.push_back(read_event_start(element, 0));
    plan.items[0].out = std::move(event->out);
    plan.items[0].maps_result = true;
  }
  for (Hook& hook : read_hooks(element, reporter)) plan.items[0].hooks.push_back(std::move(hook));
  read_criteria(compilation);
  link(plan);
}

}  // namespace

const xml::Element* Compilation::find(std::string_view reference) const {
  auto found = file.find(reference);
  if (found == file.end()) found = file.find(reference.substr(reference.find(':') + 1));
  return found != file.end() ? found->second : nullptr;
}

OptionalText expression_text(const xml::Element* element) {
  if (element == nullptr) return std::nullopt;
  const xml::Element* body = element->child("body");
  return text_of(body != nullptr ? body : element);
}

OptionalText filled_setting(const xml::Element& element, std::string_view name) {
  const OptionalText text = element.vendor_attribute(name);
  return text && !text->empty() ? text : std::nullopt;
}

void read(const xml::Document& document, const std::string& file, Reading& reading) {
  const Reporter reporter{file, reading.report};
  const std::size_t problems = reading.report.problems.size();
  const ElementsById elements = survey(document.root, reporter);
  const auto cases = document.root.children_named("case");
  if (cases.empty()) reporter.problem(document.root, "expected a case, found none");
  for (const xml::Element* element : cases) {
    auto plan = std::make_shared<CasePlan>();
    plan->file = file;
    plan->rules = rules_of(document);
    read_case(*plan, *element, {*plan, elements, reporter});
    reading.report.definitions.push_back({plan->key, DefinitionKind::case_model, file});
    if (reading.report.problems.size() == problems) reading.definitions.push_back(std::move(plan));
  }
}

}  // namespace signalbox::model::cmmn
