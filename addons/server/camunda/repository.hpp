#pragma once

#include "routing/call.hpp"

namespace signalbox::server::camunda {

/// Finds the version with the `{id}` in the path, or the latest with its `{key}`.
FindDefinitions definition_in_path(const Call& call);
/// What to call it if there is none.
std::string definition_described(const Call& call);

}  // namespace signalbox::server::camunda
