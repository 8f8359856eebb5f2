#include "heap.hpp"
#include "models.hpp"

#include <boost/test/unit_test.hpp>

#include <sys/prctl.h>

#include <fstream>

// Work is counted, not timed: Linux tells which pages of memory a command has touched.

namespace signalbox::test {
namespace {

constexpr std::size_t few = 50;
constexpr std::size_t many = 60'000;

std::string key(std::size_t number) {
  return "order " + std::to_string(number);
}

Options alone() {
  return {.throwaway = true, .manual_clock = new_year, .scheduler_seed = 1};
}

/// Each sleeper waits for a message, a signal and an event of its own, and for a timer.
void populate(Engine& engine, std::size_t sleepers) {
  const std::string content =
      element("startEvent", "start") + element("eventBasedGateway", "wait") +
      catching("paid", on_message("pay")) + catching("pinged", on_signal("ping")) +
      catching("late", on_timer("P1D")) + catching("changed", on_change(same_order)) +
      path({"start", "wait", "paid"}) + path({"wait", "pinged"}) + path({"wait", "late"}) +
      path({"wait", "changed"});
  engine.execute(Deploy{
      {change_event(), process("sleeper", message("pay") + signal("ping", "${order}"), content)}});
  for (std::size_t one = 0; one < sleepers; ++one) {
    engine.execute_async(StartInstance{.definition_key = "sleeper",
                                       .business_key = key(one),
                                       .variables = {{"order", key(one)}}},
                         [](const auto&) {});
    if (one % 1000 == 0) engine.wait_idle();
  }
  engine.wait_idle();
}

struct Way {
  const char* name;
  Receipt (*reach)(Engine& engine, const std::string& order);
};

constexpr std::array ways{
    Way{"a message by business key",
        [](Engine& engine, const std::string& order) {
          return engine.correlate_message("pay", order);
        }},
    Way{"a message by variable",
        [](Engine& engine, const std::string& order) {
          return engine.execute(
              CorrelateMessage{.name = "pay", .variables_equal = {{"order", order}}});
        }},
    Way{"a signal",
        [](Engine& engine, const std::string& order) { return engine.execute(SendSignal{order}); }},
    Way{"an event",
        [](Engine& engine, const std::string& order) {
          return engine.receive_event("change", {{"order", order}});
        }},
};

/// The bytes in all pages of data, the store's too, that the work reads or writes.
std::size_t touched_by(const std::function<void()>& work) {
  // The first forgets what was touched. The second empties the processor's cache of addresses.
  for (const char* order : {"1", "4"}) std::ofstream{"/proc/self/clear_refs"} << order;
  work();
  std::ifstream mappings{"/proc/self/smaps"};
  std::size_t kibibytes = 0;
  bool holds_data = false;
  for (std::string first, second, rest; mappings >> first >> second;) {
    if (!first.ends_with(':')) holds_data = second.find_first_of("ws") != std::string::npos;
    if (first == "Referenced:" && holds_data) kibibytes += std::stoul(second);
    std::getline(mappings, rest);
  }
  return kibibytes << 10U;
}

std::vector<std::size_t> touched_among(std::size_t sleepers) {
  Engine engine{alone()};
  populate(engine, sleepers);
  std::size_t next = 0;
  std::vector<std::size_t> bytes;
  for (const Way& way : ways) {
    const auto reach_one = [&] {
      BOOST_TEST(way.reach(engine, key(next++)).delivered.size() == 1U);
    };
    reach_one();  // The first filter on a variable builds its index.
    bytes.push_back(touched_by(reach_one));
  }
  return bytes;
}

}  // namespace

// No scan could make do with less than an id and a key for each sleeper.
BOOST_AUTO_TEST_CASE(sleeping_instances_add_no_work_to_a_correlation) {
  BOOST_TEST_REQUIRE(::prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, "pages are small");
  const auto among_few = touched_among(few);
  const auto among_many = touched_among(many);
  for (std::size_t at = 0; at < ways.size(); ++at) {
    BOOST_TEST_MESSAGE(ways.at(at).name << " touches " << among_few[at] << " bytes among " << few
                                        << ", and " << among_many[at] << " among " << many);
    BOOST_TEST_INFO(ways.at(at).name);
    BOOST_TEST(among_many[at] < among_few[at] + (many * 16));
  }
}

// An idle actor alone takes 1,400 bytes.
BOOST_AUTO_TEST_CASE(a_sleeping_instance_holds_no_actor) {
  const auto heap_with = [](std::size_t sleepers) {
    Engine engine{alone()};
    populate(engine, sleepers);
    return heap_in_use();
  };
  constexpr std::size_t step = 10'000;
  const std::size_t fewer = heap_with(step);
  const std::size_t more = heap_with(2 * step);
  BOOST_TEST_MESSAGE((more - fewer) / step << " bytes for each sleeper with four waits");
  BOOST_TEST(more <= fewer + (step * 1400));
}

}  // namespace signalbox::test
