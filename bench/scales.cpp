#include "rig.hpp"

#include <fmt/core.h>

#include <array>
#include <numeric>

namespace signalbox::bench {
namespace {

std::vector<int> items(std::size_t size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Starts an instance that opens `size` tasks, and completes each with a call of its own.
Seconds start_and_complete(Rig& rig, StartBuilder builder, std::size_t size) {
  const Seconds time = time_of([&] {
    const auto tasks = rig.engine.create_task_query().instance_id(builder.start().id).list();
    verify("tasks", size, tasks.size());
    std::atomic<std::size_t> next = 0;
    rig.driver.repeat(size, [&] { rig.complete(tasks[next++].id); });
  });
  rig.verify_instances(0);
  return time;
}

Seconds task_for_each(const Settings& settings, std::size_t size) {
  Rig rig{settings, {"task-for-each.bpmn"}};
  return start_and_complete(
      rig, rig.engine.create_process_instance("taskForEach").set_variable("items", items(size)),
      size);
}

Seconds job_for_each(const Settings& settings, std::size_t size) {
  std::atomic<std::size_t> completed = 0;
  Rig rig{settings, {"job-for-each.bpmn"}};
  const auto count = [&](const Result<Done>& done) { completed += done.has_value() ? 1 : 0; };
  rig.engine.handle("work", [&count](Job job) { job.complete_async({}, count); },
                    {.max_in_flight = settings.clients});
  const Seconds time = time_of([&] {
    rig.engine.create_process_instance("jobForEach").set_variable("items", items(size)).start();
    rig.engine.wait_idle();
  });
  verify("completed jobs", size, completed);
  rig.verify_instances(0);
  return time;
}

Seconds item_for_each(const Settings& settings, std::size_t size) {
  Rig rig{settings, {"item-for-each.cmmn"}};
  return start_and_complete(
      rig, rig.engine.create_case_instance("itemForEach").set_variable("items", items(size)), size);
}

/// Each repetition opens when the one before completes, so these calls cannot share a sync.
Seconds item_again(const Settings& settings, std::size_t size) {
  Rig rig{settings, {"item-again.cmmn"}};
  const Seconds time = time_of([&] {
    const auto id =
        rig.engine.create_case_instance("itemAgain").set_variable("again", true).start().id;
    for (std::size_t round = 1; round <= size; ++round) {
      const auto task = rig.engine.create_task_query().instance_id(id).single_result();
      rig.engine.complete_task(task.value().id, {{"again", round < size}});
    }
  });
  rig.verify_instances(0);
  return time;
}

std::string flow(std::string_view from, std::string_view to) {
  return fmt::format(R"(<sequenceFlow id="{0}-{1}" sourceRef="{0}" targetRef="{1}"/>)", from, to);
}

std::string process(std::string_view elements) {
  return fmt::format(R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
    <process id="large" isExecutable="true"><startEvent id="start"/><endEvent id="end"/>{}</process>
    </definitions>)",
                     elements);
}

/// Blocks of five elements in a row: a choice, and two tasks between a fork and a join.
std::string long_model(std::size_t size) {
  std::string elements;
  std::string last = "start";
  for (std::size_t block = 0; block < size / 5; ++block) {
    const auto id = [block](std::string_view name) { return fmt::format("{}{}", name, block); };
    elements += fmt::format(R"(<exclusiveGateway id="choice{0}"/><parallelGateway id="fork{0}"/>
      <task id="left{0}"/><task id="right{0}"/><parallelGateway id="join{0}"/>)",
                            block);
    elements += flow(last, id("choice")) + flow(id("choice"), id("fork"));
    for (const auto* side : {"left", "right"}) {
      elements += flow(id("fork"), id(side)) + flow(id(side), id("join"));
    }
    last = id("join");
  }
  return process(elements + flow(last, "end"));
}

/// User tasks side by side, between one fork and one join.
std::string wide_model(std::size_t size) {
  std::string elements = R"(<parallelGateway id="fork"/><parallelGateway id="join"/>)";
  for (std::size_t branch = 0; branch < size; ++branch) {
    const std::string id = fmt::format("task{}", branch);
    elements += fmt::format(R"(<userTask id="{}"/>)", id) + flow("fork", id) + flow(id, "join");
  }
  return process(elements + flow("start", "fork") + flow("join", "end"));
}

Seconds deploy_long_model(const Settings& settings, std::size_t size) {
  Rig rig{settings, {}};
  const std::string model = long_model(size);
  return time_of([&] { rig.engine.deploy_text("large.bpmn", model); });
}

Seconds run_long_model(const Settings& settings, std::size_t size) {
  Rig rig{settings, {}};
  rig.engine.deploy_text("large.bpmn", long_model(size));
  const Seconds time = time_of([&] {
    rig.driver.repeat(100, [&] {
      rig.driver.call(rig.engine.create_process_instance("large"), &StartBuilder::start,
                      &StartBuilder::start_async, rig.driver.finish());
    });
  });
  rig.verify_instances(0);
  return time;
}

Seconds run_wide_model(const Settings& settings, std::size_t size) {
  Rig rig{settings, {}};
  rig.engine.deploy_text("large.bpmn", wide_model(size));
  return start_and_complete(rig, rig.engine.create_process_instance("large"), size);
}

/// The time of 100,000 events, at the rate that this many subscriptions allow.
Seconds events_among(const Settings& settings, std::size_t size) {
  Rig rig{settings, {"customer-change.event", "on-change.bpmn"}};
  rig.subscribe(size);
  return Seconds{100'000 / rig.driver.rate(settings.time, [&] { rig.send_event(); })};
}

Seconds redeploy(const Settings& settings, std::size_t size) {
  Rig rig{settings, {"customer-change.event", "on-change.bpmn"}};
  rig.subscribe(size);
  const std::string changed = load_resource(models / "on-change.bpmn").bytes + "<!-- v2 -->";
  DefinitionId latest;
  const Seconds time = time_of(
      [&] { latest = rig.engine.deploy_text("on-change.bpmn", changed).definitions.front().id; });
  verify("subscriptions to follow", size,
         rig.engine.create_start_subscription_query().definition_id(latest).count());
  return time;
}

}  // namespace

std::span<const Scale> scales() {
  static constexpr auto all = std::to_array<Scale>({
      {"task-for-each", 10'000, 100'000, task_for_each},
      {"job-for-each", 10'000, 100'000, job_for_each},
      {"item-for-each", 1'000, 10'000, item_for_each},
      {"item-again", 1'000, 10'000, item_again},
      {"model-deploy", 1'000, 10'000, deploy_long_model},
      {"model-long", 1'000, 10'000, run_long_model},
      {"model-wide", 1'000, 10'000, run_wide_model},
      {"subscriptions", 10'000, 1'000'000, events_among},
      {"redeploy", 10'000, 1'000'000, redeploy},
  });
  return all;
}

}  // namespace signalbox::bench
