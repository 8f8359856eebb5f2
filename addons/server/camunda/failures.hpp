#pragma once

#include "routing/input.hpp"

#include <algorithm>

// What external tasks and incidents share.

namespace signalbox::server::camunda {

/// The engine keeps one text for a failure.
inline constexpr std::string_view before_details = "\n\nDetails:\n";

inline std::string_view message_in(std::string_view failure) {
  return failure.substr(0, failure.find(before_details));
}

inline std::string_view details_in(std::string_view failure) {
  return failure.substr(
      std::min(message_in(failure).size() + before_details.size(), failure.size()));
}

inline std::uint32_t read_retries(Input& in) {
  const auto retries = in.need<std::uint32_t>("retries");
  if (retries == 0 && !in.is_describing()) refuse_field("retries", "expected 1 or more, found 0");
  return retries;
}

}  // namespace signalbox::server::camunda
