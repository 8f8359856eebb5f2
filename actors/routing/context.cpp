#include "actors/routing/context.hpp"

#include "actors/routing/partition.hpp"
#include "persistence/snapshot.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

void index_instances(Context& context, persistence::Reader& reader) {
  model::State state;
  Announcer announcer;
  Notices notices;
  persistence::scan_instances(reader, {}, persistence::Detail::scalars, state, [&](const auto&) {
    Listing listing;
    context.directory.update(listing, state.header);
    tally_all(state, 1, notices.tallies);
    if (state.header.state == InstanceState::running) {
      const auto& definition = *context.catalog().version(state.header.definition).definition;
      announcer.announce_all({state, definition, {}, notices});
    }
    if (context.options.read_only) {
      notices.timers.clear();
      notices.jobs.clear();
    }
    context.pass_on(notices);
    for (SubscriptionSet& set : context.sets) set.update();
    return true;
  });
}

}  // namespace

Context::Context(const Options& engine_options, std::shared_ptr<Gate> engine_gate,
                 const persistence::Store& engine_store, Workers& handler_threads,
                 persistence::Reader& reader)
    : options{engine_options},
      gate{std::move(engine_gate)},
      store{engine_store},
      handlers{handler_threads},
      zone{model::zone_named(options.time_zone)},
      now{gate->clock.now()},
      journal{reader, partition_of(reader, options)},
      deployments{reader, journal},
      lobby{options.max_in_flight},
      start_timers{reader, journal, catalog()},
      jobs{gate->callbacks, journal, lobby},
      buffer{reader, journal, sets, options},
      receipts{store, journal},
      retention{reader, journal, receipts},
      start_subscriptions{reader, journal},
      runs{reader, journal, options},
      outbound{journal},
      sources{reader, journal} {
  claim_partition(reader, options, journal);
  gate->publish(deployments.catalog());
  index_instances(*this, reader);
  recovered = directory.size();
  jobs.restore_locks(reader);
  // Each group leaves no buffered message beside a wait that could take it, so none is matched now.
  buffer.offer_all();
}

void Context::pass_on(Notices& notices) {
  for (WaitChange& change : notices.waits) {
    auto& tray = sets[change.address.set].trays.changes;
    if (tray.empty()) tray.reserve(notices.waits.size());
    tray.push_back(std::move(change));
  }
  for (const TimerChange& change : notices.timers) timers.apply(change);
  for (const JobChange& change : notices.jobs) jobs.apply(change);
  census.apply(notices.tallies);
  notices.tallies.clear();
  notices.waits.clear();
  notices.timers.clear();
  notices.jobs.clear();
}

void Context::expect_birth(const persistence::OutboxRecord& consequence) {
  const auto* tell = std::get_if<model::Tell>(std::get_if<model::Effect>(&consequence.what));
  const auto* begin = tell != nullptr ? std::get_if<model::Begin>(&tell->trigger) : nullptr;
  if (begin == nullptr) return;
  if (begin->caller.wait.instance) unborn.insert(tell->instance);
  if (!begin->unique_key.empty()) directory.reserve(begin->unique_key);
}

TimePoint Context::next_deadline() const {
  if (options.read_only) return never;
  return std::min({timers.next(), start_timers.next(), jobs.next(), buffer.next(), outbound.next(),
                   lobby.next()});
}

Metrics::Population Context::population() const {
  return {.deployments = catalog().bundles().size(),
          .instances = directory.size(),
          .subscriptions = census.total(WaitKind::message) + census.total(WaitKind::signal) +
                           census.total(WaitKind::event),
          .tasks = census.total(WaitKind::task),
          .timers = census.total(WaitKind::timer),
          .jobs = census.total(WaitKind::job),
          .incidents = census.total(WaitKind::incident),
          .buffered = buffer.size(),
          .buffered_bytes = buffer.bytes(),
          .started = directory.size() + directory.ended() - recovered,
          .ended = directory.ended(),
          .unmatched = buffer.logged()};
}

}  // namespace signalbox::actors
