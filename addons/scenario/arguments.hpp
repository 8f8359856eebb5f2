#pragma once

#include <signalbox/value.hpp>

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::scenario {

/// Fails the scenario. Unlike the engine's `Error`, no `fails` excuses it.
class Failure : public std::runtime_error {
 public:
  Failure(std::string_view expected, std::string_view found);
};

/// `a, b, c`.
std::string joined(const std::vector<std::string>& words);

/// A JSON object of a scenario file. Each getter throws `Failure` for a value of another type, and
/// takes a missing key as empty.
class Arguments {
 public:
  /// `keys` are those that it may have, between spaces. `value` must outlive this.
  Arguments(std::string_view name, const Value& value, std::string_view keys);

  [[nodiscard]] bool has(std::string_view key) const { return object_->contains(key); }
  /// Throws `Failure` if the key is missing.
  [[nodiscard]] const Value& required(std::string_view key) const;
  [[nodiscard]] std::string required_text(std::string_view key) const;
  /// Which of these it has. Throws `Failure` unless that is exactly one.
  [[nodiscard]] std::string_view one_of(std::initializer_list<std::string_view> keys) const;

  /// Text, or a number as text.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// A list of texts, or a single one.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] Variables object(std::string_view key) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  [[nodiscard]] std::size_t count(std::string_view key) const;

  /// The one of `choices` that the text under `key` names.
  template <class Enum>
  [[nodiscard]] Enum choice(
      std::string_view key,
      std::initializer_list<std::pair<std::string_view, Enum>> choices) const {
    const std::string given = required_text(key);
    std::vector<std::string> names;
    for (const auto& [name, value] : choices) {
      if (name == given) return value;
      names.emplace_back(name);
    }
    refuse(key, "one of " + joined(names));
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const;

 private:
  std::string_view name_;
  const Variables* object_;
};

}  // namespace signalbox::scenario
