#include "story.hpp"

namespace signalbox::test {
namespace {

struct Watched : Story {
  /// Such as "pay:2/2/0 ", for executions, waits and incidents.
  std::string counts(DefinitionId definition) {
    std::string text;
    for (const ElementCount& one : engine->execute(CountElements{definition}).items) {
      text += one.element + ":" + std::to_string(one.executions) + "/" + std::to_string(one.waits) +
              "/" + std::to_string(one.incidents) + " ";
    }
    return text;
  }

  const Process order{.key = "order",
                      .steps = {task("pay"), compute("total", "${price}"), task("ship")},
                      .beside = {as_boundary(on_message("cancel"), "pay")}};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(watching, Watched)

BOOST_AUTO_TEST_CASE(elements_are_counted_through_steps_migration_and_reopening) {
  const DefinitionId first = define(order);
  const InstanceId priced = start("order", "A-1", {{"price", 1}});
  const InstanceId unpriced = start("order", "A-2");
  const InstanceId resting = start("order", "A-3");
  BOOST_TEST(counts(first) == "pay:3/3/0 cancel:0/3/0 ");
  finish_task(priced);
  finish_task(unpriced);
  engine->suspend(resting);
  const std::string all = "pay:1/1/0 total:1/0/1 ship:1/1/0 cancel:0/1/0 ";
  BOOST_TEST(counts(first) == all);
  BOOST_TEST(engine->create_definition_query().list().at(0).incidents == 1U);
  reopen();
  BOOST_TEST(counts(first) == all);

  Process changed = order;
  changed.steps.insert(changed.steps.begin(), task("check"));
  const DefinitionId second = define(changed);
  engine->execute(MigrateInstances{first, second, std::vector{priced, resting}});
  BOOST_TEST(counts(second) == "pay:1/1/0 ship:1/1/0 cancel:0/1/0 ");
  engine->cancel(unpriced);
  BOOST_TEST(counts(first) == "");
}

BOOST_AUTO_TEST_CASE(metrics_count_what_is_there_and_outlive_the_engine) {
  deploy(order);
  start("order");
  reopen();
  engine->cancel(start("order"));
  message("late").time_to_live(1h).set_variable("text", std::string(1000, 'x')).correlate();
  BOOST_TEST(refused(ErrorCode::no_match, [&] { message("lost").correlate(); }));

  const Metrics metrics = engine->metrics();
  BOOST_TEST(metrics.population.instances == 1U);
  BOOST_TEST(metrics.population.started == 1U);
  BOOST_TEST(metrics.population.ended == 1U);
  BOOST_TEST(metrics.population.tasks == 1U);
  BOOST_TEST(metrics.population.subscriptions == 1U);
  BOOST_TEST(metrics.population.buffered_bytes > 1000U);
  BOOST_TEST(metrics.population.unmatched == 1U);
  BOOST_TEST(metrics.commands == 4U);
  BOOST_TEST(metrics.refusals == 1U);
  BOOST_TEST(metrics.in_flight == 0U);
  BOOST_TEST(metrics.commits.count == 4U);
  BOOST_TEST(metrics.commits.store_bytes > 0U);
  engine->close();
  BOOST_TEST(engine->metrics().stopped == "the engine is closed");
}

BOOST_AUTO_TEST_CASE(the_log_hears_what_no_caller_does) {
  std::string lines;
  options.log = [&lines](LogLevel /*level*/, std::string_view line) { (lines += line) += '\n'; };
  reopen();
  deploy(order);
  finish_task(start("order"));
  engine->create_instance_query().count_async([](const auto&) { throw std::runtime_error{"oh"}; });
  engine->close();
  BOOST_TEST(says(lines, "with 0 instances\ndeployed order v1\n"));
  BOOST_TEST(says(lines, "(order v1) has an incident at 'total'"));
  BOOST_TEST(says(lines, "a callback threw: oh"));
}

BOOST_AUTO_TEST_CASE(a_read_only_engine_and_a_backup_show_one_moment) {
  deploy({"nap", {timer("sleep", "PT1S")}});
  const InstanceId napping = start("nap");
  engine->backup(folder.path() / "copy");
  Engine onlooker{{.store = options.store, .read_only = true, .manual_clock = new_year + 1h}};
  engine->advance(1s);
  BOOST_TEST(running() == 0U);

  onlooker.wait_idle();
  BOOST_TEST(onlooker.create_wait_query().list().at(0).id.instance == napping);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { onlooker.cancel(napping); }, "read-only"));
  Engine restored{{.store = folder.path() / "copy", .manual_clock = new_year}};
  BOOST_TEST(restored.create_instance_query().count() == 1U);
  BOOST_TEST((restored.next_due() == new_year + 1s));
}

BOOST_AUTO_TEST_CASE(instances_are_paged_newest_first_across_gaps) {
  deploy(order);
  std::vector<InstanceId> all;
  for (int batch = 0; batch < 600; ++batch) {
    engine->create_process_instance("order").start_async(
        [&all](const auto& instance) { all.push_back(instance->id); });
  }
  engine->wait_idle();
  std::ranges::sort(all, std::greater{});
  for (std::size_t at = 2; at < 590; ++at) engine->cancel_async(all[at], {}, [](const auto&) {});
  engine->wait_idle();

  const auto walk = [this](FindInstances::Among among) {
    std::vector<InstanceId> seen;
    FindInstances query{{.newest_first = true}, among, {.limit = 7}};
    for (auto page = engine->execute(query); page.count > 0; page = engine->execute(query)) {
      for (const Instance& instance : page.items) seen.push_back(query.in.after = instance.id);
    }
    return seen;
  };
  BOOST_TEST(walk(FindInstances::Among::all) == all);
  all.erase(all.begin() + 2, all.begin() + 590);
  BOOST_TEST(walk(FindInstances::Among::unfinished) == all);
}

BOOST_AUTO_TEST_CASE(a_throwaway_engine_in_place_shows_all_that_it_has_answered) {
  options = {
      .history_time_to_live = 1h, .throwaway = true, .manual_clock = new_year, .scheduler_seed = 0};
  reopen();
  deploy(order);
  const auto ended = [this] {
    return engine->execute(FindInstances{.among = FindInstances::Among::ended}).count;
  };
  for (std::size_t count = 1; count <= 3000; ++count) {
    const InstanceId id = start("order");
    if (count % 3 == 0) engine->cancel(id);
    if (count % 1200 == 0) BOOST_TEST(ended() == count / 3);
  }
  BOOST_TEST(engine->metrics().commits.count < 10U);
  engine->backup(folder.path() / "copy");
  BOOST_TEST(Engine{{.store = folder.path() / "copy"}}.create_task_query().count() == 2000U);
  engine->advance(2h);
  BOOST_TEST(ended() == 0U);
  BOOST_TEST(engine->create_task_query().list().size() == 2000U);
}

BOOST_AUTO_TEST_CASE(the_buffer_is_bounded_in_bytes) {
  options.max_buffered_bytes = 2500;
  reopen();
  const auto send = [this] {
    message("early").time_to_live(1h).set_variable("text", std::string(1000, 'x')).correlate();
  };
  send();
  send();
  reopen();
  BOOST_TEST(refused(ErrorCode::limit_exceeded, send, "max_buffered_bytes"));
  engine->advance(1h);
  BOOST_TEST(outcome_of(send) == "accepted");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
