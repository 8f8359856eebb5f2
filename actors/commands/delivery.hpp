#pragma once

#include "actors/routing/errand.hpp"
#include "actors/sets/subscription_set.hpp"
#include "model/instance/envelope.hpp"

#include <span>
#include <vector>

// The instance has the last word: between the search and the visit, another step may have closed a
// wait or changed a variable. These run on the instance's actor.

namespace signalbox::actors {

/// Gives the envelope to that wait, if it still matches.
bool deliver(InstanceActor& instance, const model::Envelope& envelope, WaitNumber wait);

/// Gives it to those waits, and appends the ones that took it. If the list is out of date or empty,
/// it goes to the waits that match now, so that an instance which has moved from one wait to the
/// next does not miss a broadcast.
void broadcast(InstanceActor& instance, const model::Envelope& envelope,
               std::span<const WaitNumber> waits, std::vector<WaitId>& taken);

struct BufferedDelivery {
  Hit hit{};
  const model::Envelope* envelope = nullptr;
  bool taken = false;
  Visit visit{};

  void operator()(InstanceActor& instance);
};

}  // namespace signalbox::actors
