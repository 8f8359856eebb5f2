#pragma once

#include <signalbox/value.hpp>

#include <algorithm>
#include <utility>

// Instances keep the notes of Camunda's types among their variables; see `type_note_prefix`.

namespace signalbox::actors {

inline bool is_type_note(const Variables::value_type& variable) {
  return variable.key().starts_with(type_note_prefix);
}

inline bool has_type_notes(const Variables& variables) {
  return std::ranges::any_of(variables, is_type_note);
}

/// The others keep their order.
inline void drop_type_notes(Variables& variables) {
  if (!has_type_notes(variables)) return;
  for (auto& variable : std::exchange(variables, {})) {
    if (!is_type_note(variable)) variables.emplace(variable.key(), std::move(variable.value()));
  }
}

}  // namespace signalbox::actors
