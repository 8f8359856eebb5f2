#pragma once

#include "actors/routing/errand.hpp"
#include "actors/routing/lanes.hpp"
#include "actors/sets/wait_index.hpp"
#include "model/deployment/reading.hpp"
#include "model/instance/envelope.hpp"

#include <signalbox/commands.hpp>

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

// What is done to a command on its caller's thread, before the router sees it: checking, parsing
// and choosing its lane. Each of these throws `Error` to refuse.

namespace signalbox::actors {

class Gate;

/// A message, signal or event, with the rules of its delivery.
struct Correlation {
  explicit Correlation(model::Envelope content);

  model::Envelope envelope;
  Search search;
  CorrelateMessage::Reach reach = CorrelateMessage::Reach::waits_or_start;
  bool all;
  std::optional<Duration> time_to_live;
  std::optional<persistence::Key> request;
  /// For an instance that it starts, if that is not the envelope's.
  std::string start_business_key;
  /// Every partition gets it, and only one may start each instance.
  bool goes_everywhere;
};

struct Explaining {
  Correlation correlation;
};

struct Relayed {
  persistence::OutboxRecord thrown;
};

struct ReadDeploy {
  Deploy command;
  model::Reading reading;
};

template <class Work>
struct Prepared {
  Work work;
  Admission admission;
};

/// Types the fields, and picks out the correlation values.
Correlation event_correlation(const model::EventDefinition& event, const Variables& payload,
                              const Variables& headers);

Prepared<Correlation> prepare(Gate& gate, CorrelateMessage&& command);
Prepared<Correlation> prepare(Gate& gate, SendSignal&& command);
Prepared<Correlation> prepare(Gate& gate, ReceiveEvent&& command);
Prepared<ReadDeploy> prepare(Gate& gate, Deploy&& command);
Prepared<Relayed> prepare(Gate& gate, RelayThrow&& command);
Prepared<SendRecordAndWait> prepare(Gate& gate, SendRecordAndWait&& command);

template <class Command>
Prepared<Explaining> prepare(Gate& gate, Explain<Command>&& explain) {
  auto prepared = prepare(gate, std::move(explain.command));
  return {{std::move(prepared.work)}, prepared.admission};
}

/// The instance that a command is for, if it names one.
template <class Command>
InstanceId target_of(const Command& command) {
  if constexpr (requires { command.in; }) {
    return command.in.instance;
  } else if constexpr (requires { command.instance; }) {
    return command.instance;
  } else if constexpr (requires { command.wait.instance; }) {
    return command.wait.instance;
  } else if constexpr (requires { command.task; }) {
    return command.task.instance;
  } else if constexpr (requires { command.job; }) {
    return command.job.instance;
  } else if constexpr (requires { command.incident; }) {
    return command.incident.instance;
  } else if constexpr (requires { command.timer; }) {
    return command.timer.instance;
  } else if constexpr (requires { command.execution; }) {
    return command.execution.instance;
  } else if constexpr (requires { command.item; }) {
    return command.item.instance;
  } else {
    return {};
  }
}

template <class Command>
std::uint64_t lane_for(const Command& command) {
  if constexpr (requires { command.ordering_key; }) {
    if (!command.ordering_key.empty()) return lane_of(command.ordering_key);
  }
  if constexpr (requires { command.in; }) {
    if (!command.in.business_key.empty()) return lane_of(command.in.business_key);
  } else if constexpr (requires { command.business_key; }) {
    if (!command.business_key.empty()) return lane_of(command.business_key);
  }
  if constexpr (requires { command.correlation_key; }) {
    if (!command.correlation_key.empty()) return lane_of(command.correlation_key);
  }
  return lane_of(target_of(command));
}

template <class T, class... Listed>
inline constexpr bool is_one_of = (std::is_same_v<T, Listed> || ...);

void check_arguments(const AssignTask& command);
void check_arguments(const MigrateSubscriptions& command);
void check_arguments(const DeleteSubscriptions& command);

template <class Command>
Prepared<Command> prepare(Gate& /*gate*/, Command&& command) {
  if constexpr (requires { check_arguments(command); }) check_arguments(command);
  const Admission admission{.lane = lane_for(command),
                            .load = is_one_of<Command, StartInstance, SendRecord>
                                        ? Admission::Load::start
                                        : Admission::Load::other,
                            .exclusive = is_one_of<Command, Undeploy, ControlRun>};
  return {std::forward<Command>(command), admission};
}

}  // namespace signalbox::actors
