#pragma once

#include "field.hpp"

#include <string>
#include <vector>

namespace signalbox::simulation {

/// Finds all in a parameter file that would not be read. Prosimos passes over what it does not
/// know, so within its sections that gives a note. Anywhere else it is refused.
std::vector<std::string> check_members(const Field& root);

}  // namespace signalbox::simulation
