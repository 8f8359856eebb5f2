// The engine's hook, as a user's own test would use it. docs/simulation-steering.md quotes this.

#include "sketches.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/steering.hpp>

#include <boost/test/unit_test.hpp>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;

struct TakeTheRarePath : signalbox::Steering {
  std::vector<std::string> passed;

  void choose(const Place& /*fork*/, std::span<Branch> branches) override {
    for (Branch& branch : branches) branch.taken = branch.flow == "risky-audit";
  }
  bool holds(const Place& task) override { return task.element == "audit"; }
  void left(const Place& place, bool completed) override {
    if (completed) passed.emplace_back(place.element);
  }
};

Resource audit_model() {
  return process("<exclusiveGateway id='risky'/><task id='audit'/>",
                 "start>risky risky>end risky>audit audit>end");
}

Options steered_by(std::shared_ptr<Steering> steering) {
  return {.throwaway = true,
          .manual_clock = TimePoint{},
          .scheduler_seed = 1,
          .steering = std::move(steering)};
}

/// Writes down all that it hears.
struct Diary : Steering {
  std::string text;

  void add(std::string_view verb, std::string_view subject) {
    text.append(verb).append(" ").append(subject).append(", ");
  }
  TimePoint reschedule(const Place& timer, TimePoint /*due*/) override {
    return timer.now + std::chrono::seconds{timer.variable("pause")->as_int64()};
  }
  void started(const Place& root, const Origin& /*origin*/) override {
    add("started", root.element);
  }
  void took(const Place& /*from*/, std::size_t /*branch*/, std::string_view flow) override {
    add("took", flow);
  }
  void opened(const Place& /*place*/, const Waiting& wait) override {
    add("opened", to_string(wait.kind));
  }
  void changed(const Place& /*place*/, const Waiting& wait) override {
    add("changed", to_string(wait.kind));
  }
  void closed(const Place& /*place*/, const Waiting& wait) override {
    add("closed", to_string(wait.kind));
  }
  void ended(const Place& /*root*/, InstanceState outcome) override {
    add("ended", to_string(outcome));
  }
};

struct TakeAll : Steering {
  void choose(const Place& /*fork*/, std::span<Branch> branches) override {
    for (Branch& branch : branches) branch.taken = true;
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_test_steers_a_token_and_holds_it_at_a_plain_task) {
  const auto steering = std::make_shared<TakeTheRarePath>();
  signalbox::Engine engine{{.throwaway = true, .scheduler_seed = 1, .steering = steering}};
  engine.execute(Deploy{{audit_model()}});
  engine.create_process_instance("p").start();
  engine.complete_task(engine.create_task_query().single_result()->id);
  const std::vector<std::string> way{"start", "risky", "audit", "end"};
  BOOST_TEST(steering->passed == way, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_steering_hears_of_each_wait_and_moves_a_timer) {
  const auto diary = std::make_shared<Diary>();
  Engine engine{steered_by(diary)};
  engine.execute(Deploy{{process(
      "<intermediateCatchEvent id='t'><timerEventDefinition><timeDuration>P9D</timeDuration>"
      "</timerEventDefinition></intermediateCatchEvent><serviceTask id='j'/>",
      "start>t t>j j>end")}});
  const InstanceId id = engine.create_process_instance("p").set_variable("pause", 5).start().id;
  engine.advance(5s);
  engine.execute(FailJob{engine.create_wait_query().single_result()->id, "no", 0});
  engine.cancel(id);
  BOOST_TEST(diary->text ==
             "started p, took start-t, opened timer, took t-j, closed timer, opened job, "
             "changed incident, closed incident, ended cancelled, ");
  BOOST_TEST(engine.create_activity_query(id).count() == 0U);
}

BOOST_AUTO_TEST_CASE(two_flows_out_of_an_exclusive_gateway_are_an_incident) {
  Engine engine{steered_by(std::make_shared<TakeAll>())};
  engine.execute(Deploy{{audit_model()}});
  engine.create_process_instance("p").start();
  BOOST_TEST(engine.create_incident_query().single_result()->message ==
             "expected the steering to take one flow out of 'risky', found 2");
}

}  // namespace signalbox::test
