#include <algorithm>
#include <fstream>

#include "story.hpp"

namespace signalbox::test {
namespace {

Verdict is_invalid(const std::function<void()>& act, std::string_view part) {
  return refused(ErrorCode::invalid_argument, act, part);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(builders, Story)

BOOST_AUTO_TEST_CASE(a_message_whose_key_went_missing_does_not_reach_the_one_who_waits) {
  deploy({"order", {on_message("paid")}});
  const InstanceId order = start("order", "A-1");
  const auto send_later = [&] {
    answer_to<Receipt>(
        [&](auto done) { engine->correlate_message_async("paid", "", {}, std::move(done)); });
  };

  BOOST_TEST(is_invalid([&] { engine->correlate_message("paid", ""); }, "a business key"));
  BOOST_TEST(is_invalid(send_later, "a business key"));
  BOOST_TEST(where(order) == "paid");
  engine->correlate_message("paid", std::nullopt);
  BOOST_TEST(where(order) == "completed");
}

BOOST_AUTO_TEST_CASE(what_selects_or_identifies_is_never_empty) {
  auto paid = message("paid");
  auto order = engine->create_process_instance("order");
  auto tasks = engine->create_task_query();
  auto moving = engine->create_process_instance_start_event_subscription_modification();
  const std::vector<std::function<void()>> slips{
      [&] { paid.process_instance_business_key(""); },
      [&] { paid.process_instance_id({}); },
      [&] { paid.process_instance_variables_equal({}); },
      [&] { paid.correlation_key(""); },
      [&] { paid.version_tag(""); },
      [&] { paid.message_id(""); },
      [&] { paid.ordering_key(""); },
      [&] { order.version_tag(""); },
      [&] { order.request_id(""); },
      [&] { tasks.business_key(""); },
      [&] { tasks.instance_id({}); },
      [&] { tasks.definition_id({}); },
      [&] { tasks.process_definition_key(""); },
      [&] { tasks.task_id({InstanceId{1}}); },
      [&] { tasks.task_assignee(""); },
      [&] { tasks.task_candidate_group(""); },
      [&] { engine->create_execution_query().message_event_subscription_name(""); },
      [&] { engine->create_definition_query().key(""); },
      [&] { moving.add_correlation_parameter_values({}); },
      [&] { moving.migrate_to_process_definition({}); }};
  for (std::size_t at = 0; at < slips.size(); ++at) {
    BOOST_TEST_INFO("slip " << at);
    BOOST_TEST(is_invalid(slips[at], "found an empty one"));
  }
  BOOST_TEST(is_invalid([&] { engine->claim({}, ""); }, "a user"));
  BOOST_TEST(is_invalid([&] { engine->execute(DeleteSubscriptions{}); }, "correlation values"));
  BOOST_TEST(is_invalid([&] { engine->execute(MigrateSubscriptions{}); }, "correlation values"));
}

BOOST_AUTO_TEST_CASE(a_migration_of_no_instances_moves_none) {
  const DefinitionId from = define({"order", {task("pack")}});
  const InstanceId order = start("order");
  const DefinitionId to = define({"order", {task("pack"), task("ship")}});

  BOOST_TEST(engine->create_migration(from, to).instance_ids({}).migrate().moved.empty());
  BOOST_TEST(engine->create_migration(from, to).migrate().moved == std::vector{order});
}

BOOST_AUTO_TEST_CASE(deploying_once_leaves_an_older_version_where_it_is) {
  const auto file = folder.path() / "stable.bpmn";
  std::ofstream{file} << bpmn({"order", {task("old")}, tagged("stable")});
  const Deployment stable = engine->deploy_once({file});
  deploy({"order", {task("new")}, tagged("canary")});
  reopen();
  const Deployment again = engine->deploy_once({file});

  BOOST_TEST((!stable.unchanged && again.unchanged && again.id == stable.id));
  BOOST_TEST(where(start("order")) == "new");
  engine->deploy({file});
  BOOST_TEST(where(start("order")) == "old");
}

BOOST_AUTO_TEST_CASE(for_each_visits_all_once_though_pages_end_inside_instances) {
  const auto late = as_boundary(timer("late", "PT1H"), "pack");
  const auto dropped = as_boundary(on_message("dropped"), "pack");
  deploy({.key = "order", .steps = {task("pack")}, .beside = {late, dropped}});
  for (int n = 0; n < 700; ++n) {
    engine->create_process_instance("order").start_async([](const auto&) {});
  }
  engine->wait_idle();

  for (auto query : {engine->create_wait_query(), engine->create_wait_query().newest_first()}) {
    std::vector<Wait> visited;
    query.for_each([&](const Wait& wait) { visited.push_back(wait); });
    BOOST_TEST(visited.size() == 2100U);
    BOOST_TEST(std::ranges::equal(visited, query.list(), {}, &Wait::id, &Wait::id));
  }
  engine->create_instance_query().for_each([&](const Instance& one) { engine->cancel(one.id); });
  BOOST_TEST(running() == 0U);
}

BOOST_AUTO_TEST_CASE(a_variable_is_read_as_any_type_that_holds_it) {
  const Variables order{{"lines", std::size_t{3}},
                        {"total", 17.0},
                        {"rate", 0.5},
                        {"due", to_value(new_year)},
                        {"tags", {"a", "b", "c"}}};
  BOOST_TEST(variable_of<int>(order, "lines") == 3);
  BOOST_TEST(variable_of<int>(order, "total") == 17);
  BOOST_TEST((variable_of<TimePoint>(order, "due") == new_year));
  BOOST_TEST(variable_of<std::vector<std::string>>(order, "tags").at(2) == "c");
  BOOST_TEST(!variable_of<std::optional<int>>(order, "discount").has_value());
  BOOST_TEST(is_invalid([&] { variable_of<int>(order, "rate"); }, "in variable 'rate', found 0.5"));
  BOOST_TEST(is_invalid([&] { variable_of<bool>(order, "due"); }, "found text"));
}

BOOST_AUTO_TEST_CASE(a_handler_that_misses_a_variable_leaves_its_name_in_the_incident) {
  deploy({"order", {job("pack")}});
  engine->handle("pack", [](Job job) { job.complete({{"boxes", job.variable<int>("items")}}); },
                 {.tries = 1});
  const InstanceId order = start("order");
  engine->wait_idle();
  BOOST_TEST(says(incident(order), "in variable 'items', found null or no such variable"));
}

BOOST_AUTO_TEST_CASE(ids_come_back_from_text) {
  const WaitId wait{InstanceId{17}, WaitNumber{3}};
  BOOST_TEST(parse_id<WaitId>(to_string(wait)) == wait);
  BOOST_TEST(parse_id<InstanceId>("17") == wait.instance);
  for (const char* text : {"", "17", "17:", ":3", "0:3", "17:3 ", "-17:3", "17:3:1"}) {
    BOOST_TEST(is_invalid([&] { parse_id<WaitId>(text); }, "such as 17:3"));
  }
  for (const char* text : {"", "0", "17:3", "4294967296"}) {
    BOOST_TEST(is_invalid([&] { parse_id<DefinitionId>(text); }, "such as 17,"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
