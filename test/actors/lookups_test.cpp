#include <random>
#include <set>

#include "story.hpp"

// Indexes that the engine builds when they are first needed, among enough instances for that.

namespace signalbox::test {
namespace {

using Ids = std::set<std::uint64_t>;

constexpr int shelves = 20;

struct Depot : Story {
  void open(std::uint64_t seed) {
    options.scheduler_seed = seed;
    reopen();
    first = define({"parcel", {on_message("sorted"), on_message("loaded"), on_message("sent")}});
    second = define({"parcel", {on_message("sorted"), on_message("loaded", "truck")}});
    for (int made = 0; made < 400; ++made) add_parcel();
    engine->wait_idle();
  }

  template <class Command>
  void send(Command command) {
    engine->execute_async(std::move(command), [](const auto& /*result*/) {});
  }

  void add_parcel() {
    send(StartInstance{.definition = first, .variables = {{"shelf", random() % shelves}}});
    ++parcels;
  }

  /// Many of these are refused, since they name a parcel that is elsewhere.
  void stir() {
    const InstanceId any{1 + (random() % parcels)};
    switch (random() % 9) {
      case 0: return add_parcel();
      case 1:
        return send(SetVariables{any, {}, {{"shelf", static_cast<double>(random() % shelves)}}});
      case 2: return send(SetVariables{any, {}, {}, {"shelf"}});
      case 3: return send(CancelInstance{any});
      case 4: return send(SuspendInstance{any, random() % 2 == 0});
      case 5: return send(MigrateInstances{first, second, {{any}}, {{"loaded", "truck"}}});
      case 6: return send(CorrelateMessage{.name = "loaded", .instance = any});
      default: return send(CorrelateMessage{.name = "sorted", .instance = any});
    }
  }

  Ids on_shelf(int shelf) {
    Ids ids;
    for (const Instance& found :
         engine->execute(FindInstances{{.variables_equal = {{"shelf", shelf}}}}).items) {
      ids.insert(found.id.value);
    }
    return ids;
  }

  Ids waiting_at(const std::string& element) {
    Ids ids;
    for (const Wait& wait : engine->execute(FindWaits{{}, {.element = element}}).items) {
      ids.insert(wait.id.instance.value);
    }
    return ids;
  }

  void expect_what_a_scan_finds() {
    std::map<std::string, Ids> at;
    std::map<int, Ids> on;
    for (const Wait& wait : engine->execute(FindWaits{}).items) {
      const InstanceId parcel = wait.id.instance;
      at[wait.element].insert(parcel.value);
      const Variables variables = engine->variables(parcel);
      if (variables.contains("shelf"))
        on[variables.at("shelf").to_number<int>()].insert(parcel.value);
    }
    for (int shelf = 0; shelf < shelves; ++shelf) BOOST_TEST(on_shelf(shelf) == on[shelf]);
    for (const char* element : {"loaded", "truck", "sent"}) {
      BOOST_TEST(!at[element].empty());
      BOOST_TEST(waiting_at(element) == at[element]);
    }
    BOOST_TEST(engine->execute(FindExecutions{{}, "parcel"}).count == running());
  }

  std::mt19937 random{1};  // NOLINT(cert-msc*)
  DefinitionId first;
  DefinitionId second;
  std::uint64_t parcels = 0;
};

}  // namespace

BOOST_AUTO_TEST_CASE(an_index_that_is_built_while_instances_move_stays_right) {
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Depot depot;
    depot.open(seed);
    for (int round = 0; round < 6; ++round) {
      depot.send(FindInstances{{.variables_equal = {{"shelf", 0}}}});
      for (const char* element : {"loaded", "truck", "sent", "parcel"}) {
        depot.send(FindExecutions{{}, element});
      }
      for (int stirs = 0; stirs < 150; ++stirs) depot.stir();
      depot.engine->wait_idle();
    }
    BOOST_REQUIRE(depot.running() > 256U);
    depot.expect_what_a_scan_finds();
  }
}

BOOST_FIXTURE_TEST_CASE(the_first_message_by_a_variable_holds_up_no_other_command, Depot) {
  open(1);
  const auto start_with = [&](int code) {
    send(StartInstance{.definition = first, .variables = {{"code", code}}});
  };
  for (int code = 0; code < 7000; ++code) start_with(code % 3500);
  engine->wait_idle();

  std::vector<std::string> answers;
  const auto sort = [&](int code) {
    engine->execute_async(
        CorrelateMessage{.name = "sorted", .variables_equal = {{"code", code}}, .all = true},
        [&](const Result<Receipt>& receipt) {
          answers.push_back(std::to_string(receipt->delivered.size()));
        });
  };
  sort(0);
  sort(1);
  sort(3499);
  engine->execute_async(CancelInstance{InstanceId{402}},
                        [&](const Result<Done>& /*done*/) { answers.emplace_back("cancelled"); });
  start_with(3499);
  engine->wait_idle();
  BOOST_TEST(answers == (std::vector<std::string>{"cancelled", "2", "1", "3"}));
}

}  // namespace signalbox::test
