#include <signalbox/mailbox.hpp>

#include "actors/machine.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include <functional>

namespace signalbox {

struct MailboxAccess {
  static caf::actor_system& system(Engine& engine) {
    if (engine.machine_->options().scheduler_seed) {
      throw Error{ErrorCode::invalid_state,
                  "expected an engine with threads for a mailbox, found a seeded scheduler"};
    }
    return engine.machine_->stage().system();
  }
};

namespace {

/// Submits the message if it is that command, once `address` has had its say.
template <class Command, class Address>
bool submit_if(const Executor& executor, caf::scheduled_actor* self, caf::message_view& message,
               Address address) {
  if (!message.content().match_elements<Command>()) return false;
  auto command = message.content().move_if_unshared<Command>(0);
  address(command);
  // A response promise would use this actor's execution unit, which another thread must not.
  executor.execute_async(std::move(command),
                         [from = caf::strong_actor_ptr{self->ctrl()}, to = self->current_sender(),
                          id = self->current_message_id().response_id()](auto result) {
                           if (to)
                             to->enqueue(from, id, caf::make_message(std::move(result)), nullptr);
                         });
  return true;
}

using Accept = std::function<bool(caf::scheduled_actor*, caf::message_view&)>;

caf::behavior mailbox_actor(caf::event_based_actor* self, const Accept& accept) {
  self->set_default_handler([accept](caf::scheduled_actor* actor,
                                     caf::message_view& message) -> caf::result<caf::message> {
    if (accept(actor, message)) return caf::delegated<caf::message>{};
    return caf::sec::unexpected_message;
  });
  return {[](caf::ping_atom) { return caf::pong_atom::value; }};
}

caf::actor spawn_mailbox(Engine& engine, const Accept& accept) {
  return MailboxAccess::system(engine).spawn<caf::hidden>(mailbox_actor, accept);
}

template <class... Commands>
bool submit_for(InstanceId instance, const Executor& executor, caf::scheduled_actor* self,
                caf::message_view& message) {
  const auto address = [instance](auto& command) {
    if constexpr (requires { command.in; }) {
      command.in.instance = instance;
    } else {
      command.instance = instance;
    }
  };
  return (submit_if<Commands>(executor, self, message, address) || ...);
}

}  // namespace

std::shared_ptr<HostSystem> on_actor_system(caf::actor_system& system) {
  return std::make_shared<HostSystem>(HostSystem{system});
}

caf::actor mailbox(Engine& engine) {
  return spawn_mailbox(engine, [executor = Executor{engine}](auto* self, auto& message) {
    const auto as_it_is = [](auto& /*command*/) {};
#define SIGNALBOX_ACCEPT(Command) \
  if (submit_if<Command>(executor, self, message, as_it_is)) return true;
    SIGNALBOX_FOR_EACH_COMMAND(SIGNALBOX_ACCEPT)
    return false;
  });
}

caf::actor mailbox(Engine& engine, InstanceId instance) {
  if (!instance) detail::refuse_empty("an instance id");
  return spawn_mailbox(engine, [executor = Executor{engine}, instance](auto* self, auto& message) {
    return submit_for<CorrelateMessage, GetVariables, SetVariables, SuspendInstance, CancelInstance,
                      FindWaits, FindTasks>(instance, executor, self, message);
  });
}

void serve(Engine& engine, std::string topic, const caf::actor& worker, TopicOptions options) {
  engine.handle(
      std::move(topic),
      [worker](Job job) { caf::anon_send(worker, std::make_shared<Job>(std::move(job))); },
      options);
}

void watch(Engine& engine, const caf::actor& listener) {
  engine.on_instance_event(
      [listener](const InstanceEvent& event) { caf::anon_send(listener, event); });
}

}  // namespace signalbox
