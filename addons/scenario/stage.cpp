#include "stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace signalbox::scenario {
namespace {

std::string written(WaitKind kind, std::string_view element) {
  return fmt::format("{}:{}", to_string(kind), element);
}

template <class Thing>
const Thing& named(const std::map<std::string, Thing>& names, const Arguments& arguments,
                   std::string_view key) {
  const auto found = names.find(arguments.required_text(key));
  if (found == names.end()) arguments.refuse(key, "a name that an earlier step gave with \"as\"");
  return found->second;
}

}  // namespace

Stage::Stage(std::filesystem::path folder, Options options)
    : folder_{std::move(folder)}, options_{std::move(options)} {
  if (!options_.throwaway) {
    options_.store = store_.emplace(std::filesystem::temp_directory_path()).path() / "store";
  }
  engine_.emplace(options_);
}

void Stage::reopen() {
  options_.manual_clock = engine_->now();
  engine_.emplace(options_);
  engine_->wait_idle();
}

void Stage::settle() {
  engine().wait_idle();
  for (const Wait& wait : engine().create_wait_query().list())
    opened_in_step_.try_emplace(wait.id, step_);
  ++step_;
}

void Stage::name(const Arguments& arguments, InstanceId instance) {
  if (arguments.has("as")) instances_[arguments.text("as")] = instance;
}

void Stage::name(const Arguments& arguments, const Receipt& receipt) {
  if (!arguments.has("as")) return;
  if (receipt.started.empty()) {
    throw Failure{fmt::format("an instance to start, to name it \"{}\"", arguments.text("as")),
                  receipt.unmatched.empty() ? "none" : "none: " + receipt.unmatched};
  }
  name(arguments, receipt.started.front().instance);
}

void Stage::name(const Arguments& arguments, const Deployment& deployment) {
  if (!arguments.has("as")) return;
  if (deployment.definitions.empty()) {
    throw Failure{fmt::format("a process or case to name \"{}\"", arguments.text("as")), "none"};
  }
  definitions_[arguments.text("as")] = deployment.definitions.front();
}

InstanceId Stage::instance(const Arguments& arguments) const {
  return named(instances_, arguments, "instance");
}

const Definition& Stage::definition(const Arguments& arguments, std::string_view key) const {
  return named(definitions_, arguments, key);
}

InstanceFilter Stage::filter(const Arguments& arguments) const {
  InstanceFilter in;
  if (arguments.has("instance")) in.instance = instance(arguments);
  if (arguments.has("definition")) in.definition = definition(arguments).id;
  return in;
}

Wait Stage::oldest_wait(const Arguments& arguments, std::initializer_list<WaitKind> kinds) {
  const std::string element = arguments.required_text("element");
  const InstanceFilter in = filter(arguments);
  auto waits = engine().execute(FindWaits{in, {.element = element}}).items;
  std::erase_if(waits, [&](const Wait& wait) { return std::ranges::count(kinds, wait.kind) == 0; });
  const auto age = [this](const Wait& wait) {
    return std::tuple{opened_in_step_[wait.id], wait.opened, wait.id};
  };
  if (!waits.empty()) return std::ranges::min(waits, {}, age);

  std::string wanted;
  for (const WaitKind kind : kinds)
    wanted += (wanted.empty() ? "" : " or ") + written(kind, element);
  throw Error{ErrorCode::not_found,
              fmt::format("expected {}, found waiting [{}]", wanted, joined(waiting(in)))};
}

std::vector<std::string> Stage::waiting(const InstanceFilter& in) {
  std::vector<std::string> waits;
  for (const Wait& wait : engine().execute(FindWaits{in}).items) {
    waits.push_back(written(wait.kind, wait.element));
  }
  std::ranges::sort(waits);
  return waits;
}

std::string Stage::incidents() {
  if (!engine_) return {};
  std::string remarks;
  for (const Incident& incident : engine().create_incident_query().list_page(0, 5)) {
    remarks += fmt::format(" (incident at '{}': {})", incident.element, incident.message);
  }
  return remarks;
}

}  // namespace signalbox::scenario
