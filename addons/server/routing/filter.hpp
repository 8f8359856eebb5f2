#pragma once

#include "routing/input.hpp"

#include <compare>

namespace signalbox::server {

/// A filter that the engine lacks, as a test of one field in the JSON of each item.
struct Filter {
  enum class Test : std::uint8_t {
    equal,
    unequal,
    like,  ///< As in SQL: `%` stands for any text, and `_` for a character; `\` escapes.
    like_in_any_case,
    among,
    not_among,
    number_equal,
    at_least,
    at_most,
    at,  ///< This and the next four compare times.
    before,
    after,
    until,  ///< This and the next include the time itself.
    since,
    is_set,  ///< This and the next apply when the parameter is true.
    is_null,
  };

  std::string_view parameter;
  std::string_view field;
  Test test = Test::equal;
};

/// A filter that a request asks for.
struct Condition {
  /// Nothing if the request does not ask for it.
  static std::optional<Condition> read(Input& in, const Filter& filter);

  [[nodiscard]] bool holds_for(const Value& item) const;

  Filter filter;
  Value wanted;  ///< A list is kept as the keys of an object.
};

/// Null comes first. Camunda's times compare as their text does.
std::partial_ordering compare(const Value& left, const Value& right);

}  // namespace signalbox::server
