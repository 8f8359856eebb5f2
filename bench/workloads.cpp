#include "rig.hpp"

#include <array>

namespace signalbox::bench {

Rig::Rig(const Settings& chosen, std::initializer_list<std::string_view> files)
    : settings{chosen},
      folder{chosen.folder},
      standing{chosen.random_target},
      driver{chosen.clients, chosen.blocking},
      engine{options()} {
  for (const std::string_view file : files) engine.deploy({models / file});
}

Options Rig::options() const {
  return {.store = folder.path() / "store",
          .history = settings.history,
          .max_in_flight = std::max(Options{}.max_in_flight, 2 * settings.clients),
          .actor_threads = settings.actor_threads,
          .manual_clock =
              settings.manual_clock ? std::optional{parse_time("2030-01-01")} : std::nullopt};
}

void Rig::subscribe(std::size_t count) {
  filler.repeat(count, [this] {
    const Member customer{standing.draw()};
    standing.add(customer);
    engine.create_process_instance_start_event_subscription()
        .process_definition_key("onChange")
        .add_correlation_parameter_value("customerId", customer.key())
        .subscribe_async(filler.resume<std::size_t>(filler.finish()));
  });
}

void Rig::send_event() {
  driver.call(engine.create_event("customerChange")
                  .set_field("customerId", standing.pick().key())
                  .set_field("changeType", "addressChange")
                  .set_field("sourceType", "CRM")
                  .set_field("data", "Hauptstr. 12"),
              &EventBuilder::send, &EventBuilder::send_async, [this](const Receipt& receipt) {
                verify("instances to start", 1, receipt.started.size());
                driver.finish()();
              });
}

void Rig::complete(WaitId task) {
  if (!driver.blocking()) {
    engine.complete_task_async(task, {}, driver.resume<Done>(driver.finish()));
    return;
  }
  engine.complete_task(task);
  driver.finish()();
}

StartBuilder Rig::start_of(Model model, std::int64_t number) const {
  StartBuilder builder{engine, {model.kind, model.key}};
  builder.business_key(Member{number}.key())
      .set_variable("orderId", number)
      .set_variable("customer", "Customer 123")
      .set_variable("amount", 99.95);
  return builder;
}

namespace {

template <class Then>
void start(Rig& rig, Driver& driver, Model model, std::int64_t number, Then then) {
  driver.call(rig.start_of(model, number), &StartBuilder::start, &StartBuilder::start_async,
              [number, then](const Instance& instance) { then(Member{number, instance.id}); });
}

/// The rate of an operation that leaves as many instances standing as it found.
double steady_rate(Rig& rig, const Driver::Operation& operation) {
  const double rate = rig.driver.rate(rig.settings.time, operation);
  rig.verify_instances(rig.settings.standing);
  return rate;
}

void pay(Rig& rig, MessageBuilder message) {
  rig.driver.call(message, &MessageBuilder::correlate, &MessageBuilder::correlate_async,
                  rig.driver.finish());
}

}  // namespace

void Rig::fill(Model model) {
  filler.repeat(settings.standing, [&] {
    start(*this, filler, model, standing.draw(), [this](Member member) {
      standing.add(member);
      filler.finish()();
    });
  });
}

MessageBuilder payment_by_key(Rig& rig, Member order) {
  MessageBuilder message = rig.engine.create_message_correlation("paid");
  message.process_instance_business_key(order.key()).set_variable("paid", true);
  return message;
}

MessageBuilder payment_by_variable(Rig& rig, Member order) {
  MessageBuilder message = rig.engine.create_message_correlation("paid");
  message.process_instance_variable_equals("orderId", order.number).set_variable("paid", true);
  return message;
}

void pay_by_key(Rig& rig, Member order) {
  pay(rig, payment_by_key(rig, order));
}

void pay_by_variable(Rig& rig, Member order) {
  pay(rig, payment_by_variable(rig, order));
}

void throw_signal(Rig& rig, Member catcher) {
  start(rig, rig.driver, {"thrower"}, catcher.number, rig.driver.finish());
}

double rate_of_replacing(Rig& filled, Model model, Ending end) {
  const double rate = steady_rate(filled, [&] {
    start(filled, filled.driver, model, filled.standing.draw(),
          [&filled, end](Member newcomer) { end(filled, filled.standing.replace(newcomer)); });
  });
  const InstanceId standing = filled.standing.pick().instance;
  verify("waits of a standing instance", 1,
         filled.engine.create_wait_query().instance_id(standing).count());
  return rate;
}

namespace {

/// Each operation starts an instance that ends within the call.
double rate_of_passing(Rig rig, Model model) {
  rig.fill({"order"});
  return steady_rate(
      rig, [&] { start(rig, rig.driver, model, rig.standing.draw(), rig.driver.finish()); });
}

double fill_and_replace(Rig rig, Model model, Ending end) {
  rig.fill(model);
  return rate_of_replacing(rig, model, end);
}

void complete_its_task(Rig& rig, Member owner) {
  rig.driver.call(rig.engine.create_task_query().instance_id(owner.instance),
                  &TaskQuery::single_result, &TaskQuery::single_result_async,
                  [&rig](const std::optional<Task>& task) { rig.complete(task.value().id); });
}

double straight(const Settings& settings) {
  return rate_of_passing({settings, {"order.bpmn", "straight.bpmn"}}, {"straight"});
}

double order(const Settings& settings) {
  return fill_and_replace({settings, {"order.bpmn"}}, {"order"}, pay_by_key);
}

double variable(const Settings& settings) {
  return fill_and_replace({settings, {"order.bpmn"}}, {"order"}, pay_by_variable);
}

double signal(const Settings& settings) {
  return fill_and_replace({settings, {"catcher.bpmn", "thrower.bpmn"}}, {"catcher"}, throw_signal);
}

double event(const Settings& settings) {
  Rig rig{settings, {"customer-change.event", "on-change.bpmn"}};
  rig.subscribe(settings.standing);
  const double rate = rig.driver.rate(settings.time, [&] { rig.send_event(); });
  rig.verify_instances(0);
  verify("subscriptions to remain", settings.standing,
         rig.engine.create_start_subscription_query().count());
  return rate;
}

double task(const Settings& settings) {
  return fill_and_replace({settings, {"approval.bpmn"}}, {"approval"}, complete_its_task);
}

double call(const Settings& settings) {
  return rate_of_passing({settings, {"order.bpmn", "straight.bpmn", "caller.bpmn"}}, {"caller"});
}

double claim(const Settings& settings) {
  return fill_and_replace({settings, {"claim.cmmn"}}, {"claim", DefinitionKind::case_model},
                          complete_its_task);
}

double signal_id_call(const Settings& settings) {
  return rate_of_passing({settings, {"order.bpmn", "responder.bpmn", "requester.bpmn"}},
                         {"requester"});
}

}  // namespace

std::span<const Workload> workloads() {
  static constexpr auto all = std::to_array<Workload>({
      {"floor", floor_rate},
      {"straight", straight},
      {"order", order},
      {"variable", variable},
      {"signal", signal},
      {"event", event},
      {"task", task},
      {"call", call},
      {"case", claim},
      {"signal-id", signal_id_call},
  });
  return all;
}

}  // namespace signalbox::bench
