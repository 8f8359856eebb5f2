#include "model/elements/reporter.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <cctype>

namespace signalbox::model {
namespace {

/// Of one deployment, and so of warnings.
constexpr std::size_t max_problems = 1000;
/// Of the expressions of one file. An operator or operand takes up to 200 bytes.
constexpr std::size_t max_footprint = std::size_t{256} << 20U;

/// `boundaryEvent` as `boundary event`.
std::string in_words(std::string_view camel_case) {
  std::string words;
  for (const unsigned char letter : camel_case) {
    if (std::isupper(letter) != 0 && !words.empty()) words += ' ';
    words += static_cast<char>(std::tolower(letter));
  }
  return words;
}

}  // namespace

Reporter Reporter::about(const xml::Element& owner) const {
  Reporter narrowed = *this;
  narrowed.owner_ = &owner;
  return narrowed;
}

Problem Reporter::placed(const xml::Element& at, std::string_view message) const {
  const xml::Element& owner = owner_ != nullptr ? *owner_ : at;
  const std::string id{owner.attribute("id").value_or("")};
  const std::string subject =
      id.empty() ? in_words(owner.name) : fmt::format("{} '{}'", in_words(owner.name), id);
  return {*file_, at.line, id, fmt::format("{}: {}", subject, message)};
}

void Reporter::problem(const xml::Element& at, std::string_view message) const {
  if (problem_count() >= max_problems) {
    throw TextFault{at.line, fmt::format("stopped reading after {} problems", max_problems)};
  }
  report_->problems.push_back(placed(at, message));
}

void Reporter::warning(const xml::Element& at, std::string_view message) const {
  if (report_->warnings.size() < max_problems) report_->warnings.push_back(placed(at, message));
}

Expression Reporter::parse(Expression (*parser)(std::string_view), const xml::Element& at,
                           OptionalText text) const {
  if (!text || text->empty()) return {};
  try {
    return counted(parser(*text));
  } catch (const Error& error) {
    problem(at, error.message());
    return {};
  }
}

Expression Reporter::counted(Expression expression) const {
  *footprint_ += expression.footprint();
  if (*footprint_ <= max_footprint) return expression;
  throw TextFault{0, fmt::format("expected expressions within the limit of {} MiB when compiled, "
                                 "found more",
                                 max_footprint >> 20U)};
}

Expression Reporter::juel(const xml::Element& at, OptionalText text) const {
  return parse(&Expression::juel, at, text);
}

Expression Reporter::juel_name(const xml::Element& at, OptionalText text) const {
  return parse(&Expression::juel_name, at, text);
}

Expression Reporter::feel(const xml::Element& at, OptionalText text) const {
  if (text && text->starts_with('=')) text->remove_prefix(1);
  return parse(&Expression::feel, at, text);
}

Expression Reporter::feel_or_text(const xml::Element& at, OptionalText text) const {
  return parse(&Expression::feel_or_text, at, text);
}

Expression Reporter::label(OptionalText text) const {
  if (!text || text->empty()) return {};
  try {
    return counted(Expression::juel(*text));
  } catch (const Error&) {
    return counted(Expression::constant(Value(*text)));
  }
}

std::string Reporter::required(const xml::Element& at, std::string_view attribute) const {
  const std::string_view value = at.attribute(attribute).value_or("");
  if (value.empty()) {
    problem(at, fmt::format("expected the attribute '{}' on <{}>, found none", attribute, at.name));
  }
  return std::string{value};
}

bool is_true(OptionalText text, bool otherwise) {
  if (!text || text->empty()) return otherwise;
  return *text == "1" || std::ranges::equal(*text, std::string_view{"true"}, {},
                                            [](unsigned char c) { return std::tolower(c); });
}

OptionalText text_of(const xml::Element* element) {
  return element != nullptr ? OptionalText{element->text} : std::nullopt;
}

std::vector<const xml::Element*> vendor_extensions(const xml::Element& owner,
                                                   std::string_view name) {
  return owner.extensions(name, {xml::Namespace::camunda, xml::Namespace::flowable});
}

const xml::Element* vendor_extension(const xml::Element& owner, std::string_view name) {
  return owner.extension(name, {xml::Namespace::camunda, xml::Namespace::flowable});
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t comma = std::min(text.find(','), text.size());
    if (const auto part = trimmed(text.substr(0, comma)); !part.empty()) parts.emplace_back(part);
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return parts;
}

std::vector<std::string> text_list(const Value& value) {
  if (value.is_null()) return {};
  if (!value.is_array()) return split_list(to_text(value));
  std::vector<std::string> items;
  for (const Value& item : value.get_array()) items.push_back(to_text(item));
  return items;
}

}  // namespace signalbox::model
