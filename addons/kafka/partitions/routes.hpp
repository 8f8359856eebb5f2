#pragma once

#include "partitions/application.hpp"
#include "partitions/merging.hpp"

#include <boost/pfr/core.hpp>

#include <cstdint>
#include <optional>

// Which partitions a command is for.

namespace signalbox::kafka {

/// Every partition holds what these change.
template <class Command>
concept ForAllInOrder = is_one_of<Command, Deploy, SuspendDefinition, Subscribe,
                                  MigrateSubscriptions, DeleteSubscriptions, ControlRun>;

/// So any partition can answer these.
template <class Command>
concept ForAny = is_one_of<Command, FindDefinitions, FindDeployments, GetResource,
                           FindEventDefinitions, FindChannels, FindStartSubscriptions>;

/// These are about one store, and go to its engine or nowhere.
template <class Command>
concept ForOneStore =
    is_one_of<Command, SkipOffsets, ForgetSource, FindSources, PublishEvent, RelayThrow>;

/// With no owner, these are stored and reach every partition, running or not.
template <class Command>
concept Broadcast = is_one_of<Command, SendSignal, ReceiveEvent, CorrelateMessage>;

/// The one partition that a command is for. Nothing if it is for all.
using Owner = std::optional<std::uint32_t>;

inline Owner owner_of_instance(const Application& application, InstanceId instance) {
  return static_cast<std::uint32_t>(instance.value % application.host.share.count);
}

/// With no business key, a retry must still meet the partition that remembers its id.
inline Owner owner_of_start(Application& application,
                            std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (!key.empty()) return partition_of(key, application.host.share.count);
  }
  return application.next_own();
}

inline void refuse_buffering(const std::optional<Duration>& time_to_live) {
  if (time_to_live <= Duration::zero()) return;
  throw Error{ErrorCode::invalid_argument,
              "expected no time to live on what goes to all partitions, since each would keep a "
              "copy: give it a key"};
}

inline Owner owner_of(Application& application, const CorrelateMessage& message) {
  if (message.instance) return owner_of_instance(application, message.instance);
  if (!message.business_key.empty() || !message.correlation_key.empty() ||
      message.reach == CorrelateMessage::Reach::start_only) {
    return owner_of_start(application, {message.business_key, message.correlation_key,
                                        message.ordering_key, message.message_id});
  }
  if (!message.all) {
    throw Error{ErrorCode::invalid_argument,
                "message '" + message.name +
                    "': expected a business key, correlation key or instance id to find its "
                    "partition by, found none: give one, or send it to all that match"};
  }
  refuse_buffering(message.time_to_live);
  return std::nullopt;
}

inline Owner owner_of(Application& application, const ReceiveEvent& event) {
  if (event.only_here) return owner_of_start(application, {event.ordering_key, event.request_id});
  refuse_buffering(event.time_to_live);
  return std::nullopt;
}

inline Owner owner_of(Application& application, const EvaluateConditions& start) {
  return owner_of_start(application, {start.business_key, start.request_id});
}

template <class Command>
Owner owner_of(Application& application, const Command& command) {
  const auto& first = boost::pfr::get<0>(command);
  using First = std::remove_cvref_t<decltype(first)>;
  if constexpr (is_one_of<Command, StartInstance, SendRecord>) {
    return owner_of_start(application,
                          {command.business_key, command.ordering_key, command.request_id});
  } else if constexpr (requires { typename First::Result; }) {
    return owner_of(application, first);
  } else if constexpr (std::is_same_v<First, InstanceId>) {
    return owner_of_instance(application, first);
  } else if constexpr (is_one_of<First, WaitId, ExecutionId>) {
    return owner_of_instance(application, first.instance);
  } else if constexpr (std::is_same_v<First, InstanceFilter>) {
    // Not by business key: an instance that another called lives with its caller.
    return first.instance ? owner_of_instance(application, first.instance) : std::nullopt;
  } else {
    static_assert(is_one_of<Command, SendSignal, MigrateInstances, FindUndelivered, FindRuns,
                            FindOutboundEvents, CountElements>,
                  "say in routes.hpp which partitions the new command is for");
    return std::nullopt;
  }
}

}  // namespace signalbox::kafka
