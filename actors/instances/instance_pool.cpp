#include "actors/instances/instance_pool.hpp"

#include "actors/routing/context.hpp"

namespace signalbox::actors {
namespace {

constexpr std::size_t most_kept_bytes = std::size_t{16} << 20U;
constexpr std::size_t turns_at_once = 48;
constexpr std::size_t most_free_actors = 256;

}  // namespace

void InstancePool::add(Visit& visit, Errand& errand) {
  visit.errand = &errand;
  visits_.push_back(&visit);
}

void InstancePool::begin_turns(std::vector<const Mailbox*>& mailboxes) {
  const auto& environment = environment_.emplace(model::Environment{
      .catalog = context_.catalog(),
      .functions = context_.options.functions,
      .zone = context_.zone,
      .new_instance_id = [&journal = context_.journal] { return journal.new_instance_id(); },
      .now = context_.now,
      .records_passages = context_.options.history == History::activities,
      .steering = context_.options.steering.get()});
  for (; has_visits() && visited_.size() < turns_at_once; ++next_visit_) {
    Visit* visit = visits_[next_visit_];
    const auto seat = wake(visit->instance);
    if (seat->list != &visited_) move(seat, visited_);
    seat->actor.visits.push_back(visit);
  }
  if (!has_visits()) {
    visits_.clear();
    next_visit_ = 0;
  }
  for (Seat& seat : visited_) {
    seat.actor.set_environment(environment);
    mailboxes.push_back(&seat.mailbox);
  }
}

void InstancePool::end_turns(const std::function<void(InstanceActor&)>& gather) {
  while (!visited_.empty()) {
    const auto seat = visited_.begin();
    gather(seat->actor);
    end_turn(seat);
  }
}

void InstancePool::end_turn(Seats::iterator seat) {
  InstanceActor& actor = seat->actor;
  Report& report = actor.report;
  const std::uint64_t group = context_.journal.group;
  if (!report.writes.empty() && actor.is_stored_by_deltas()) {
    seat->written_in = group;
    fresh_.remove(actor.id());
  } else if (!report.writes.empty()) {
    seat->written_in = 0;
    fresh_.add(actor.id(), actor.stored_bytes() == 0 ? "" : persistence::saved_row(report.writes),
               group);
  }
  report.stepped = false;
  report.writes.clear();
  report.effects.clear();
  report.events.clear();
  report.history_expires = never;
  if (seat->written_in > committed_) {
    move(seat, uncommitted_);
  } else {
    retire(seat);
  }
}

void InstancePool::let_sleep(std::uint64_t committed_group) {
  committed_ = committed_group;
  fresh_.forget_up_to(committed_);
  while (!uncommitted_.empty() && uncommitted_.front().written_in <= committed_) {
    retire(uncommitted_.begin());
  }
}

InstancePool::Seats::iterator InstancePool::wake(InstanceId id) {
  const auto [known, fresh] = awake_.try_emplace(id);
  if (!fresh) return known->second;
  if (free_.empty()) {
    Seat& seat = free_.emplace_back(context_);
    seat.mailbox = stage_.spawn(seat.actor);
    seat.list = &free_;
  }
  const auto seat = std::prev(free_.end());
  seat->actor.wake_as(id, fresh_.find(id));
  seat->written_in = 0;
  known->second = seat;
  return seat;
}

void InstancePool::move(Seats::iterator seat, Seats& to) {
  kept_bytes_ -= std::exchange(seat->kept_bytes, 0);
  to.splice(to.end(), *std::exchange(seat->list, &to), seat);
}

void InstancePool::retire(Seats::iterator seat) {
  // In place, commands come one at a time and mostly for a few hundred instances: keep those too.
  constexpr std::size_t share_in_place = most_kept_bytes / 256;
  std::size_t bytes = seat->actor.stored_bytes();
  if (bytes > 0 && stage_.in_place()) bytes = std::max(bytes, share_in_place);
  if (bytes < large_bytes) {
    sleep(seat);
    return;
  }
  move(seat, kept_);
  seat->kept_bytes = bytes;
  kept_bytes_ += bytes;
  constexpr std::size_t always_kept = 4;
  while (kept_bytes_ > most_kept_bytes && kept_.size() > always_kept) sleep(kept_.begin());
}

void InstancePool::sleep(Seats::iterator seat) {
  awake_.erase(seat->actor.id());
  seat->actor.fall_asleep();
  move(seat, free_);
  if (free_.size() > most_free_actors) free_.pop_front();
}

}  // namespace signalbox::actors
