#pragma once

#include "actors/runtime/clock.hpp"
#include "actors/runtime/workers.hpp"

#include <signalbox/error.hpp>
#include <signalbox/metrics.hpp>
#include <signalbox/options.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

namespace signalbox::model {
class Catalog;
}

namespace signalbox::actors {

class Errand;
using Errands = std::deque<std::unique_ptr<Errand>>;

/// Where commands enter an engine, from any thread: it counts those in flight, and queues them for
/// the router. It outlives the engine for as long as a job or an executor refers to it.
class Gate {
 public:
  /// What the gate needs of a running engine.
  struct Hooks {
    std::function<void()> wake_router{};
    std::function<bool()> on_scheduler{};  ///< Whether this thread runs the engine's actors.
    std::function<bool()> run_one{};       ///< Only with a seeded scheduler.
  };

  explicit Gate(const Options& options);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  Clock clock;
  Workers callbacks;

  void connect(Hooks hooks);
  /// Queues the errand, or answers it with a refusal. If it is `direct`, this may wait for room.
  void submit(std::unique_ptr<Errand> errand);
  /// Gives up the errand's places in flight.
  void make_room(Errand& errand);
  /// The same, and then answers it.
  void answer(Errand& errand);
  /// Gives up the places of an errand that will never be done, and says what to answer.
  Error abandon(Errand& errand);
  /// Answers an errand that was never admitted.
  void turn_away(std::unique_ptr<Errand> errand, const Error& why);
  /// Whether this thread can wait for the engine without stopping it.
  [[nodiscard]] bool may_block(bool from_handler);
  /// Throws `invalid_state` if not.
  void check_may_block(bool from_handler = true);
  void check_open();
  /// Throws `invalid_state` if the engine is read-only.
  void check_writable() const;

  /// With a seeded scheduler, whoever holds this is the engine's one thread. Else it is no lock.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn();
  /// With a seeded scheduler, runs the engine until `done` or until it is idle.
  void run_until(const std::function<bool()>& done);

  /// For the router: appends what has arrived.
  void collect(Errands& into);
  /// For the router: says whether it may sleep, in which case it will be woken.
  bool let_router_sleep(bool wants_commands);
  /// Makes the router look at its deadlines and at the writer again.
  void nudge();

  /// From now on every command gets this error, apart from the engine's own last ones.
  void shut(const Error& why);
  /// Shuts the gate for a failure that only reopening mends, and logs it. Returns the error.
  Error halt(std::string_view what_failed, const Error& cause);
  /// Counts commands from callbacks and handlers, by which `wait_idle` sees that work goes on.
  [[nodiscard]] std::uint64_t follow_ups() const { return follow_ups_; }

  [[nodiscard]] std::shared_ptr<const model::Catalog> catalog();
  void publish(std::shared_ptr<const model::Catalog> catalog);

  [[nodiscard]] Metrics metrics();
  void publish(const Metrics::Population& population);
  void publish(const Metrics::Commits& commits);
  /// Has the callback thread give the line to the host, if the host wants it.
  void log(LogLevel level, std::string line);

 private:
  using Log = decltype(Options::log);

  [[nodiscard]] bool has_room_for(const Errand& errand) const;
  void wait_for_room(const Errand& errand, std::unique_lock<std::mutex>& lock);
  void wake_router();
  /// Without the gate, which may be gone by the time that a refusal is answered.
  static void call_back(Errand& errand, const std::shared_ptr<const Log>& log);

  const std::size_t limit_;
  const bool hosted_;
  const bool seeded_;
  const bool read_only_;
  const std::shared_ptr<const Log> log_;
  std::recursive_mutex turn_;
  std::mutex mutex_;
  std::condition_variable room_;
  Hooks hooks_;
  Errands inbox_;
  std::optional<Error> shut_;
  bool router_sleeps_ = true;
  bool nudged_ = false;
  std::shared_ptr<const model::Catalog> catalog_;
  Metrics metrics_;
  std::atomic<std::uint64_t> refusals_ = 0;
  std::atomic<std::size_t> starts_ = 0;
  std::atomic<std::size_t> others_ = 0;
  std::atomic<std::size_t> waiting_for_room_ = 0;
  std::atomic<std::uint64_t> follow_ups_ = 0;
};

}  // namespace signalbox::actors
