#include "model/xml/document.hpp"

#include <algorithm>

namespace signalbox::model::xml {

std::optional<std::string_view> Element::attribute(std::string_view wanted, Namespace in) const {
  for (const Attribute& candidate : attributes) {
    if (candidate.space == in && candidate.name == wanted) return candidate.value;
  }
  return std::nullopt;
}

std::optional<std::string_view> Element::vendor_attribute(std::string_view wanted) const {
  const auto camunda = attribute(wanted, Namespace::camunda);
  return camunda ? camunda : attribute(wanted, Namespace::flowable);
}

const Element* Element::child(std::string_view wanted) const {
  for (const Element& candidate : children) {
    if (candidate.space == space && candidate.name == wanted) return &candidate;
  }
  return nullptr;
}

std::vector<const Element*> Element::children_named(std::string_view wanted) const {
  std::vector<const Element*> found;
  for (const Element& candidate : children) {
    if (candidate.space == space && candidate.name == wanted) found.push_back(&candidate);
  }
  return found;
}

std::vector<const Element*> Element::extensions(std::string_view wanted,
                                                std::initializer_list<Namespace> in) const {
  std::vector<const Element*> found;
  for (const Element& holder : children) {
    if (holder.name != "extensionElements") continue;
    for (const Element& candidate : holder.children) {
      if (candidate.name == wanted && std::ranges::count(in, candidate.space) > 0) {
        found.push_back(&candidate);
      }
    }
  }
  return found;
}

const Element* Element::extension(std::string_view wanted,
                                  std::initializer_list<Namespace> in) const {
  const auto found = extensions(wanted, in);
  return found.empty() ? nullptr : found.front();
}

}  // namespace signalbox::model::xml
