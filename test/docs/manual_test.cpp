// The code that the manual quotes, with checks of what it says about it. Runs in samples/models.

#include <signalbox/engine.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <future>

using namespace std::chrono_literals;

namespace {

struct Shop {
  Shop() { engine.deploy({"order.bpmn", "invoice.bpmn", "customer-change.event", "crm.channel"}); }

  signalbox::InstanceId start(const std::string& process, int number) {
    return engine.create_process_instance(process)
        .business_key("A-" + std::to_string(number))
        .set_variable("orderId", number)
        .start()
        .id;
  }

  std::size_t waiting_at(const std::string& element) {
    engine.wait_idle();
    return engine.create_wait_query().element(element).count();
  }

  signalbox::Engine engine{{.history = signalbox::History::activities,
                            .throwaway = true,
                            .manual_clock = signalbox::parse_time("2030-01-01T00:00:00Z")}};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(manual, Shop)

BOOST_AUTO_TEST_CASE(a_message_is_correlated) {
  const auto invoice = start("invoice", 17);
  signalbox::Receipt receipt = engine.create_message_correlation("paid")
                                   .process_instance_business_key("A-17")
                                   .set_variable("amount", 25.5)
                                   .correlate();
  BOOST_TEST(receipt.delivered.at(0).instance == invoice);
  BOOST_TEST(engine.variables(invoice).at("amount").as_double() == 25.5);
}

BOOST_AUTO_TEST_CASE(an_early_message_is_kept_and_a_repeat_is_not) {
  auto payment = engine.create_message_correlation("paid")
                     .process_instance_variable_equals("orderId", 17)
                     .time_to_live(1h)
                     .message_id("bank-statement-4711");
  signalbox::Receipt first = payment.correlate();   // first.buffered_until is an hour from now
  signalbox::Receipt second = payment.correlate();  // second.duplicate is true

  BOOST_TEST((first.buffered_until == engine.now() + 1h));
  BOOST_TEST(second.duplicate);
  BOOST_TEST(engine.create_buffered_message_query().count() == 1U);
  start("invoice", 17);
  start("invoice", 17);
  BOOST_TEST(waiting_at("payment") == 1U);
  BOOST_TEST(payment.process_instance_variable_equals("orderId", 18).correlate().duplicate);
  BOOST_TEST(!payment.process_instance_business_key("A-18").correlate().duplicate);
}

BOOST_AUTO_TEST_CASE(a_message_is_sent_without_blocking) {
  start("invoice", 17);
  std::promise<bool> delivered;
  engine.create_message_correlation("paid").process_instance_business_key("A-17").correlate_async(
      [&](const signalbox::Result<signalbox::Receipt>& result) {
        delivered.set_value(result.has_value());  // otherwise see result.error()
      });
  BOOST_TEST(delivered.get_future().get());
}

BOOST_AUTO_TEST_CASE(a_miss_is_explained) {
  const auto invoice = start("invoice", 17);
  signalbox::Explanation why = engine.create_message_correlation("paid")
                                   .process_instance_variable_equals("orderId", "17")
                                   .explain();
  BOOST_TEST((why.refusal == signalbox::ErrorCode::no_match));
  BOOST_TEST((why.near_misses.at(0).reason == signalbox::NearMiss::Reason::other_type));
  BOOST_TEST(why.near_misses.at(0).instance == invoice);
}

BOOST_AUTO_TEST_CASE(a_dynamic_signal_reaches_one_order) {
  engine.handle("charge-card", [](signalbox::Job job) { job.complete(); });
  const auto order = start("order", 17);
  start("order", 18);
  BOOST_TEST(waiting_at("packed") == 2U);

  signalbox::Receipt receipt =
      engine.create_signal_event("Signal_dynamic_17").set_variable("parcels", 2).send();
  BOOST_TEST(receipt.delivered.size() == 1U);
  BOOST_TEST(engine.variables(order).at("parcels").as_int64() == 2);

  auto waits = engine.create_wait_query().kind(signalbox::WaitKind::signal).list();
  BOOST_TEST(waits.at(0).name == "Signal_dynamic_18");
}

BOOST_AUTO_TEST_CASE(an_event_that_matches_nothing_is_logged) {
  signalbox::Receipt receipt = engine.create_event("customerChange")
                                   .set_field("customerId", "C-9")
                                   .set_field("changeType", "addressChange")
                                   .request_id("crm-20300101-1")
                                   .send();
  BOOST_TEST(!receipt.unmatched.empty());
  BOOST_TEST(engine.create_unmatched_message_query().name("customerChange").count() == 1U);
}

BOOST_AUTO_TEST_CASE(an_outbound_channel_hands_over_its_events) {
  engine.deploy_text("audit.channel", R"({"key": "audit", "channelType": "outbound"})");
  engine.deploy_text("tell.bpmn", R"(
    <definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
                 xmlns:flowable="http://flowable.org/bpmn">
      <process id="tell"><startEvent id="start"/>
        <sequenceFlow id="flow" sourceRef="start" targetRef="send"/>
        <serviceTask id="send" flowable:type="send-event"><extensionElements>
          <flowable:eventType>customerChange</flowable:eventType>
          <flowable:channelKey>audit</flowable:channelKey>
          <flowable:eventInParameter source="C-${orderId}" target="customerId"/>
        </extensionElements></serviceTask>
      </process>
    </definitions>)");
  start("tell", 9);
  auto waiting = engine.create_outbound_event_query("audit").list_page(0, 20);
  BOOST_TEST(waiting.at(0).last_failure.empty());

  engine.attach("audit", [](auto /*events*/) { throw std::runtime_error{"the broker is down"}; });
  engine.wait_idle();
  waiting = engine.create_outbound_event_query("audit").list();
  BOOST_TEST(waiting.at(0).last_failure == "the broker is down");

  std::vector<std::string> published;
  const auto publish = [&](const std::string& body) { published.push_back(body); };
  engine.attach("audit", [&](std::span<const signalbox::OutboundEvent> events) {
    for (const signalbox::OutboundEvent& event : events) publish(event.body);
  });
  engine.advance(1h);
  BOOST_TEST(engine.create_outbound_event_query("audit").count() == 0U);
  BOOST_REQUIRE(published.size() == 1U);
  BOOST_TEST(signalbox::to_text(signalbox::parse_json(published[0]).at("customerId")) == "C-9");
}

BOOST_AUTO_TEST_CASE(a_condition_that_holds_starts_a_process) {
  engine.deploy_text("cool.bpmn", R"(
    <definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
      <process id="cool"><startEvent id="hot"><conditionalEventDefinition>
        <condition>${temperature > 30}</condition>
      </conditionalEventDefinition></startEvent></process>
    </definitions>)");
  signalbox::Receipt receipt = engine.evaluate_conditions({{"temperature", 31}});
  BOOST_TEST(engine.variables(receipt.started.at(0).instance).at("temperature").as_int64() == 31);
  BOOST_TEST(!engine.evaluate_conditions({{"temperature", 30}}).unmatched.empty());
}

BOOST_AUTO_TEST_CASE(each_instance_is_visited_once) {
  std::vector<signalbox::InstanceId> started(250);
  std::ranges::generate(started, [&] { return start("invoice", 17); });
  std::vector<signalbox::InstanceId> visited;
  const auto visit = [&](const signalbox::Instance& instance) { visited.push_back(instance.id); };

  engine.create_instance_query().definition_key("invoice").for_each(visit);
  BOOST_TEST(visited == started);
}

BOOST_AUTO_TEST_CASE(a_job_is_retried_becomes_an_incident_and_is_repaired) {
  std::atomic<int> tries = 0;
  const auto charge = [&](const std::string& /*key*/, int /*order*/) { return ++tries > 2; };
  engine.handle("charge-card",
                [&](signalbox::Job job) {
                  if (charge(to_string(job.id()), job.variable<int>("orderId"))) {
                    job.complete({{"paid", true}});
                  } else {
                    job.fail("the bank did not answer");
                  }
                },
                {.max_in_flight = 32, .timeout = 30s, .tries = 2, .back_off = 5s});
  start("order", 17);
  engine.advance(4s);
  BOOST_TEST(tries == 1);
  engine.advance(1s);
  BOOST_TEST(engine.create_incident_query().list().at(0).message == "the bank did not answer");

  engine.create_incident_query().for_each([&](const signalbox::Incident& incident) {
    engine.set_variables(incident.id.instance, {{"card", "the new one"}});
    engine.retry_incident(incident.id);
  });
  BOOST_TEST(waiting_at("packed") == 1U);
}

BOOST_AUTO_TEST_CASE(a_worker_elsewhere_locks_a_job_and_finishes_it) {
  start("order", 17);
  const signalbox::LockJobs fetch{
      .worker = "till-3", .topics = {{"charge-card", 1min}}, .limit = 10, .wait = 20s};
  for (const signalbox::LockedJob& job : engine.execute(fetch)) {
    engine.execute(signalbox::CompleteJob{job.id, {{"paid", true}}, {}, "till-3"});
  }
  BOOST_TEST(waiting_at("packed") == 1U);
}

BOOST_AUTO_TEST_CASE(a_record_of_a_log_takes_effect_once) {
  const signalbox::StartInstance order{.definition_key = "order", .variables = {{"orderId", 17}}};
  const auto take = [&] { engine.execute(order, signalbox::Origin{"orders-0", 0}); };
  take();
  BOOST_CHECK_THROW(take(), signalbox::Error);
  const auto next = engine.execute(signalbox::FindSources{"orders-0"}).items.at(0).watermark;
  BOOST_TEST(next == 1U);
  BOOST_TEST(engine.metrics().population.instances == 1U);
}

BOOST_AUTO_TEST_CASE(a_task_is_claimed_and_completed_and_leaves_history) {
  engine.deploy({"loan-2030.1.bpmn"});
  engine.correlate_message("loanRequested", "L-1");

  auto tasks = engine.create_task_query().task_candidate_group("underwriters").list_page(0, 20);
  engine.claim(tasks.at(0).id, "user-7");
  engine.complete_task(tasks.at(0).id, {{"approved", true}});

  auto loan = engine.create_instance_query().ended().business_key("L-1").single_result();
  bool approved = signalbox::variable_of<bool>(engine.variables(loan->id), "approved");
  std::vector<signalbox::Activity> path = engine.create_activity_query(loan->id).list();

  BOOST_TEST(approved);
  BOOST_REQUIRE(path.size() == 3U);
  BOOST_TEST(path[1].element == "decide");
}

BOOST_AUTO_TEST_CASE(instances_move_to_another_version) {
  const auto old_id = engine.deploy({"loan-2030.2.bpmn"}).definitions.front().id;
  engine.correlate_message("loanRequested", "L-1");
  const auto new_id = engine.deploy({"loan-2030.1.bpmn"}).definitions.front().id;
  BOOST_TEST(engine.create_migration(old_id, new_id).dry_run().obstacles.size() == 1U);

  auto migration = engine.create_migration(old_id, new_id).map_element("checkIncome", "decide");
  if (migration.dry_run().obstacles.empty()) migration.migrate();

  BOOST_TEST(engine.create_task_query().definition_id(new_id).list().at(0).element == "decide");
}

BOOST_AUTO_TEST_CASE(a_deployment_can_drop_the_starts_of_older_tags) {
  engine.deploy({"loan-2030.1.bpmn"});
  engine.execute(signalbox::Deploy{.resources = {signalbox::load_resource("loan-2030.2.bpmn")},
                                   .keep_start_subscriptions = false});
  auto message = engine.create_message_correlation("loanRequested").version_tag("2030.1");
  BOOST_TEST((message.explain().refusal == signalbox::ErrorCode::no_match));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_unit_test_needs_no_disk_clock_or_thread) {
  signalbox::Engine engine{{.throwaway = true,
                            .manual_clock = signalbox::parse_time("2030-01-01T00:00:00Z"),
                            .scheduler_seed = 1}};
  engine.advance(48h);
  BOOST_TEST(signalbox::format_time(engine.now()) == "2030-01-03T00:00:00Z");
}
