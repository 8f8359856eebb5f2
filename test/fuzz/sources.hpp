#pragma once

#include <signalbox/check.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace signalbox::fuzz {

/// The text of a file of the project.
inline std::string source(const std::filesystem::path& file) {
  return load_resource(PROJECT_FOLDER / file).bytes;
}

/// The texts of all files with that extension below a folder of the project, by name.
inline std::vector<std::string> sources(const std::filesystem::path& folder,
                                        std::string_view extension) {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{PROJECT_FOLDER / folder}) {
    if (entry.path().extension() == extension) found.push_back(entry.path().string());
  }
  std::ranges::sort(found);
  for (std::string& file : found) file = source(file);
  return found;
}

}  // namespace signalbox::fuzz
