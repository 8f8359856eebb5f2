#include <bit>
#include <latch>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "story.hpp"

namespace signalbox::test {
namespace {

struct Counter : Story {
  Counter() { deploy({.key = "count", .steps = {on_message("tick")}, .loops_to = "tick"}); }
};

/// Keeps the callback thread busy while it lives, so that later commands stay in flight.
class Stall {
 public:
  explicit Stall(Engine& engine) {
    engine.create_instance_query().count_async([latches = latches_](const auto&) {
      latches->began.count_down();
      latches->over.wait();
    });
    latches_->began.wait();
  }
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;
  ~Stall() { latches_->over.count_down(); }

 private:
  struct Latches {
    std::latch began{1};
    std::latch over{1};
  };
  std::shared_ptr<Latches> latches_ = std::make_shared<Latches>();
};

/// A callback that appends "ok" or the error's code.
auto noting(std::string& notes) {
  return [&notes](const auto& result) {
    notes.append(result ? "ok" : to_string(result.error().code())).append(" ");
  };
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(calls, Counter)

BOOST_AUTO_TEST_CASE(asynchronous_twins_answer_as_the_blocking_calls_do) {
  const std::string model = bpmn({"order", {on_message("paid"), on_signal("go"), task("ship")}});
  answer_to<Deployment>(
      [&](auto done) { engine->deploy_text_async("order.bpmn", model, std::move(done)); });
  const auto order = answer_to<Instance>(
      [&](auto done) { engine->create_process_instance("order").start_async(std::move(done)); });
  const auto dry =
      answer_to<Explanation>([&](auto done) { message("paid").explain_async(std::move(done)); });
  const auto paid =
      answer_to<Receipt>([&](auto done) { message("paid").correlate_all_async(std::move(done)); });
  answer_to<Receipt>(
      [&](auto done) { engine->create_signal_event("go").send_async(std::move(done)); });
  const auto ship = answer_to<std::optional<Task>>(
      [&](auto done) { engine->create_task_query().single_result_async(std::move(done)); });
  answer_to<Done>(
      [&](auto done) { engine->complete_task_async(ship->id, {{"by", "air"}}, std::move(done)); });
  const auto variables =
      answer_to<Variables>([&](auto done) { engine->variables_async(order.id, std::move(done)); });

  BOOST_TEST(paid.delivered.size() == 1U);
  BOOST_TEST(paid.delivered == dry.reaches);
  BOOST_TEST(to_json(variables) == R"({"by":"air"})");
}

BOOST_AUTO_TEST_CASE(every_refusal_reaches_the_callback_and_none_is_thrown) {
  start("count");
  start("count");
  std::string notes;

  message("").correlate_async(noting(notes));
  engine->deploy_async({folder.path() / "missing.bpmn"}, noting(notes));
  engine->deploy_text_async("broken.bpmn", "<definitions", noting(notes));
  message("tock").correlate_async(noting(notes));
  engine->wait_idle();
  engine->create_instance_query().single_result_async(noting(notes));
  engine->wait_idle();
  engine->close();
  message("tick").correlate_async(noting(notes));

  BOOST_TEST(notes == "invalid_argument not_found invalid_model no_match ambiguous invalid_state ");
}

BOOST_AUTO_TEST_CASE(commands_with_one_key_take_effect_in_the_order_submitted) {
  std::vector<int> answered;
  engine->create_process_instance("count").business_key("A").start_async([](const auto&) {});
  for (int n = 0; n < 500; ++n) {
    message("tick", "A").set_variable("n", n).correlate_async([&answered, n](const auto& receipt) {
      if (receipt) answered.push_back(n);
    });
  }

  const Instance last = engine->create_instance_query().business_key("A").single_result().value();

  BOOST_TEST(variable(last.id, "n") == "499");
  engine->wait_idle();
  std::vector<int> submitted(500);
  std::iota(submitted.begin(), submitted.end(), 0);
  BOOST_TEST(answered == submitted);
}

BOOST_AUTO_TEST_CASE(racing_first_messages_start_one_instance) {
  deploy({.key = "cart",
          .steps = {on_message("item", "more")},
          .start = as_start(on_message("item")),
          .loops_to = "more"});
  std::size_t delivered = 0;
  for (int lane = 0; lane < 100; ++lane) {
    message("item", "A").ordering_key(std::to_string(lane)).correlate_async([&](const auto& got) {
      delivered += got->delivered.size();
    });
  }
  engine->wait_idle();

  BOOST_TEST(running() == 1U);
  BOOST_TEST(delivered == 99U);
}

BOOST_AUTO_TEST_CASE(a_callback_may_go_on_asynchronously_but_not_block) {
  std::vector<std::string> outcomes;
  std::string notes;
  engine->create_process_instance("count").start_async([&](const auto&) {
    outcomes = {outcome_of([&] { running(); }), outcome_of([&] { engine->wait_idle(); }),
                outcome_of([&] { engine->close(); })};
    message("tick").correlate_async(noting(notes));
    throw std::runtime_error{"this does no harm"};
  });
  engine->wait_idle();

  BOOST_TEST(notes == "ok ");
  BOOST_TEST(outcomes.size() == 3U);
  for (const std::string& outcome : outcomes) BOOST_TEST(says(outcome, "would deadlock"));
}

BOOST_AUTO_TEST_CASE(overload_refuses_starts_first_and_makes_a_blocking_call_wait) {
  options.max_in_flight = 4;
  reopen();
  start("count", "A");
  std::string starts;
  std::string ticks;
  std::jthread blocked;
  {
    const Stall stall{*engine};
    for (int n = 0; n < 5; ++n)
      engine->create_process_instance("count").start_async(noting(starts));
    for (int n = 0; n < 2; ++n) message("tick", "A").correlate_async(noting(ticks));
    blocked = std::jthread{[this] { start("count"); }};
  }
  blocked.join();
  engine->wait_idle();

  BOOST_TEST(says(starts, "overloaded"));
  BOOST_TEST((says(ticks, "overloaded") && says(ticks, "ok")));
  BOOST_TEST(running() == 6U);
}

BOOST_AUTO_TEST_CASE(closing_finishes_what_is_in_flight_and_refuses_the_rest) {
  std::size_t started = 0;
  for (int n = 0; n < 1000; ++n) {
    engine->create_process_instance("count").start_async(
        [&](const auto& instance) { started += instance ? 1U : 0U; });
  }
  const Executor outlives{*engine};

  engine->close();
  engine->close();

  BOOST_TEST(started == 1000U);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { start("count"); }, "closed"));
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { engine->wait_idle(); }, "closed"));
  reopen();
  BOOST_TEST(running() == 1000U);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { outlives.execute(FindRuns{}); }, "closed"));
}

BOOST_AUTO_TEST_CASE(a_store_has_one_writer) {
  BOOST_TEST(refused(ErrorCode::storage, [&] { Engine{options}.close(); }, options.store.string()));

  BOOST_TEST(where(start("count")) == "tick");
}

BOOST_AUTO_TEST_CASE(options_that_cannot_work_are_refused_by_name) {
  const auto invalid = [](const Options& wrong, std::string_view part) {
    return refused(ErrorCode::invalid_argument, [&] { Engine{wrong}.close(); }, part);
  };
  BOOST_TEST(invalid({}, "Options::store"));
  BOOST_TEST(invalid({.max_in_flight = 0, .throwaway = true}, "max_in_flight"));
  BOOST_TEST(invalid({.handler_threads = 0, .throwaway = true}, "handler_threads"));
  BOOST_TEST(invalid({.time_zone = "Mars/Olympus", .throwaway = true}, "Mars/Olympus"));
  BOOST_TEST(refused(ErrorCode::invalid_argument, [&] { engine->advance(-1s); }));
  BOOST_TEST(refused(
      ErrorCode::invalid_state, [] { Engine{{.throwaway = true}}.advance(1s); }, "manual_clock"));
}

BOOST_AUTO_TEST_CASE(values_come_back_bit_for_bit) {
  const std::vector<double> reals{-0.0, 0.1 + 0.2, 17.0, std::numeric_limits<double>::denorm_min(),
                                  std::numeric_limits<double>::max()};
  const Variables given{{"least", std::numeric_limits<std::int64_t>::min()},
                        {"most", std::numeric_limits<std::uint64_t>::max()},
                        {"text", std::string{"nul\0é", 6}},
                        {"", Variables{{"z", nullptr}, {"a", boost::json::array{}}}}};
  auto builder = engine->create_process_instance("count").set_variables(given);
  builder.set_variable("reals", reals).set_variable("when", new_year + 1ms);
  const InstanceId live = builder.start().id;
  const InstanceId ended = builder.start().id;
  engine->cancel(ended);
  reopen();

  for (const InstanceId id : {live, ended}) {
    const Variables found = engine->variables(id);
    for (const auto& one : given) BOOST_TEST(to_json(found.at(one.key())) == to_json(one.value()));
    BOOST_TEST(found.at("when") == "2030-01-01T00:00:00.001Z");
    for (std::size_t at = 0; at < reals.size(); ++at) {
      BOOST_TEST(std::bit_cast<std::uint64_t>(found.at("reals").at(at).as_double()) ==
                 std::bit_cast<std::uint64_t>(reals[at]));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_seeded_scheduler_repeats_itself_on_the_callers_thread) {
  const auto play = [](std::uint64_t seed) {
    Engine seeded{{.throwaway = true, .manual_clock = new_year, .scheduler_seed = seed}};
    seeded.deploy_text("work.bpmn", bpmn({"work", {job("first"), job("second")}}));
    std::string order;
    const auto work = [&order, caller = std::this_thread::get_id()](Job job) {
      if (caller == std::this_thread::get_id()) order += job.topic()[0] + job.business_key();
      job.complete();
    };
    seeded.handle("first", work);
    seeded.handle("second", work);
    for (int n = 0; n < 10; ++n) {
      seeded.create_process_instance("work").business_key(std::to_string(n)).start();
    }
    seeded.wait_idle();
    return order;
  };

  BOOST_TEST(play(7).size() == 40U);
  BOOST_TEST(play(7) == play(7));
}

BOOST_AUTO_TEST_CASE(the_wall_clock_fires_timers_with_no_call_to_prompt_it) {
  options.manual_clock.reset();
  reopen();
  deploy({"rest", {timer("nap", "PT0.002S"), job("wake")}});
  std::promise<InstanceId> woken;
  engine->handle("wake", [&](Job job) {
    job.complete();
    woken.set_value(job.instance());
  });

  const InstanceId id = start("rest");

  BOOST_TEST(woken.get_future().get() == id);
  engine->close();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
