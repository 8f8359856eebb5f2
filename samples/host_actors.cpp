// A host made of CAF actors runs the engine on its own system, and talks to instances by message.

#include "sample.hpp"

#include <signalbox/mailbox.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>

namespace {

using signalbox::Result;

/// Serves the jobs of a topic. An actor must not block, so it finishes them asynchronously.
caf::behavior pricer() {
  return {[](const signalbox::SharedJob& job) {
    const auto price = 25 * job->variable<int>("seats");
    job->complete_async({{"price", price}}, [](const Result<signalbox::Done>&) {});
  }};
}

/// Asks for a quote, keeps its address, and accepts it. The message is kept until it is priced.
caf::behavior buyer(caf::event_based_actor* self, signalbox::Engine* engine) {
  self->send(signalbox::mailbox(*engine),
             signalbox::StartInstance{.definition_key = "quote", .variables = {{"seats", 4}}});
  return {
      [=](const Result<signalbox::Instance>& started) {
        if (!started) return self->quit();
        const caf::actor quote = signalbox::mailbox(*engine, started->id);
        self->send(quote, signalbox::CorrelateMessage{.name = "accepted",
                                                      .variables = {{"buyer", "Accounts"}},
                                                      .time_to_live = std::chrono::minutes{1}});
      },
      [=](const Result<signalbox::Receipt>&) { self->quit(); },
  };
}

/// The next instance event that is not a start.
signalbox::InstanceEvent outcome(const caf::scoped_actor& self) {
  signalbox::InstanceEvent event;
  while (event.kind == signalbox::InstanceEvent::Kind::started) {
    self->receive([&](const signalbox::InstanceEvent& next) { event = next; },
                  caf::after(std::chrono::minutes{1}) >>
                      [] { throw std::runtime_error{"expected the quote to end"}; });
  }
  return event;
}

void story() {
  caf::actor_system_config config;
  caf::actor_system system{config};
  signalbox::Engine engine{{.actor_system = signalbox::on_actor_system(system), .throwaway = true}};
  engine.deploy({models / "quote.bpmn"});

  const caf::scoped_actor self{system};
  signalbox::watch(engine, caf::actor_cast<caf::actor>(self));
  signalbox::serve(engine, "price", system.spawn(pricer));
  system.spawn(buyer, &engine);

  const signalbox::InstanceEvent ended = outcome(self);
  confirm(ended.kind == signalbox::InstanceEvent::Kind::completed,
          "One actor started a quote, and another heard it complete.");
  confirm(ended.variables.at("price") == 100, "A third served its job, and priced it at 100.");
  confirm(ended.variables.at("buyer") == "Accounts", "The acceptance came to the quote's address.");
}

}  // namespace

int main() {
  return run_sample(story);
}
