#include "model/elements/mapping.hpp"

#include <utility>

namespace signalbox::model {
namespace {

Expression read_target(const xml::Element& element, const Reporter& reporter) {
  if (auto computed = reporter.juel(element, element.attribute("targetExpression"))) {
    return computed;
  }
  return reporter.juel(element, element.attribute("target"));
}

Mapping read_mapping(const xml::Element& element, const Reporter& reporter) {
  Mapping mapping{.source = std::string{element.attribute("source").value_or("")},
                  .value = reporter.juel(element, element.attribute("sourceExpression")),
                  .target = read_target(element, reporter),
                  .local = is_true(element.attribute("local")),
                  .transient = is_true(element.attribute("transient"))};
  if (!mapping.value && mapping.source.find("${") != std::string::npos) {
    mapping.value = reporter.juel(element, mapping.source);
  }
  return mapping;
}

}  // namespace

Value Mapping::read(Context& context) const {
  if (value) return value.evaluate(context);
  const Value* found = context.variable(source);
  return found != nullptr ? paid_for(*found, context) : Value{};
}

void Mapping::assign(ScopeContext& context, std::string_view name, Value given) const {
  if (transient) {
    context.step.set_transient(name, std::move(given));
  } else if (local) {
    context.step.set_local(context.scope, name, std::move(given));
  } else {
    context.set_variable(context.scope, name, std::move(given));
  }
}

std::vector<Mapping> read_mappings(const xml::Element& owner, std::string_view name,
                                   const Reporter& reporter) {
  std::vector<Mapping> mappings;
  for (const xml::Element* element : vendor_extensions(owner, name)) {
    Mapping mapping = read_mapping(*element, reporter);
    if (mapping.target || element->attribute("variables") == "all") {
      mappings.push_back(std::move(mapping));
    } else if (element->space == xml::Namespace::camunda &&
               (mapping.value || !mapping.source.empty())) {
      reporter.problem(*element, "expected a target for the mapping's source, found none");
    }
  }
  return mappings;
}

Expression read_mapped_business_key(const xml::Element& owner, const Reporter& reporter) {
  for (const xml::Element* element : vendor_extensions(owner, "in")) {
    if (auto key = reporter.juel(*element, element->attribute("businessKey"))) return key;
  }
  return {};
}

Variables map_in(std::span<const Mapping> mappings, ScopeContext& context) {
  Variables mapped;
  OverlayContext locals{context, context.scope.variables, OverlayContext::Below::hidden};
  for (const Mapping& mapping : mappings) {
    if (mapping.target) {
      Value value = mapping.local ? mapping.read(locals) : mapping.read(context);
      mapped[mapping.target.text(context)] = std::move(value);
      continue;
    }
    for (auto& entry : mapping.local ? context.scope.variables : visible_variables(context.scope)) {
      mapped[entry.key()] = paid_for(entry.value(), context);
    }
  }
  return mapped;
}

void map_out(std::span<const Mapping> mappings, const Variables& result, ScopeContext& context) {
  struct Assignment {
    const Mapping* how;
    std::string name;
    Value value;
  };
  OverlayContext source{context, result, OverlayContext::Below::hidden};
  OverlayContext both{context, result, OverlayContext::Below::visible};
  std::vector<Assignment> assignments;
  for (const Mapping& mapping : mappings) {
    if (mapping.target) {
      assignments.push_back({&mapping, mapping.target.text(both), mapping.read(source)});
      continue;
    }
    for (const auto& entry : result) {
      assignments.push_back({&mapping, entry.key(), paid_for(entry.value(), context)});
    }
  }
  for (auto& [how, name, value] : assignments) how->assign(context, name, std::move(value));
}

Variables Aggregation::collect(Context& context) const {
  Variables run;
  for (const Mapping& variable : variables) {
    if (!variable.value && context.variable(variable.source) == nullptr) continue;
    Value value = variable.read(context);
    run[variable.target ? variable.target.text(context) : variable.source] = std::move(value);
  }
  return run;
}

void Aggregation::store(ScopeContext& context, boost::json::array runs) const {
  Mapping{.transient = transient}.assign(context, target.text(context), std::move(runs));
}

std::vector<Aggregation> read_aggregations(const xml::Element& owner, const Reporter& reporter) {
  std::vector<Aggregation> aggregations;
  for (const xml::Element* element : vendor_extensions(owner, "variableAggregation")) {
    Aggregation& aggregation = aggregations.emplace_back();
    aggregation.target = read_target(*element, reporter);
    aggregation.overview = is_true(element->attribute("createOverviewVariable"));
    aggregation.transient = is_true(element->attribute("storeAsTransientVariable"));
    if (!aggregation.target) {
      reporter.problem(*element, "expected a target for the variable aggregation, found none");
    }
    if (element->attribute("class") || element->attribute("delegateExpression")) {
      reporter.problem(*element, "expected the default variable aggregator, found a custom one");
    }
    for (const xml::Element& variable : element->children) {
      if (variable.name == "variable") {
        aggregation.variables.push_back(read_mapping(variable, reporter));
      }
    }
  }
  return aggregations;
}

}  // namespace signalbox::model
