#pragma once

#include "world.hpp"

#include <signalbox/executor.hpp>

namespace signalbox::simulation {

/// Deploys the bundle, and lets the world know its versions. Says which they are.
std::string deploy(const Bundle& bundle, World& world, const Executor& engine);

/// Does an entry of the timeline, all but its route, and says what it has done.
std::string make_change(std::size_t entry, World& world, const Executor& engine);

}  // namespace signalbox::simulation
