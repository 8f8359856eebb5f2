#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::model::xml {

/// The namespaces that readers tell apart, whatever their prefixes.
enum class Namespace : unsigned char {
  none,
  bpmn,
  cmmn10,
  cmmn11,
  camunda,   ///< Camunda 7's and Operaton's, for BPMN and CMMN.
  flowable,  ///< Flowable's and Activiti's, for BPMN and CMMN.
  zeebe,
  signalbox,
  schema_instance,
  other,
};

struct Attribute {
  Namespace space = Namespace::none;
  std::string name{};
  std::string value{};
};

/// An element, with its namespaces resolved and its text in UTF-8.
struct Element {
  Namespace space = Namespace::none;
  std::string name{};
  std::size_t line = 0;
  std::string text{};  ///< Its own text and CDATA, joined and trimmed.
  std::vector<Attribute> attributes{};
  std::vector<Element> children{};

  [[nodiscard]] std::optional<std::string_view> attribute(std::string_view wanted,
                                                          Namespace in = Namespace::none) const;
  /// The attribute in Camunda's or Flowable's namespace.
  [[nodiscard]] std::optional<std::string_view> vendor_attribute(std::string_view wanted) const;
  /// The first child of that name, in this element's own namespace.
  [[nodiscard]] const Element* child(std::string_view wanted) const;
  [[nodiscard]] std::vector<const Element*> children_named(std::string_view wanted) const;
  /// The children of its `extensionElements` with that name, in any of those namespaces.
  [[nodiscard]] std::vector<const Element*> extensions(std::string_view wanted,
                                                       std::initializer_list<Namespace> in) const;
  /// The first of those, or null.
  [[nodiscard]] const Element* extension(std::string_view wanted,
                                         std::initializer_list<Namespace> in) const;
};

struct Document {
  Element root{};
  std::vector<Namespace> declared{};  ///< Each namespace that the file declares anywhere.
};

/// Where and why a file is not well-formed.
struct Malformed {
  std::size_t line = 0;
  std::string message{};
};

/// Reads strict XML in any declared encoding, with a bounded depth. It expands no entity of a DTD
/// and reads no other file. On a fault it sets `fault` and returns nothing.
std::optional<Document> parse(std::string_view bytes, Malformed& fault);

}  // namespace signalbox::model::xml
