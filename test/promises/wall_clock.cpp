#include "wall_clock.hpp"

#include <dlfcn.h>

#include <atomic>
#include <ctime>

namespace {

/// Since 1970. Zero leaves the clock alone.
std::atomic<std::int64_t> milliseconds = 0;

}  // namespace

// The program's own definition comes before the C library's, for every library in it.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto original =
      reinterpret_cast<decltype(&clock_gettime)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  const std::int64_t now = milliseconds;
  if (clock != CLOCK_REALTIME || now == 0) return original(clock, time);
  *time = {.tv_sec = now / 1000, .tv_nsec = now % 1000 * 1'000'000};
  return 0;
}

namespace signalbox::test {

WallClock::WallClock(TimePoint time) {
  milliseconds = time.time_since_epoch().count();
}

WallClock::~WallClock() {
  milliseconds = 0;
}

void WallClock::move(Duration by) {
  milliseconds += by.count();
}

}  // namespace signalbox::test
