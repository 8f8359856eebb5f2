#pragma once

#include "actors/instances/views.hpp"
#include "model/instance/envelope.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace signalbox::actors {

/// Why the envelope does not reach this instance, if it comes near enough for that to be of use.
std::optional<NearMiss> mismatch(const Subject& subject, const model::Envelope& envelope);

/// JSON, cut short for a message.
std::string shown(const Value& value);

}  // namespace signalbox::actors
