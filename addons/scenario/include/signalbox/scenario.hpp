#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Plays scenario files, which test models without any C++. docs/scenarios.md has the format.
/// All of this may be called from several threads at once.
namespace signalbox::scenario {

struct PlayOptions {
  /// Close the engine and open it again from its store after every step.
  bool reopen = false;
  /// Run on the seeded single-threaded scheduler.
  std::optional<std::uint64_t> seed{};
};

struct Outcome {
  std::filesystem::path file{};
  std::optional<std::string> failure{};  ///< One line: "step 3: expected ..., found ...".
};

/// `PASS file`, or `FAIL file: failure`.
std::string to_string(const Outcome& outcome);

/// A file itself, or a folder's `*.scenario.json` at any depth, sorted. Throws
/// `std::filesystem::filesystem_error` if a folder cannot be read.
std::vector<std::filesystem::path> find_scenarios(const std::filesystem::path& file_or_folder);

/// Plays one file on a fresh store. It does not throw: a file that cannot be read or understood is
/// a failure too.
Outcome play(const std::filesystem::path& file, const PlayOptions& options = {});

/// Plays `at_once` files at a time, and reports on this thread, in the order given. What `report`
/// throws ends the playing, and is passed on.
void play_all(const std::vector<std::filesystem::path>& files, const PlayOptions& options,
              unsigned at_once, const std::function<void(const Outcome&)>& report);

}  // namespace signalbox::scenario
