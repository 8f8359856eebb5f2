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

}  // namespace signalbox

template <class Tag, class Number>
struct fmt::formatter<signalbox::Id<Tag, Number>> : fmt::formatter<fmt::string_view> {
  auto format(signalbox::Id<Tag, Number> id, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", id.value);
  }
};

template <class Number>
struct fmt::formatter<signalbox::PartId<Number>> : fmt::formatter<fmt::string_view> {
  auto format(signalbox::PartId<Number> id, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}:{}", id.instance.value, id.number.value);
  }
};
