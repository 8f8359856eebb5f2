#pragma once

#include "plan.hpp"

#include <set>
#include <string>

// Ids in the parameters. One that names nothing is refused with those that it could have named.

namespace signalbox::simulation {

using Names = std::set<std::string, std::less<>>;
using Fits = bool (*)(const Part&);

/// "a, b, c", or only the first few.
std::string some_of(const Names& names);
void check_among(const Names& names, const std::string& name, std::string_view what,
                 const Spot& at);
void add_once(Names& names, const std::string& name, const Spot& at);

/// The role of an element that fits, added to the plan if it is new. Another call may move it.
Role& role_for(Plan& plan, const std::string& id, Fits fits, std::string_view what, const Spot& at);
/// The version of the fork's gateway, which must exist, that has all its flows.
const Part& forking_part(const Plan& plan, const Fork& fork, const Spot& at);

}  // namespace signalbox::simulation
