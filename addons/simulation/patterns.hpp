#pragma once

#include "plan.hpp"

namespace signalbox::simulation {

/// `fill_in` for each text in the value, however deep.
template <class LookUp>
Value fill_in_all(Value pattern, LookUp look_up) {
  if (pattern.is_string()) return fill_in(pattern.get_string(), look_up);
  if (auto* list = pattern.if_array()) {
    for (Value& item : *list) item = fill_in_all(std::move(item), look_up);
  } else if (auto* object = pattern.if_object()) {
    for (auto& member : *object) member.value() = fill_in_all(std::move(member.value()), look_up);
  }
  return pattern;
}

}  // namespace signalbox::simulation
