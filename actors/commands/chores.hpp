#pragma once

#include "actors/runtime/gate.hpp"

#include <cstdint>

namespace signalbox::actors {

struct Context;

/// Does a slice of the work that time has made due: timers, jobs, outbound events, expiry and
/// sweeping. Returns the errands for what needs an instance or a commit.
Errands due_chores(Context& context, std::uint64_t committed_group);

}  // namespace signalbox::actors
