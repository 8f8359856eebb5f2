#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace signalbox {

/// An engine's state at about one moment. It may be ahead of the disk: it is for watching, and no
/// decision should rest on it.
struct Metrics {
  /// What there is now.
  struct Population {
    std::size_t deployments = 0;
    std::size_t instances = 0;
    std::size_t subscriptions = 0;  ///< Waits for messages, signals and events.
    std::size_t tasks = 0;
    std::size_t timers = 0;
    std::size_t jobs = 0;
    std::size_t incidents = 0;
    std::size_t buffered = 0;
    std::size_t buffered_bytes = 0;
    std::uint64_t started = 0;    ///< Instances, since the engine was opened.
    std::uint64_t ended = 0;      ///< The same.
    std::uint64_t unmatched = 0;  ///< Messages and events, since the store was made.
  };

  /// Since the engine was opened.
  struct Commits {
    static constexpr std::array<std::chrono::microseconds, 9> bounds{
        std::chrono::microseconds{250}, std::chrono::microseconds{500},
        std::chrono::milliseconds{1},   std::chrono::microseconds{2500},
        std::chrono::milliseconds{5},   std::chrono::milliseconds{10},
        std::chrono::milliseconds{50},  std::chrono::milliseconds{250},
        std::chrono::seconds{1}};

    std::uint64_t count = 0;
    std::chrono::microseconds time{};  ///< Of all together.
    std::chrono::microseconds longest{};
    /// How many took no longer than each of the `bounds`.
    std::array<std::uint64_t, bounds.size()> within{};
    std::uint64_t store_bytes = 0;
  };

  Population population{};
  Commits commits{};

  std::uint64_t commands = 0;    ///< Admitted since the engine was opened.
  std::uint64_t refusals = 0;    ///< Of those, the ones that were answered with an error.
  std::uint64_t overloaded = 0;  ///< Not admitted, for want of room.
  std::size_t in_flight = 0;     ///< What counts against `Options::max_in_flight`.
  std::size_t queued = 0;        ///< Commands that the router has yet to collect.
  std::size_t callbacks = 0;     ///< Batches of answers that wait for the callback thread.
  std::string stopped{};         ///< Why every command is refused: closed, or a failed write.
};

}  // namespace signalbox
