#include <algorithm>
#include <stdexcept>

#include "story.hpp"

namespace signalbox::test {
namespace {

struct Reviews : Story {
  DefinitionId review =
      define({"review",
              {task("read", R"(camunda:candidateGroups="editors" camunda:priority="${rank}")"),
               on_message("verdict")}});

  InstanceId submit(const std::string& business_key = {}, int rank = 1) {
    return start("review", business_key, {{"rank", rank}});
  }

  std::size_t ended() { return engine->create_instance_query().ended().count(); }
};

/// The instances of a query's items, read `size` at a time.
template <class Query>
std::vector<InstanceId> paged(Query query, std::size_t size) {
  std::vector<InstanceId> ids;
  for (auto page = query.list_page(0, size); !page.empty();
       page = query.list_page(ids.size(), size)) {
    for (const auto& item : page) {
      if constexpr (requires { item.id.instance; }) {
        ids.push_back(item.id.instance);
      } else {
        ids.push_back(item.id);
      }
    }
  }
  return ids;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(queries, Reviews)

BOOST_AUTO_TEST_CASE(pages_list_everything_once_and_oldest_first_at_any_population) {
  std::vector<InstanceId> all;
  for (const std::size_t population : {5U, 60U, 5000U}) {
    for (std::size_t n = all.size(); n < population; ++n) {
      engine->create_process_instance("review").set_variable("rank", 1).start_async(
          [&](const auto& instance) { all.push_back(instance->id); });
    }
    engine->wait_idle();
    std::ranges::sort(all);
    engine->suspend(all[1]);
    const std::size_t size = (population / 2) - 1;

    BOOST_TEST(paged(engine->create_instance_query(), size) == all);
    BOOST_TEST(paged(engine->create_instance_query().definition_key("review"), size) == all);
    BOOST_TEST(paged(engine->create_task_query().task_candidate_group("editors"), size) == all);
    BOOST_TEST(paged(engine->create_wait_query(), size) == all);
    BOOST_TEST(paged(engine->create_execution_query().activity_id("read"), size) == all);
    BOOST_TEST(paged(engine->create_task_query().suspended(), size) == std::vector{all[1]});
    BOOST_TEST(engine->create_task_query().active().count() == population - 1);
    BOOST_TEST(running() == population);
    BOOST_TEST(engine->create_instance_query().after(all[2]).list_page(0, 1).at(0).id == all[3]);
    BOOST_TEST(engine->create_task_query().after(all[2]).count() == population - 3);
  }
}

BOOST_AUTO_TEST_CASE(instances_are_found_by_each_filter) {
  const InstanceId first = submit("A", 1);
  const DefinitionId next = define({"review", {task("skim")}, tagged("quick")});
  const InstanceId second = submit("B", 2);
  const auto found = [](InstanceQuery query) { return query.single_result().value().id; };
  const InstanceQuery query = engine->create_instance_query();

  BOOST_TEST(found(InstanceQuery{query}.business_key("A")) == first);
  BOOST_TEST(found(InstanceQuery{query}.definition_id(review)) == first);
  BOOST_TEST(found(InstanceQuery{query}.version_tag("quick")) == second);
  BOOST_TEST(found(InstanceQuery{query}.variable_value_equals("rank", 2.0)) == second);
  BOOST_TEST(InstanceQuery{query}.business_key("A").definition_id(next).count() == 0U);
  BOOST_TEST(InstanceQuery{query}.case_definition_key("review").count() == 0U);
  BOOST_TEST(refused(ErrorCode::ambiguous, [&] { found(query); }));
}

BOOST_AUTO_TEST_CASE(a_claimed_task_leaves_its_candidates) {
  submit("A", 10);
  submit("B", 90);
  const Task urgent = engine->create_task_query().task_min_priority(50).single_result().value();
  BOOST_TEST(urgent.business_key == "B");

  engine->claim(urgent.id, "first editor");
  reopen();

  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { engine->claim(urgent.id, "second editor"); }));
  BOOST_TEST(engine->create_task_query().task_assignee("first editor").list().at(0).id ==
             urgent.id);
  BOOST_TEST(engine->create_task_query().task_candidate_group("editors").count() == 1U);
  engine->set_assignee(urgent.id, "");
  BOOST_TEST(engine->create_task_query().task_unassigned().count() == 2U);
}

BOOST_AUTO_TEST_CASE(history_keeps_as_much_as_its_level_says) {
  const auto play = [&](History level) {
    options.history = level;
    reopen();
    const InstanceId id = submit();
    engine->advance(1h);
    finish_task(id);
    engine->cancel(id);
    reopen();
    return id;
  };
  const InstanceId forgotten = play(History::none);
  const InstanceId summed_up = play(History::instances);
  const InstanceId traced = play(History::activities);

  BOOST_TEST(where(forgotten) == "unknown");
  BOOST_TEST(refused(ErrorCode::not_found, [&] { engine->variables(forgotten); }));
  const Instance kept = engine->create_instance_query().ended().list().at(0);
  BOOST_TEST((kept.id == summed_up && kept.state == InstanceState::cancelled));
  BOOST_TEST((kept.started == new_year + 1h && kept.ended == new_year + 2h));
  BOOST_TEST(variable(summed_up, "rank") == "1");
  BOOST_TEST(engine->create_activity_query(summed_up).count() == 0U);
  std::string trace;
  for (const Activity& one : engine->create_activity_query(traced).list()) {
    trace += one.element + (one.left > one.entered ? "..." : "") + (one.cancelled ? "! " : " ");
  }
  BOOST_TEST(trace == "start read... verdict! ");
}

BOOST_AUTO_TEST_CASE(ended_and_unfinished_instances_come_in_one_order) {
  deploy({"brief"});
  const std::vector<InstanceId> started{start("brief"), submit(), start("brief"), submit()};

  std::vector<InstanceId> walked;
  for (InstanceId last; walked.size() < started.size(); walked.push_back(last)) {
    last = engine->create_instance_query().include_ended().after(last).list_page(0, 1).at(0).id;
  }

  BOOST_TEST(walked == started);
  BOOST_TEST(engine->create_instance_query().include_ended().list_page(2, 1).at(0).id ==
             started[2]);
  FindInstances query{{.newest_first = true}, FindInstances::Among::all, {.first = 1, .limit = 2}};
  const auto page = engine->execute(query).items;
  BOOST_TEST((page.size() == 2 && page[0].id == started[2] && page[1].id == started[1]));
  query.paging = {.first = 1, .count_only = true};
  BOOST_TEST(engine->execute(query).count == 3U);
}

BOOST_AUTO_TEST_CASE(counts_agree_with_lists_whether_or_not_an_instance_is_suspended) {
  const InstanceId first = submit();
  submit();
  finish_task(submit());
  engine->claim(engine->create_task_query().instance_id(first).single_result()->id, "editor");

  for (const bool suspended : {false, true}) {
    if (suspended) engine->suspend(first);
    BOOST_TEST(engine->create_task_query().count() == 2U);
    BOOST_TEST(engine->create_task_query().task_assignee("editor").count() == 1U);
    BOOST_TEST(engine->create_task_query().task_unassigned().count() == 1U);
    BOOST_TEST(engine->create_task_query().task_candidate_group("editors").count() == 1U);
    BOOST_TEST(engine->create_task_query().task_definition_key("other").count() == 0U);
    BOOST_TEST(engine->create_wait_query().kind(WaitKind::message).name("verdict").count() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(history_expires_by_the_model_or_else_by_the_option) {
  options.history = History::activities;
  options.history_time_to_live = 1h;
  reopen();
  deploy({"brief"});
  deploy({"lasting", {}, R"(camunda:historyTimeToLive="P2D")"});
  const InstanceId brief = start("brief");
  const InstanceId lasting = start("lasting");
  submit();
  BOOST_TEST(engine->create_instance_query().include_ended().count() == 3U);

  engine->advance(1h);
  BOOST_TEST(where(brief) == "unknown");
  BOOST_TEST(engine->create_activity_query(brief).count() == 0U);
  reopen(46h);
  BOOST_TEST(where(lasting) == "completed");
  engine->advance(1h);
  BOOST_TEST(ended() == 0U);
}

BOOST_AUTO_TEST_CASE(listeners_hear_of_each_turn_in_an_instances_life) {
  using Kind = InstanceEvent::Kind;
  std::vector<InstanceEvent> heard;
  engine->on_instance_event([](const auto&) { throw std::runtime_error{"a faulty listener"}; });
  engine->on_instance_event([&](const InstanceEvent& event) { heard.push_back(event); });
  deploy({"instant"});

  const InstanceId id = start("review", "A");
  engine->suspend(id);
  engine->resume(id);
  engine->cancel(id);
  start("instant", "", {{"n", 1}});
  engine->wait_idle();

  const std::vector kinds{Kind::started,   Kind::incident, Kind::suspended, Kind::resumed,
                          Kind::cancelled, Kind::started,  Kind::completed};
  BOOST_REQUIRE(std::ranges::equal(heard, kinds, {}, &InstanceEvent::kind));
  BOOST_TEST(heard[1].instance.business_key + " " + heard[1].element == "A read");
  BOOST_TEST(says(heard[1].message, "rank"));
  BOOST_TEST(to_json(heard[6].variables) == R"({"n":1})");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(incidents, Story)

BOOST_AUTO_TEST_CASE(an_endless_loop_stops_at_an_incident) {
  deploy({.key = "spin", .steps = {{"task", "one"}, {"task", "two"}}, .loops_to = "one"});

  BOOST_TEST(says(incident(start("spin")), "endless loop"));
}

BOOST_AUTO_TEST_CASE(a_loop_through_a_timer_that_takes_no_time_stops_at_an_incident) {
  options = {.throwaway = true, .manual_clock = new_year};
  reopen();
  deploy({.key = "spin", .steps = {timer("now", "PT0S")}, .loops_to = "now"});
  const InstanceId id = start("spin");

  engine->wait_idle();

  BOOST_TEST(says(incident(id), "endless"));
}

BOOST_AUTO_TEST_CASE(a_long_sequence_of_calls_that_throw_is_not_taken_for_an_endless_one) {
  options = {.throwaway = true};
  reopen();
  Element each = call("item");
  each.content = R"(<multiInstanceLoopCharacteristics isSequential="true">
                      <loopCardinality>20000</loopCardinality>
                    </multiInstanceLoopCharacteristics>)";
  deploy({"item", {as_throw(on_signal("done"))}});
  deploy({"batch", {each}});

  BOOST_TEST(where(start("batch")) == "completed");
}

BOOST_AUTO_TEST_CASE(an_endless_chain_of_throws_stops_at_an_incident) {
  deploy({.key = "canyon",
          .steps = {as_throw(on_signal("echo", "again"))},
          .start = as_start(on_signal("echo"))});
  deploy({.key = "sonar",
          .steps = {as_throw(on_message("ping", "again"))},
          .start = as_start(on_message("ping"))});

  engine->create_signal_event("echo").send();
  message("ping").correlate();

  const auto incidents = engine->create_incident_query().list();
  BOOST_TEST(incidents.size() == 2U);
  for (const Incident& one : incidents) BOOST_TEST(says(one.message, "endless chain"));
  BOOST_TEST(running() == 2U);
}

BOOST_AUTO_TEST_CASE(a_process_that_calls_itself_stops_at_an_incident_and_can_be_cancelled) {
  deploy({"deep", {call("deep")}});

  const InstanceId top = start("deep");

  BOOST_TEST(says(engine->create_incident_query().single_result().value().message, "call itself"));
  engine->cancel(top);
  BOOST_TEST(running() == 0U);
}

BOOST_AUTO_TEST_CASE(whatever_a_host_function_throws_is_an_incident_that_can_be_retried) {
  struct Foreign {};
  options.functions["rate"] = [&](std::span<const Value> arguments) -> Value {
    if (arguments[0] == "unknown") throw std::runtime_error{"no such currency"};
    if (arguments[0] == "foreign") throw Foreign{};
    if (arguments[0] == "blocking") return running();
    return 2;
  };
  reopen();
  deploy({"quote", {on_signal("go"), compute("price", "${rate(currency)}"), task("offer")}});
  const InstanceId unknown = start("quote", "", {{"currency", "unknown"}});
  const InstanceId foreign = start("quote", "", {{"currency", "foreign"}});
  const InstanceId blocking = start("quote", "", {{"currency", "blocking"}});
  const InstanceId sound = start("quote", "", {{"currency", "EUR"}});

  BOOST_TEST(engine->create_signal_event("go").send().delivered.size() == 4U);

  BOOST_TEST(says(incident(unknown), "no such currency"));
  BOOST_TEST(says(incident(foreign), "'rate' failed"));
  BOOST_TEST(says(incident(blocking), "deadlock"));
  BOOST_TEST(variable(sound, "price") == "2");
  engine->set_variables(unknown, {{"currency", "EUR"}});
  engine->retry_incident(engine->create_incident_query().instance_id(unknown).list().at(0).id);
  BOOST_TEST(where(unknown) == "offer");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(repairs, Story)

BOOST_AUTO_TEST_CASE(a_timer_rests_while_suspended_and_can_be_rescheduled) {
  deploy({"rest", {timer("nap", "PT1H"), task("up")}});
  const InstanceId moved = start("rest");
  const InstanceId resting = start("rest");
  engine->reschedule_timer(engine->create_wait_query().list().at(0).id, new_year + 3h);
  engine->suspend(resting);

  reopen(2h);
  engine->wait_idle();
  BOOST_TEST(where(moved) + " " + where(resting) == "nap nap");
  engine->resume(resting);
  engine->advance(2h);
  BOOST_TEST(where(resting) == "up");
  BOOST_TEST((engine->create_task_query().instance_id(moved).list().at(0).opened == new_year + 3h));
}

BOOST_AUTO_TEST_CASE(cron_numbers_the_days_of_the_week_as_the_models_engine_does) {
  const auto first_tick = [this](const std::string& cycle, const std::string& attributes) {
    const Element weekly{
        "intermediateCatchEvent", "weekly", attributes,
        "<timerEventDefinition><timeCycle>" + cycle + "</timeCycle></timerEventDefinition>"};
    deploy({"report", {weekly}});
    return to_value(
        engine->create_wait_query().instance_id(start("report")).list().at(0).due.value());
  };
  const Value sunday = to_value(new_year + (5 * 24h));
  const Value monday = to_value(new_year + (6 * 24h));

  BOOST_TEST(first_tick("0 0 0 ? * 1", R"(camunda:exclusive="true")") == sunday);
  BOOST_TEST(first_tick("0 0 0 ? * 1", R"(zeebe:modelerTemplate="none")") == monday);
  BOOST_TEST(first_tick(R"(="0 0 0 ? * " + "1")", R"(zeebe:modelerTemplate="none")") == monday);
  BOOST_TEST(first_tick("0 0 0 ? * 0", R"(zeebe:modelerTemplate="none")") == sunday);
}

BOOST_AUTO_TEST_CASE(a_migration_keeps_timers_and_subscriptions_and_meets_buffered_messages) {
  const Element late = as_boundary(timer("late", "PT1H"), "pack");
  const Element stop = as_boundary(on_message("stop"), "pack");
  const DefinitionId from =
      define({.key = "order", .steps = {task("pack")}, .beside = {late, stop}});
  const InstanceId timed = start("order", "A");
  const InstanceId stopped = start("order", "B");
  const InstanceId rushed = start("order", "C");
  message("rush", "C").time_to_live(1h).correlate();
  const DefinitionId to = define({.key = "order",
                                  .steps = {task("pack")},
                                  .beside = {late, stop, as_boundary(on_message("rush"), "pack")}});
  engine->advance(30min);

  BOOST_TEST(engine->create_migration(from, to).migrate().moved.size() == 3U);
  BOOST_TEST(where(rushed) == "completed");
  reopen(29min);
  BOOST_TEST(engine->create_instance_query().definition_id(to).count() == 2U);
  message("stop", "B").correlate();
  BOOST_TEST(where(stopped) == "completed");
  BOOST_TEST(says(where(timed), "late"));
  engine->advance(1min);
  BOOST_TEST(where(timed) == "completed");
}

BOOST_AUTO_TEST_CASE(a_migration_is_checked_first_and_leaves_behind_what_cannot_move) {
  const DefinitionId from = define({"order", {task("pack"), task("ship")}});
  const InstanceId packing = start("order");
  const InstanceId shipping =
      engine->create_process_instance("order").start_before("ship").start().id;
  const DefinitionId to = define({"order", {task("pack"), task("send")}});
  auto migration = engine->create_migration(from, to);

  const Migration dry = migration.dry_run();
  BOOST_TEST(dry.moved == std::vector{packing});
  BOOST_TEST(dry.obstacles.at(0).instance == shipping);
  BOOST_TEST(says(dry.obstacles.at(0).reason, "ship"));
  BOOST_TEST(engine->create_instance_query().definition_id(to).count() == 0U);

  BOOST_TEST(migration.migrate().moved == dry.moved);
  BOOST_TEST(refused(
      ErrorCode::invalid_argument, [&] { migration.map_element("ship", "sent").migrate(); },
      "'sent'"));
  BOOST_TEST(migration.map_element("ship", "send").migrate().moved == std::vector{shipping});
  engine->move_token(packing, "pack", "send");
  BOOST_TEST(where(packing) + " " + where(shipping) == "send send");
}

BOOST_AUTO_TEST_CASE(what_was_done_in_a_sub_process_can_be_compensated_once_that_is_gone) {
  const std::string undoing = R"(<boundaryEvent id="undo" attachedToRef="book">
      <compensateEventDefinition/></boundaryEvent><userTask id="refund" isForCompensation="true"/>
      <association id="by" sourceRef="undo" targetRef="refund"/>)";
  const Element booking{"subProcess", "booking", "", undoing + R"(<startEvent id="in"/>
      <sequenceFlow id="on" sourceRef="in" targetRef="book"/><task id="book"/>
      <sequenceFlow id="then" sourceRef="book" targetRef="check"/><userTask id="check"/>)"};
  const Element regret{"intermediateThrowEvent", "regret", "", "<compensateEventDefinition/>"};
  const DefinitionId from = define({"trip", {booking, task("decide"), regret}});
  const InstanceId inside = start("trip");
  const InstanceId past = start("trip");
  finish_task(past);
  std::string flat = bpmn({"trip", {{"task", "book"}, task("check"), task("decide"), regret}});
  flat.insert(flat.find("</process>"), undoing);

  engine->create_migration(from, engine->deploy_text("trip.bpmn", flat).definitions.at(0).id)
      .migrate();
  for (const InstanceId id : {inside, inside, past}) finish_task(id);

  BOOST_TEST(where(inside) + " " + where(past) == "refund refund");
}

BOOST_AUTO_TEST_CASE(the_variables_of_a_sub_process_outlive_it_unless_they_clash) {
  const Element packing = extended(
      {"subProcess", "packing", "", R"(<startEvent id="in"/>
      <sequenceFlow id="on" sourceRef="in" targetRef="pack"/><userTask id="pack"/>)"},
      R"(<camunda:inputOutput><camunda:inputParameter name="box">large</camunda:inputParameter>
         </camunda:inputOutput>)");
  const DefinitionId from = define({"order", {packing}});
  const InstanceId plain = start("order");
  const InstanceId alike = start("order", {}, {{"box", "large"}});
  const InstanceId clashing = start("order", {}, {{"box", "small"}});

  const Migration done =
      engine->create_migration(from, define({"order", {task("pack")}})).migrate();
  reopen();

  BOOST_TEST((done.moved == std::vector{plain, alike}));
  BOOST_TEST(variable(plain, "box") == R"("large")");
  BOOST_TEST(says(done.obstacles.at(0).reason, "the local variable 'box' to outlive 'packing'"));
  BOOST_TEST(variable(clashing, "box") == R"("small")");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
