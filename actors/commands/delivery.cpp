#include "actors/commands/delivery.hpp"

#include "actors/instances/instance_actor.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

bool passes_filters(InstanceActor& instance, const model::Envelope& envelope,
                    const model::OpenWait& wait) {
  const model::Definition& definition = *instance.version().definition;
  if (envelope.kind == WaitKind::event) {
    return wait.key.empty() || has_all(wait_terms(wait, definition), envelope_terms(envelope));
  }
  if (envelope.kind == WaitKind::signal) {
    const auto* signal = std::get_if<model::SignalDetails>(&wait.details);
    return envelope.instance || signal == nullptr || !signal->confined;
  }
  if (!envelope.correlation_key.empty() && envelope.correlation_key != wait.key) return false;
  // The business key never changes, so the set's word on it stands.
  return (envelope.filters.empty() && envelope.local_filters.empty() &&
          envelope.version_tag.empty()) ||
         has_all(envelope_terms(envelope), wait_terms(wait, definition),
                 instance_terms(instance.state(), definition));
}

bool matches(InstanceActor& instance, const model::Envelope& envelope, WaitNumber number) {
  const model::OpenWait* wait = instance.running() ? instance.state().find(number) : nullptr;
  return wait != nullptr && wait->kind == envelope.kind && wait->name == envelope.name &&
         passes_filters(instance, envelope, *wait);
}

void announce_if_open(InstanceActor& instance, WaitNumber number) {
  if (!instance.running()) return;
  if (const model::OpenWait* wait = instance.state().find(number)) instance.announce_again(*wait);
}

void occur(InstanceActor& instance, const model::Envelope& envelope, WaitNumber wait) {
  instance.apply(model::Occur{wait, envelope.variables, envelope.local_variables});
}

}  // namespace

bool deliver(InstanceActor& instance, const model::Envelope& envelope, WaitNumber wait) {
  if (!matches(instance, envelope, wait)) {
    announce_if_open(instance, wait);
    return false;
  }
  occur(instance, envelope, wait);
  return true;
}

void broadcast(InstanceActor& instance, const model::Envelope& envelope,
               std::span<const WaitNumber> waits, std::vector<WaitId>& taken) {
  if (!instance.running()) return;
  const auto fits = [&](WaitNumber number) { return matches(instance, envelope, number); };
  std::vector<WaitNumber> current;
  if (waits.empty() || !std::ranges::all_of(waits, fits)) {
    for (const model::OpenWait& wait : instance.state().waits()) {
      if (fits(wait.number)) current.push_back(wait.number);
    }
    waits = current;
  }
  for (const WaitNumber number : waits) {
    // One delivery can close the waits after it, but what it sets does not unmatch them.
    const model::OpenWait* wait = instance.running() ? instance.state().find(number) : nullptr;
    if (wait == nullptr || wait->kind != envelope.kind) continue;
    occur(instance, envelope, number);
    taken.push_back({instance.id(), number});
  }
}

void BufferedDelivery::operator()(InstanceActor& instance) {
  taken = deliver(instance, *envelope, hit.wait.number);
  if (taken) announce_if_open(instance, hit.wait.number);
}

}  // namespace signalbox::actors
