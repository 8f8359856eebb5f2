#include "actors/routing/context.hpp"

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
    if (state.header.state == InstanceState::running) {
      const auto& definition = *context.catalog().version(state.header.definition).definition;
      announcer.announce_all({state, definition, {}, notices});
      context.pass_on(notices);
      for (SubscriptionSet& set : context.sets) set.update();
    }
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
      journal{reader},
      deployments{reader, journal},
      start_timers{reader, journal, catalog()},
      jobs{gate->callbacks},
      buffer{reader, journal, sets, options.max_buffered},
      receipts{store, journal},
      retention{reader, journal, receipts},
      start_subscriptions{reader, journal},
      runs{reader, journal, options.max_buffered},
      outbound{journal} {
  gate->publish(deployments.catalog());
  index_instances(*this, reader);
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
  return std::min(
      {timers.next(), start_timers.next(), jobs.next(), buffer.next(), outbound.next()});
}

}  // namespace signalbox::actors
