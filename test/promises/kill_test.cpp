#include "../persistence/chance.hpp"
#include "kill_load.hpp"

#include <signalbox/temporary_folder.hpp>

#include <boost/test/unit_test.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>
#include <iostream>
#include <numeric>
#include <semaphore>
#include <set>

namespace signalbox::test {
namespace {

using Numbers = std::set<std::size_t>;
using Traces = std::map<std::string, Trace>;

/// Whether the engine had the command already.
bool was_known(const Instance& answer) {
  return answer.duplicate;
}
bool was_known(const Receipt& answer) {
  return answer.duplicate;
}
bool was_known(std::size_t subscriptions_added) {
  return subscriptions_added == 0;
}

/// Gives the order's command to `send`, if it has one.
template <class Send>
void with_command(const Order& order, Send send) {
  std::visit(
      [&]<class Command>(const Command& command) {
        if constexpr (!std::same_as<Command, std::monostate>) send(command);
      },
      order.command);
}

/// A job's completion has the number after that of its start.
void serve_jobs(Engine& engine, std::function<void(std::size_t)> completed) {
  engine.handle("work", [completed = std::move(completed)](Job job) {
    const std::size_t number = std::stoul(job.business_key()) + 1;
    job.complete({{"token", std::to_string(number)}});
    completed(number);
  });
}

auto numbers_of(std::size_t life) {
  std::array<std::size_t, commands_per_life> numbers{};
  std::iota(numbers.begin(), numbers.end(), life * commands_per_life);
  return numbers;
}

/// The child: sends its commands, writes the number of each that is acknowledged, and stays.
[[noreturn]] void live(const Options& options, std::size_t life, int pipe) try {
  ::alarm(120);  // In case the parent has gone, or the engine hangs.
  std::counting_semaphore<> window{24};
  const auto acknowledge = [pipe](std::size_t number) {
    if (::write(pipe, &number, sizeof number) != sizeof number) ::_exit(EXIT_FAILURE);
  };
  Engine engine{options};
  serve_jobs(engine, acknowledge);
  for (const std::size_t number : numbers_of(life)) {
    with_command(order(number), [&](const auto& command) {
      window.acquire();
      engine.execute_async(command, [&, number](const auto& result) {
        if (!result) {
          std::cerr << "command " << number << ": " << result.error().what() << '\n';
          ::_exit(EXIT_FAILURE);
        }
        acknowledge(number);
        window.release();
      });
    });
  }
  while (true) ::pause();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  ::_exit(EXIT_FAILURE);
}

/// Kills a child when it has acknowledged that many commands. Returns all that it acknowledged.
Numbers live_and_die(const Options& options, std::size_t life, std::size_t acknowledgements) {
  std::array<int, 2> pipe{};
  BOOST_TEST_REQUIRE(::pipe(pipe.data()) == 0);
  const pid_t child = ::fork();
  if (child == 0) live(options, life, pipe[1]);
  BOOST_TEST_REQUIRE(child > 0);
  ::close(pipe[1]);

  Numbers acknowledged;
  for (std::size_t number = 0; ::read(pipe[0], &number, sizeof number) == sizeof number;) {
    BOOST_TEST(acknowledged.insert(number).second);
    if (acknowledged.size() == acknowledgements) ::kill(child, SIGKILL);
  }
  ::close(pipe[0]);
  int status = 0;
  ::waitpid(child, &status, 0);
  BOOST_TEST_REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
  return acknowledged;
}

/// Where each token is. Of ended instances, it reads only those after `since`.
Traces traces_in(Engine& engine, InstanceId since) {
  Traces traces;
  // The listeners all have the same log, or a broadcast has reached only some.
  auto listeners = engine.create_instance_query().definition_key("listener");
  const InstanceId listener = listeners.list_page(0, 1).at(0).id;
  const std::size_t alike =
      listeners.variable_value_equals("log", engine.variables(listener).at("log")).count();
  BOOST_TEST(alike == audience);
  for (const std::string& token : log_of(engine, listener)) traces[token]["listener"] += alike;

  for (const Instance& one : engine.create_instance_query().include_ended().list()) {
    if (one.definition_key == "listener" || (one.ended && one.id <= since)) continue;
    for (const std::string& token : log_of(engine, one.id)) ++traces[token][one.definition_key];
  }
  for (const Undelivered& kept : engine.create_buffered_message_query().list()) {
    ++traces[to_text(kept.variables.at("token"))]["latecomer"];
    BOOST_TEST(engine.create_instance_query().business_key(kept.business_key).count() == 0U);
  }
  for (const StartSubscription& one : engine.create_start_subscription_query().list()) {
    ++traces[to_text(one.correlation.at("order"))]["subscriptions"];
  }
  BOOST_TEST(engine.create_incident_query().count() == 0U);
  return traces;
}

std::string text_of(const Trace& trace) {
  std::string text;
  for (const auto& [place, count] : trace) text += fmt::format("{} x{} ", place, count);
  return text;
}

void expect_once(Traces& traces, std::size_t number) {
  BOOST_TEST_INFO("command " << number);
  BOOST_TEST(text_of(traces[std::to_string(number)]) == text_of(order(number).trace));
}

/// Checks what a killed child left, and sends all its commands again. Returns how many had taken
/// effect with no acknowledgement.
std::size_t recover(Engine& engine, std::size_t life, const Numbers& acknowledged,
                    InstanceId since) {
  Traces found = traces_in(engine, since);
  std::size_t unannounced = 0;
  for (const std::size_t number : numbers_of(life)) {
    const bool happened = found.contains(std::to_string(number));
    if (happened || acknowledged.contains(number)) expect_once(found, number);
    if (happened && !acknowledged.contains(number)) ++unannounced;
    with_command(order(number), [&](const auto& command) {
      BOOST_TEST_INFO("command " << number);
      BOOST_TEST(was_known(engine.execute(command)) == happened);
    });
  }
  serve_jobs(engine, [](std::size_t) {});
  engine.wait_idle();

  found = traces_in(engine, since);
  for (const std::size_t number : numbers_of(life)) expect_once(found, number);
  BOOST_TEST(engine.create_instance_query().count() == audience + desks);
  return unannounced;
}

void furnish(const Options& options) {
  Engine engine{options};
  engine.execute(load_models());
  for (std::size_t one = 0; one < audience; ++one) {
    engine.create_process_instance("listener").set_variable("log", "").start_async([](const auto&) {
    });
  }
  for (std::size_t desk = 0; desk < desks; ++desk) {
    engine.create_process_instance("desk").business_key(fmt::format("desk {}", desk)).start();
  }
}

struct Toll {
  std::size_t cut_short = 0;
  std::size_t unannounced = 0;
};

void kill_again_and_again(std::size_t lives, Chance& chance, Toll& toll) {
  const TemporaryFolder folder{std::filesystem::temp_directory_path()};
  const Options options{.store = folder.path() / "store", .actor_threads = 2};
  furnish(options);

  InstanceId newest;
  for (std::size_t life = 0; life < lives; ++life) {
    const std::size_t point = 1 + chance.below(commands_per_life * 3 / 4);
    BOOST_TEST_CONTEXT("life " << life << ", killed after " << point << " acknowledgements") {
      const Numbers acknowledged = live_and_die(options, life, point);
      if (acknowledged.size() < commands_per_life) ++toll.cut_short;
      Engine engine{options};
      toll.unannounced += recover(engine, life, acknowledged, newest);
      newest = engine.create_instance_query().ended().list().back().id;
    }
  }

  Engine engine{options};
  Traces found = traces_in(engine, {});
  BOOST_TEST(found.size() == lives * commands_per_life);
  for (std::size_t number = 0; number < lives * commands_per_life; ++number)
    expect_once(found, number);
}

/// Whether a crash at this moment would leave the instance in the store.
bool is_stored(const std::filesystem::path& store, InstanceId instance) {
  const auto look = [&] {
    Engine onlooker{{.store = store, .read_only = true, .scheduler_seed = 1}};
    return onlooker.create_instance_query().instance_id(instance).include_ended().count() == 1;
  };
  return std::async(std::launch::async, look).get();  // A callback's own thread may not block.
}

}  // namespace

BOOST_AUTO_TEST_CASE(nothing_is_shown_before_it_is_stored) {
  constexpr std::size_t tries = 60;
  std::map<std::string, std::size_t> in_time;
  const TemporaryFolder folder{"/dev/shm"};
  const auto store = folder.path() / "store";
  const auto show = [&](const char* to, InstanceId id) {
    in_time[to] += is_stored(store, id) ? 1 : 0;
  };
  Engine engine{{.store = store, .scheduler_seed = 1}};
  engine.execute(Deploy{{around("worker", element("serviceTask", "middle"))}});
  engine.on_instance_event([&](const InstanceEvent& event) {
    if (event.kind == InstanceEvent::Kind::started) show("a listener", event.instance.id);
  });
  std::vector<Job> jobs;
  engine.handle("middle", [&](Job job) {
    show("a handler", job.instance());
    jobs.push_back(std::move(job));
  });
  for (std::size_t one = 0; one < tries; ++one) {
    const std::string key = std::to_string(one);
    engine.execute_async(
        StartInstance{.definition_key = "worker", .business_key = key, .variables = {{"token", 1}}},
        [&](const Result<Instance>& started) { show("a caller", started->id); });
    // These write nothing, and put the query into a later group than the start.
    const Explain<CorrelateMessage> filler{{.name = "none", .business_key = key}};
    for (int round = 0; round < 8; ++round) engine.execute_async(filler, [](const auto&) {});
    engine.execute_async(FindInstances{{.business_key = key}},
                         [&](const auto& page) { show("a query", page->items.at(0).id); });
    engine.wait_idle();
  }
  for (const char* to : {"a caller", "a query", "a listener", "a handler"})
    BOOST_TEST(in_time[to] == tries,
               to << " was shown what was stored " << in_time[to] << " times");
}

BOOST_AUTO_TEST_CASE(a_killed_engine_loses_nothing_and_doubles_nothing) {
  constexpr std::size_t lives_per_store = 20;
  const std::size_t kills = setting("SIGNALBOX_KILLS", lives_per_store);
  Chance chance{1};
  Toll toll;
  for (std::size_t done = 0; done < kills; done += lives_per_store)
    kill_again_and_again(std::min(lives_per_store, kills - done), chance, toll);
  BOOST_TEST_MESSAGE(kills << " kills cut " << toll.cut_short << " lives short, and "
                           << toll.unannounced << " commands took effect unacknowledged");
  BOOST_TEST(toll.cut_short > 0U);
}

}  // namespace signalbox::test
