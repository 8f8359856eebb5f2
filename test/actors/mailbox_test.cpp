#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <signalbox/mailbox.hpp>

#include "story.hpp"

namespace signalbox::test {
namespace {

/// A host's actor system, with one worker so that any blocking there would show.
struct Host {
  struct Config : caf::actor_system_config {
    Config() { set("scheduler.max-threads", 1); }
  };
  Config config;
  caf::actor_system system{config};
};

struct Hosted : Host, Story {
  Hosted() {
    options.actor_system = on_actor_system(system);
    reopen();
    deploy({"order", {on_message("paid"), job("pack"), task("ship")}});
  }
};

template <class Command>
typename Command::Result ask(const caf::actor& address, Command command) {
  using Answer = Result<typename Command::Result>;
  std::optional<Answer> answer;
  const caf::scoped_actor self{address.home_system()};
  self->request(address, caf::infinite, std::move(command))
      .receive([&](const Answer& result) { answer = result; },
               [&](const caf::error&) { answer = Error{ErrorCode::invalid_state, "no answer"}; });
  return std::move(*answer).value();
}

/// What becomes of a call that an actor on that system makes.
std::string outcome_in_actor(caf::actor_system& system, const std::function<void()>& call) {
  std::promise<std::string> promise;
  auto outcome = promise.get_future();
  system.spawn([&] { std::promise{std::move(promise)}.set_value(outcome_of(call)); });
  return outcome.get();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(actor_api)

BOOST_FIXTURE_TEST_CASE(an_engine_on_its_own_system_answers_commands_and_refusals, Story) {
  const caf::actor box = mailbox(*engine);

  ask(box, Deploy{{{"order.bpmn", bpmn({"order", {on_message("paid")}})}}});
  const Instance order = ask(box, StartInstance{.definition_key = "order", .business_key = "A"});

  BOOST_TEST(ask(box, FindInstances{}).items.at(0).id == order.id);
  BOOST_TEST(ask(box, Explain<CorrelateMessage>{{"paid"}}).reaches.size() == 1U);
  BOOST_TEST(ask(box, message("paid", "A").command()).delivered.at(0).instance == order.id);
  BOOST_TEST(refused(ErrorCode::no_match, [&] { ask(box, CorrelateMessage{"paid"}); }));
  BOOST_TEST(says(outcome_in_actor(box.home_system(), [&] { running(); }), "would deadlock"));
}

BOOST_FIXTURE_TEST_CASE(commands_from_one_actor_keep_their_order, Hosted) {
  const caf::actor box = mailbox(*engine);
  const caf::scoped_actor self{system};

  self->send(box, StartInstance{.definition_key = "order", .business_key = "A"});
  self->send(box, CorrelateMessage{"paid", "A"});

  InstanceId started;
  self->receive([&](const Result<Instance>& instance) { started = instance->id; });
  self->receive([&](const Result<Receipt>& receipt) {
    BOOST_TEST(receipt->delivered.at(0).instance == started);
  });
}

BOOST_FIXTURE_TEST_CASE(an_instance_has_an_address_that_its_id_finds_again, Hosted) {
  const InstanceId other = start("order");
  const InstanceId id = start("order");
  const caf::actor before = mailbox(*engine, id);
  ask(before, SetVariables{.variables = {{"n", 1}}});
  reopen();
  const caf::actor address = mailbox(*engine, id);

  ask(address, CorrelateMessage{"paid"});

  BOOST_TEST(to_json(ask(address, GetVariables{})) == R"({"n":1})");
  BOOST_TEST(ask(address, FindWaits{}).items.at(0).element == "pack");
  BOOST_TEST(where(other) == "paid");
  BOOST_TEST(refused(ErrorCode::invalid_state, [&] { ask(before, GetVariables{}); }, "closed"));
  ask(address, CancelInstance{});
  BOOST_TEST(refused(ErrorCode::not_found, [&] { ask(address, CancelInstance{}); }));
}

BOOST_FIXTURE_TEST_CASE(host_actors_serve_jobs_and_watch_instances, Hosted) {
  const caf::actor packer = system.spawn([]() -> caf::behavior {
    return {[](const SharedJob& job) { job->complete_async({{"boxes", 2}}, [](const auto&) {}); }};
  });
  const caf::scoped_actor self{system};
  deploy({"parcel", {job("pack")}});
  serve(*engine, "pack", packer);
  watch(*engine, caf::actor{self});

  const InstanceId id = start("parcel");

  self->receive([&](const InstanceEvent& started) { BOOST_TEST(started.instance.id == id); });
  self->receive([](const InstanceEvent& ended) {
    BOOST_TEST((ended.kind == InstanceEvent::Kind::completed));
    BOOST_TEST(to_json(ended.variables) == R"({"boxes":2})");
  });
}

BOOST_FIXTURE_TEST_CASE(a_host_actor_cannot_block_the_scheduler_that_the_engine_needs, Hosted) {
  BOOST_TEST(says(outcome_in_actor(system, [&] { running(); }), "would deadlock"));
  BOOST_TEST(says(outcome_in_actor(system, [&] { engine->close(); }), "would deadlock"));

  Host elsewhere;
  BOOST_TEST(outcome_in_actor(elsewhere.system, [&] { running(); }) == "accepted");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
