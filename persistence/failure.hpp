#pragma once

#include <signalbox/error.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace signalbox::persistence {

[[noreturn]] inline void fail(const std::filesystem::path& folder, std::string_view problem) {
  throw Error{ErrorCode::storage, fmt::format("store '{}': {}", folder.string(), problem)};
}

/// For a system call that has just set `errno`. `action` completes "cannot ...".
[[noreturn]] inline void fail_to(const std::filesystem::path& folder, std::string_view action) {
  const std::error_code cause{errno, std::generic_category()};
  fail(folder, fmt::format("cannot {}: {}", action, cause.message()));
}

}  // namespace signalbox::persistence
