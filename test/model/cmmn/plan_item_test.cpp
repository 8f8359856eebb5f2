#include "case_text.hpp"

#include <signalbox/engine.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace {

using signalbox::ErrorCode;
using signalbox::InstanceState;
using Action = signalbox::PlanItemAction;

const std::string by_hand = "<itemControl><manualActivationRule/></itemControl>";

struct Claim {
  signalbox::Engine engine{
      {.history = signalbox::History::activities, .throwaway = true, .scheduler_seed = 1}};
  signalbox::DefinitionId version;
  signalbox::InstanceId id;

  signalbox::DefinitionId deploy(const std::string& contents, const std::string& vendor = "") {
    return engine.deploy_text("claim.cmmn", case_text(contents, vendor)).definitions.at(0).id;
  }
  void start(const std::string& contents, const std::string& vendor = "",
             const signalbox::Variables& variables = {}) {
    version = deploy(contents, vendor);
    id = engine.create_case_instance("claim").set_variables(variables).start().id;
  }
  signalbox::PlanItem item(const std::string& element) {
    return engine.create_plan_item_query().instance_id(id).element(element).list().at(0);
  }
  void act(const std::string& element, Action action, signalbox::Variables variables = {}) {
    engine.act_on_plan_item(item(element).id, action, std::move(variables));
  }
  /// Each item as `element=state`, in the order of the alphabet.
  std::string plan() {
    std::vector<std::string> entries;
    for (const auto& one : engine.create_plan_item_query().instance_id(id).list()) {
      entries.push_back(one.element + '=' + std::string{to_string(one.state)});
    }
    std::ranges::sort(entries);
    std::string text;
    for (const std::string& entry : entries) text += (text.empty() ? "" : " ") + entry;
    return text;
  }
  bool is(InstanceState state) {
    return engine.create_instance_query().instance_id(id).include_ended().list().at(0).state ==
           state;
  }
};

auto refused(ErrorCode code, const std::string& words) {
  return [=](const signalbox::Error& error) {
    return error.code() == code && error.message().find(words) != std::string_view::npos;
  };
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(an_item_offers_what_its_state_allows, Claim) {
  start(task("keep") + task("visit", by_hand) + task_after("note", on("visit", "reenable")));
  BOOST_TEST(
      (item("visit").actions == std::vector{Action::start, Action::disable, Action::terminate}));
  act("visit", Action::disable);
  BOOST_TEST(plan() == "keep=active note=available visit=disabled");
  BOOST_CHECK_EXCEPTION(act("visit", Action::start), signalbox::Error,
                        refused(ErrorCode::invalid_state, "expected one of enable, terminate"));
  act("visit", Action::enable);
  act("visit", Action::start, {{"site", "north"}});
  BOOST_TEST(plan() == "keep=active note=active visit=active");
  BOOST_TEST(engine.variables(id).at("site").as_string() == "north");

  const signalbox::ExecutionId visit = item("visit").id;
  act("visit", Action::complete);
  BOOST_TEST(engine.create_task_query().count() == 2U);
  BOOST_CHECK_EXCEPTION(engine.act_on_plan_item(visit, Action::complete), signalbox::Error,
                        refused(ErrorCode::not_found, "ended"));
}

BOOST_FIXTURE_TEST_CASE(a_case_can_be_completed_once_nothing_is_active_or_required, Claim) {
  start(task("assess") + task("extra", by_hand) +
        task("sign", "<itemControl><requiredRule/><manualActivationRule/></itemControl>"));
  act("assess", Action::complete);
  BOOST_CHECK_EXCEPTION(engine.complete_case(id), signalbox::Error,
                        refused(ErrorCode::invalid_state, "active or required"));
  act("sign", Action::disable);
  engine.complete_case(id);
  BOOST_TEST(is(InstanceState::completed));
}

BOOST_FIXTURE_TEST_CASE(terminating_a_stage_ends_its_items_and_is_an_event, Claim) {
  start(plan_item("work") + "<stage id='work'>" + task("draft") + "</stage>" +
        task_after("tidy", on("work", "terminate")));
  BOOST_TEST(item("draft").stage == item("work").id);
  act("work", Action::terminate);
  BOOST_TEST(plan() == "tidy=active");
  engine.terminate_case(id);
  BOOST_TEST(is(InstanceState::cancelled));

  std::string history;
  for (const auto& stay : engine.create_activity_query(id).list()) {
    history += stay.element + (stay.cancelled ? "! " : " ");
  }
  BOOST_TEST(history == "work! draft! tidy! ");
}

BOOST_FIXTURE_TEST_CASE(a_timer_can_be_made_to_occur_early, Claim) {
  start(
      plan_item("late") +
      "<timerEventListener id='late'><timerExpression>P9D</timerExpression></timerEventListener>" +
      task_after("chase", on("late", "occur")));
  act("late", Action::occur);
  BOOST_TEST(plan() == "chase=active");
  BOOST_TEST(engine.create_wait_query().count() == 1U);
}

BOOST_FIXTURE_TEST_CASE(an_assignment_listener_hears_of_a_claim, Claim) {
  start(plan_item("assess") +
            "<humanTask id='assess'><extensionElements>"
            "<flowable:taskListener event='assignment' "
            "class='Notify'/></extensionElements></humanTask>",
        flowable);
  BOOST_TEST(engine.create_wait_query().name("Notify").count() == 0U);
  engine.claim(engine.create_task_query().list().at(0).id, "clerk-1");
  BOOST_TEST(engine.create_wait_query().name("Notify").count() == 1U);
}

BOOST_FIXTURE_TEST_CASE(each_repetition_has_its_own_name, Claim) {
  start(plan_item("visit",
                  "<itemControl><repetitionRule flowable:collectionVariable='sites' "
                  "flowable:elementVariable='site'/></itemControl>") +
            "<humanTask id='visit' name='Visit ${repetitionCounter}: ${site}'/>",
        flowable, {{"sites", {"north", "south", "west"}}});
  BOOST_TEST(item("visit").name == "Visit 1: north");
  BOOST_TEST(engine.create_task_query().task_name("Visit 2: south").count() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_migrated_case_keeps_its_tasks_and_what_its_sentries_have_heard, Claim) {
  const std::string decide = task_after("decide", on("photos") + on("report"));
  start(task("photos") + task("report") + decide + task_after("old", on("decide")));
  act("photos", Action::complete);
  const signalbox::WaitId report = engine.create_task_query().list().at(0).id;

  const auto next = deploy(task("call") + decide + task("report") + task("photos"));
  BOOST_TEST(engine.create_migration(version, next).migrate().moved.size() == 1U);
  BOOST_TEST(plan() == "call=active decide=available report=active");
  engine.complete_task(report);
  BOOST_TEST(plan() == "call=active decide=active");
}

BOOST_FIXTURE_TEST_CASE(an_active_item_needs_a_counterpart_to_migrate, Claim) {
  start(task("assess"));
  const auto next = deploy(task("appraise"));
  const signalbox::Migration stuck = engine.create_migration(version, next).migrate();
  BOOST_TEST(stuck.obstacles.at(0).reason.find("'assess', which is active") != std::string::npos);
  BOOST_TEST(plan() == "assess=active");

  engine.create_migration(version, next).map_element("assess", "appraise").migrate();
  BOOST_TEST(plan() == "appraise=active");
  BOOST_TEST(engine.create_task_query().list().at(0).element == "appraise");
}
