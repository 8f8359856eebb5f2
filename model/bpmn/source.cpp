#include "model/bpmn/source.hpp"

#include "model/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

using xml::Namespace;

/// The element and all inside it but the diagrams, parents first.
std::vector<const xml::Element*> all_of(const xml::Element& root) {
  std::vector<const xml::Element*> elements{&root};
  for (std::size_t next = 0; next < elements.size(); ++next) {
    for (const xml::Element& child : elements[next]->children) {
      if (child.space != Namespace::other) elements.push_back(&child);
    }
  }
  return elements;
}

/// Of the engines whose namespaces the file declares, the one that it uses most.
Dialect dialect_of(const xml::Document& document) {
  std::map<Namespace, std::size_t> uses;
  for (const Namespace space : document.declared) uses[space] = 1;
  for (const xml::Element* element : all_of(document.root)) {
    if (element == &document.root) continue;
    ++uses[element->space];
    for (const xml::Attribute& attribute : element->attributes) ++uses[attribute.space];
  }
  constexpr std::array engines{std::pair{Namespace::zeebe, Dialect::zeebe},
                               std::pair{Namespace::camunda, Dialect::camunda},
                               std::pair{Namespace::flowable, Dialect::flowable}};
  const auto& [space, dialect] = *std::ranges::max_element(
      engines, {}, [&](const auto& engine) { return uses[engine.first]; });
  return uses[space] != 0 ? dialect : Dialect::specification;
}

bool names_language(std::string_view language, std::string_view wanted) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(language, wanted, {}, lower, lower).empty();
}

bool is_prose(std::string_view text) {
  return text.find_first_of("=<>($") == std::string_view::npos;
}

bool has_juel(std::string_view text) {
  return text.find("${") != std::string_view::npos || text.find("#{") != std::string_view::npos;
}

}  // namespace

Source::Source(const xml::Document& document)
    : dialect{dialect_of(document)},
      speaks_feel{
          dialect == Dialect::zeebe ||
          names_language(document.root.attribute("expressionLanguage").value_or(""), "feel")} {
  const std::vector<const xml::Element*> elements = all_of(document.root);
  for (const xml::Element* element : elements) {
    const OptionalText id = element->attribute("id");
    if (id && element->space == Namespace::bpmn) by_id_.emplace(*id, element);
  }
  for (const xml::Element* link : elements) {
    if (link->name != "messageFlow" && link->name != "association") continue;
    const xml::Element* from = find(link->attribute("sourceRef").value_or(""));
    const xml::Element* to = find(link->attribute("targetRef").value_or(""));
    if (from == nullptr || to == nullptr) continue;
    if (link->name == "messageFlow") {
      message_flows_[from].push_back(link);
      message_flows_[to].push_back(link);
    } else {
      associates_[from].push_back(to);
      associates_[to].push_back(from);
    }
  }
}

Rules Source::rules() const {
  switch (dialect) {
    case Dialect::camunda:
      return {.joins_count_tokens = true,
              .joins_ignore_boundaries = true,
              .joins_wake_on_arrival = true,
              .compensates_inside_handled = true,
              .recatches_from_callees = true,
              .maps_outputs_when_interrupted = true,
              .maps_results_of_throws = true,
              .tests_conditions_per_variable = true};
    case Dialect::flowable:
      return {.tokens_take_turns = true,
              .joins_count_tokens = true,
              .joins_ignore_boundaries = true,
              .joins_await_all = true,
              .cancellation_compensates_siblings = true,
              .cancellation_awaits_compensation = false,
              .locals_outlive_elements = true,
              .fired_listeners_hold_scope = true,
              .unsubscribes_after_main_flow = true,
              .errors_carry_own_data = true};
    case Dialect::zeebe:
      return {.tokens_take_turns = true,
              .compensates_each_iteration = false,
              .outputs_filter_results = true,
              .zeebe_loop_variables = true};
    case Dialect::specification: break;
  }
  return {};
}

const xml::Element* Source::find(std::string_view reference) const {
  reference = trimmed(reference);
  auto found = by_id_.find(reference);
  if (found == by_id_.end()) found = by_id_.find(reference.substr(reference.find(':') + 1));
  return found != by_id_.end() ? found->second : nullptr;
}

std::span<const xml::Element* const> Source::message_flows(const xml::Element& end) const {
  const auto found = message_flows_.find(&end);
  if (found == message_flows_.end()) return {};
  return found->second;
}

std::span<const xml::Element* const> Source::associates(const xml::Element& end) const {
  const auto found = associates_.find(&end);
  if (found == associates_.end()) return {};
  return found->second;
}

std::optional<ElementIndex> Site::node_named(std::string_view reference) const {
  const xml::Element* target = source.find(reference);
  if (target == nullptr) return std::nullopt;
  const auto found = process.element_by_id.find(std::string{target->attribute("id").value_or("")});
  if (found == process.element_by_id.end() || found->second == 0) return std::nullopt;
  return found->second;
}

std::optional<Expression> Site::script(const xml::Element& at, std::string_view language,
                                       std::string_view text) const {
  if (names_language(language, "feel")) return reporter.feel(at, text);
  if (names_language(language, "juel")) return reporter.juel(at, text);
  return std::nullopt;
}

Expression Site::value(const xml::Element* at) const {
  if (at == nullptr) return {};
  if (auto declared = script(*at, at->attribute("language").value_or(""), at->text)) {
    return *declared;
  }
  return at->text.starts_with('=') ? reporter.feel(*at, at->text) : reporter.juel(*at, at->text);
}

Expression Site::condition(const xml::Element* at) const {
  if (at == nullptr || (at->text.empty() && !at->vendor_attribute("resource"))) return {};
  const std::string_view text = at->text;
  const std::string_view language = at->attribute("language").value_or("");
  if (text == "true" || text == "false") return Expression::constant(text == "true");
  if (!text.empty()) {
    if (auto declared = script(*at, language, text)) return *declared;
    if (has_juel(text)) return reporter.juel(*at, text);
    if (text.starts_with('=') || source.speaks_feel) return reporter.feel(*at, text);
    // The peers deploy such text, and fail only when a token comes to it.
    if (language.empty() && (!speaks(Dialect::specification) || is_prose(text))) {
      reporter.warning(*at,
                       fmt::format("its condition {} is no expression, so a token that tests it "
                                   "becomes an incident",
                                   excerpt(text)));
      return reporter.juel(*at, text);
    }
  }
  reporter.problem(
      *at, fmt::format("expected a condition in JUEL, as ${{total > 100}}, or in FEEL, as =total > "
                       "100, found {}{}",
                       excerpt(text), language.empty() ? "" : fmt::format(" in {}", language)));
  return {};
}

Expression Site::name(const xml::Element& at, OptionalText text) const {
  if (speaks(Dialect::zeebe) && text && text->starts_with('=')) return reporter.feel(at, text);
  return reporter.juel_name(at, text);
}

void Site::mention(Mention::Kind kind, const Expression& name) const {
  const Value* fixed = name ? name.constant_value() : nullptr;
  const bool catches =
      kind == Mention::Kind::catches_message || kind == Mention::Kind::catches_signal;
  if (fixed != nullptr || catches) {
    process.mentions.push_back({kind, index, fixed != nullptr ? to_text(*fixed) : ""});
  }
}

}  // namespace signalbox::model::bpmn
