#pragma once

#include "cases.hpp"
#include "workforce.hpp"

namespace signalbox::simulation {

/// Fills in the cases, models, resources and charts of a replication that is over.
void add_figures(Summary& summary, const World& world, const Cases& cases,
                 const Workforce& workforce);

}  // namespace signalbox::simulation
