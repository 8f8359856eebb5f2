#pragma once

#include "model/elements/mapping.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace signalbox::model {

/// An element that waits for an event of the registry.
struct EventSubscriptionSpec {
  Expression key{};
  std::vector<Mapping> correlation{};
  std::vector<Mapping> out{};  ///< For `map_out`, with the event's fields.

  /// Evaluates the key and the correlation values, and waits at the context's scope and element.
  void subscribe(ScopeContext& context, std::uint32_t purpose = 0) const;
};

/// Empty if the element has no `flowable:eventType` extension.
std::optional<EventSubscriptionSpec> read_event_subscription(const xml::Element& element,
                                                             const Reporter& reporter);

/// The start subscription of a start event or case for which `read_event_subscription` found one.
Start read_event_start(const xml::Element& element, ElementIndex index);

/// A task of `flowable:type="send-event"`.
struct SendEventSpec {
  Expression key{};
  Expression channels{};  ///< Absent for the system channel.
  std::vector<Mapping> in{};
  std::optional<EventSubscriptionSpec> reply{};  ///< If it is `triggerable`.

  void send(ScopeContext& context) const;
};

SendEventSpec read_send_event(const xml::Element& element, const Reporter& reporter);

}  // namespace signalbox::model
