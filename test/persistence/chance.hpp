#pragma once

#include <signalbox/value.hpp>

#include <bit>
#include <cstdint>
#include <random>
#include <string>

namespace signalbox::test {

/// Seeded random test data.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_{seed} {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }
  /// Of any width.
  std::uint64_t number() {
    const std::uint64_t bits = engine_();
    return bits >> below(64);
  }

  std::string bytes(std::size_t longest) {
    std::string text(below(longest + 1), '\0');
    for (char& byte : text) byte = one_in(8) ? '\0' : static_cast<char>(engine_());
    return text;
  }

  Value value(int depth = 3) {
    switch (below(depth > 0 ? 8 : 6)) {
      case 0: return nullptr;
      case 1: return one_in(2);
      case 2: return static_cast<std::int64_t>(one_in(2) ? number() : ~number());
      case 3: return number();
      case 4: return std::bit_cast<double>(engine_());
      case 5: return boost::json::string_view{bytes(40)};
      case 6: return variables(depth - 1);
      default: {
        boost::json::array array;
        for (auto left = below(6); left > 0; --left) array.push_back(value(depth - 1));
        return array;
      }
    }
  }

  Variables variables(int depth = 2) {
    Variables object;
    for (auto left = below(6); left > 0; --left) object[bytes(6)] = value(depth);
    return object;
  }

 private:
  std::mt19937_64 engine_;
};

/// Tells apart all that `==` does not: kinds of number, zeros, NaNs and the order of keys.
inline std::string exactly(const Value& value) {
  std::string text = std::string{to_string(value.kind())} + '(';
  if (value.is_bool()) text += value.get_bool() ? "true" : "false";
  if (value.is_int64()) text += std::to_string(value.get_int64());
  if (value.is_uint64()) text += std::to_string(value.get_uint64());
  if (value.is_double()) text += std::to_string(std::bit_cast<std::uint64_t>(value.get_double()));
  if (value.is_string()) text += value.get_string();
  if (const auto* array = value.if_array()) {
    for (const Value& item : *array) text += exactly(item);
  }
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object) text += std::string{member.key()} + exactly(member.value());
  }
  return text + ')';
}

}  // namespace signalbox::test
