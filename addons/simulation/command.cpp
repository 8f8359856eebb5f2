// `signalbox simulate` and `signalbox compare`.

#include "parameter_file.hpp"

#include <signalbox/error.hpp>
#include <signalbox/simulation.hpp>

#include <subcommand.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>

namespace signalbox::cli {
namespace {

namespace fs = std::filesystem;

/// What a shell reports for a program that Ctrl-C has ended.
constexpr auto interrupted_status = static_cast<ExitStatus>(128 + SIGINT);

std::atomic<bool> asked_to_stop = false;

void stop_simulating(int /*signal*/) {
  asked_to_stop = true;
}

/// A line that is rewritten on a terminal, and repeated every ten seconds anywhere else.
class ProgressLine {
 public:
  bool show(const simulation::Progress& progress) {
    const double seconds = simulation::Seconds{std::chrono::steady_clock::now() - began_}.count();
    if (seconds >= next_) {
      next_ = seconds + (terminal_ ? 0.2 : 10);
      const auto finished = static_cast<double>(progress.finished);
      fmt::print(stderr, "{}{} of {} cases ({:.0f}%), {:.0f} a second{}", terminal_ ? "\r" : "",
                 progress.finished, progress.total,
                 100 * finished / static_cast<double>(progress.total), finished / seconds,
                 terminal_ ? ". Ctrl-C stops and reports.\033[K" : "\n");
      shown_ = true;
    }
    if (!asked_to_stop) last_unasked_ = seconds;
    // If stopping takes long, another Ctrl-C ends the program. `timeout` sends two at once.
    if (seconds > last_unasked_ + 1) std::signal(SIGINT, SIG_DFL);
    return !asked_to_stop;
  }

  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_ && terminal_) std::fputs("\r\033[K", stderr);
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  double next_ = terminal_ ? 0.5 : 2;
  double last_unasked_ = 0;
  bool shown_ = false;
};

void save_text(const fs::path& path, const std::string& text) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  std::ofstream file{path, std::ios::binary};
  if (!(file << text).flush()) throw std::runtime_error{"cannot write " + path.string()};
}

struct SimulateCall {
  std::vector<std::string> models;
  std::string parameters;
  std::optional<std::uint64_t> cases;
  std::string start;
  std::string logs = "all";
  std::string out = "simulation";
  simulation::Settings settings;
};

/// Writes the defaults out, but never over a file that someone may have edited.
Resource default_file(const std::vector<Resource>& models, const fs::path& folder) {
  const fs::path path = folder / "parameters.json";
  Resource defaults{path.filename(), simulation::default_parameters(models)};
  if (fs::exists(path) && load_resource(path).bytes != defaults.bytes) {
    throw std::runtime_error{fmt::format(
        "{0} is not what the defaults would be: pass --parameters {0} to use it, or remove it",
        path.string())};
  }
  save_text(path, defaults.bytes);
  return defaults;
}

Resource load_named(const fs::path& file, std::string name) {
  return {std::move(name), load_resource(file).bytes};
}

ExitStatus run_simulation(const SimulateCall& call) {
  std::vector<Resource> models;
  models.reserve(call.models.size());
  for (const std::string& file : call.models) models.push_back(load_resource(file));
  const fs::path out = call.out;
  // A fault in it is not one of the file's.
  if (!call.start.empty() && parse_time(call.start) < TimePoint{}) {
    throw std::runtime_error{"--start: expected a time from 1970 on, found " + call.start};
  }
  simulation::Parameters parameters = simulation::read_parameters(
      call.parameters.empty() ? default_file(models, out)
                              : load_named(call.parameters, call.parameters),
      call.start);
  parameters.cases = call.cases.value_or(parameters.cases);

  simulation::Settings settings = call.settings;
  settings.out = out;
  settings.csv = call.logs == "all" || call.logs == "csv";
  settings.xes = call.logs == "all" || call.logs == "xes";
  std::signal(SIGINT, stop_simulating);
  std::signal(SIGTERM, stop_simulating);
  const simulation::Summary summary = [&] {
    ProgressLine line;
    settings.go_on = [&line](const simulation::Progress& progress) { return line.show(progress); };
    return simulation::simulate(models, parameters, settings);
  }();

  fmt::print("{}\nReport: {}\n", simulation::summary_text({{}, summary_json(summary)}),
             (out / "report.html").string());
  if (call.parameters.empty()) {
    fmt::print("These are plain defaults. Edit {}, and pass it as --parameters.\n",
               (out / "parameters.json").string());
  }
  if (summary.interrupted) return interrupted_status;
  return summary.cases.completed + summary.cases.cancelled > 0 ? success : failure;
}

struct CompareCall {
  std::vector<std::string> runs;
  std::string out = "comparison.html";
};

ExitStatus run_comparison(const CompareCall& call) {
  std::vector<Resource> summaries;
  summaries.reserve(call.runs.size());
  for (const std::string& run : call.runs) {
    summaries.push_back(
        load_named(fs::is_directory(run) ? fs::path{run} / "summary.json" : fs::path{run}, run));
  }
  fmt::print("{}", simulation::comparison_text(summaries.front(), summaries.back()));
  save_text(call.out, simulation::report_html(summaries));
  fmt::print("\nReport: {}\n", call.out);
  return success;
}

void define_simulate(CLI::App& program) {
  auto& command = *program.add_subcommand("simulate", "Run models on a virtual clock, and report");
  auto& call = runs<SimulateCall>(command, run_simulation);
  command.add_option("models", call.models, "BPMN, CMMN, .event and .channel files")
      ->required()
      ->check(CLI::ExistingFile);
  command
      .add_option("-p,--parameters", call.parameters,
                  "A parameter file; without one, defaults are used and written out")
      ->check(CLI::ExistingFile);
  command
      .add_option("-n,--cases", call.cases, "Arrivals in each replication [total_cases, or 1000]")
      ->check(CLI::Range(1LL, 1'000'000'000'000LL).description(""));
  command.add_option("-s,--seed", call.settings.seed, "The same seed gives the same output [1]");
  command.add_option("-o,--out", call.out, "The folder for the report and the logs [simulation]");
  command
      .add_option("-r,--replications", call.settings.replications,
                  "Independent runs, for confidence intervals [1]")
      ->check(CLI::Range(1, 10'000).description(""));
  command
      .add_option("-j,--jobs", call.settings.threads, "Replications at once [one for each core]")
      ->check(CLI::Range(1, 256).description(""));
  command.add_option("--start", call.start,
                     "When the run starts, in ISO 8601 [start_time, or 2030-01-07]");
  command.add_option("--logs", call.logs, "Which event logs to write [all]")
      ->check(CLI::IsMember({"all", "csv", "xes", "none"}));
  command.footer(
      "Examples:\n"
      "  signalbox simulate order.bpmn\n"
      "  signalbox simulate order.bpmn --parameters order.json --cases 10000 --out run\n"
      "  signalbox simulate order.bpmn --parameters order.json --replications 8 --logs none");
}

void define_compare(CLI::App& program) {
  auto& command = *program.add_subcommand("compare", "Show two simulations side by side");
  auto& call = runs<CompareCall>(command, run_comparison);
  command.add_option("runs", call.runs, "Two folders that simulate has written")
      ->required()
      ->expected(2)
      ->check(CLI::ExistingPath);
  command.add_option("-o,--out", call.out, "The page to write [comparison.html]");
  command.footer("Example:\n  signalbox compare three-clerks four-clerks");
}

const Subcommands simulate_command{define_simulate};
const Subcommands compare_command{define_compare};

}  // namespace
}  // namespace signalbox::cli
