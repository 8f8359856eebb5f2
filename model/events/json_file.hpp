#pragma once

#include <signalbox/check.hpp>
#include <signalbox/value.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace signalbox::model {

/// A file that holds one JSON object, and reports what is wrong with it by line. Its values are
/// addressed by JSON pointer; a null counts as absent.
class JsonFile {
 public:
  JsonFile(const Resource& resource, CheckReport& report);

  /// Whether nothing is wrong so far.
  [[nodiscard]] bool sound() const { return report_.problems.size() == problems_before_; }
  [[nodiscard]] const Value* find(const std::string& pointer) const;

  /// These report a value of another type, and take it as absent.
  std::string text(const std::string& pointer);
  bool flag(const std::string& pointer);
  std::size_t list_size(const std::string& pointer);
  /// Also reports a text that is absent or empty.
  std::string required_text(const std::string& pointer);

  /// Reports that the value there, or its absence, is not what was expected.
  void expected(const std::string& pointer, std::string_view what);
  void problem(const std::string& pointer, std::string_view message);
  void warning(const std::string& pointer, std::string_view message);
  /// With the line of that value, or of the nearest one on the way to it.
  Problem at(const std::string& pointer, std::string_view message);

 private:
  const std::string& name_;
  CheckReport& report_;
  std::size_t problems_before_;
  std::string text_;
  Value root_;
  std::unordered_map<const Value*, std::size_t> lines_;  ///< Filled when first needed.
};

}  // namespace signalbox::model
