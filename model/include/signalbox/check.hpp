#pragma once

#include <signalbox/kinds.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Reading and checking files with no engine. Any thread may call these.

namespace signalbox {

/// A BPMN, CMMN, `.event` or `.channel` file, or one that is only stored, such as a form.
struct Resource {
  std::string name{};
  std::string bytes{};
};

/// Throws `not_found` if the file cannot be read, and `limit_exceeded` if it is too large.
Resource load_resource(const std::filesystem::path& file);

/// The file's characters in UTF-8, with no byte order mark, whatever it was saved in. An XML
/// declaration still names the original encoding. Throws `invalid_model`.
std::string text_of(const Resource& resource);

/// The line on which a JSON file has the value at this JSON pointer, or else the nearest value on
/// the way to it. If the file is no JSON object, the line on which that shows.
std::size_t line_of(const Resource& json, std::string_view pointer);

/// Something wrong, or probably wrong, at a place in a file.
struct Problem {
  std::string file{};
  std::size_t line = 0;   ///< From 1; 0 if it concerns the whole file.
  std::string element{};  ///< The element's id, if it has one.
  std::string message{};
};

/// `file:line: message`.
std::string to_string(const Problem& problem);

struct FoundDefinition {
  std::string key{};
  DefinitionKind kind = DefinitionKind::process;
  std::string file{};
  bool skipped = false;  ///< Not executable, in a file that has an executable process.
};

struct CheckReport {
  std::vector<FoundDefinition> definitions{};  ///< All that were seen, with problems or not.
  std::vector<Problem> problems{};             ///< Any of these refuses a deployment.
  std::vector<Problem> warnings{};             ///< What will run but is probably a mistake.
};

/// Reads the files as one deployment would. What is wrong with them is reported, not thrown.
CheckReport check(const std::vector<Resource>& resources);

}  // namespace signalbox
