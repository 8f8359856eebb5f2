#include <algorithm>

#include "story.hpp"

namespace signalbox::test {
namespace {

/// Starts on the message "order", and waits at a task that tells the versions apart.
Process order(const std::string& step, const std::string& tag, const std::string& key = "order") {
  return {
      key, {task(step)}, tag.empty() ? "" : tagged(tag), as_start(on_message("order", "start"))};
}

struct Versions : Story {
  std::string started_by_tag(const std::string& tag) {
    const CorrelateMessage command{.name = "order", .version_tag = tag};
    return where(engine->execute(command).started.at(0).instance);
  }
};

Process enricher(const std::string& step) {
  const std::string exports =
      R"(<signalbox:export send-to-external-connector="true" include-original-data="true"/>)";
  return {"enricher", {extended(task(step), exports)}, R"(signalbox:signalId="enrich")"};
}

struct Runs : Story {
  Runs() {
    deploy({"caller",
            {extended({"task", "ask"}, R"(<signalbox:config type="bp-call-event">
                                    <signalbox:signalId>enrich</signalbox:signalId>
                                    <signalbox:synchronous>true</signalbox:synchronous>
                                  </signalbox:config>)"),
             task("answered")}});
  }

  InstanceId record() { return engine->send_record("enrich").started.at(0).instance; }
  Run run() { return engine->create_run_query().signal_id("enrich").single_result().value(); }

  DefinitionId first = define(enricher("v1"));
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(versions, Versions)

BOOST_AUTO_TEST_CASE(the_same_bytes_again_change_nothing_unless_another_version_came_between) {
  const Deployment first = deploy(order("v1", ""));
  reopen();
  const Deployment again = deploy(order("v1", ""));
  deploy(order("v2", ""));
  const Deployment back = deploy(order("v1", ""));

  BOOST_TEST((!first.unchanged && again.unchanged && !back.unchanged));
  BOOST_TEST(again.id == first.id);
  BOOST_TEST(again.definitions.at(0).id == first.definitions.at(0).id);
  BOOST_TEST(back.definitions.at(0).version == 3U);
  BOOST_TEST(engine->create_definition_query().key("order").count() == 3U);
  BOOST_TEST(engine->create_definition_query().latest_version().list().at(0).version == 3U);
}

BOOST_AUTO_TEST_CASE(one_bad_file_refuses_the_whole_deployment) {
  const Deploy both{
      {{"good.bpmn", bpmn({"good"})}, {"bad.bpmn", bpmn({"bad", {timer("late", "15 min")}})}}};

  BOOST_TEST(refused(ErrorCode::invalid_model, [&] { engine->execute(both); }, "bad.bpmn:"));
  BOOST_TEST(refused(ErrorCode::not_found, [&] { start("good"); }, "'good'"));
  BOOST_TEST(refused(ErrorCode::invalid_argument, [&] { engine->deploy({}); }));
}

BOOST_AUTO_TEST_CASE(each_tag_keeps_the_start_of_its_newest_version) {
  deploy(order("v1", "old"));
  deploy(order("v2", "old"));
  deploy(order("v3", "new"));
  reopen();

  BOOST_TEST(started_by_tag("old") == "v2");
  BOOST_TEST(started_by_tag("") == "v3");
  BOOST_TEST(engine->create_process_instance("order").version_tag("old").start().version == 2U);
  BOOST_TEST(refused(ErrorCode::no_match, [&] { started_by_tag("other"); }, "that tag"));

  engine->execute(Deploy{{{"order.bpmn", bpmn(order("v4", "newest"))}}, false});
  BOOST_TEST(refused(ErrorCode::no_match, [&] { started_by_tag("old"); }));
  BOOST_TEST(started_by_tag("newest") == "v4");
}

BOOST_AUTO_TEST_CASE(deploying_the_same_files_says_that_it_retires_no_tag) {
  deploy(order("v1", "old"));
  Deploy latest{{{"order.bpmn", bpmn(order("v2", "new"))}}};
  engine->execute(latest);
  BOOST_TEST(engine->execute(latest).warnings.empty());

  latest.keep_start_subscriptions = false;
  const Deployment again = engine->execute(latest);
  BOOST_TEST(says(again.warnings.at(0).message, "keep_start_subscriptions stays on"));
  BOOST_TEST(started_by_tag("old") == "v1");
}

BOOST_AUTO_TEST_CASE(a_start_that_finds_no_version_says_what_there_is) {
  const auto start_tagged = [&] {
    engine->create_process_instance("order").version_tag("x").start();
  };
  deploy(order("v1", ""));
  BOOST_TEST(refused(ErrorCode::not_found, start_tagged, "found only versions with no tag"));
  for (const char* step : {"v2", "v3"}) deploy(order(step, "old"));
  deploy(order("v4", "new"));
  BOOST_TEST(refused(ErrorCode::not_found, start_tagged, "found only 'new', 'old'"));
  BOOST_TEST(refused(
      ErrorCode::not_found, [&] { engine->create_case_instance("order").start(); },
      "found a process with that key"));
}

BOOST_AUTO_TEST_CASE(files_that_go_with_a_model_are_kept_and_each_deployment_logs_that) {
  std::string warnings;
  options.log = [&warnings](LogLevel level, std::string_view line) {
    if (level == LogLevel::warning) (warnings += line) += '\n';
  };
  reopen();
  const Deploy bundle{{{"order.bpmn", bpmn(order("v1", ""))}, {"order.PNG", "\x89PNG\xFF"}}};
  const DeploymentId id = engine->execute(bundle).id;
  reopen();

  BOOST_TEST(engine->execute(bundle).unchanged);
  BOOST_TEST(engine->execute(GetResource{id, "order.PNG"}).bytes == bundle.resources[1].bytes);
  engine->close();
  const std::string line =
      "order.PNG: is stored but not used: diagrams are drawn from the models\n";
  BOOST_TEST(warnings == line + line);
}

BOOST_AUTO_TEST_CASE(a_decision_that_is_deployed_alone_at_each_start_is_stored_once) {
  const DeploymentId first = engine->deploy_text("discount.dmn", "<definitions/>").id;
  reopen();

  BOOST_TEST(engine->deploy_text("discount.dmn", "<definitions/>").id == first);
  BOOST_TEST(!engine->deploy_text("discount.dmn", "<definitions id='2'/>").unchanged);
}

BOOST_AUTO_TEST_CASE(definitions_share_a_start_message_only_under_different_tags) {
  deploy(order("sell", "r", "retail"));
  BOOST_TEST(refused(
      ErrorCode::invalid_model, [&] { deploy(order("undercut", "r", "rival")); },
      "different version tags"));

  const Deployment shared = deploy(order("supply", "", "trade"));

  BOOST_TEST(shared.warnings.size() == 1U);
  BOOST_TEST(says(shared.warnings.at(0).message, "also starts retail v1"));
  BOOST_TEST(started_by_tag("r") == "sell");
  BOOST_TEST(started_by_tag("") == "supply");
}

BOOST_AUTO_TEST_CASE(a_suspended_definition_starts_nothing_and_fails_no_one_else) {
  const auto on_fire = [](const std::string& key) {
    return Process{key, {task("check")}, "", as_start(on_signal("fire"))};
  };
  const DefinitionId silent = define(on_fire("silent"));
  const DefinitionId loud = define(on_fire("loud"));
  const InstanceId earlier = start("silent");

  engine->suspend(silent);
  reopen();

  const Receipt receipt = engine->create_signal_event("fire").send();
  BOOST_TEST((receipt.started.size() == 1 && receipt.started[0].definition == loud));
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { start("silent"); }, "suspended"));
  BOOST_TEST(engine->create_definition_query().definition_id(silent).list().at(0).suspended);
  finish_task(earlier);
  engine->resume(silent);
  BOOST_TEST(engine->create_signal_event("fire").send().started.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_timer_start_that_came_due_while_suspended_fires_on_resuming) {
  const DefinitionId once = define({"once", {task("check")}, "", as_start(timer("start", "PT1H"))});
  engine->suspend(once);
  engine->advance(2h);
  reopen();
  engine->advance(2h);
  BOOST_TEST(running() == 0U);

  for (int round = 0; round < 2; ++round) {
    engine->resume(once);
    engine->wait_idle();
    BOOST_TEST(running() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(undeploying_waits_for_the_instances_and_brings_back_the_version_before) {
  deploy(order("v1", ""));
  const DeploymentId second = deploy(order("v2", "")).id;
  const InstanceId id = start("order");
  const auto undeploy = [&] { engine->undeploy(second); };

  BOOST_TEST(refused(ErrorCode::invalid_state, undeploy, "cancel or migrate"));
  finish_task(id);
  undeploy();
  reopen();

  BOOST_TEST(started_by_tag("") == "v1");
  BOOST_TEST(where(id) == "completed");
  BOOST_TEST(refused(ErrorCode::not_found, undeploy));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(runs, Runs)

BOOST_AUTO_TEST_CASE(a_run_keeps_its_version_until_one_is_started_on_another) {
  record();
  const DefinitionId second = define(enricher("v2"));

  BOOST_TEST(where(record()) == "v1");
  BOOST_TEST(run().records == 2U);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { engine->start_run("enrich", second); }));
  engine->stop_run("enrich");
  BOOST_TEST(where(record()) == "v1");
  engine->stop_run("enrich");
  engine->start_run("enrich", second);
  BOOST_TEST(where(record()) == "v2");
}

BOOST_AUTO_TEST_CASE(a_paused_run_queues_its_records_across_reopening) {
  const auto send = [&] {
    return engine->create_record("enrich").set_variable("n", 1).request_id("r-1").send();
  };
  engine->pause_run("enrich");
  const Receipt receipt = send();
  const InstanceId caller = start("caller");
  reopen();

  BOOST_TEST((receipt.queued && send().duplicate));
  BOOST_TEST((run().state == RunState::paused && run().queued == 2 && run().records == 0));
  BOOST_TEST(engine->resume_run("enrich").records == 2U);
  BOOST_TEST(variable(receipt.started.at(0).instance, "n") == "1");
  finish_task(engine->create_wait_query().instance_id(caller).list().at(0).callee);
  BOOST_TEST(where(caller) == "answered");
  reopen();
  BOOST_TEST(run().queued == 0U);
}

BOOST_AUTO_TEST_CASE(stopping_a_run_leaves_no_caller_hanging) {
  const InstanceId served = start("caller");
  const InstanceId alone = record();
  engine->pause_run("enrich");
  const InstanceId queued = start("caller");

  const Run stopped = engine->stop_run("enrich");

  BOOST_TEST((stopped.state == RunState::stopped && stopped.records + stopped.queued == 0));
  BOOST_TEST(where(alone) == "cancelled");
  BOOST_TEST(says(incident(served), "was stopped"));
  BOOST_TEST(says(incident(queued), "was stopped"));
}

BOOST_AUTO_TEST_CASE(a_refused_record_changes_nothing) {
  BOOST_TEST(refused(ErrorCode::not_found, [&] { engine->send_record("other"); }, "'other'"));
  BOOST_TEST((engine->stop_run("enrich").state == RunState::stopped));
  engine->suspend(first);
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { record(); }, "suspended"));
  BOOST_TEST(says(incident(start("caller")), "suspended"));

  BOOST_TEST(engine->create_run_query().count() == 0U);
}

BOOST_AUTO_TEST_CASE(a_full_queue_refuses_more) {
  options.max_buffered = 1;
  reopen();
  engine->pause_run("enrich");
  record();

  BOOST_TEST(refused(ErrorCode::limit_exceeded, [&] { record(); }, "resume it"));
  BOOST_TEST(says(incident(start("caller")), "resume it"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
