#pragma once

#include "json_text.hpp"

#include <signalbox/simulation/parameters.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::simulation {

/// `names` has a space between two.
bool is_among(std::string_view name, std::string_view names);

/// A value of a parameter file, which may be absent. Reading it as what it is not is refused, with
/// its place. Numbers may be written as text, and a list with nothing in it as `{}` or null.
class Field {
 public:
  Field(const Value* value, Spot place) : spot{std::move(place)}, value_{value} {}

  Spot spot;

  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
  /// Whether it is absent, or a list or object with nothing in it.
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] const Value& raw() const;
  [[noreturn]] void refuse(std::string_view expected) const;

  Field operator[](std::string_view member) const;
  [[nodiscard]] const Variables& object() const;
  [[nodiscard]] std::vector<Field> items() const;
  /// Its members that are not among `known`.
  [[nodiscard]] std::vector<std::string> strangers(std::string_view known) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::uint32_t count() const;
  [[nodiscard]] bool flag() const;
  /// From seconds, or from an ISO 8601 duration.
  [[nodiscard]] Seconds seconds() const;

  /// Leaves `into` as it is if the field is absent.
  template <class Target, class Read>
  void fill(Target& into, Read read) const {
    if (*this) into = std::invoke(read, *this);
  }

  template <class Read>
  auto list(Read read) const {
    std::vector<std::invoke_result_t<Read, const Field&>> all;
    for (const Field& item : items()) all.push_back(std::invoke(read, item));
    return all;
  }

 private:
  const Value* value_;
};

}  // namespace signalbox::simulation
