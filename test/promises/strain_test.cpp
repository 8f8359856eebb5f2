#include "heap.hpp"
#include "models.hpp"
#include "wall_clock.hpp"

#include <signalbox/temporary_folder.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <atomic>
#include <future>
#include <latch>
#include <thread>

// Overload and misuse. A deadlock shows as CTest's time-out.

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;
using Counter = std::atomic<std::size_t>;

void count(Counter& counter) {
  ++counter;
  counter.notify_all();
}

void wait_until_at_least(const Counter& counter, std::size_t least) {
  for (std::size_t seen = counter; seen < least; seen = counter) counter.wait(seen);
}

/// Sorts the answers of asynchronous commands.
struct Tally {
  Counter sent = 0;
  Counter done = 0;
  Counter refused = 0;
  Counter refused_otherwise = 0;

  template <class Command>
  void send(Engine& engine, Command command, ErrorCode expected = ErrorCode::overloaded) {
    ++sent;
    engine.execute_async(std::move(command), [this, expected](const auto& result) {
      if (result) return count(done);
      count(result.error().code() == expected ? refused : refused_otherwise);
    });
  }

  void expect_one_answer_each() const {
    BOOST_TEST(done + refused == sent);
    BOOST_TEST(refused_otherwise == 0U);
  }
};

/// A process whose one job has its key as the topic.
Resource errand(const std::string& key) {
  return process(key, {},
                 element("startEvent", "start") +
                     element("serviceTask", "task", {},
                             fmt::format(R"(camunda:type="external" camunda:topic="{}")", key)) +
                     path({"start", "task"}));
}

/// Starts it, with a kilobyte that the engine must hold.
StartInstance start_of(const char* key) {
  return {.definition_key = key, .variables = {{"ballast", std::string(1000, '.')}}};
}

/// Dear enough that one thread can offer ten times what the engine can do.
Resource drudgery() {
  return process("drudgery", {},
                 element("startEvent", "start") +
                     element("task", "loop", R"(<multiInstanceLoopCharacteristics
                         isSequential="true"><loopCardinality>300</loopCardinality>
                         </multiInstanceLoopCharacteristics>)") +
                     note("write", "tally()") + path({"start", "loop", "write"}));
}

Resource sleeper() {
  return process("sleeper", message("wake"),
                 element("startEvent", "start") + catching("nap", on_timer("PT1H")) +
                     note("first", "'nap'") + catching("wait", on_message("wake")) +
                     note("second") + path({"start", "nap", "first", "wait", "second"}));
}

struct OnDisk {
  TemporaryFolder folder{std::filesystem::temp_directory_path()};
  Options options{.store = folder.path() / "store"};
};

}  // namespace

// The engine is never short of work, so it answers at its sustainable rate. For each command that
// it has done, ten more are offered.
BOOST_FIXTURE_TEST_CASE(ten_times_the_sustainable_rate_is_refused_in_bounded_memory, OnDisk) {
  const std::chrono::seconds length{setting("SIGNALBOX_OVERLOAD_SECONDS", 0)};
  constexpr std::size_t bytes_per_command = 8 << 10;
  Counter steps = 0;
  Tally tally;
  options.history = History::none;
  options.max_in_flight = length > 0s ? options.max_in_flight : 512;
  options.functions["tally"] = [&](auto) { return Value(++steps); };
  Engine engine{options};
  engine.execute(Deploy{{drudgery(), sleeper()}});
  const InstanceId bystander = engine.create_process_instance("sleeper").start().id;

  const std::size_t before = heap_in_use();
  std::size_t peak = before;
  const auto end = std::chrono::steady_clock::now() + length;
  while (tally.done < 10 * options.max_in_flight || std::chrono::steady_clock::now() < end) {
    const std::size_t done = tally.done;
    while (tally.sent < 10 * (done + options.max_in_flight)) {
      tally.send(engine, start_of("drudgery"));
      if (tally.sent % options.max_in_flight == 0) peak = std::max(peak, heap_in_use());
    }
    // Starts do not crowd out other commands.
    std::promise<bool> served;
    engine.variables_async(bystander, [&](const auto& got) { served.set_value(got.has_value()); });
    BOOST_TEST_REQUIRE(served.get_future().get());
    wait_until_at_least(tally.done, done + 1);
  }
  engine.wait_idle();

  BOOST_TEST_MESSAGE(tally.sent << " offered, " << tally.done << " done, and the heap grew by "
                                << (peak - before) / 1024 << " KiB at most");
  tally.expect_one_answer_each();
  BOOST_TEST(tally.refused > 0U);
  BOOST_TEST(steps == tally.done);
  BOOST_TEST(peak - before < (options.max_in_flight * bytes_per_command) + (4 << 20));
}

BOOST_AUTO_TEST_CASE(answers_do_not_pile_up_behind_a_callback_that_hangs) {
  constexpr std::size_t limit = 64;
  std::latch hanging{1};
  std::latch released{1};
  Tally tally;
  Engine engine{{.max_in_flight = limit, .throwaway = true}};
  engine.execute(Deploy{{errand("idle")}});
  engine.execute_async(start_of("idle"), [&](const auto&) {
    hanging.count_down();
    released.wait();
  });
  hanging.wait();

  for (std::size_t one = 0; one < 100 * limit; ++one) tally.send(engine, start_of("idle"));
  BOOST_TEST(tally.sent - tally.refused <= 3 * limit);
  BOOST_TEST(engine.create_instance_query().count() <= limit + 1);
  released.count_down();
  engine.wait_idle();
  tally.expect_one_answer_each();
  BOOST_TEST(engine.create_instance_query().count() == tally.done + 1);
}

BOOST_FIXTURE_TEST_CASE(handlers_that_hang_hold_up_only_their_own_jobs, OnDisk) {
  constexpr std::size_t jobs = 300;
  constexpr std::size_t at_once = 4;
  // The handlers outlive the engine.
  struct Hanging {
    Counter entered = 0;
    Counter refused = 0;
    std::latch released{1};
  };
  const auto hanging = std::make_shared<Hanging>();
  {
    Counter served = 0;
    Tally tally;
    Engine engine{options};
    engine.execute(Deploy{{errand("hang"), errand("quick")}});
    const auto hang = [hanging](Job job) {
      count(hanging->entered);
      hanging->released.wait();
      job.complete_async({}, [hanging](const Result<Done>& result) {
        if (!result && result.error().code() == ErrorCode::invalid_state) count(hanging->refused);
      });
    };
    engine.handle("hang", hang, {.max_in_flight = at_once});
    engine.handle("quick", [&](Job job) {
      job.complete();
      count(served);
    });
    for (std::size_t one = 0; one < 2 * jobs; ++one)
      tally.send(engine, start_of(one % 2 == 0 ? "hang" : "quick"));
    wait_until_at_least(served, jobs);
    wait_until_at_least(hanging->entered, at_once);
    BOOST_TEST(!engine.close(0s));
    tally.expect_one_answer_each();
  }
  hanging->released.count_down();
  wait_until_at_least(hanging->refused, at_once);
  BOOST_TEST(hanging->entered == at_once);

  Engine engine{options};
  BOOST_TEST(engine.create_instance_query().count() == jobs);
  engine.handle("hang", [](Job job) { job.complete(); });
  engine.wait_idle();
  BOOST_TEST(engine.create_instance_query().count() == 0U);
}

BOOST_AUTO_TEST_CASE(handlers_and_callbacks_that_throw_harm_only_their_own_instances) {
  constexpr std::size_t each = 100;
  const WallClock clock{new_year};
  Counter tries = 0;
  Engine engine{{.throwaway = true}};
  engine.execute(Deploy{{errand("throw"), errand("quick")}});
  engine.on_instance_event([](const InstanceEvent&) { throw std::bad_alloc{}; });
  engine.handle("quick", [](Job job) { job.complete(); });
  const auto misbehave = [&](const Job& job) {
    ++tries;
    WallClock::move(1ms);  // So the next try falls due after `wait_idle` has begun.
    if (job.failures() == 0) throw std::bad_alloc{};
    if (job.failures() == 1) throw Done{};
    engine.wait_idle();
  };
  engine.handle("throw", misbehave, {.tries = 3, .back_off = 0s});
  for (std::size_t one = 0; one < 2 * each; ++one)
    engine.execute_async(start_of(one % 2 == 0 ? "throw" : "quick"), [](auto&&) { throw Done{}; });
  engine.wait_idle();

  BOOST_TEST(tries == 3 * each);
  BOOST_TEST(engine.create_instance_query().count() == each);
  engine.handle("throw", [](Job job) { job.complete(); });
  for (const Incident& incident : engine.create_incident_query().list())
    engine.retry_incident(incident.id);
  engine.wait_idle();
  BOOST_TEST(engine.create_instance_query().count() == 0U);
}

BOOST_AUTO_TEST_CASE(handlers_can_call_back_into_an_engine_that_is_full) {
  constexpr std::size_t jobs = 200;
  Tally tally;
  Engine engine{{.max_in_flight = 1, .handler_threads = 4, .throwaway = true}};
  engine.execute(Deploy{{errand("outer"), errand("inner")}});
  engine.handle("inner", [](Job job) { job.complete(); });
  engine.handle("outer", [&](Job job) {
    engine.set_variables(job.instance(), {{"inner", engine.execute(start_of("inner")).id.value}});
    tally.send(engine, start_of("inner"));
    job.complete();
  });
  for (std::size_t one = 0; one < jobs; ++one) engine.execute(start_of("outer"));
  engine.wait_idle();

  tally.expect_one_answer_each();
  BOOST_TEST(engine.create_instance_query().count() == 0U);
  BOOST_TEST(engine.create_instance_query().ended().count() == (2 * jobs) + tally.done);
}

BOOST_AUTO_TEST_CASE(closing_under_load_answers_every_command_and_keeps_those_it_accepted) {
  for (const std::size_t before_closing : {1U, 10U, 50U, 200U}) {
    OnDisk disk;
    disk.options.max_in_flight = 16;
    Tally tally;
    Counter started = 0;
    Counter completed = 0;
    Engine engine{disk.options};
    engine.execute(Deploy{{errand("work")}});
    engine.handle("work", [&](Job job) {
      job.complete();
      ++completed;
    });
    const auto load = [&] {
      while (true) {
        tally.send(engine, start_of("work"));
        const auto result = outcome_of(engine, start_of("work"));
        if (!result) return result.error().code();
        count(started);
      }
    };
    std::array<std::future<ErrorCode>, 24> callers;
    for (auto& caller : callers) caller = std::async(std::launch::async, load);
    wait_until_at_least(started, before_closing);
    const std::jthread rival{[&] { engine.close(); }};
    engine.close();
    for (auto& caller : callers) BOOST_TEST((caller.get() == ErrorCode::invalid_state));

    BOOST_TEST(tally.done + tally.refused + tally.refused_otherwise == tally.sent);
    Engine reopened{disk.options};
    BOOST_TEST(reopened.create_instance_query().include_ended().count() == started + tally.done);
    BOOST_TEST(reopened.create_instance_query().ended().count() == completed);
  }
}

BOOST_FIXTURE_TEST_CASE(a_clock_that_steps_back_delays_what_is_due_and_repeats_nothing, OnDisk) {
  const WallClock clock{new_year};
  const std::string hourly =
      "<timerEventDefinition><timeCycle>R/PT1H</timeCycle></timerEventDefinition>";
  std::optional<Engine> engine{options};
  engine->execute(Deploy{{sleeper(), process("hourly", {}, element("startEvent", "on", hourly))}});
  const auto move = [&](Duration by) {
    WallClock::move(by);
    engine->wait_idle();
    return engine->create_instance_query().definition_key("hourly").include_ended().count();
  };
  const auto wake = [&](const char* key) {
    return engine->execute(CorrelateMessage{.name = "wake",
                                            .business_key = key,
                                            .variables = {{"token", key}},
                                            .time_to_live = 2h,
                                            .message_id = "once"});
  };
  const InstanceId early = engine->create_process_instance("sleeper").business_key("A").start().id;
  BOOST_TEST(move(1h) == 1U);
  const InstanceId late = engine->create_process_instance("sleeper").business_key("B").start().id;
  BOOST_TEST(wake("B").buffered_until.has_value());

  BOOST_TEST(move(-48h) == 1U);
  BOOST_TEST((engine->now() == new_year - 47h));
  BOOST_TEST(wake("B").duplicate);
  const InstanceId meanwhile = engine->create_process_instance("sleeper").start().id;
  BOOST_TEST(meanwhile > late);
  engine.emplace(options);
  BOOST_TEST(move(1h) == 1U);
  BOOST_TEST(log_of(*engine, meanwhile) == Tokens{"nap"});

  BOOST_TEST(move(47h + 59min) == 1U);
  BOOST_TEST(log_of(*engine, late).empty());
  BOOST_TEST(move(1min) == 2U);
  BOOST_TEST(log_of(*engine, late) == (Tokens{"nap", "B"}));
  BOOST_TEST(log_of(*engine, early) == Tokens{"nap"});
}

BOOST_AUTO_TEST_CASE(wait_idle_covers_timers_that_fall_due_while_it_waits) {
  constexpr std::size_t naps = 2000;
  const WallClock clock{new_year};
  Counter fired = 0;
  const auto tick = [&](std::span<const Value>) {
    WallClock::move(1ms);
    return Value(++fired);
  };
  Engine engine{{.functions = {{"tick", tick}}, .throwaway = true}};
  const std::string nap = fmt::format(R"(<multiInstanceLoopCharacteristics isSequential="true">
      <loopCardinality>{}</loopCardinality></multiInstanceLoopCharacteristics>)",
                                      naps) +
                          element("startEvent", "in") + catching("nap", on_timer("PT0S")) +
                          note("write", "tick()") + path({"in", "nap", "write"});
  engine.execute(Deploy{{process("naps", {},
                                 element("startEvent", "start") +
                                     element("subProcess", "all", nap) + path({"start", "all"}))}});
  engine.execute_async(start_of("naps"), [](const auto&) {});
  engine.wait_idle();
  BOOST_TEST(fired == naps);
}

// The first step to fire sets the clock back, while the other timers have been found due already.
BOOST_AUTO_TEST_CASE(a_clock_that_steps_back_among_due_timers_loses_none) {
  constexpr std::size_t timers = 1000;
  const WallClock clock{new_year};
  Counter fired = 0;
  const auto fire = [&](std::span<const Value>) {
    if (++fired == 1) WallClock::move(-2h);
    return Value(1);
  };
  Engine engine{{.functions = {{"fire", fire}}, .throwaway = true}};
  engine.execute(
      Deploy{{process("alarm", {},
                      element("startEvent", "start") + catching("nap", on_timer("PT1H")) +
                          note("write", "fire()") + path({"start", "nap", "write"}))}});
  Tally tally;
  for (std::size_t one = 0; one < timers; ++one) tally.send(engine, start_of("alarm"));
  engine.wait_idle();
  for (const Duration by : {1h, 2h}) {
    WallClock::move(by);
    engine.wait_idle();
  }
  BOOST_TEST(fired == timers);
}

}  // namespace signalbox::test
