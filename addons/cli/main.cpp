// The signalbox program: plays scenario files and checks models.

#include <signalbox/check.hpp>
#include <signalbox/error.hpp>
#include <signalbox/scenario.hpp>
#include <signalbox/value.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <thread>

namespace signalbox {
namespace {

enum ExitStatus : std::uint8_t { success, failure, wrong_call };

struct PlayCall {
  std::vector<std::string> paths;
  scenario::PlayOptions options;
  unsigned jobs = std::thread::hardware_concurrency();
};

ExitStatus run(const PlayCall& call) {
  std::vector<std::filesystem::path> files;
  for (const std::string& path : call.paths) {
    const auto found = scenario::find_scenarios(path);
    if (found.empty()) throw std::runtime_error{path + ": expected *.scenario.json, found none"};
    files.insert(files.end(), found.begin(), found.end());
  }
  std::size_t failed = 0;
  scenario::play_all(files, call.options, call.jobs, [&](const scenario::Outcome& outcome) {
    if (outcome.failure) ++failed;
    fmt::print("{}\n", to_string(outcome));
    std::fflush(stdout);
  });
  fmt::print("{} passed, {} failed\n", files.size() - failed, failed);
  return failed == 0 ? success : failure;
}

struct CheckCall {
  std::vector<std::string> files;
  bool json = false;
};

/// A file that is too large, or cannot be read, is one more problem.
CheckReport check_files(const std::vector<std::string>& files) {
  std::vector<Resource> resources;
  std::vector<Problem> unread;
  for (const std::string& file : files) {
    try {
      resources.push_back({file, load_resource(file).bytes});
    } catch (const Error& error) {
      unread.push_back({.file = file, .message = std::string{error.message()}});
    }
  }
  CheckReport report = resources.empty() ? CheckReport{} : check(resources);
  report.problems.insert(report.problems.begin(), unread.begin(), unread.end());
  return report;
}

boost::json::array as_json(const std::vector<Problem>& problems) {
  boost::json::array list;
  for (const auto& [file, line, element, message] : problems) {
    list.push_back({{"file", file}, {"line", line}, {"element", element}, {"message", message}});
  }
  return list;
}

void print_json(const CheckReport& report) {
  boost::json::array definitions;
  for (const auto& [key, kind, file, skipped] : report.definitions) {
    definitions.push_back(
        {{"key", key}, {"kind", to_string(kind)}, {"file", file}, {"skipped", skipped}});
  }
  fmt::print("{}\n", to_json({{"definitions", definitions},
                              {"problems", as_json(report.problems)},
                              {"warnings", as_json(report.warnings)}}));
}

void print_text(const CheckReport& report) {
  for (const auto& [key, kind, file, skipped] : report.definitions) {
    fmt::print("{}: {} '{}'{}\n", file, to_string(kind), key,
               skipped ? " is not executable, and is skipped" : "");
  }
  for (const Problem& warning : report.warnings) fmt::print("warning: {}\n", to_string(warning));
  for (const Problem& problem : report.problems) fmt::print("{}\n", to_string(problem));
  const auto counted = [](std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  fmt::print("{}, {}\n", counted(report.problems.size(), "problem"),
             counted(report.warnings.size(), "warning"));
}

ExitStatus run(const CheckCall& call) {
  const CheckReport report = check_files(call.files);
  (call.json ? print_json : print_text)(report);
  return report.problems.empty() ? success : failure;
}

ExitStatus run(int argc, char** argv) {
  CLI::App app{"Tests and checks BPMN and CMMN models.", "signalbox"};
  app.set_version_flag("--version", "signalbox " SIGNALBOX_VERSION);
  app.require_subcommand(1);

  PlayCall playing;
  auto* play = app.add_subcommand("play", "Play scenario files, each on a fresh store");
  play->add_option("paths", playing.paths, "Scenario files, or folders of *.scenario.json")
      ->required()
      ->check(CLI::ExistingPath);
  play->add_flag("--reopen", playing.options.reopen, "Reopen the engine after every step");
  play->add_option("--seed", playing.options.seed, "Run on one thread, in this seed's order");
  play->add_option("-j,--jobs", playing.jobs, "Files to play at once")->check(CLI::Range(1, 256));

  CheckCall checking;
  auto* check = app.add_subcommand("check", "Say whether these files would deploy together");
  check->add_option("files", checking.files, "BPMN, CMMN, .event and .channel files")
      ->required()
      ->check(CLI::ExistingFile);
  check->add_flag("--json", checking.json, "Print the report as JSON");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : wrong_call;
  }
  return play->parsed() ? run(playing) : run(checking);
}

}  // namespace
}  // namespace signalbox

int main(int argc, char** argv) {
  try {
    return signalbox::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "signalbox: {}\n", error.what());
    return signalbox::wrong_call;
  }
}
