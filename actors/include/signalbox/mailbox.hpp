#pragma once

#include <signalbox/engine.hpp>

#include <caf/actor.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/fwd.hpp>

#include <memory>
#include <string>

// The engine for hosts that are made of CAF actors. Messages stay inside the process. Any thread
// may call these. `mailbox` throws `invalid_state` under `Options::scheduler_seed`.

namespace signalbox {

/// For `Options::actor_system`: run on the host's scheduler. The system must outlive the engine.
std::shared_ptr<HostSystem> on_actor_system(caf::actor_system& system);

/// An actor that answers each command struct `C` with a `Result<C::Result>`. Commands from one
/// sender keep their order by the usual keys. It lives on the engine's actor system, so let go of
/// it before an engine with a system of its own is destroyed.
caf::actor mailbox(Engine& engine);

/// The address of one instance. It stays good while the instance sleeps; after reopening, ask for
/// it again by the same id. It answers `CorrelateMessage`, `GetVariables`, `SetVariables`,
/// `SuspendInstance`, `CancelInstance`, `FindWaits` and `FindTasks`, and fills in the instance.
/// Throws `invalid_argument` for an empty id.
caf::actor mailbox(Engine& engine, InstanceId instance);

/// Sends each job of the topic to `worker`, as a `SharedJob`. Finish it with an `_async` call.
using SharedJob = std::shared_ptr<Job>;
void serve(Engine& engine, std::string topic, const caf::actor& worker, TopicOptions options = {});

/// Sends each `InstanceEvent` to `listener`.
void watch(Engine& engine, const caf::actor& listener);

}  // namespace signalbox

namespace caf {

template <class T>
struct allowed_unsafe_message_type<signalbox::Result<T>> : std::true_type {};

template <class Command>
  requires requires { typename Command::Result; } && std::is_aggregate_v<Command>
struct allowed_unsafe_message_type<Command> : std::true_type {};

}  // namespace caf

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(signalbox::SharedJob)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(signalbox::InstanceEvent)
