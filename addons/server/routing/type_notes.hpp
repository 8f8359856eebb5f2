#pragma once

#include <signalbox/value.hpp>

#include <string>
#include <string_view>
#include <vector>

// The names of the variables that note Camunda types; camunda/typed_value.hpp says what they hold.
// Neither API shows a note, or lets a client write one.

namespace signalbox::server {

inline bool is_note(std::string_view variable) {
  return variable.starts_with(type_note_prefix);
}

inline std::string note_of(std::string_view variable) {
  return std::string{type_note_prefix}.append(variable);
}

/// For a list of variables to fetch or remove.
inline void add_names_of_notes(std::vector<std::string>& names) {
  const std::size_t given = names.size();
  for (std::size_t i = 0; i < given; ++i) names.push_back(note_of(names[i]));
}

}  // namespace signalbox::server
