#include <condition_variable>
#include <latch>
#include <limits>
#include <mutex>
#include <stdexcept>

#include "story.hpp"

namespace signalbox::test {
namespace {

struct Payments : Story {
  Payments() {
    deploy({.key = "pay",
            .steps = {job("charge"), task("ship")},
            .beside = {{"boundaryEvent", "declined", R"(attachedToRef="charge")",
                        "<errorEventDefinition/>"}}});
  }
  Payments(const Payments&) = delete;
  Payments& operator=(const Payments&) = delete;
  ~Payments() { engine.reset(); }

  /// From now on each try is moved into `held`, for the story to finish.
  void hold_jobs(TopicOptions topic = {}) {
    const auto hold = [this](Job job) {
      const std::scoped_lock lock{mutex};
      held.push_back(std::move(job));
    };
    engine->handle("charge", hold, topic);
    engine->wait_idle();
  }

  std::size_t tries_after(Duration time) {
    engine->advance(time);
    return held.size();
  }

  std::mutex mutex;
  std::vector<Job> held;
};

void wait_for(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait(lock, stop, [] { return false; });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(jobs, Payments)

BOOST_AUTO_TEST_CASE(a_job_waits_for_a_handler_and_shows_its_task) {
  const boost::json::array lines(100, 1);
  const InstanceId id = start("pay", "A", {{"sum", 12}, {"lines", lines}});
  engine->advance(24h);
  hold_jobs();

  Job& job = held.at(0);
  BOOST_TEST(job.instance() == id);
  BOOST_TEST(job.topic() + " " + job.element() + " " + job.business_key() == "charge charge A");
  BOOST_TEST(job.variable("lines") == lines);
  BOOST_TEST(job.variable("missing").is_null());
  BOOST_TEST(job.variables() == engine->variables(id));

  job.complete({{"paid", true}});
  BOOST_TEST(where(id) == "ship");
  BOOST_TEST(variable(id, "paid") == "true");
  BOOST_TEST(!job.stop_token().stop_requested());
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { job.complete(); }, "finished already"));
}

BOOST_AUTO_TEST_CASE(a_handler_may_call_the_engine_but_not_wait_for_itself) {
  const InstanceId id = start("pay", "A", {{"sum", 12}});
  std::vector<std::string> outcomes;
  engine->handle("charge", [&](Job job) {
    outcomes = {outcome_of([&] { engine->wait_idle(); }), outcome_of([&] { engine->close(); }),
                outcome_of([&] { engine->advance(1s); })};
    job.complete({{"seen", engine->variables(job.instance()).at("sum")}});
  });
  engine->wait_idle();

  BOOST_TEST(variable(id, "seen") == "12");
  BOOST_TEST(outcomes.size() == 3U);
  for (const std::string& outcome : outcomes) BOOST_TEST(says(outcome, "invalid_state"));
}

BOOST_AUTO_TEST_CASE(tries_back_off_under_one_id_and_end_in_an_incident) {
  const InstanceId id = start("pay");
  hold_jobs({.tries = 3, .back_off = 10s});

  held.at(0).fail("first");
  BOOST_TEST(tries_after(9999ms) == 1U);
  BOOST_TEST(tries_after(1ms) == 2U);
  held.at(1).fail("second");
  BOOST_TEST(tries_after(19s) == 2U);
  BOOST_TEST(tries_after(1s) == 3U);
  BOOST_TEST(held.at(2).failures() == 2U);
  held.at(2).fail("the bank is closed");
  BOOST_TEST(tries_after(24h) == 3U);
  BOOST_TEST(incident(id) == "the bank is closed");

  engine->retry_incident(engine->create_incident_query().single_result().value().id);
  engine->wait_idle();
  BOOST_TEST(held.size() == 4U);
  for (const Job& job : held) BOOST_TEST(job.id() == held[0].id());
  held.back().complete();
  BOOST_TEST(where(id) == "ship");
}

BOOST_AUTO_TEST_CASE(a_handler_can_say_how_many_tries_are_left) {
  const InstanceId id = start("pay");
  hold_jobs({.tries = 1});

  held.at(0).fail("again", std::numeric_limits<std::uint32_t>::max());
  BOOST_TEST(tries_after(1s) == 2U);
  held.at(1).fail("hopeless", 0);
  BOOST_TEST(incident(id) == "hopeless");
}

BOOST_AUTO_TEST_CASE(dropping_a_job_or_throwing_costs_a_try) {
  const InstanceId dropped = start("pay", "drop");
  const InstanceId thrown = start("pay", "throw");
  std::atomic<int> tries = 0;
  engine->handle("charge", [&](const Job& job) {
    ++tries;
    if (job.business_key() == "throw") throw std::runtime_error{"no network"};
  });
  engine->advance(1min);

  BOOST_TEST(tries.load() == 6);
  BOOST_TEST(says(incident(dropped), "dropped"));
  BOOST_TEST(incident(thrown) == "no network");
}

BOOST_AUTO_TEST_CASE(a_thrown_error_is_caught_by_the_model) {
  const InstanceId id = start("pay");
  hold_jobs();

  held.at(0).throw_error("DECLINED", "no funds", {{"left", 3}});

  BOOST_TEST(where(id) == "completed");
  BOOST_TEST(variable(id, "left") == "3");
}

BOOST_AUTO_TEST_CASE(a_time_out_fires_the_stop_token_and_costs_one_try) {
  const InstanceId id = start("pay");
  hold_jobs({.timeout = 1min, .tries = 2, .back_off = 0s});

  engine->advance(59s);
  BOOST_TEST(!held.at(0).stop_token().stop_requested());
  BOOST_TEST(tries_after(1s) == 2U);
  BOOST_TEST(held.at(0).stop_token().stop_requested());
  BOOST_TEST(refused(ErrorCode::not_found, [&] { held.at(0).fail("late"); }, "counted"));
  BOOST_TEST(incident(id) == "no incident");

  engine->advance(1min);
  BOOST_TEST(says(incident(id), "timed out"));
}

BOOST_AUTO_TEST_CASE(cancelling_or_suspending_an_instance_stops_its_job) {
  const InstanceId cancelled = start("pay");
  hold_jobs();
  const InstanceId suspended = start("pay");
  engine->wait_idle();

  engine->cancel(cancelled);
  engine->suspend(suspended);
  BOOST_TEST(tries_after(1h) == 2U);
  for (const Job& job : held) BOOST_TEST(job.stop_token().stop_requested());
  BOOST_TEST(refused(ErrorCode::not_found, [&] { held.at(0).complete(); }));
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { held.at(1).complete(); }, "suspended"));

  engine->resume(suspended);
  engine->wait_idle();
  BOOST_TEST(held.at(2).failures() == 0U);
  held.at(2).complete();
  BOOST_TEST(where(suspended) == "ship");
}

BOOST_AUTO_TEST_CASE(a_topic_has_only_so_many_jobs_in_flight) {
  for (int n = 0; n < 5; ++n) start("pay");
  hold_jobs({.max_in_flight = 2});
  BOOST_TEST(held.size() == 2U);

  Job job = std::move(held.at(0));
  answer_to<Done>([&](auto done) { job.complete_async({}, std::move(done)); });

  BOOST_TEST(tries_after(0s) == 3U);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { held.at(0).complete(); }, "moved away"));
  BOOST_TEST(refused(ErrorCode::invalid_argument, [&] { hold_jobs({.max_in_flight = 0}); }));
}

BOOST_AUTO_TEST_CASE(a_job_that_outlives_its_engine_is_handed_out_again_at_no_cost) {
  const InstanceId id = start("pay");
  hold_jobs();
  reopen();

  BOOST_TEST(held.at(0).stop_token().stop_requested());
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { held.at(0).complete(); }, "closed"));
  hold_jobs();
  BOOST_TEST(held.at(1).id() == held.at(0).id());
  BOOST_TEST(held.at(1).failures() == 0U);
  held.at(1).complete();
  BOOST_TEST(where(id) == "ship");
}

BOOST_AUTO_TEST_CASE(a_pause_between_tries_survives_reopening) {
  start("pay");
  hold_jobs({.back_off = 1min});
  held.at(0).fail("later");
  reopen(30s);
  hold_jobs();

  BOOST_TEST(tries_after(29s) == 1U);
  BOOST_TEST(tries_after(1s) == 2U);
  BOOST_TEST(held.at(1).failures() == 1U);
}

BOOST_AUTO_TEST_CASE(closing_asks_handlers_to_stop_and_lets_them_finish) {
  const InstanceId id = start("pay");
  std::latch began{1};
  engine->handle("charge", [&](Job job) {
    began.count_down();
    wait_for(job.stop_token());
    job.complete();
  });
  began.wait();

  BOOST_TEST(engine->close(Duration::max()));

  reopen();
  BOOST_TEST(where(id) == "ship");
}

BOOST_AUTO_TEST_CASE(closing_by_a_deadline_abandons_a_handler_that_will_not_stop) {
  struct Stubborn {
    std::latch began{1};
    std::latch may_go_on{1};
    std::promise<std::string> outcome;
  };
  const auto handler = std::make_shared<Stubborn>();
  const InstanceId id = start("pay");
  engine->handle("charge", [handler](Job job) {
    handler->began.count_down();
    handler->may_go_on.wait();
    handler->outcome.set_value(outcome_of([&] { job.complete(); }));
  });
  handler->began.wait();

  BOOST_TEST(!engine->close(0s));
  reopen();
  handler->may_go_on.count_down();

  BOOST_TEST(says(handler->outcome.get_future().get(), "invalid_state"));
  BOOST_TEST(where(id) == "charge");
}

BOOST_AUTO_TEST_CASE(a_migration_keeps_the_job_that_a_handler_has) {
  const Instance instance = engine->create_process_instance("pay").start();
  hold_jobs();
  const DefinitionId next = define({"pay", {job("charge"), task("thank")}});

  engine->create_migration(instance.definition, next).migrate();

  BOOST_TEST(tries_after(1s) == 1U);
  BOOST_TEST(!held.at(0).stop_token().stop_requested());
  held.at(0).complete();
  BOOST_TEST(where(instance.id) == "thank");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
