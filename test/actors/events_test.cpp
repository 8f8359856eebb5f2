#include <stdexcept>

#include "story.hpp"

namespace signalbox::test {
namespace {

constexpr auto changed = R"({"key": "changed", "payload": [
    {"name": "customer", "type": "string", "correlationParameter": true},
    {"name": "kind", "type": "string", "correlationParameter": true},
    {"name": "budget", "type": "integer"},
    {"name": "secret", "type": "string"},
    {"name": "origin", "type": "string", "header": true}]})";
constexpr auto json_in = R"({"key": "json", "channelType": "inbound", "deserializerType": "json",
    "timeToLive": "PT1M", "channelEventKeyDetection": {"jsonField": "type"}})";
constexpr auto xml_in = R"({"key": "xml", "channelType": "inbound", "deserializerType": "xml",
    "channelEventKeyDetection": {"xmlXPathExpression": "/change/type"}})";
constexpr auto audit = R"({"key": "audit", "channelType": "outbound", "serializerType": "json"})";

constexpr auto mappings = R"(
    <flowable:eventOutParameter source="budget" target="budget"/>
    <flowable:eventOutParameter source="origin" target="origin"/>
    <flowable:eventOutParameter source="secret" target="secret" transient="true"/>)";

Process started_by_event(const Element& step, const std::string& rule) {
  const std::string tag = "flowable:startEventCorrelationConfiguration>";
  const std::string configuration = rule.empty() ? "" : "<" + tag + rule + "</" + tag;
  return {"react", {step}, "", as_start(on_event("changed", mappings + configuration))};
}

struct Events : Story {
  Events() {
    engine->execute(Deploy{{{"changed.event", changed},
                            {"json.channel", json_in},
                            {"xml.channel", xml_in},
                            {"audit.channel", audit}}});
    deploy({"watch",
            {on_event("changed", mappings + std::string{R"(<flowable:eventCorrelationParameter
                                                    name="customer" value="${customer}"/>)"}),
             task("seen")}});
  }

  InstanceId watch(const std::string& customer) {
    return start("watch", "", {{"customer", customer}});
  }
};

struct Subscriptions : Events {
  Deployment manual(const std::string& step) {
    return deploy(started_by_event(task(step), "manualSubscription"));
  }

  SubscriptionBuilder subscription(const std::string& kind) {
    return engine->create_process_instance_start_event_subscription()
        .process_definition_key("react")
        .add_correlation_parameter_value("kind", kind);
  }

  /// Where the instances wait that such an event starts.
  std::string started_by(const std::string& kind) {
    std::string steps;
    const Receipt receipt = engine->receive_event("changed", {{"customer", "C"}, {"kind", kind}});
    for (const Started& one : receipt.started) steps += where(one.instance);
    return steps;
  }

  DefinitionId first = manual("v1").definitions.at(0).id;
};

struct Audit : Events {
  Audit() {
    deploy({"report", {extended({"serviceTask", "send", R"(flowable:type="send-event")"}, R"(
        <flowable:eventType>changed</flowable:eventType>
        <flowable:channelKey>audit</flowable:channelKey>
        <flowable:eventInParameter source="${n}" target="budget"/>)")}});
  }

  void attach() {
    engine->attach("audit", [this](std::span<const OutboundEvent> events) {
      offered.insert(offered.end(), events.begin(), events.end());
      if (down) throw std::runtime_error{"the broker is down"};
    });
    engine->wait_idle();
  }

  std::vector<OutboundEvent> offered;
  bool down = false;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(events, Events)

BOOST_AUTO_TEST_CASE(channels_read_json_and_xml_into_typed_fields) {
  const InstanceId a = watch("A");
  const InstanceId b = watch("B");

  engine->create_channel_event("json", R"({"type": "changed", "customer": "A", "budget": "17"})")
      .set_header("origin", "crm")
      .send();
  BOOST_TEST(where(b) == "changed");
  const std::string xml = "<type>changed</type><customer>B</customer><budget>18</budget>";
  engine->create_channel_event("xml", "<change>" + xml + "</change>").send();

  BOOST_TEST(variable(a, "budget") + variable(a, "origin") == R"(17"crm")");
  BOOST_TEST(variable(b, "budget") == "18");
}

BOOST_AUTO_TEST_CASE(a_bad_event_is_refused_by_name_and_changes_nothing) {
  const InstanceId id = watch("A");
  const auto fails = [](EventBuilder event, ErrorCode code, std::string_view part) {
    return refused(code, [&] { event.send(); }, part);
  };
  auto lots = engine->create_event("changed").set_fields({{"customer", "A"}, {"budget", "lots"}});

  BOOST_TEST(fails(lots, ErrorCode::invalid_argument, "budget"));
  BOOST_TEST(fails(engine->create_event("other"), ErrorCode::not_found, "'other'"));
  BOOST_TEST(fails(engine->create_channel_event("none", "{}"), ErrorCode::not_found, "'none'"));
  BOOST_TEST(fails(engine->create_channel_event("json", "{"), ErrorCode::invalid_argument, "json"));
  BOOST_TEST(fails(engine->create_channel_event("xml", "<a>"), ErrorCode::invalid_argument, "xml"));
  BOOST_TEST(
      fails(engine->create_channel_event("audit", "{}"), ErrorCode::invalid_argument, "outbound"));
  BOOST_TEST(where(id) == "changed");
}

BOOST_AUTO_TEST_CASE(an_event_that_matches_nothing_is_logged_or_buffered) {
  watch("B");
  auto event = engine->create_event("changed").set_field("customer", "A");
  BOOST_TEST(says(event.explain().text, R"(it wants customer = "B")"));
  BOOST_TEST(says(event.send().unmatched, "reached nothing"));
  BOOST_TEST(engine->create_unmatched_message_query().name("changed").count() == 1U);

  auto raw = engine->create_channel_event("json", R"({"type": "changed", "customer": "A"})");
  BOOST_TEST((raw.request_id("e-1").send().buffered_until == new_year + 1min));
  BOOST_TEST(raw.send().duplicate);
  reopen();

  BOOST_TEST(where(watch("A")) == "seen");
  BOOST_TEST(where(watch("A")) == "changed");
}

BOOST_AUTO_TEST_CASE(a_transient_field_reaches_the_first_job_and_no_variable) {
  deploy(started_by_event({"serviceTask", "use", R"(flowable:class="use")"}, ""));
  const InstanceId id = engine->receive_event("changed", {{"secret", "s3"}}).started.at(0).instance;
  reopen();
  BOOST_TEST(variable(id, "secret") == "unset");

  engine->handle("use", [](Job job) { job.complete({{"saw", job.variable("secret") == "s3"}}); });
  engine->wait_idle();

  BOOST_TEST(variable(id, "saw") == "true");
  BOOST_TEST(variable(id, "secret") == "unset");
}

BOOST_AUTO_TEST_CASE(a_unique_start_holds_its_values_while_the_instance_runs) {
  deploy(started_by_event(task("only"), "storeAsUniqueReferenceId"));
  const auto send = [&] { return engine->receive_event("changed", {{"customer", "A"}}); };
  const InstanceId id = send().started.at(0).instance;
  reopen();

  BOOST_TEST(says(send().unmatched, "is running"));
  finish_task(id);
  BOOST_TEST(send().started.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_suspended_unique_start_fails_no_other_delivery) {
  engine->suspend(define(started_by_event(task("only"), "storeAsUniqueReferenceId")));
  deploy({"any", {on_event("changed")}});
  const InstanceId id = start("any");

  engine->receive_event("changed", {{"budget", 1}});

  BOOST_TEST(where(id) == "completed");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(start_subscriptions, Subscriptions)

BOOST_AUTO_TEST_CASE(each_call_says_how_many_it_changed) {
  for (const char* kind : {"a", "b", "c"}) {
    BOOST_TEST(subscription(kind).do_not_update_to_latest_version_automatically().subscribe() ==
               1U);
  }
  BOOST_TEST(subscription("a").do_not_update_to_latest_version_automatically().subscribe() == 0U);
  const DefinitionId second = manual("v2").definitions.at(0).id;
  auto all =
      engine->create_process_instance_start_event_subscription_modification().process_definition_id(
          first);
  auto only_a = SubscriptionModification{all}.add_correlation_parameter_value("kind", "a");

  BOOST_TEST(only_a.migrate_to_process_definition(second) == 1U);
  BOOST_TEST(started_by("a") + started_by("b") == "v2v1");
  BOOST_TEST(all.migrate_to_latest_process_definition() == 2U);
  reopen();

  auto deletion =
      engine->create_process_instance_start_event_subscription_deletion().process_definition_id(
          second);
  BOOST_TEST(SubscriptionDeletion{deletion}
                 .add_correlation_parameter_value("kind", "b")
                 .delete_subscriptions() == 1U);
  const StartSubscription left = engine->create_start_subscription_query().list_page(1, 5).at(0);
  BOOST_TEST(left.event + to_json(left.correlation) == R"(changed{"kind":"c"})");
  BOOST_TEST((left.definition == second && !left.follows_latest));
  BOOST_TEST(deletion.delete_subscriptions() == 2U);
  BOOST_TEST(started_by("a").empty());
}

BOOST_AUTO_TEST_CASE(a_follower_that_is_left_behind_catches_up_later) {
  subscription("a").subscribe();

  const Deployment plain = deploy({"react", {task("v2")}});
  BOOST_TEST(says(plain.warnings.at(0).message, "1 start subscription(s) stay"));
  BOOST_TEST(started_by("a") == "v1");
  reopen();
  manual("v3");
  BOOST_TEST(started_by("a") == "v3");
}

BOOST_AUTO_TEST_CASE(undeploying_returns_followers_which_then_follow_again) {
  subscription("a").subscribe();
  subscription("b").do_not_update_to_latest_version_automatically().subscribe();
  const DeploymentId second = manual("v2").id;
  subscription("b").subscribe();
  subscription("c").do_not_update_to_latest_version_automatically().subscribe();

  engine->undeploy(second);
  reopen();

  BOOST_TEST(started_by("a") + started_by("b") + started_by("c") == "v1v1");
  manual("v3");
  BOOST_TEST(started_by("a") == "v3");
  BOOST_TEST(started_by("b") == "v1v3");
}

BOOST_AUTO_TEST_CASE(a_bad_subscription_is_refused_by_name) {
  const auto fails = [](SubscriptionBuilder builder, ErrorCode code, std::string_view part) {
    return refused(code, [&] { builder.subscribe(); }, part);
  };
  auto empty = engine->create_process_instance_start_event_subscription();

  BOOST_TEST(fails(empty.process_definition_key("react"), ErrorCode::invalid_argument, "at least"));
  BOOST_TEST(fails(subscription("a").process_definition_key("no"), ErrorCode::not_found, "'no'"));
  BOOST_TEST(fails(subscription("a").process_definition_key("watch"), ErrorCode::invalid_argument,
                   "manualSubscription"));
  BOOST_TEST(fails(subscription("a").add_correlation_parameter_value("budget", 1),
                   ErrorCode::invalid_argument, "'budget'"));
  BOOST_TEST(engine->create_start_subscription_query().count() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(transports, Audit)

BOOST_AUTO_TEST_CASE(events_wait_for_a_transport_and_leave_in_order) {
  constexpr int several_batches = 600;
  auto in_turn = engine->create_process_instance("report").ordering_key("in turn");
  for (int n = 0; n < several_batches; ++n) {
    in_turn.set_variable("n", n).start_async([](const auto&) {});
  }
  engine->wait_idle();
  BOOST_TEST(running() == 0U);
  reopen();

  attach();
  reopen();
  attach();

  std::string found;
  std::string wanted;
  for (const OutboundEvent& event : offered) found += event.channel + event.key + event.body;
  for (int n = 0; n < several_batches; ++n) {
    wanted += R"(auditchanged{"budget":)" + std::to_string(n) + "}";
  }
  BOOST_TEST(found == wanted);
}

BOOST_AUTO_TEST_CASE(a_transport_that_throws_gets_the_same_event_again_after_a_pause) {
  down = true;
  start("report", "", {{"n", 1}});
  attach();
  BOOST_TEST(offered.size() == 1U);
  engine->advance(1s);
  BOOST_TEST(offered.size() == 2U);
  const auto waiting = engine->create_outbound_event_query("audit").single_result();
  BOOST_TEST(waiting.value().last_failure == "the broker is down");

  reopen();
  down = false;
  attach();
  engine->advance(1h);

  BOOST_TEST(offered.size() == 3U);
  BOOST_TEST(engine->create_outbound_event_query("audit").count() == 0U);
  for (const OutboundEvent& event : offered) BOOST_TEST(event.id == offered[0].id);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
