#pragma once

#include "plan.hpp"

#include <signalbox/simulation/summary.hpp>

// Notes on what can be simulated, but may not be what was meant.

namespace signalbox::simulation {

void note_doubts(Plan& plan);
/// After a whole replication. `had_job` is by role.
void note_what_had_no_effect(const Plan& plan, const std::vector<bool>& had_job, Summary& summary);

}  // namespace signalbox::simulation
