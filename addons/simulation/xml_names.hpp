#pragma once

#include <pugixml.hpp>

#include <string>
#include <string_view>
#include <vector>

// Elements and attributes by their local names. The engine has checked their namespaces.

namespace signalbox::simulation {

template <class Named>
std::string_view local_name(const Named& named) {
  const std::string_view name = named.name();
  return name.substr(name.find(':') + 1);
}

inline pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child) == name; });
}

inline std::string attribute_named(pugi::xml_node node, std::string_view name) {
  return node.find_attribute([&](pugi::xml_attribute one) { return local_name(one) == name; })
      .value();
}

inline pugi::xml_node event_definition(pugi::xml_node event) {
  return event.find_child(
      [](pugi::xml_node child) { return local_name(child).ends_with("EventDefinition"); });
}

/// Calls `visit` for each element below `top`, in the order of the file.
template <class Visit>
void for_each_element(pugi::xml_node top, Visit visit) {
  top.find_node([&](pugi::xml_node node) {
    if (node.type() == pugi::node_element) visit(node);
    return false;
  });
}

struct Outline;

/// Adds the outline of each process and case in the file.
void read_outlines(pugi::xml_node definitions, const std::string& file, std::vector<Outline>& into);

}  // namespace signalbox::simulation
