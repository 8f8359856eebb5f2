#pragma once

#include <signalbox/check.hpp>
#include <signalbox/error.hpp>
#include <signalbox/value.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace signalbox::simulation {

/// A place in the parameters, as a JSON pointer into their file.
class Spot {
 public:
  explicit Spot(const Resource& file) : file_{&file} {}

  Spot operator/(std::string_view member) const;
  Spot operator/(std::size_t index) const { return *this / std::to_string(index); }

  /// `file:line: /pointer: message`. Parameters that came from no file have only the pointer.
  [[nodiscard]] std::string say(std::string_view message) const;
  [[noreturn]] void refuse(std::string_view expected, std::string_view found) const;

 private:
  const Resource* file_;
  std::string pointer_;
};

/// As `parse_json`, with the file's name in its errors.
Value parse_file(const Resource& file);

/// A number, or text that is one.
std::optional<double> number_in(const Value& value);

/// JSON for people: indented, but with what fits on a line left on one.
std::string pretty_json(const Value& value);

}  // namespace signalbox::simulation
