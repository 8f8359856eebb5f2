#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace signalbox::persistence {

/// A report lists no more problems than this.
inline constexpr std::size_t most_problems = 100;

/// Walks LMDB's pages and checks every row's checksum, and returns what is wrong. LMDB crashes on
/// some damage, so a child process does it. Throws if the folder is not a store of this format.
std::vector<std::string> audit(const std::filesystem::path& folder);

}  // namespace signalbox::persistence
