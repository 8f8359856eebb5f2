#include "model/encoding.hpp"
#include "model/xml/document.hpp"
#include "model/xml/text.hpp"
#include "model/xml/xpath.hpp"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace signalbox::model::xml {
namespace {

constexpr std::size_t max_depth = 256;
constexpr std::ptrdiff_t max_tags = 2'000'000;

Namespace namespace_of(std::string_view uri) {
  constexpr auto known = std::to_array<std::pair<std::string_view, Namespace>>({
      {"", Namespace::none},
      {"http://www.omg.org/spec/BPMN/20100524/MODEL", Namespace::bpmn},
      {"http://www.omg.org/spec/CMMN/20131201/MODEL", Namespace::cmmn10},
      {"http://www.omg.org/spec/CMMN/20151109/MODEL", Namespace::cmmn11},
      {"http://camunda.org/schema/1.0/bpmn", Namespace::camunda},
      {"http://camunda.org/schema/1.0/cmmn", Namespace::camunda},
      {"http://operaton.org/schema/1.0/bpmn", Namespace::camunda},
      {"http://operaton.org/schema/1.0/cmmn", Namespace::camunda},
      {"http://flowable.org/bpmn", Namespace::flowable},
      {"http://flowable.org/cmmn", Namespace::flowable},
      {"http://activiti.org/bpmn", Namespace::flowable},
      {"http://camunda.org/schema/zeebe/1.0", Namespace::zeebe},
      {"urn:signalbox:1", Namespace::signalbox},
      {"http://www.w3.org/2001/XMLSchema-instance", Namespace::schema_instance},
  });
  for (const auto& [known_uri, space] : known) {
    if (uri == known_uri) return space;
  }
  return Namespace::other;
}

struct QualifiedName {
  std::string_view prefix;
  std::string_view local;

  explicit QualifiedName(std::string_view name) : local{name} {
    if (const auto colon = name.find(':'); colon != std::string_view::npos) {
      prefix = name.substr(0, colon);
      local = name.substr(colon + 1);
    }
  }
};

/// The prefix that an attribute declares, if it is a declaration; the default one is empty.
std::optional<std::string_view> declared_prefix(pugi::xml_attribute attribute) {
  const QualifiedName name{attribute.name()};
  if (name.prefix == "xmlns") return name.local;
  if (name.prefix.empty() && name.local == "xmlns") return "";
  return std::nullopt;
}

bool is_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

/// Turns pugixml's tree into a `Document`, and refuses what pugixml lets pass.
class Builder {
 public:
  explicit Builder(std::string_view text) : lines_{text} {}

  Document build(const pugi::xml_document& tree) && {
    for (const pugi::xml_node node : tree.children()) {
      if (is_text(node) && !trimmed(node.value()).empty()) {
        throw TextFault{line_of(node), fmt::format("expected XML with one root element, found the "
                                                   "text {} outside any element",
                                                   excerpt(trimmed(node.value())))};
      }
      if (node.type() != pugi::node_element) continue;
      if (!document_.root.name.empty()) {
        throw TextFault{
            line_of(node),
            fmt::format("expected one root element, found a second, <{}>", node.name())};
      }
      document_.root = element(node, 1);
    }
    if (document_.root.name.empty())
      throw TextFault{1, "expected XML, found no element: it is empty"};
    return std::move(document_);
  }

 private:
  std::size_t line_of(pugi::xml_node node) {
    return lines_.line_at(static_cast<std::size_t>(node.offset_debug()));
  }

  Element element(pugi::xml_node node, std::size_t depth) {
    Element built{.line = line_of(node)};
    if (depth > max_depth) {
      throw TextFault{built.line, fmt::format("expected elements nested within the limit of {} "
                                              "levels, found more",
                                              max_depth)};
    }
    refuse_duplicate_attributes(node, built.line);
    open_scope(node);
    const QualifiedName name{node.name()};
    built.space = resolve(name.prefix, built.line);
    built.name = name.local;
    read_attributes(node, built);
    read_content(node, built, depth);
    close_scope(node);
    return built;
  }

  void refuse_duplicate_attributes(pugi::xml_node node, std::size_t line) {
    names_.clear();
    for (const pugi::xml_attribute attribute : node.attributes())
      names_.emplace_back(attribute.name());
    std::ranges::sort(names_);
    if (const auto twice = std::ranges::adjacent_find(names_); twice != names_.end()) {
      throw TextFault{line,
                      fmt::format("expected each attribute of <{}> once, found a duplicate {}",
                                  node.name(), excerpt(*twice))};
    }
  }

  void open_scope(pugi::xml_node node) {
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (const auto prefix = declared_prefix(attribute)) {
        const Namespace space = namespace_of(attribute.value());
        bindings_[*prefix].push_back(space);
        if (std::ranges::count(document_.declared, space) == 0) document_.declared.push_back(space);
      }
    }
  }

  void close_scope(pugi::xml_node node) {
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (const auto prefix = declared_prefix(attribute)) bindings_[*prefix].pop_back();
    }
  }

  Namespace resolve(std::string_view prefix, std::size_t line) {
    if (const auto& spaces = bindings_[prefix]; !spaces.empty()) return spaces.back();
    throw TextFault{line,
                    fmt::format("expected a declared namespace prefix, found \"{0}\"; declare "
                                "it with xmlns:{0}",
                                prefix)};
  }

  void read_attributes(pugi::xml_node node, Element& built) {
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (declared_prefix(attribute)) continue;
      const QualifiedName name{attribute.name()};
      const std::string_view raw = attribute.value();
      if (raw.find('<') != std::string_view::npos) {
        throw TextFault{built.line, fmt::format("expected &lt; in the attribute {}, found \"<\"",
                                                excerpt(attribute.name()))};
      }
      const Namespace space =
          name.prefix.empty() ? Namespace::none : resolve(name.prefix, built.line);
      built.attributes.push_back({space, std::string{name.local}});
      append_unescaped(built.attributes.back().value, raw, built.line);
    }
  }

  void read_content(pugi::xml_node node, Element& built, std::size_t depth) {
    std::string text;
    for (const pugi::xml_node child : node.children()) {
      if (child.type() == pugi::node_element) {
        built.children.push_back(element(child, depth + 1));
      } else if (child.type() == pugi::node_cdata) {
        text += child.value();
      } else {
        append_unescaped(text, child.value(), line_of(child));
      }
    }
    built.text = trimmed(text);
  }

  LineCounter lines_;
  Document document_;
  /// What each prefix stands for, innermost last.
  std::map<std::string_view, std::vector<Namespace>> bindings_{{"", {Namespace::none}},
                                                               {"xml", {Namespace::other}}};
  std::vector<std::string_view> names_;
};

pugi::xml_document load(const std::string& text, unsigned options) {
  if (std::ranges::count(text, '<') > max_tags) {
    throw TextFault{0,
                    fmt::format("expected XML within the limit of {} tags, found more", max_tags)};
  }
  pugi::xml_document tree;
  // With its terminator, since pugixml overwrites the last byte of a buffer.
  const auto result = tree.load_buffer(text.c_str(), text.size() + 1, options, pugi::encoding_utf8);
  if (result) return tree;
  const auto offset = static_cast<std::size_t>(result.offset);
  const std::size_t line = LineCounter{text}.line_at(offset);
  if (offset + 1 >= text.size()) {
    throw TextFault{line, "expected well-formed XML, found the end of the text inside an element"};
  }
  const std::string_view rest = std::string_view{text}.substr(offset);
  throw TextFault{
      line, fmt::format("expected well-formed XML, found {} ({})",
                        excerpt(rest.substr(0, rest.find_first_of("\r\n"))), result.description())};
}

}  // namespace

std::optional<Document> parse(std::string_view bytes, Malformed& fault) {
  // References are left to the builder, as is what lies outside the root, so that it can refuse.
  constexpr unsigned options =
      (pugi::parse_default | pugi::parse_fragment | pugi::parse_ws_pcdata) & ~pugi::parse_escapes;
  try {
    const std::string text = document_text(bytes);
    return Builder{text}.build(load(text, options));
  } catch (const TextFault& found) {
    fault = {found.line(), found.what()};
    return std::nullopt;
  }
}

std::optional<std::string> xpath_fault(const std::string& xpath) {
  try {
    const pugi::xpath_query query{xpath.c_str()};
    return std::nullopt;
  } catch (const pugi::xpath_exception& fault) {
    return fault.what();
  }
}

std::string xpath_text(std::string_view bytes, const std::string& xpath) {
  const pugi::xml_document tree = load(document_text(bytes), pugi::parse_default);
  return std::string{trimmed(pugi::xpath_query{xpath.c_str()}.evaluate_string(tree))};
}

}  // namespace signalbox::model::xml
