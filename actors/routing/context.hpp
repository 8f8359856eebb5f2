#pragma once

#include "actors/books/buffer.hpp"
#include "actors/books/census.hpp"
#include "actors/books/deployments.hpp"
#include "actors/books/directory.hpp"
#include "actors/books/jobs.hpp"
#include "actors/books/lookups.hpp"
#include "actors/books/outbound.hpp"
#include "actors/books/receipts.hpp"
#include "actors/books/runs.hpp"
#include "actors/books/sources.hpp"
#include "actors/books/start_subscriptions.hpp"
#include "actors/books/timers.hpp"
#include "actors/instances/announcer.hpp"
#include "actors/routing/errand.hpp"
#include "actors/routing/journal.hpp"
#include "actors/routing/lobby.hpp"
#include "actors/runtime/gate.hpp"
#include "actors/runtime/writer.hpp"
#include "actors/sets/subscription_set.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <memory>

namespace signalbox::actors {

/// What errands work with. It belongs to the router's actor. Other actors read parts of it while
/// the router waits for them.
struct Context {
  /// Reads the store, and rebuilds every index from it.
  Context(const Options& engine_options, std::shared_ptr<Gate> engine_gate,
          const persistence::Store& engine_store, Workers& handler_threads,
          persistence::Reader& reader);

  [[nodiscard]] const model::Catalog& catalog() const { return *deployments.catalog(); }
  /// Passes an instance's notices on to the sets, the timers and the jobs, and clears them.
  void pass_on(Notices& notices);
  /// Notes that a consequence will create an instance.
  void expect_birth(const persistence::OutboxRecord& consequence);
  /// When the router must next look at the books, if nothing else happens. Sweeping is not urgent,
  /// and is left out.
  [[nodiscard]] TimePoint next_deadline() const;
  [[nodiscard]] Metrics::Population population() const;

  const Options& options;
  const std::shared_ptr<Gate> gate;
  const persistence::Store& store;
  Workers& handlers;
  const model::Zone zone;
  TimePoint now;

  Journal journal;
  Sets sets;
  Deployments deployments;
  Directory directory;
  Census census;
  Lookups lookups;
  Lobby lobby;
  Timers timers;
  StartTimers start_timers;
  Jobs jobs;
  Buffer buffer;
  Receipts receipts;
  Retention retention;
  StartSubscriptions start_subscriptions;
  Runs runs;
  Outbound outbound;
  Sources sources;
  std::shared_ptr<const Listeners> listeners;

  /// The keys of the messages that start an instance in this round.
  boost::unordered_flat_set<std::uint64_t> starting;
  /// Callees whose start is still in an outbox.
  boost::unordered_flat_set<InstanceId> unborn;
  std::size_t recovered = 0;  ///< The instances that were there at opening.
  bool retired = false;
};

}  // namespace signalbox::actors
