#include "walk.hpp"

#include "model/deployment/catalog.hpp"
#include "model/instance/step.hpp"
#include "sources.hpp"
#include "targets.hpp"

#include <array>

namespace signalbox::fuzz {
namespace {

using namespace model;

constexpr std::size_t steps_of_a_walk = 12;
/// An endless model is common here. These end it soon, and at any point of a step.
constexpr StepLimits small_limits{.moves = 60, .work = 6000, .instance_size = 6000};

const Variables& sample_variables() {
  static const Variables variables = parse_json(R"({
    "a": true, "b": false, "n": 3, "amount": 120.5, "id": "A-17", "orderId": "A-17",
    "items": [1, 2, 3], "order": {"id": 17, "lines": [{"sku": "A"}]}})")
                                         .as_object();
  return variables;
}

Catalog catalog_of(const Reading& reading) {
  Bundle bundle{.id = DeploymentId{1}, .events = reading.events, .channels = reading.channels};
  for (const auto& definition : reading.definitions) {
    const DefinitionId id{static_cast<std::uint32_t>(bundle.versions.size() + 1)};
    bundle.versions.push_back({id, bundle.id, 1, false, definition});
  }
  return Catalog{{{DeploymentId{1}, std::make_shared<Bundle>(std::move(bundle))}}};
}

/// Something that can happen to the instance, which differs from turn to turn.
Trigger next_trigger(const Version& version, const State& state, std::size_t turn) {
  const std::vector<PlanItem> items = version.definition->plan_items(state);
  if (turn % 4 == 3 && !items.empty()) {
    const PlanItem& item = items[turn % items.size()];
    if (!item.actions.empty()) return ActOnItem{item.id.number, item.actions.front()};
  }
  if (turn == 4) return Migrate{version.id};
  if (turn == 2 || state.waits().empty()) return SetVariables{.variables = {{"b", true}}};
  const OpenWait& wait = turn % 2 == 0 ? state.waits().front() : state.waits().back();
  if (wait.kind == WaitKind::incident) return Retry{wait.number};
  const bool can_fail = wait.kind == WaitKind::job || wait.kind == WaitKind::child;
  if (can_fail && turn % 3 == 1) return Raise{.wait = wait.number, .code = "E"};
  if (can_fail && turn % 3 == 2) return Fail{.wait = wait.number, .message = "failed"};
  return Occur{wait.number, {{"n", turn}}};
}

void walk_from(Begin begin, const Environment& environment,
               const std::function<void(const State&)>& visit) {
  const Version& version = environment.catalog.version(begin.definition);
  State state;
  state.header.id = InstanceId{1};
  const auto take = [&](Trigger trigger) {
    Effects effects;
    if (!accepted([&] { take_step(environment, state, std::move(trigger), effects); }))
      return false;
    visit(state);
    state.settle();
    return true;
  };
  begin.variables = sample_variables();
  if (!take(std::move(begin))) return;
  for (std::size_t turn = 0; turn < steps_of_a_walk && !state.ended(); ++turn) {
    take(next_trigger(version, state, turn));
  }
  if (!state.ended()) take(Cancel{});
}

}  // namespace

std::vector<std::string> model_files() {
  std::vector<std::string> files;
  for (const char* folder : {"samples/models", "test/scenarios"}) {
    for (const char* extension : {".bpmn", ".cmmn", ".event", ".channel"}) {
      std::ranges::move(sources(folder, extension), back_inserter(files));
    }
  }
  return files;
}

Reading read_file(std::string_view text) {
  const char* name = "file.xml";
  if (text.find('{') < text.find('<')) {
    name = text.find("channelType") != std::string_view::npos ? "file.channel" : "file.event";
  }
  return read_bundle(std::array{Resource{name, std::string{text}}});
}

void walk(const Reading& reading, const std::function<void(const State&)>& visit) {
  if (!reading.report.problems.empty()) return;
  const Catalog catalog = catalog_of(reading);
  const Functions functions;
  const Zone zone;
  const Environment environment{.catalog = catalog,
                                .functions = functions,
                                .zone = zone,
                                .new_instance_id = [] { return InstanceId{2}; },
                                .now = TimePoint{std::chrono::years{60}},
                                .records_passages = true,
                                .limits = small_limits};
  for (const Version* version : catalog.latest()) {
    walk_from({.definition = version->id}, environment, visit);
    for (const Start& start : version->definition->starts) {
      walk_from({.definition = version->id, .start = start.element}, environment, visit);
    }
  }
}

}  // namespace signalbox::fuzz
