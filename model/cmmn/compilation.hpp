#pragma once

#include "model/cmmn/case_plan.hpp"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::model::cmmn {

/// Where an item is in the file. For the case plan model, both are that element.
struct Origin {
  const xml::Element* item = nullptr;
  const xml::Element* definition = nullptr;
};

/// The elements of a file by their ids.
using ElementsById = boost::unordered_flat_map<std::string_view, const xml::Element*>;

/// What the parts of the reader share while they compile one case.
struct Compilation {
  CasePlan& plan;
  const ElementsById& file;
  Reporter reporter;
  std::vector<Origin> origins{};  ///< One for each item.

  /// The element that a reference names, which may have a prefix; or null.
  [[nodiscard]] const xml::Element* find(std::string_view reference) const;
};

/// The text of a `condition` or the like, which CMMN 1.0 puts in a `body`.
OptionalText expression_text(const xml::Element* element);

/// A vendor's attribute, unless it is empty, as editors leave those that were never set.
OptionalText filled_setting(const xml::Element& element, std::string_view name);

/// The value that goes with a word of the model. Any other word is a problem, and gives the first.
template <class T>
T read_choice(const xml::Element& at, std::string_view word,
              std::initializer_list<std::pair<std::string_view, T>> choices,
              const Reporter& reporter) {
  std::string expected;
  for (const auto& [name, value] : choices) {
    if (name == word) return value;
    expected += (expected.empty() ? "" : ", ") + std::string{name};
  }
  reporter.problem(at, "expected one of " + expected + ", found \"" + std::string{word} + '"');
  return choices.begin()->second;
}

/// The transition of that name. If there is none, it is a problem.
Transition read_transition(const xml::Element& at, std::string_view name, const Reporter& reporter);

/// Fills in what the item does, and the rules that control it.
void read_item(Item& item, Origin origin, const Compilation& compilation);

std::vector<Hook> read_hooks(const xml::Element& owner, const Reporter& reporter);

/// Gives all items their criteria, and the plan its cues.
void read_criteria(Compilation& compilation);

/// Works out what depends on which variable, and the other shortcuts of the plan.
void link(CasePlan& plan);

}  // namespace signalbox::model::cmmn
