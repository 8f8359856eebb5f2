#include "crowd.hpp"

#include <barrier>
#include <functional>
#include <future>
#include <latch>
#include <thread>

namespace signalbox::test {
namespace {

constexpr std::size_t racers = 16;

Options threaded() {
  return {.actor_threads = 4, .throwaway = true, .manual_clock = new_year};
}

/// Runs `racer` on 16 threads that set off together, and passes on what any of them throws.
void race(const std::function<void(std::size_t)>& racer) {
  std::latch ready{racers};
  std::vector<std::future<void>> threads;
  threads.reserve(racers);
  for (std::size_t number = 0; number < racers; ++number) {
    threads.push_back(std::async(std::launch::async, [&, number] {
      ready.arrive_and_wait();
      racer(number);
    }));
  }
  for (auto& thread : threads) thread.get();
}

/// Has all racers send their command for each key at the same moment, and says how many instances
/// the receipts name as started.
template <class MakeCommand>
std::size_t race_for_keys(Engine& engine, std::size_t keys, MakeCommand command) {
  std::atomic<std::size_t> started = 0;
  std::barrier together{racers};
  race([&](std::size_t racer) {
    for (std::size_t key = 0; key < keys; ++key) {
      together.arrive_and_wait();
      engine.execute_async(command(racer, key), [&](const Result<Receipt>& receipt) {
        started += receipt.value().started.size();
      });
    }
  });
  engine.wait_idle();
  return started;
}

/// A seeded engine does nothing until it is waited for, so it is sure to see rivals side by side.
std::vector<Options> threaded_and_seeded() {
  return {threaded(), {.throwaway = true, .manual_clock = new_year, .scheduler_seed = 1}};
}

std::string token(std::size_t racer, std::size_t turn) {
  return fmt::format("{}.{}", racer, turn);
}

/// Odd racers keep an order of their own, so that no lane lines them up with the others.
std::string own_order(std::size_t racer) {
  return racer % 2 == 0 ? "" : fmt::format("racer {}", racer);
}

std::string seeded_run(std::uint64_t commands, std::uint64_t schedule) {
  Crowd crowd{{.throwaway = true, .manual_clock = new_year, .scheduler_seed = schedule}};
  Chance chance{commands};
  for (std::size_t turn = 0; turn < 300; ++turn) crowd.act(chance, token(0, turn));
  crowd.audit();
  return crowd.transcript();
}

/// Starts on `change` by that rule, and stays. Each edition is a new version.
Deploy watcher(std::string_view rule, std::size_t edition = 0) {
  return {
      {change_event(), process("watcher", {},
                               start_on_change("start", rule) + note("write") +
                                   element("userTask", "stay") + path({"start", "write", "stay"}),
                               fmt::format(R"(name="edition {}")", edition))}};
}

/// Sends events from 15 threads while the other one moves their start from version to version.
/// `move_on` returns the version that has it afterwards.
void race_events_with(Engine& engine, const std::function<DefinitionId(std::size_t)>& move_on) {
  constexpr std::size_t turns = 30;
  struct Sent {
    std::string token;
    DefinitionId oldest_allowed;
    Receipt receipt;
  };
  std::atomic<DefinitionId> current;
  std::vector<std::vector<Sent>> sent(racers);
  race([&](std::size_t racer) {
    for (std::size_t turn = 0; turn < turns; ++turn) {
      if (racer == 0) current = move_on(turn);
      const DefinitionId known = current;
      sent[racer].push_back(
          {token(racer, turn), known,
           engine.execute(ReceiveEvent{.key = "change",
                                       .payload = {{"order", "A"}, {"token", token(racer, turn)}},
                                       .ordering_key = own_order(racer)})});
    }
  });

  BOOST_TEST(engine.create_instance_query().count() == racers * turns);
  for (const auto& by_racer : sent) {
    for (const Sent& one : by_racer) {
      BOOST_TEST_REQUIRE(one.receipt.started.size() == 1U);
      const auto [id, version] = one.receipt.started.front();
      BOOST_TEST(version >= one.oldest_allowed);
      BOOST_TEST(engine.create_instance_query().instance_id(id).definition_id(version).count() ==
                 1U);
      BOOST_TEST(log_of(engine, id) == Tokens{one.token});
    }
  }
}

void subscribe_watcher(Engine& engine, bool follow_latest) {
  engine.execute(Subscribe{.definition_key = "watcher",
                           .correlation = {{"order", "A"}},
                           .follow_latest = follow_latest});
}

DefinitionId deploy_watcher(Engine& engine, std::string_view rule, std::size_t edition) {
  return engine.execute(watcher(rule, edition)).definitions.at(0).id;
}

int count_unguarded(int& count) {
  return ++count;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_message_of_a_racing_crowd_is_accounted_for) {
  std::map<std::string, std::size_t> fates;
  for (std::size_t heat = 0; heat < 4; ++heat) {
    Crowd crowd{threaded()};
    race([&](std::size_t racer) {
      Chance chance{(heat * racers) + racer};
      for (std::size_t turn = 0; turn < 150; ++turn) crowd.act(chance, token(racer, turn));
    });
    for (const auto& [fate, count] : crowd.audit()) fates[fate] += count;
  }
  for (const char* fate : {"delivered", "started", "delivered from the buffer", "expired",
                           "no_match", "ambiguous", "job done", "cancelled"}) {
    BOOST_TEST(fates[fate] > 0U, fate << ": " << fates[fate]);
  }
}

BOOST_AUTO_TEST_CASE(the_scheduler_seed_alone_decides_the_interleaving) {
  std::set<std::string> runs;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    BOOST_TEST_CONTEXT("scheduler seed " << seed) {
      const std::string run = seeded_run(1, seed);
      BOOST_TEST(run == seeded_run(1, seed));
      runs.insert(run);
    }
  }
  BOOST_TEST(runs.size() > 1U);
}

BOOST_AUTO_TEST_CASE(racing_first_messages_for_a_key_start_one_instance) {
  constexpr std::size_t keys = 20;
  const auto first_message = [](std::size_t racer, std::size_t key) {
    return CorrelateMessage{.name = "note",
                            .business_key = std::to_string(key),
                            .variables = {{"token", token(racer, key)}, {"key", key}},
                            .ordering_key = own_order(racer)};
  };
  for (const Options& options : threaded_and_seeded()) {
    Engine engine{options};
    engine.execute(Deploy{{inbox()}});
    BOOST_TEST(race_for_keys(engine, keys, first_message) == keys);

    const auto instances = engine.create_instance_query().list();
    BOOST_TEST(instances.size() == keys);
    for (const Instance& instance : instances) {
      Tokens expected;
      for (std::size_t racer = 0; racer < racers; ++racer) {
        expected.push_back(token(racer, std::stoul(instance.business_key)));
      }
      BOOST_TEST(std::ranges::is_permutation(log_of(engine, instance.id), expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(asynchronous_commands_of_one_key_take_effect_in_order) {
  Engine engine{threaded()};
  engine.execute(Deploy{{inbox()}});
  std::vector<Tokens> submitted(racers);
  race([&](std::size_t racer) {
    const std::string key = std::to_string(racer);
    const auto next = [&] {
      submitted[racer].push_back(token(racer, submitted[racer].size()));
      return Variables{{"token", submitted[racer].back()}, {"key", key}};
    };
    const auto submit = [&](auto command) {
      engine.execute_async(std::move(command), [](const auto&) {});
    };
    submit(StartInstance{.definition_key = "inbox", .business_key = key, .variables = next()});
    for (std::size_t turn = 0; turn < 40; ++turn) {
      submit(CorrelateMessage{.name = "memo", .business_key = key, .variables = next()});
      submit(SendSignal{.name = "ping_" + key, .variables = next(), .ordering_key = key});
      // This one matches only if the one before has had its effect.
      const Variables after{{"token", submitted[racer].back()}};
      submit(CorrelateMessage{
          .name = "note", .variables_equal = after, .variables = next(), .ordering_key = key});
    }
  });
  engine.wait_idle();

  const auto instances = engine.create_instance_query().list();
  BOOST_TEST(instances.size() == racers);
  for (const Instance& instance : instances) {
    BOOST_TEST(log_of(engine, instance.id) == submitted.at(std::stoul(instance.business_key)),
               boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_CASE(racing_unique_start_events_start_one_instance) {
  constexpr std::size_t orders = 20;
  const auto event = [](std::size_t racer, std::size_t order) {
    return ReceiveEvent{.key = "change",
                        .payload = {{"order", std::to_string(order)}},
                        .ordering_key = own_order(racer)};
  };
  for (const Options& options : threaded_and_seeded()) {
    Engine engine{options};
    engine.execute(watcher("storeAsUniqueReferenceId"));
    BOOST_TEST(race_for_keys(engine, orders, event) == orders);

    for (std::size_t order = 0; order < orders; ++order) {
      auto query = engine.create_instance_query();
      BOOST_TEST(query.variable_value_equals("order", std::to_string(order)).count() == 1U);
    }
  }
}

BOOST_AUTO_TEST_CASE(events_racing_a_redeployment_each_start_one_instance) {
  for (const std::string_view rule : {"manualSubscription", ""}) {
    Engine engine{threaded()};
    engine.execute(watcher(rule));
    if (!rule.empty()) subscribe_watcher(engine, true);
    race_events_with(engine,
                     [&](std::size_t turn) { return deploy_watcher(engine, rule, turn + 1); });
  }
}

BOOST_AUTO_TEST_CASE(events_racing_a_subscription_migration_each_start_one_instance) {
  Engine engine{threaded()};
  DefinitionId version = deploy_watcher(engine, "manualSubscription", 0);
  subscribe_watcher(engine, false);
  race_events_with(engine, [&](std::size_t turn) {
    const DefinitionId fresh = deploy_watcher(engine, "manualSubscription", turn + 1);
    engine.execute(MigrateSubscriptions{.definition = std::exchange(version, fresh), .all = true});
    return fresh;
  });
}

// Faulty on purpose, and run only under ThreadSanitizer, which must report it.
BOOST_AUTO_TEST_CASE(a_race_planted_in_instance_actors, *boost::unit_test::disabled()) {
  int count = 0;
  Options options = threaded();
  options.functions["count"] = [&](auto) { return Value(count_unguarded(count)); };
  Engine engine{options};
  engine.execute(
      Deploy{{process("counter", signal("go", "go"),
                      element("startEvent", "start") + catching("wait", on_signal("go")) +
                          note("write", "count()") + path({"start", "wait", "write", "wait"}))}});
  for (std::size_t one = 0; one < 64; ++one) engine.create_process_instance("counter").start();
  for (std::size_t turn = 0; turn < 50; ++turn) engine.create_signal_event("go").send();
  BOOST_TEST(count > 0);
}

}  // namespace signalbox::test
