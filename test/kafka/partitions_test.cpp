// A partitioned application, with each of its hosts in this process.

#include "broker.hpp"
#include "client/wire.hpp"
#include "partitions/ownership.hpp"

#include <signalbox/kafka/partitions.hpp>

namespace signalbox::kafka::test {
namespace {

/// Four partitions: 0 and 1 on the left, 2 and 3 on the right.
struct TwoHosts : Topics {
  std::optional<Partitions> left;
  std::optional<Partitions> right;

  TwoHosts() {
    open(left, "left", {0, 1});
    open(right, "right", {2, 3});
  }

  void open(std::optional<Partitions>& host, const char* stores,
            std::vector<std::uint32_t> partitions, Share more = {.count = 4}) const {
    more.application = name;
    more.partitions = std::move(partitions);
    host.emplace(Options{.store = folder.path() / stores}, settings, std::move(more));
  }

  std::string refusal_to_open(const char* stores, std::vector<std::uint32_t> partitions,
                              std::uint32_t count = 4) const {
    std::optional<Partitions> host;
    return refusal_of([&] { open(host, stores, partitions, {.count = count}); });
  }

  void copy(const char* from, const char* to) const {
    fs::remove_all(folder.path() / to);
    fs::copy(folder.path() / from, folder.path() / to, fs::copy_options::recursive);
  }

  /// Once each host has seen the other's claim.
  void deploy(const Deploy& files) const {
    for (const auto* host : {&left, &right}) {
      BOOST_REQUIRE(eventually(
          [&] { return refusal_of([&] { (*host)->execute(FindInstances{}); }) == "no refusal"; }));
    }
    left->execute(files);
  }

  void deploy_reach() const { deploy({{model("test/kafka/models/reach.bpmn")}}); }

  void start(const std::string& process, const std::string& key, const std::string& clock) const {
    left->execute(StartInstance{
        .definition_key = process, .business_key = key, .variables = {{"clock", clock}}});
  }
};

std::string key_on(std::uint32_t partition) {
  std::string key = "K";
  while (partition_of(key, 4) != partition) key += 'x';
  return key;
}

std::string catalog_of(const Engine& engine) {
  std::string text;
  for (const Definition& one : engine.execute(FindDefinitions{}).items) {
    text += fmt::format("{} v{} #{} ", one.key, one.version, one.id.value);
  }
  return text;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(partitions, TwoHosts, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(any_host_takes_any_command_and_queries_span_all) {
  deploy({{model("samples/models/order.bpmn")}});
  std::vector<InstanceId> ids;
  for (int order = 0; order < 12; ++order) {
    const std::string key = fmt::format("A-{}", order);
    ids.push_back(
        right
            ->execute(StartInstance{
                .definition_key = "order", .business_key = key, .variables = {{"orderId", order}}})
            .id);
    BOOST_TEST(ids.back().value % 4 == partition_of(key, 4));
    BOOST_TEST(left->execute(GetVariables{ids.back()}).at("orderId") == order);
  }
  std::ranges::sort(ids);
  const auto page = left->execute(FindInstances{.paging = {.first = 5, .limit = 3}});
  BOOST_TEST(std::ranges::equal(page.items, std::span{ids}.subspan(5, 3), {}, &Instance::id));
  BOOST_TEST(left->execute(FindInstances{.in = {.newest_first = true}}).items.at(0).id ==
             ids.back());
  BOOST_TEST(left->execute(FindInstances{.paging = {10, 5, true}}).count == 2U);
  const auto counts = left->execute(CountElements{page.items[0].definition}).items;
  BOOST_TEST(std::ranges::find(counts, "charge", &ElementCount::element)->executions == 12U);

  const LockJobs wish{"worker", {{"charge-card", 1min}}, 5};
  std::size_t charged = 0;
  for (auto jobs = left->execute(wish); !jobs.empty(); jobs = left->execute(wish)) {
    BOOST_TEST(jobs.size() <= 5U);
    for (const LockedJob& job : jobs)
      right->execute(CompleteJob{.job = job.id, .worker = "worker"});
    charged += jobs.size();
  }
  BOOST_TEST(charged == 12U);
  BOOST_TEST(left->execute(Explain<SendSignal>{{"Signal_dynamic_7"}}).reaches.size() == 1U);
  BOOST_TEST(left->execute(SendSignal{"Signal_dynamic_7"}).delivered.size() == 1U);
  BOOST_TEST(right->execute(FindTasks{}).items.at(0).business_key == "A-7");

  CorrelateMessage cancel{.name = "orderCancelled", .variables_equal = {{"orderId", 3}}};
  BOOST_TEST(contains(refusal_of([&] { left->execute(cancel); }), "expected a business key"));
  cancel.all = true;
  BOOST_TEST(left->execute(cancel).delivered.size() == 1U);
  BOOST_TEST(
      contains(refusal_of([&] { left->execute(CorrelateMessage{"x", key_on(3)}); }), "no_match"));
  BOOST_TEST(contains(refusal_of([&] { left->execute(Undeploy{DeploymentId{1}}); }), "suspend"));
}

BOOST_AUTO_TEST_CASE(rival_and_refused_deployments_leave_the_same_ids_everywhere) {
  deploy({{model("samples/models/loan-2030.1.bpmn")}});
  Resource clash = model("samples/models/enrichment.bpmn");
  left->execute(Deploy{{clash}});
  clash.bytes.replace(clash.bytes.find("\"enrichment\""), 12, "\"rival\"");
  BOOST_TEST(
      contains(refusal_of([&] { right->execute(Deploy{{clash}}); }), "signal ID of its own"));
  right.reset();
  left->execute(Deploy{{model("samples/models/invoice.bpmn")}});
  open(right, "right", {2, 3});
  const auto deploy_versions = [](const Partitions* host, char mark) {
    for (Resource order = model("samples/models/order.bpmn"); !order.bytes.ends_with("     ");) {
      order.bytes += ' ';
      host->execute(Deploy{{{order.name, order.bytes + (mark == 'l' ? "\n" : "\t")}}});
    }
  };
  auto meanwhile = std::async(std::launch::async, deploy_versions, &*left, 'l');
  deploy_versions(&*right, 'r');
  meanwhile.get();
  const std::string expected = catalog_of(*left->engines().at(0));
  BOOST_TEST(contains(expected, "order v10 #13"), expected);
  for (const Engine* engine : right->engines()) {
    BOOST_TEST(eventually([&] { return catalog_of(*engine) == expected; }));
  }
}

BOOST_AUTO_TEST_CASE(a_broadcast_or_subscription_starts_one_instance) {
  deploy({{model("test/kafka/models/reach.bpmn"), model("bench/models/on-change.bpmn"),
           model("bench/models/customer-change.event")}});
  BOOST_TEST(right->execute(SendSignal{.name = "alarm", .request_id = "1"}).started.size() == 1U);
  BOOST_TEST(left->execute(SendSignal{.name = "alarm", .request_id = "1"}).duplicate);
  BOOST_TEST(instances_of(*left, "onAlarm") == 1U);
  for (int customer = 0; customer < 8; ++customer) {
    const Variables values{{"customerId", customer}};
    BOOST_TEST(left->execute(Subscribe{.definition_key = "onChange", .correlation = values}) == 1U);
    BOOST_TEST(right->execute(ReceiveEvent{"customerChange", values}).started.size() == 1U);
  }
  BOOST_TEST(instances_of(*left, "onChange") == 8U);
  BOOST_TEST(contains(refusal_of([&] { left->execute(ReceiveEvent{"unknown"}); }), "not_found"));
}

BOOST_AUTO_TEST_CASE(letters_wait_for_a_partition_and_repeats_take_effect_once) {
  deploy_reach();
  const std::string far = key_on(3);
  start("counter", far, far);
  right.reset();
  BOOST_TEST(eventually([&] {
    return contains(refusal_of([&] { left->execute(FindTasks{}); }),
                    "overloaded: expected partition 2");
  }));
  for (int tick = 0; tick < 3; ++tick) start("ticker", key_on(0), far);
  BOOST_TEST(left->execute(SendSignal{"alarm"}).queued);
  BOOST_TEST(eventually([&] {
    return left->engines()[0]
               ->create_outbound_event_query(std::string{partition_channel})
               .count() == 0;
  }));

  // As if the senders had crashed before they learned that their parcels had arrived.
  const std::string letters = name + ".letters";
  Consumer watcher{direct, name};
  std::int64_t count = 0;
  for (int partition = 0; partition < 4; ++partition)
    count += watcher.extent({letters, partition}).high;
  send(read(letters, static_cast<std::size_t>(count)));
  open(right, "right", {2, 3});
  deploy_reach();
  BOOST_TEST(!left->execute(SendSignal{"after all others"}).queued);
  start("ticker", key_on(0), far);
  BOOST_TEST(eventually([&] { return tasks_at(*left, "noteTick") >= 4; }));
  BOOST_TEST(tasks_at(*left, "noteTick") == 4U);
  BOOST_TEST(instances_of(*left, "onAlarm") == 1U);
}

BOOST_AUTO_TEST_CASE(records_find_their_partition_whatever_the_topic_has) {
  create(in, 3);
  create(in + "starts", 1);
  Deploy files = echo();
  files.resources.push_back(model("test/kafka/models/reach.bpmn"));
  files.resources.push_back(inbound(
      "starts", R"("topics": ["${in}starts"], "extension": {"signalbox": {"delivers": "process"}})",
      "counter"));
  deploy(files);
  send({{{in}, "ann", "not JSON"}});
  for (int number = 0; number < 20; ++number) {
    const std::string who = fmt::format("w{}", number);
    send({note(number, who), {{in + "starts"}, who, R"({"clock": "c"})"}});
  }
  BOOST_TEST(read(out, 20).size() == 20U);
  BOOST_TEST(eventually([&] { return instances_of(*left, "counter") == 20; }));
  for (const Instance& one : left->execute(FindInstances{}).items) {
    BOOST_TEST(one.id.value % 4 == partition_of(one.business_key, 4));
  }
  BOOST_TEST(instances_of(*left, "echo") == 20U);
  send({{{in}, "ann", "nor this"}});
  BOOST_TEST(read(in + "-dlt", 2).at(1).body.value() == "nor this");
}

BOOST_AUTO_TEST_CASE(a_store_moves_and_every_other_copy_is_refused) {
  deploy_reach();
  start("counter", key_on(2), "c");
  right->engines()[0]->backup(folder.path() / "early/partition-2");
  BOOST_TEST(contains(refusal_to_open("early", {2}), "found it running"));
  right.reset();
  BOOST_TEST(contains(refusal_to_open("early", {2}), "found a stale one"));
  BOOST_TEST(contains(refusal_to_open("empty", {2}), "found an empty one"));
  BOOST_TEST(contains(refusal_to_open("right", {2, 3}, 6), "expected 6 partition(s), found 4"));
  BOOST_TEST(contains(refusal_to_open("other", {4}, 0), "count of 4"));

  copy("right", "moved");
  open(right, "moved", {2, 3}, {});
  BOOST_TEST(tasks_at(*right, "count") == 1U);
  right.reset();
  BOOST_TEST(contains(refusal_to_open("right", {2, 3}), "found a stale one"));
}

BOOST_AUTO_TEST_CASE(after_a_power_loss_the_store_itself_runs_and_a_copy_does_not) {
  right.reset();
  // Takes back the release, and makes the last beat one of an earlier boot.
  const Place owners{name + ".owners", 2};
  Beat last;
  read_until(owners.topic, [&](const Record& record) {
    last = wire::decode<Beat>(record.body.value());
    return record.place == owners && last.released;
  });
  last.released = false;
  last.mount = "before the restart";
  send({{owners, "beat", wire::encode(last)}});
  copy("right", "copy");
  BOOST_TEST(contains(refusal_to_open("copy", {2}), "may lack work that was acknowledged"));
  BOOST_TEST(refusal_to_open("right", {2}) == "no refusal");
}

BOOST_AUTO_TEST_CASE(an_owner_that_is_cut_off_acknowledges_nothing_until_it_is_heard_again) {
  deploy_reach();
  const StartInstance order{
      .definition_key = "counter", .business_key = key_on(0), .variables = {{"clock", "c"}}};
  const auto is_cut_off = [&] { return contains(left->metrics().stopped, "still owns"); };
  signal_broker(SIGSTOP);
  // The first callback holds up the answer to the second command, which has been carried out.
  std::promise<std::string> held_up;
  left->execute_async(order, [&](const Result<Instance>& /*started*/) { eventually(is_cut_off); });
  left->execute_async(order, [&](const Result<Instance>& answer) {
    held_up.set_value(answer ? "acknowledged" : answer.error().what());
  });
  const std::string late = held_up.get_future().get();
  const std::string refusal = refusal_of([&] { left->execute(order); });
  const std::size_t started = instances_of(*left->engines().at(0), "counter");
  signal_broker(SIGCONT);
  BOOST_TEST(contains(late, "may or may not have taken effect"), late);
  BOOST_TEST(contains(refusal, "overloaded: expected a broker to confirm"), refusal);
  BOOST_TEST(started == 2U);
  BOOST_TEST(eventually([&] { return refusal_of([&] { left->execute(order); }) == "no refusal"; }));
}

BOOST_AUTO_TEST_CASE(a_corrupt_beat_keeps_no_owner_from_starting) {
  left.reset();
  damage_last_batch(name + ".owners");
  BOOST_TEST(refusal_to_open("left", {0, 1}) == "no refusal");
  // Now there are sound beats behind it.
  open(left, "left", {0, 1});
  deploy_reach();
}

BOOST_AUTO_TEST_CASE(a_letter_stays_until_it_is_both_read_and_a_week_old) {
  const std::string letters = name + ".letters";
  const auto send_old = [&](std::int32_t partition) {
    const std::int64_t in_1970 = 1;
    Client sender{RD_KAFKA_PRODUCER, direct};
    rd_kafka_producev(sender.handle(), RD_KAFKA_VTYPE_TOPIC, letters.c_str(),
                      RD_KAFKA_VTYPE_PARTITION, partition, RD_KAFKA_VTYPE_TIMESTAMP, in_1970,
                      RD_KAFKA_VTYPE_END);
    rd_kafka_flush(sender.handle(), 60'000);
  };
  BOOST_TEST(retention_of(letters) == "-1");
  send_old(2);
  send({{{letters, 2}, {}, "new"}});
  BOOST_TEST(read(letters + "-dlt", 2).size() == 2U);
  right.reset();
  send_old(3);
  open(right, "right", {2, 3});
  Consumer watcher{direct, name};
  BOOST_TEST(eventually([&] { return watcher.extent({letters, 2}).low == 1; }));
  BOOST_TEST(!contains(header_of(read(letters + "-dlt", 3).back(), "signalbox-reason"), "deleted"));
}

BOOST_AUTO_TEST_CASE(a_corrupt_deployment_is_never_passed_over) {
  deploy_reach();
  right.reset();
  left->execute(Deploy{{model("samples/models/invoice.bpmn")}});
  damage_last_batch(name + ".deployments");
  left->execute(Deploy{{model("samples/models/order.bpmn")}});
  BOOST_TEST(contains(refusal_to_open("right", {2, 3}), "CRC32C"));
}

BOOST_AUTO_TEST_CASE(the_hosts_request_size_holds_up_no_letter) {
  deploy_reach();
  settings.properties["max.request.size"] = "2000";
  left.reset();
  open(left, "left", {0, 1});
  left->execute(SendSignal{"alarm", {{"text", std::string(5000, 'x')}}});
  BOOST_TEST(eventually([&] { return instances_of(*left, "onAlarm") == 1; }));
}

BOOST_AUTO_TEST_CASE(a_store_that_takes_over_has_its_letters_heard) {
  deploy_reach();
  const std::string near = key_on(0);
  start("counter", near, near);
  start("ticker", key_on(2), near);
  BOOST_TEST(eventually([&] { return tasks_at(*left, "noteTick") == 1; }));
  right.reset();
  open(right, "empty", {2, 3}, {.take_over = true});
  deploy_reach();
  start("ticker", key_on(2), near);
  BOOST_TEST(eventually([&] { return tasks_at(*left, "noteTick") == 2; }));
  right.reset();
  BOOST_TEST(contains(refusal_to_open("right", {2, 3}), "found a stale one"));
}

BOOST_AUTO_TEST_CASE(foreign_records_harm_nothing_and_a_lost_log_is_refused) {
  for (const char* topic : {".deployments", ".letters", ".calls", ".owners"}) {
    send({{{name + topic, 0}, "key", "hello"}});
  }
  deploy_reach();
  BOOST_TEST(
      contains(refusal_of([&] { left->execute(Subscribe{.correlation = {{"bytes", "\xFF"}}}); }),
               "invalid_argument"));
  BOOST_TEST(right->execute(SendSignal{"alarm"}).started.size() == 1U);
  BOOST_TEST(read(name + ".letters-dlt", 1).at(0).body.value() == "hello");
  right.reset();
  make_again(name + ".deployments");
  BOOST_TEST(eventually([&] { return contains(left->metrics().stopped, ".deployments"); }));
  send(std::vector<Record>(5, {{name + ".deployments"}, {}, "other"}));
  BOOST_TEST(contains(refusal_to_open("right", {2, 3}), "made again"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::kafka::test
