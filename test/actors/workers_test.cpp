#include "story.hpp"

namespace signalbox::test {
namespace {

struct Workshop : Story {
  Workshop() { deploy({"order", {job("pack"), task("ship")}}); }

  static LockJobs packing(const std::string& worker, std::size_t limit = 10, Duration wait = {}) {
    return {worker, {{"pack", 1min}}, limit, wait};
  }
  std::vector<LockedJob> fetch(const std::string& worker, std::size_t limit = 10) {
    return engine->execute(packing(worker, limit));
  }
  /// Waits for jobs in the background, and notes how many came.
  void poll(const std::string& worker, Duration wait) {
    engine->execute_async(packing(worker, 10, wait), [this, worker](const auto& jobs) {
      notes += worker + ":" + std::to_string(jobs->size()) + " ";
    });
    engine->wait_idle();
  }

  std::string notes;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(workers, Workshop)

BOOST_AUTO_TEST_CASE(a_lock_keeps_a_job_from_others_across_a_restart) {
  const InstanceId first = start("order", "A-1", {{"weight", 3}});
  const InstanceId second = start("order", "A-2");
  const LockedJob job = fetch("one", 1).at(0);
  BOOST_TEST(job.id.instance == first);
  BOOST_TEST(job.variables.at("weight") == 3);
  BOOST_TEST((job.locked_until == new_year + 1min));

  reopen();
  const auto others = fetch("two");
  BOOST_TEST_REQUIRE(others.size() == 1U);
  BOOST_TEST(others[0].id.instance == second);
  BOOST_TEST(refused(
      ErrorCode::invalid_state,
      [&] { engine->execute(CompleteJob{.job = job.id, .worker = "two"}); }, "found 'one'"));
  engine->execute(CompleteJob{.job = job.id, .worker = "one"});
  BOOST_TEST(where(first) == "ship");
}

BOOST_AUTO_TEST_CASE(a_lock_that_expires_costs_no_try_and_cannot_be_extended) {
  start("order");
  const WaitId job = fetch("one").at(0).id;
  engine->advance(50s);
  engine->execute(LockJob{job, "one", 1min, true});
  engine->advance(59s);
  BOOST_TEST(fetch("two").empty());
  BOOST_TEST(engine->execute(FindJobs{.locked = true}).items.at(0).worker == "one");

  engine->advance(1s);
  BOOST_TEST(engine->execute(FindJobs{.locked = true}).count == 0U);
  BOOST_TEST(
      refused(ErrorCode::invalid_state, [&] { engine->execute(LockJob{job, "one", 1min, true}); }));
  BOOST_TEST(fetch("two").at(0).failures == 0U);
  engine->execute(UnlockJob{job});
  BOOST_TEST(fetch("one").size() == 1U);
}

BOOST_AUTO_TEST_CASE(retries_run_out_and_can_be_set_again) {
  const InstanceId order = start("order");
  const WaitId job = fetch("one").at(0).id;
  engine->execute(FailJob{job, "no box", 1, 10s, "one", {{"tried", true}}});
  BOOST_TEST(variable(order, "tried") == "true");
  BOOST_TEST(fetch("one").empty());
  engine->advance(10s);
  BOOST_TEST(fetch("one").at(0).last_failure == "no box");
  engine->execute(FailJob{job, "still none", 0, {}, "one"});
  BOOST_TEST(incident(order) == "still none");
  BOOST_TEST(engine->execute(FindJobs{.wait = {WaitKind::incident}}).count == 1U);

  engine->execute(SetJobRetries{job, 5});
  BOOST_TEST(fetch("one").at(0).retries.value() == 5U);
}

BOOST_AUTO_TEST_CASE(filters_leave_other_jobs_ready) {
  start("order", "A-1", {{"region", "north"}, {"secret", 1}});
  const InstanceId south = start("order", "A-2", {{"region", "south"}, {"secret", 2}});
  LockJobs fetching = packing("one");
  fetching.topics[0].in.variables_equal = {{"region", "south"}};
  fetching.topics[0].variables = {"region"};
  const auto jobs = engine->execute(fetching);
  BOOST_TEST_REQUIRE(jobs.size() == 1U);
  BOOST_TEST(jobs[0].id.instance == south);
  BOOST_TEST(to_json(jobs[0].variables) == R"({"region":"south"})");
  BOOST_TEST(fetch("two").at(0).business_key == "A-1");
}

BOOST_AUTO_TEST_CASE(a_fetch_stops_at_32_mib_and_leaves_the_other_jobs_ready) {
  for (int count = 0; count < 7; ++count) {
    start("order", {}, {{"region", "south"}, {"scan", std::string(11U << 20U, 'x')}});
  }
  LockJobs filtered = packing("two");
  filtered.topics[0].in.variables_equal = {{"region", "south"}};

  BOOST_TEST(fetch("one").size() == 3U);
  BOOST_TEST(engine->execute(filtered).size() == 3U);
  BOOST_TEST(fetch("three").size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_notes_of_camundas_types_are_given_only_to_those_who_ask) {
  const Variables noted{{"_sysType.cents", "Long"}, {"cents", 5}, {"unit", "EUR"}};
  const std::string plain = R"({"cents":5,"unit":"EUR"})";
  const InstanceId order = start("order", {}, noted);
  start("order", {}, noted);
  start("order", {}, noted);
  message("early").set_variables(noted).time_to_live(1h).correlate();
  LockJobs asking = packing("two", 1);
  asking.with_type_notes = true;

  BOOST_TEST(to_json(engine->variables(order)) == plain);
  BOOST_TEST(to_json(fetch("one", 1).at(0).variables) == plain);
  BOOST_TEST(to_json(engine->create_buffered_message_query().list().at(0).variables) == plain);
  BOOST_TEST(engine->execute(asking).at(0).variables == noted);

  std::string handled;
  engine->handle("pack", [&handled](Job job) {
    handled = to_json(job.variables());
    job.complete();
  });
  engine->wait_idle();
  engine->on_instance_event([this](const auto& event) { notes = to_json(event.variables); });
  engine->cancel(order);
  engine->wait_idle();

  BOOST_TEST(handled == plain);
  BOOST_TEST(notes == plain);
  BOOST_TEST(to_json(engine->variables(order)) == plain);
  BOOST_TEST(engine->execute(GetVariables{.instance = order, .with_type_notes = true}) == noted);
}

BOOST_AUTO_TEST_CASE(queries_show_locks_among_few_instances_and_many) {
  for (int count = 0; count < 20; ++count) start("order");
  const WaitId first = fetch("one", 3).at(0).id;
  fetch("two", 5);

  Engine onlooker{{.store = options.store, .read_only = true, .manual_clock = new_year}};
  for (Engine* asked : {&*engine, &onlooker}) {
    BOOST_TEST(asked->execute(FindJobs{.worker = "two"}).count == 5U);
    BOOST_TEST(asked->execute(FindJobs{.locked = false}).count == 12U);
    BOOST_TEST(asked->execute(FindJobs{}).items.at(0).worker == "one");
    BOOST_TEST(asked->execute(FindJobs{.in = {first.instance}}).items.at(0).worker == "one");
  }
}

BOOST_AUTO_TEST_CASE(a_long_poll_ends_with_a_job_or_its_time_or_the_engine) {
  poll("one", 1h);
  poll("two", 10s);
  poll("three", 20s);
  BOOST_TEST(notes == "");
  start("order");
  engine->wait_idle();
  BOOST_TEST(notes == "one:1 ");
  engine->advance(10s);
  BOOST_TEST(notes == "one:1 two:0 ");
  engine->close();
  BOOST_TEST(notes == "one:1 two:0 three:0 ");
}

BOOST_AUTO_TEST_CASE(long_polls_that_want_other_jobs_leave_the_engine_idle) {
  for (const char* region : {"north", "south"}) {
    LockJobs fetching = packing(region, 1, 1h);
    fetching.topics[0].in.variables_equal = {{"region", region}};
    engine->execute_async(fetching, [this](const auto& jobs) {
      for (const LockedJob& job : jobs.value()) notes += job.worker + ":" + job.business_key;
    });
  }
  start("order", "A-1", {{"region", "west"}});
  start("order", "A-2", {{"region", "south"}});
  engine->wait_idle();
  BOOST_TEST(notes == "south:A-2");
  engine->close();
}

BOOST_AUTO_TEST_CASE(fetches_that_run_together_each_get_their_own) {
  options.scheduler_seed = 0;
  reopen();
  for (int count = 0; count < 700; ++count) start("order", {}, {{"region", "west"}});
  start("order", "A-1", {{"region", "south"}});
  start("order", "A-2", {{"region", "south"}});
  for (const char* region : {"north", "south", "south"}) {
    LockJobs fetching = packing(region, 1);
    fetching.topics[0].in.variables_equal = {{"region", region}};
    engine->execute_async(fetching, [this](const auto& jobs) {
      for (const LockedJob& job : jobs.value()) notes += job.business_key + " ";
    });
  }
  engine->wait_idle();
  BOOST_TEST(notes == "A-1 A-2 ");
}

BOOST_AUTO_TEST_CASE(long_polls_leave_room_for_what_they_wait_for_and_end_at_closing) {
  options.max_in_flight = 2;
  options.scheduler_seed = 1;
  reopen();
  std::function<void()> serve = [&] {
    engine->execute_async(packing("one", 1, 1h), [&](const auto& jobs) {
      notes += jobs ? std::to_string(jobs->size()) : to_string(jobs.error().code());
      notes += " ";
      if (jobs) serve();
    });
  };
  for (int count = 0; count < 3; ++count) {
    serve();
    engine->wait_idle();
  }
  start("order");
  engine->wait_idle();
  BOOST_TEST(notes == "overloaded 1 ");
  engine->close();
  BOOST_TEST(notes == "overloaded 1 0 0 invalid_state invalid_state ");
}

BOOST_AUTO_TEST_CASE(a_failure_whose_variables_end_the_job_succeeds) {
  const Element gives_up{.id = "late", .content = R"(<conditionalEventDefinition>
      <condition>${tried}</condition></conditionalEventDefinition>)"};
  deploy({.key = "order", .steps = {job("pack")}, .beside = {as_boundary(gives_up, "pack")}});
  const InstanceId order = start("order", {}, {{"tried", false}});
  engine->execute(FailJob{.job = fetch("one").at(0).id, .variables = {{"tried", true}}});
  BOOST_TEST(where(order) == "completed");
}

BOOST_AUTO_TEST_CASE(a_blocking_long_poll_does_not_hang_an_engine_with_no_threads) {
  options.scheduler_seed = 1;
  reopen();
  BOOST_TEST(engine->execute(packing("one", 1, 1h)).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
