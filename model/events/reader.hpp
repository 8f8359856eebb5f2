#pragma once

#include "model/events/registry.hpp"

#include <signalbox/check.hpp>

#include <optional>

namespace signalbox::model {

// Each returns nothing if it has added a problem to the report.

std::optional<EventDefinition> read_event(const Resource& resource, CheckReport& report);
std::optional<ChannelDefinition> read_channel(const Resource& resource, CheckReport& report);

}  // namespace signalbox::model
