#include "answers.hpp"

#include "../disk/models.hpp"
#include "model/deployment/reading.hpp"
#include "persistence/records.hpp"

#include <signalbox/engine.hpp>

#include <fmt/core.h>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;

/// Snapshots name elements by these numbers.
Lines numberings(const std::filesystem::path& folder) {
  Lines lines;
  const persistence::Store store{folder, {.read_only = true}};
  persistence::Reader reader{store};
  persistence::for_each<persistence::DeploymentRecord>(reader, [&](auto key, const auto& record) {
    for (const auto& definition : model::read_bundle(record.resources).definitions) {
      std::string line = fmt::format("{} {}:", key.first, definition->key);
      for (const model::ElementLabel& element : definition->elements) line += ' ' + element.id;
      lines.push_back(line);
    }
  });
  return lines;
}

/// Messages, signals and events find the wait by its name and keys. Says whether it could end it.
bool end_wait(Engine& engine, const Wait& wait) {
  Variables token{{"token", fmt::format("{}-came", to_string(wait.kind))}};
  switch (wait.kind) {
    case WaitKind::timer:
    case WaitKind::call: return false;
    case WaitKind::task: engine.complete_task(wait.id, token); break;
    case WaitKind::job: engine.execute(CompleteJob{wait.id, token}); break;
    case WaitKind::signal: engine.execute(SendSignal{wait.name, token}); break;
    case WaitKind::message:
      engine.execute(CorrelateMessage{.name = wait.name,
                                      .business_key = wait.business_key,
                                      .correlation_key = wait.correlation_key,
                                      .variables = token});
      break;
    case WaitKind::event:
      token.insert(wait.correlation.begin(), wait.correlation.end());
      engine.receive_event(wait.name, token);
      break;
    case WaitKind::incident:
      engine.set_variables(wait.id.instance, {{"missing", "mended"}});
      engine.retry_incident(wait.id);
      break;
    default: engine.trigger(wait.id, token);
  }
  return true;
}

/// Calls on what is not an instance: receipts, the buffer, subscriptions, runs and timers.
void use_the_rest(Engine& engine) {
  engine.execute(start_of("plain", "ended"));
  engine.execute(start_of("latecomer", "not yet here"));
  for (const char* order : {"follows", "stays"}) {
    engine.receive_event("change", {{"order", order}, {"token", order}});
  }
  engine.resume_run("enrich");
  for (const Instance& it : engine.execute(FindInstances{{.suspended = true}}).items) {
    engine.resume(it.id);
  }
  engine.advance(100min);
}

void run_to_the_end(Engine& engine) {
  use_the_rest(engine);
  for (int turn = 0; turn < 200; ++turn) {
    const auto waits = engine.execute(FindWaits{}).items;
    if (std::ranges::none_of(waits, [&](const Wait& wait) { return end_wait(engine, wait); }))
      break;
  }
  engine.advance(3h);
}

}  // namespace

Options fixture_options(const std::filesystem::path& store) {
  return {.store = store,
          .history = History::activities,
          .history_time_to_live = std::chrono::days{30},
          .partition = Partition{0, 1, [](std::string_view) { return 0U; }},
          .manual_clock = parse_time("2030-01-01T00:10:00Z"),
          .scheduler_seed = 1};
}

Lines stored_answers(const std::filesystem::path& store) {
  Options options = fixture_options(store);
  options.read_only = true;
  return outcome(Engine{options}, Detail::exact);
}

Lines all_answers(const std::filesystem::path& store) {
  Lines answers;
  const auto add = [&answers](std::string_view stage, const Lines& lines) {
    for (const std::string& line : lines) answers.push_back(fmt::format("{} {}", stage, line));
  };
  add("elements", numberings(store));
  add("stored", stored_answers(store));
  Engine engine{fixture_options(store)};
  add("recovered", outcome(engine));
  run_to_the_end(engine);
  add("finally", outcome(engine));
  engine.advance(std::chrono::days{31});
  add("expired", outcome(engine));
  return answers;
}

}  // namespace signalbox::test
