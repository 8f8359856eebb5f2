#pragma once

#include "model/events/registry.hpp"
#include "model/instance/trigger.hpp"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace signalbox::model {

/// A message for whoever waits with that key. The thrower's `sending` wait learns how it went.
struct ThrowMessage {
  WaitId sending{};
  std::string name{};
  std::string business_key{};
  std::string correlation_key{};
  Variables variables{};
};

struct ThrowSignal {
  std::string name{};
  Variables variables{};
  std::string business_key{};  ///< Of the instances that it starts.
  InstanceId confined_to{};
};

/// An event for the engine's own subscriptions, as Flowable's system channel carries it.
struct ThrowEvent {
  std::string key{};
  Variables payload{};
};

/// An event for an outbound channel.
struct Publish {
  std::string channel{};
  std::string event{};
  Variables payload{};
  WireEvent wire{};
};

/// A record for the run of a signal ID.
struct CallSignalId {
  std::string signal_id{};
  InstanceId callee{};
  Variables variables{};
  Caller caller{};
};

/// A trigger for another instance: the start of a callee, its cancellation, or its result.
struct Tell {
  InstanceId instance{};
  Trigger trigger{};
};

/// What a step sets off outside its instance. Stores keep the index: add new kinds at the end.
using Effect = std::variant<ThrowMessage, ThrowSignal, ThrowEvent, Publish, CallSignalId, Tell>;

/// An element's line in the history of its instance.
struct Passage {
  enum class Kind : std::uint8_t { entered, completed, cancelled };

  Kind kind = Kind::entered;
  ElementIndex element = 0;
  ScopeNumber scope{};  ///< Pairs an entry with its exit; nothing for an element left at once.
};

/// What comes out of a step, beside the changes that the state records itself.
struct Effects {
  std::vector<Effect> sent{};
  std::vector<Passage> passages{};
};

}  // namespace signalbox::model
