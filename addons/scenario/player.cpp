#include "stage.hpp"

#include <signalbox/scenario.hpp>

#include <fmt/core.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace signalbox::scenario {
namespace {

namespace fs = std::filesystem;

struct Step {
  std::string action{};
  Value argument{};
  std::string fails{};   ///< The error code that must refuse it.
  std::string saying{};  ///< Words that this refusal must contain.
};

Step read_step(const Value& value) {
  if (!value.is_object()) throw Failure{"an object with one action", to_json(value)};
  Step step;
  std::vector<std::string> actions;
  for (const auto& member : value.get_object()) {
    if (member.key() == "fails") {
      step.fails = to_text(member.value());
    } else if (member.key() == "saying") {
      step.saying = to_text(member.value());
    } else if (member.key() != "about") {
      step.action = actions.emplace_back(member.key());
      step.argument = member.value();
    }
  }
  if (actions.size() != 1) throw Failure{"one action", actions.empty() ? "none" : joined(actions)};
  if (step.fails.empty() && !step.saying.empty()) throw Failure{R"("fails" with "saying")", "none"};
  return step;
}

void take(Stage& stage, const Step& step) {
  const std::string refusal = fmt::format("{} to fail with {}", step.action, step.fails);
  try {
    act(stage, step.action, step.argument);
  } catch (const Error& error) {
    if (step.fails.empty()) throw Failure{step.action + " to succeed", error.what()};
    if (to_string(error.code()) != step.fails) throw Failure{refusal, error.what()};
    if (error.message().find(step.saying) != std::string_view::npos) return;
    throw Failure{fmt::format("a refusal that says \"{}\"", step.saying), error.what()};
  }
  if (!step.fails.empty()) throw Failure{refusal, "that it succeeded"};
}

bool reopens(const Value& step) {
  return step.is_object() && step.get_object().contains("reopen");
}

/// The failure, if there is one. What is wrong before the first step is thrown.
std::optional<std::string> play_steps(const fs::path& file, const PlayOptions& options) {
  const Value json = parse_json(load_resource(file).bytes);
  const Arguments scenario{"the scenario", json, "about source clock steps"};
  const auto* steps = scenario.required("steps").if_array();
  if (steps == nullptr || steps->empty()) scenario.refuse("steps", "a list of steps");

  const std::string clock = scenario.has("clock") ? scenario.text("clock") : "2030-01-01T00:00:00Z";
  Stage stage{file.parent_path(),
              {.actor_threads = 1,
               .throwaway = !options.reopen && std::ranges::none_of(*steps, reopens),
               .manual_clock = parse_time(clock),
               .scheduler_seed = options.seed}};
  for (std::size_t index = 0; index < steps->size(); ++index) {
    try {
      take(stage, read_step(steps->at(index)));
      stage.settle();
      if (options.reopen) stage.reopen();
    } catch (const std::exception& failure) {
      return fmt::format("step {}: {}{}", index + 1, failure.what(), stage.incidents());
    }
  }
  return std::nullopt;
}

}  // namespace

std::string to_string(const Outcome& outcome) {
  if (!outcome.failure) return "PASS " + outcome.file.string();
  return fmt::format("FAIL {}: {}", outcome.file.string(), *outcome.failure);
}

std::vector<fs::path> find_scenarios(const fs::path& file_or_folder) {
  if (!fs::is_directory(file_or_folder)) return {file_or_folder};
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator{file_or_folder}) {
    if (boost::iends_with(entry.path().string(), ".scenario.json")) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Outcome play(const fs::path& file, const PlayOptions& options) {
  Outcome outcome{file};
  try {
    outcome.failure = play_steps(file, options);
  } catch (const std::exception& fault) {
    outcome.failure = fault.what();
  }
  if (outcome.failure) std::ranges::replace(*outcome.failure, '\n', ' ');
  return outcome;
}

void play_all(const std::vector<fs::path>& files, const PlayOptions& options, unsigned at_once,
              const std::function<void(const Outcome&)>& report) {
  std::vector<std::promise<Outcome>> outcomes(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    for (auto index = next++; index < files.size() && !stop.stop_requested(); index = next++) {
      outcomes[index].set_value(play(files[index], options));
    }
  };
  std::vector<std::jthread> players(std::min<std::size_t>(std::max(at_once, 1U), files.size()));
  for (auto& player : players) player = std::jthread{work};
  for (auto& outcome : outcomes) report(outcome.get_future().get());
}

}  // namespace signalbox::scenario
