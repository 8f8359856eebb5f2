#pragma once

#include <signalbox/error.hpp>
#include <signalbox/ids.hpp>

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace signalbox {

/// An error worded "expected X, found Y" wherever that fits.
template <class... Args>
[[nodiscard]] Error refusal(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

/// It does without `fmt::format_to`, for which clang and g++ make different symbols.
struct IdFormatter : fmt::formatter<fmt::string_view> {
  template <class AnyId>
  auto format(AnyId id, fmt::format_context& context) const {
    auto out = context.out();
    for (const char letter : to_string(id)) *out++ = letter;
    return out;
  }
};

}  // namespace signalbox

template <class Tag, class Number>
struct fmt::formatter<signalbox::Id<Tag, Number>> : signalbox::IdFormatter {};

template <class Number>
struct fmt::formatter<signalbox::PartId<Number>> : signalbox::IdFormatter {};
