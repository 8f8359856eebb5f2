#pragma once

#include "actors/routing/errand.hpp"

#include <span>
#include <vector>

namespace signalbox::actors {

/// Has each act visit its `target()`, all in one round. Returns the visits in the same order, each
/// with what its act threw.
template <class Act>
Routine<std::vector<Visit>> visit_each(Errand& errand, std::vector<Act>& acts) {
  std::vector<Visit> visits;
  visits.reserve(acts.size());
  for (Act& act : acts) visits.emplace_back(act.target(), act);
  const std::span<Visit> all{visits};
  co_await errand.visit(all);
  co_return visits;
}

}  // namespace signalbox::actors
