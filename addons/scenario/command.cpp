// `signalbox play`.

#include <signalbox/scenario.hpp>

#include <subcommand.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <thread>

namespace signalbox::cli {
namespace {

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

void define_play(CLI::App& program) {
  auto& command = *program.add_subcommand("play", "Play scenario files, each on a fresh store");
  auto& call = runs<PlayCall>(command, run);
  command.add_option("paths", call.paths, "Scenario files, or folders of *.scenario.json")
      ->required()
      ->check(CLI::ExistingPath);
  command.add_flag("--reopen", call.options.reopen, "Reopen the engine after every step");
  command.add_option("--seed", call.options.seed, "Run on one thread, in this seed's order");
  command.add_option("-j,--jobs", call.jobs, "Files to play at once")->check(CLI::Range(1, 256));
  command.footer(
      "The exit status is 1 if a scenario fails.\n\n"
      "Examples:\n  signalbox play scenarios/paid.scenario.json\n  signalbox play --reopen "
      "scenarios");
}

const Subcommands play_command{define_play};

}  // namespace
}  // namespace signalbox::cli
