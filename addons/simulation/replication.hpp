#pragma once

#include "logs.hpp"
#include "plan.hpp"

#include <signalbox/simulation/summary.hpp>

#include <atomic>

namespace signalbox::simulation {

/// What the replications share with the thread that waits for them.
struct Control {
  std::atomic<bool> stop = false;
  std::atomic<std::uint64_t> finished = 0;
};

/// One run on an engine of its own.
Summary replicate(const Plan& plan, std::uint64_t seed, Logs logs, Control& control);

/// The means of several, with their margins. The charts are those of the first.
Summary combine(const std::vector<Summary>& replications);

}  // namespace signalbox::simulation
