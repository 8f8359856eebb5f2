#pragma once

#include <signalbox/time.hpp>

namespace signalbox::test {

/// While one exists, the wall clock of the whole program stands still, and moves only by hand.
/// Unlike `Options::manual_clock`, it can move while commands are under way, and backwards.
class WallClock {
 public:
  explicit WallClock(TimePoint time);
  WallClock(const WallClock&) = delete;
  WallClock& operator=(const WallClock&) = delete;
  ~WallClock();

  static void move(Duration by);
};

}  // namespace signalbox::test
