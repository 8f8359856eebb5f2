#pragma once

#include "model/expression/expression.hpp"
#include "model/xml/document.hpp"

#include <signalbox/check.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::model {

/// An attribute or a text that a model may leave out.
using OptionalText = std::optional<std::string_view>;

/// Where a reader puts what is wrong with a file. It is cheap to copy. Reading goes on after
/// a problem, to find the others too; only a file with too many problems, or with expressions too
/// large, ends it by a `TextFault`.
class Reporter {
 public:
  Reporter(const std::string& file, CheckReport& report) : file_{&file}, report_{&report} {}

  /// A reporter whose messages name `owner`, as in "boundary event 'late': ...".
  [[nodiscard]] Reporter about(const xml::Element& owner) const;

  /// `at` gives the line: the owner, or something inside it.
  void problem(const xml::Element& at, std::string_view message) const;
  void warning(const xml::Element& at, std::string_view message) const;

  /// For leaving out a problem that only follows from an earlier one.
  [[nodiscard]] std::size_t problem_count() const { return report_->problems.size(); }

  /// These parse as `Expression` does. Missing or empty text gives an absent expression, and so
  /// does a fault, which is reported.
  [[nodiscard]] Expression juel(const xml::Element& at, OptionalText text) const;
  [[nodiscard]] Expression juel_name(const xml::Element& at, OptionalText text) const;
  [[nodiscard]] Expression feel(const xml::Element& at, OptionalText text) const;
  [[nodiscard]] Expression feel_or_text(const xml::Element& at, OptionalText text) const;
  /// A name or description: JUEL if it parses as that, else the text as it is.
  [[nodiscard]] Expression label(OptionalText text) const;

  /// The attribute; a problem if it is missing or empty.
  [[nodiscard]] std::string required(const xml::Element& at, std::string_view attribute) const;

 private:
  [[nodiscard]] Problem placed(const xml::Element& at, std::string_view message) const;
  [[nodiscard]] Expression parse(Expression (*parser)(std::string_view), const xml::Element& at,
                                 OptionalText text) const;
  [[nodiscard]] Expression counted(Expression expression) const;

  const std::string* file_;
  CheckReport* report_;
  const xml::Element* owner_ = nullptr;
  /// Of all the expressions that this and its copies have read.
  std::shared_ptr<std::size_t> footprint_ = std::make_shared<std::size_t>();
};

/// An XML boolean, or `otherwise` if it is missing.
bool is_true(OptionalText text, bool otherwise = false);

/// The text of an element that may be null.
OptionalText text_of(const xml::Element* element);

/// The extension elements of that name in Camunda's or Flowable's namespace.
std::vector<const xml::Element*> vendor_extensions(const xml::Element& owner,
                                                   std::string_view name);
const xml::Element* vendor_extension(const xml::Element& owner, std::string_view name);

/// The trimmed, non-empty parts of a comma-separated list.
std::vector<std::string> split_list(std::string_view text);

/// The items of an array, or the parts of a comma-separated text. Null has none.
std::vector<std::string> text_list(const Value& value);

}  // namespace signalbox::model
