#include <signalbox/error.hpp>

#include "model/spelling.hpp"

#include <fmt/core.h>

#include <array>

namespace signalbox {

std::string_view to_string(ErrorCode code) {
  constexpr auto names = std::to_array<std::string_view>(
      {"not_found", "no_match", "ambiguous", "duplicate", "invalid_argument", "invalid_model",
       "invalid_state", "limit_exceeded", "overloaded", "storage"});
  return names.at(static_cast<std::size_t>(code));
}

Error::Error(ErrorCode code, std::string_view message)
    : std::runtime_error{fmt::format("{}: {}", to_string(code), model::spelled_out(message))},
      code_{code} {}

std::string_view Error::message() const {
  return std::string_view{what()}.substr(to_string(code_).size() + 2);
}

}  // namespace signalbox
