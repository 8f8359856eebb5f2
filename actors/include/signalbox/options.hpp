#pragma once

#include <signalbox/value.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace signalbox {

/// What is kept of an instance once it has ended.
enum class History : std::uint8_t {
  none,
  instances,   ///< Its state, times and variables.
  activities,  ///< Also when it entered and left each element.
};

/// A host's own actor system; see `on_actor_system` in <signalbox/mailbox.hpp>.
struct HostSystem;
/// A host's say in how models run; see <signalbox/steering.hpp>.
struct Steering;

enum class LogLevel : std::uint8_t { info, warning, error };

std::string_view to_string(LogLevel level);

/// An engine's share of an application that runs on several. A store keeps its `index` and `count`
/// for good, and its instance ids leave `index` when divided by `count`.
///
/// What its models throw for other partitions enters the outbound `partition_channel`. Of a signal,
/// an event, or a message to all that has no key, each partition expects to get a copy, and starts
/// only the instances that it owns. So it is with timer starts.
struct Partition {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  /// The partition of a key. It is called on the engine's threads, and must not throw.
  std::function<std::uint32_t(std::string_view key)> owner_of{};
};

/// How an engine is opened. Only `store` is needed.
struct Options {
  /// The folder of the store, which is created if need be. Required, unless `throwaway`.
  std::filesystem::path store{};
  History history = History::instances;
  /// For models with no `historyTimeToLive`. Unset, their history is kept for ever.
  std::optional<Duration> history_time_to_live{};
  /// Whether each version tag keeps the start subscriptions of its newest version.
  bool keep_start_subscriptions = true;
  /// The IANA zone of cron timers and of dates with no offset.
  std::string time_zone = "UTC";
  /// Functions for expressions, by `name`, `prefix:name` or `bean.method`. They run inside steps on
  /// any thread: they must be quick and must not call the engine. What they throw is an incident.
  std::map<std::string, std::function<Value(std::span<const Value>)>, std::less<>> functions{};

  /// Beyond this, a blocking call waits and an asynchronous one gets `overloaded`. While starts
  /// fill it, other commands still have a quarter as much to themselves. A command counts once more
  /// for each 64 KiB that it carries.
  std::size_t max_in_flight = 16'384;
  /// Beyond this, a message or event that would be buffered gets `limit_exceeded`.
  std::size_t max_buffered = 1'000'000;
  /// The same for their keys and variables together. Both also bound the records of paused runs.
  std::size_t max_buffered_bytes = std::size_t{1} << 30U;
  /// How long message ids and request ids are remembered.
  Duration id_window = std::chrono::hours{24};
  /// Threads that run actors. More than one pays only if steps are heavy, as with slow `functions`.
  unsigned actor_threads = 1;
  /// Threads that run job handlers and outbound transports. They start as they are needed.
  unsigned handler_threads = 16;
  /// Unset, the engine has one of its own.
  std::shared_ptr<HostSystem> actor_system{};
  /// Hears of openings, deployments and their warnings, incidents, and faults that no caller learns
  /// of. It runs as a callback does. Lines are dropped while `max_in_flight` of them wait for it.
  std::function<void(LogLevel, std::string_view line)> log{};
  /// Answers queries on the store as it was at opening, even if another engine writes it. Nothing
  /// runs, and every other command gets `invalid_state`.
  bool read_only = false;
  std::optional<Partition> partition{};

  /// For tests and simulations: a store that is never synced and vanishes with the engine.
  bool throwaway = false;
  /// The clock stands at this time, and moves only with `Engine::advance`.
  std::optional<TimePoint> manual_clock{};
  /// The engine starts no thread. Actors, commits, callbacks and handlers run inside blocking calls
  /// and `wait_idle()`, one at a time, in an order that the seed decides.
  std::optional<std::uint64_t> scheduler_seed{};
  std::shared_ptr<Steering> steering{};
};

}  // namespace signalbox
