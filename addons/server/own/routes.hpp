#pragma once

#include "routing/route.hpp"

// Signalbox's own API: each route is one of the engine's commands, with plain JSON variables.

namespace signalbox::server::own {

void add_model_routes(Router& router);
void add_instance_routes(Router& router);
void add_correlation_routes(Router& router);

}  // namespace signalbox::server::own
