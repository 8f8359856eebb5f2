#pragma once

#include <signalbox/engine.hpp>

#include <cstddef>
#include <string>

/// Plays the customers, clerks and other systems around the sample models.
class Traffic {
 public:
  /// Deploys the samples, and serves their jobs.
  explicit Traffic(signalbox::Engine& engine);

  /// Starts this many orders, which then wait to be packed.
  void add_orders(int count);
  /// Something arrives, and the oldest of each backlog is dealt with.
  void step();

 private:
  void arrive();
  void work();
  void settle(const signalbox::Wait& wait);
  [[nodiscard]] bool every(int steps) const { return step_ % steps == 0; }

  signalbox::Engine& engine_;
  int step_ = 0;
  int orders_ = 0;
};
