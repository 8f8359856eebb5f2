#include "actors/routing/router.hpp"

#include "actors/commands/chores.hpp"
#include "actors/commands/delivery.hpp"
#include "actors/routing/errand_of.hpp"
#include "actors/routing/partition.hpp"

#include <algorithm>
#include <iterator>

namespace signalbox::actors {
namespace {

using Awaits = Errand::Awaits;

/// A small group lets the writer start while the router goes on.
constexpr std::size_t commands_per_group = 512;
/// Enough for most commands to finish, so that their outboxes are never stored.
constexpr int rounds_per_group = 8;
/// Chores wait while this many errands are unfinished.
constexpr std::size_t busy = 32'768;
/// The router waits for the writer when this many instances have writes that are not durable.
constexpr std::size_t most_uncommitted_instances = 8192;

}  // namespace

Router::Router(Context& context, Stage& stage, Writer& writer, persistence::Reader& reader)
    : context_{context},
      stage_{stage},
      writer_{writer},
      instances_{context, stage},
      alarm_{[&gate = *context.gate] { gate.nudge(); }} {
  for (std::size_t set = 0; set < set_count; ++set) {
    set_mailboxes_.at(set) = stage.spawn(context.sets.at(set));
  }
  if (context.options.read_only) return;
  std::uint64_t serial = 0;
  persistence::for_each<persistence::OutboxRecord>(reader, [&](auto key, auto record) {
    if (std::exchange(serial, key.first) != key.first) {
      arrived_.push_back(make_errand({}, [](Context&, Errand&) { return Done{}; }));
    }
    context.expect_birth(record);
    arrived_.back()->outbox.restore(key, std::move(record));
  });
}

void Router::proceed() {
  if (paused_) {
    std::exchange(paused_, {}).resume();
  } else {
    running_ = run();
  }
}

Routine<> Router::run() {
  try {
    co_return co_await serve();
  } catch (...) {
    context_.gate->halt("a command", current_error());
  }
  co_return co_await wait_for_closing();
}

/// An errand that is dropped refuses its caller.
Routine<> Router::wait_for_closing() {
  group_ = {};
  active_.clear();
  context_.lobby.close();
  context_.lobby.take_due(context_.now);
  while (true) {
    context_.gate->collect(arrived_);
    for (; !arrived_.empty(); arrived_.pop_front()) {
      if (arrived_.front()->admission.closes) arrived_.front()->start(context_);
    }
    if (context_.retired) co_return Done{};
    co_await sleep_if(context_.gate->let_router_sleep(true));
  }
}

Routine<> Router::serve() {
  for (auto& recovered : std::exchange(arrived_, {})) enter(std::move(recovered));
  while (!context_.retired) {
    instances_.let_sleep(writer_.committed());
    if (far_ahead_of_writer()) {
      co_await wait_for_writer();
      continue;
    }
    admit();
    for (int rounds = 0; rounds < rounds_per_group && has_work(); ++rounds) co_await round();
    while (is_group_held()) co_await round();
    seal();
    if (context_.retired) break;
    co_await rest();
  }
  co_return Done{};
}

Routine<> Router::round() {
  if (any_set(&SubscriptionSet::has_searches)) {
    co_await cue_sets(Cue::match, &SubscriptionSet::has_searches);
    resume(Awaits::search, Awaits::search);
  }
  while (instances_.has_visits()) {
    co_await cue_instances();
    gather_reports();
  }
  // Buffered messages reach new waits within the round, so that no later message overtakes them.
  while (any_set(&SubscriptionSet::has_updates)) {
    co_await cue_sets(Cue::update, &SubscriptionSet::has_updates);
    if (any_set(&SubscriptionSet::has_hits)) co_await deliver_buffered();
  }
  if (!context_.starting.empty()) context_.starting.clear();
  context_.now = context_.gate->clock.now();
  resume(Awaits::visits, Awaits::round);
  co_return Done{};
}

Routine<> Router::deliver_buffered() {
  std::vector<BufferedDelivery> deliveries;
  for (SubscriptionSet& set : context_.sets) {
    for (const Hit& hit : set.trays.hits) {
      deliveries.push_back({hit, &context_.buffer.envelope(hit.buffered)});
    }
    set.trays.hits.clear();
  }
  std::ranges::sort(deliveries, {}, [](const auto& one) { return one.hit.buffered; });
  for (BufferedDelivery& one : deliveries) {
    one.visit = {one.hit.wait.instance, one, one.hit.cause.depth};
    instances_.add(one.visit, *one.hit.cause.errand);
  }
  while (instances_.has_visits()) {
    co_await cue_instances();
    gather_reports();
  }
  for (const BufferedDelivery& one : deliveries) {
    if (one.taken) {
      context_.buffer.remove(one.hit.buffered);
    } else {
      // An instance that cannot be read would be found again at once: keep it for the next wait.
      context_.buffer.offer(one.hit.buffered, one.visit.refusal ? Cause{} : one.hit.cause);
    }
  }
  co_return Done{};
}

Router::Pause Router::cue(Cue cue) {
  stage_.cue(cued_, cue);
  cued_.clear();
  return {{}, stage_.in_place() ? nullptr : this};
}

Router::Pause Router::cue_sets(Cue cue, bool (SubscriptionSet::*has_work)() const) {
  for (std::size_t at = 0; at < set_count; ++at) {
    SubscriptionSet& set = context_.sets.at(at);
    set.trays.now = context_.now;
    if ((set.*has_work)()) cued_.push_back(&set_mailboxes_.at(at));
  }
  return this->cue(cue);
}

Router::Pause Router::cue_instances() {
  instances_.begin_turns(cued_);
  return cue(Cue::take_turn);
}

/// Sleeps if there is nothing to do, and else lets other actors have the thread for a moment.
Router::Pause Router::rest() {
  if (context_.retention.sweeping()) writer_.nudge_after_commit();
  const TimePoint next = does_chores() ? std::min(context_.next_deadline(),
                                                  context_.retention.next(writer_.committed()))
                                       : never;
  const bool must_clear_lobby = writer_.failed() && !context_.lobby.empty();
  const bool idle = !has_work() && arrived_.empty() && next > context_.now && !must_clear_lobby;
  if (idle && !context_.gate->clock.manual() && !context_.options.scheduler_seed) alarm_.set(next);
  return sleep_if(idle && context_.gate->let_router_sleep(true));
}

Router::Pause Router::wait_for_writer() {
  writer_.nudge_after_commit();
  instances_.let_sleep(writer_.committed());
  return sleep_if(far_ahead_of_writer() && context_.gate->let_router_sleep(false));
}

Router::Pause Router::sleep_if(bool sleeps) {
  if (!sleeps) stage_.wake_router();
  return {{}, this};
}

void Router::admit() {
  context_.now = context_.gate->clock.now();
  if (!holding_back_ && unfinished_ < busy && does_chores()) {
    for (auto& chore : due_chores(context_, writer_.committed())) enter(std::move(chore));
  }
  if (writer_.failed()) context_.lobby.close();
  if (!holding_back_ || active_.empty()) recall_from_lobby();
  if (holding_back_ && !active_.empty()) return;
  holding_back_ = false;

  context_.gate->collect(arrived_);
  // The clock must not be older than a command: its caller may have just moved it.
  context_.now = context_.gate->clock.now();
  for (std::size_t count = 0; count < commands_per_group && !arrived_.empty(); ++count) {
    holding_back_ = arrived_.front()->admission.exclusive;
    if (holding_back_ && !active_.empty()) return;
    prefetch_ahead(arrived_, 0);
    auto errand = std::move(arrived_.front());
    arrived_.pop_front();
    enter(std::move(errand));
    if (holding_back_) {
      holding_back_ = !active_.empty();
      return;
    }
  }
}

void Router::recall_from_lobby() {
  for (auto& errand : context_.lobby.take_due(context_.now)) {
    ++unfinished_;
    errand->resume();
    activate(std::move(errand));
  }
}

void Router::enter(std::unique_ptr<Errand> errand) {
  ++unfinished_;
  errand = lanes_.enter(std::move(errand));
  if (!errand) return;
  errand->start(context_);
  activate(std::move(errand));
}

void Router::activate(std::unique_ptr<Errand> errand) {
  errand = place(std::move(errand));
  if (errand) active_.push_back(std::move(errand));
}

void Router::resume(Awaits one, Awaits other) {
  for (auto& errand : active_) {
    if (errand->awaits() != one && errand->awaits() != other) continue;
    if (errand->awaits() == Awaits::search && errand->pending_search().put_off) continue;
    errand->resume();
    errand = place(std::move(errand));
  }
  std::erase(active_, nullptr);
}

/// Files what the errand waits for. If it is done, its answer joins the group and the next in its
/// lane starts. Returns the errand that stays active, if any.
std::unique_ptr<Errand> Router::place(std::unique_ptr<Errand> errand) {
  while (errand) {
    switch (errand->awaits()) {
      case Awaits::search: {
        Search& search = errand->pending_search();
        context_.sets.at(search.address.set).trays.searches.push_back(&search);
        return errand;
      }
      case Awaits::visits:
        for (Visit& visit : errand->pending_visits()) instances_.add(visit, *errand);
        return errand;
      case Awaits::round: return errand;
      case Awaits::nothing:
      case Awaits::store:
      case Awaits::lobby: break;
    }
    --unfinished_;
    auto next = lanes_.leave(*errand);
    auto left = std::exchange(errand, std::move(next));
    if (left->awaits() == Awaits::lobby) {
      left->admission.lane = 0;
      context_.gate->make_room(*left);
      context_.lobby.seat(std::move(left));
    } else {
      group_.errands.push_back(std::move(left));
    }
    if (errand) errand->start(context_);
  }
  return nullptr;
}

void Router::gather_reports() {
  instances_.end_turns([this](InstanceActor& instance) {
    Report& report = instance.report;
    context_.journal.batch.append(report.writes);
    if (report.stepped) context_.directory.update(instance.listing, instance.header());
    if (report.stepped && !context_.lookups.empty()) {
      const model::Catalog& catalog = context_.catalog();
      const Subject subject{instance.last_state(), catalog.version(instance.header().definition)};
      context_.lookups.note_step(subject, report.notices.tallies, catalog);
    }
    context_.pass_on(report.notices);
    context_.retention.note(report.history_expires);
    for (auto& [cause, effect] : report.effects) {
      const std::uint32_t depth = depth_of(effect, cause.depth);
      persistence::OutboxRecord consequence{std::move(effect), depth};
      if (context_.options.partition && forward(context_, consequence, cause.errand->outbox))
        continue;
      context_.expect_birth(consequence);
      cause.errand->outbox.push_back(std::move(consequence));
    }
    std::ranges::move(report.events, std::back_inserter(group_.events));
  });
}

void Router::seal() {
  if (may_put_off_commit()) {
    send_group(false);
    return;
  }
  for (const auto& errand : active_) {
    if (errand->outbox.empty()) continue;
    errand->outbox.save(context_.journal);
    errand->take_effect();
  }
  context_.sources.save();
  if (!context_.options.read_only) context_.journal.save_counters(context_.retired);
  send_group(!context_.journal.batch.empty() ||
             context_.retention.waits_for(context_.journal.group));
}

void Router::send_group(bool with_writes) {
  if (!with_writes && group_.errands.empty() && group_.events.empty()) return;
  Journal& journal = context_.journal;
  context_.gate->publish(context_.population());
  group_.batch = writer_.spare_batch();
  if (with_writes) {
    std::swap(group_.batch, journal.batch);
    ++journal.group;
  }
  group_.number = journal.group - 1;
  group_.listeners = context_.listeners;
  writer_.submit(std::exchange(group_, {}));
}

bool Router::is_group_held() const {
  return std::ranges::any_of(active_, [](const auto& errand) { return errand->holds_group; });
}

/// No crash can take back the answers of a throwaway store. So where no seed asks for commits in
/// between, its writes gather until something reads the store.
bool Router::may_put_off_commit() const {
  constexpr std::size_t most_changes = 4096;
  constexpr std::size_t most_bytes = std::size_t{1} << 20U;
  const Journal& journal = context_.journal;
  return stage_.in_place() && context_.options.throwaway && !context_.retired &&
         journal.batch.changes().size() < most_changes && journal.batch.bytes() < most_bytes &&
         !context_.retention.waits_for(journal.group) &&
         std::ranges::none_of(
             group_.errands, [](const auto& errand) { return errand->awaits() == Awaits::store; });
}

bool Router::any_set(bool (SubscriptionSet::*has_work)() const) const {
  return std::ranges::any_of(context_.sets, has_work);
}

bool Router::has_work() const {
  return !active_.empty() || any_set(&SubscriptionSet::has_updates);
}

bool Router::does_chores() const {
  return !writer_.failed() && !context_.options.read_only;
}

bool Router::far_ahead_of_writer() const {
  return instances_.uncommitted() > most_uncommitted_instances && !writer_.failed();
}

}  // namespace signalbox::actors
