#pragma once

#include <signalbox/simulation/parameters.hpp>

#include <string>

namespace signalbox::simulation {

/// Unless `start_time` is empty it replaces the file's, so the file's dates count from it.
Parameters read_parameters(const Resource& file, const std::string& start_time);

}  // namespace signalbox::simulation
