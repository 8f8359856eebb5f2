#include <array>
#include <random>
#include <set>

#include "story.hpp"

namespace signalbox::test {
namespace {

/// Such as "3 5-6": the watermark, and what is finished above it.
std::string progress(const Engine& engine) {
  const Source source = engine.execute(FindSources{"log"}).items.at(0);
  std::string text = std::to_string(source.watermark);
  for (const auto [first, last] : source.above) {
    text += " " + std::to_string(first) + "-" + std::to_string(last);
  }
  return text;
}

Partition share(std::uint32_t index, std::uint32_t count = 2) {
  return {index, count, [](std::string_view key) { return key.ends_with('1') ? 1U : 0U; }};
}

/// Two partitions. Keys that end in 1 belong to the second.
struct Pair {
  Pair() {
    for (std::uint32_t index = 0; index < 2; ++index) {
      sides.at(index).options.store += "-partition";
      sides.at(index).options.partition = share(index);
      sides.at(index).reopen();
      sides.at(index).engine->attach(
          std::string{partition_channel}, [this, index](std::span<const OutboundEvent> events) {
            for (const auto& event : events)
              sides.at(1 - index).engine->execute(RelayThrow{event.body});
          });
    }
  }
  void deploy(const Process& process) {
    for (Story& side : sides) side.deploy(process);
  }
  void settle() {
    for (Story& side : sides) side.engine->wait_idle();
  }

  std::array<Story, 2> sides;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(origins, Story)

BOOST_AUTO_TEST_CASE(an_offset_takes_effect_once_and_a_refusal_marks_nothing) {
  deploy({"order", {on_message("paid")}});
  const StartInstance order{.definition_key = "order", .business_key = "A-1"};
  const CorrelateMessage payment{.name = "paid", .business_key = "A-1"};
  BOOST_TEST(refused(ErrorCode::no_match, [&] { engine->execute(payment, {"log", 1}); }));
  engine->execute(order, {"log", 0});
  engine->execute(SkipOffsets{}, {"log", 6, 4});
  reopen();
  BOOST_TEST(progress(*engine) == "1 4-6");
  BOOST_TEST(refused(ErrorCode::duplicate, [&] { engine->execute(order, {"log", 0}); }));
  BOOST_TEST(running() == 1U);

  engine->execute(payment, {"log", 1});
  engine->execute(PublishEvent{"dead", "", "unreadable"}, {"log", 3, 2});
  BOOST_TEST(progress(*engine) == "7");
  BOOST_TEST(engine->create_outbound_event_query("dead").list().at(0).body == "unreadable");
  engine->execute(ForgetSource{"log"});
  reopen();
  BOOST_TEST(engine->execute(FindSources{}).count == 0U);
}

BOOST_AUTO_TEST_CASE(offsets_in_any_order_and_with_repeats_are_neither_doubled_nor_overloaded) {
  options.max_in_flight = 4;
  reopen();
  deploy({"order", {task("pay")}});
  std::mt19937_64 chance{7};  // NOLINT(*-msc*)
  std::set<std::uint64_t> sent;
  for (int count = 0; count < 500; ++count) {
    const std::uint64_t offset = chance() % 200;
    sent.insert(offset);
    engine->execute_async(StartInstance{.definition_key = "order"}, [](const auto&) {},
                          {"log", offset});
  }
  engine->wait_idle();
  BOOST_TEST(running() == sent.size());
  const Source source = engine->execute(FindSources{}).items.at(0);
  std::set<std::uint64_t> finished;
  for (std::uint64_t offset = 0; offset < source.watermark; ++offset) finished.insert(offset);
  for (const auto [first, last] : source.above) {
    BOOST_TEST(!sent.contains(first - 1));
    for (std::uint64_t offset = first; offset <= last; ++offset) finished.insert(offset);
  }
  BOOST_TEST(finished == sent);
}

BOOST_AUTO_TEST_CASE(a_host_can_wait_for_the_result_of_a_record) {
  const std::string exports = R"(<export include-original-data="true"/>)";
  deploy({"enrich",
          {on_message("found"), extended(compute("twice", "${n * 2}"), exports), task("file")},
          R"(xmlns:sb="urn:signalbox:1" sb:signalId="enrich")"});
  std::vector<RecordResult> results;
  for (const char* key : {"good", "bad", "slow"}) {
    engine->create_record("enrich").business_key(key).send_and_wait_async(
        1min, [&results](const auto& result) { results.push_back(result.value()); });
  }
  message("found", "good").set_variable("n", 21).correlate();
  message("found", "bad").correlate();
  engine->advance(1min);

  BOOST_TEST_REQUIRE(results.size() == 3U);
  BOOST_TEST(results[0].variables.value().at("twice") == 42);
  BOOST_TEST(says(results[1].failure, "has an incident at 'twice'"));
  BOOST_TEST((!results[2].variables && results[2].failure.empty()));
  BOOST_TEST(!engine->create_instance_query().list().at(2).caller);
  reopen();
  message("found", "slow").set_variable("n", 1).correlate();
  BOOST_TEST(where(results[2].receipt.started.at(0).instance) == "file");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(partitions, Pair)

BOOST_AUTO_TEST_CASE(a_thrown_message_reaches_the_partition_of_its_key) {
  deploy({"order", {on_message("paid")}});
  deploy({"bank", {as_throw(on_message("paid"))}});
  const InstanceId order = sides[1].start("order", "A-1");
  const InstanceId bank = sides[0].start("bank", "A-1");
  settle();
  BOOST_TEST(order.value % 2 == 1U);
  BOOST_TEST(bank.value % 2 == 0U);
  BOOST_TEST(sides[0].where(bank) == "completed");
  BOOST_TEST(sides[1].where(order) == "completed");
}

BOOST_AUTO_TEST_CASE(a_thrown_signal_reaches_waits_on_both_and_starts_one_instance) {
  deploy({"waiter", {on_signal("go1")}});
  deploy({.key = "starter", .steps = {task("work")}, .start = as_start(on_signal("go1"))});
  deploy({"thrower", {as_throw(on_signal("go1"))}});
  for (Story& side : sides) side.start("waiter");
  sides[0].start("thrower");
  settle();
  BOOST_TEST(sides[0].running() == 0U);
  BOOST_TEST(sides[1].engine->create_instance_query().single_result()->definition_key == "starter");
}

BOOST_AUTO_TEST_CASE(a_throw_that_cannot_be_carried_is_an_incident) {
  deploy({"bank", {as_throw(on_message("paid"))}});
  const InstanceId bank = sides[0].start("bank", "not UTF-8: \xE9 1");
  BOOST_TEST(says(sides[0].incident(bank), "'paid' cannot go to another partition"));
}

BOOST_AUTO_TEST_CASE(a_store_stays_the_partition_that_it_was) {
  Story& side = sides[1];
  for (const std::optional<Partition>& other :
       {std::optional{share(0)}, std::optional{share(1, 3)}, std::optional<Partition>{}}) {
    side.engine.reset();
    side.options.partition = other;
    BOOST_TEST(refused(
        ErrorCode::storage, [&] { const Engine engine{side.options}; }, "of partition 1 of 2"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
