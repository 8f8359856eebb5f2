#include "observer.hpp"

#include <algorithm>

namespace signalbox::simulation {
namespace {

using Kind = Agenda::Kind;

bool is_subscription(WaitKind kind) {
  return kind == WaitKind::message || kind == WaitKind::signal || kind == WaitKind::event;
}

/// Stands for what the outline does not show: the process itself, or a flow with listeners.
const Part unseen_part;

/// Null if no one repairs it, or if the job is sure to fail for ever, so that the run would not
/// end.
const Distribution* repair_of(const Role& role, const World& world) {
  const Distribution* repair = nullptr;
  for (const JobFailure* one : role.failures) {
    if (!is_in_force(*one, world)) continue;
    if (one->probability == 1 && !one->until) return nullptr;
    if (repair == nullptr && one->repair) repair = &*one->repair;
  }
  return repair;
}

}  // namespace

bool is_in_force(const JobFailure& failure, const World& world) {
  const Seconds time = world.now - world.plan.start;
  return time >= failure.from && (!failure.until || time < *failure.until);
}

Member& Observer::member_at(const Place& place) {
  Member& member = world_.members.at(place.instance);
  if (member.version->definition.id != place.definition) {
    member.version->running.add(std::exchange(member.since, world_.now), world_.now, 1);
    member.version = &world_.versions.at(place.definition);
    member.visits.clear();
  }
  return member;
}

Slot& Observer::slot_at(const Place& place, Version& version) {
  if (place.index >= version.by_index.size()) version.by_index.resize(place.index + 1);
  Slot*& known = version.by_index[place.index];
  if (known != nullptr) return *known;
  const auto [entry, fresh] = version.slots.try_emplace(std::string{place.element});
  Slot& slot = *(known = &entry->second);
  if (!fresh) return slot;
  const Part* part = version.outline->find(place.element);
  slot.part = part != nullptr ? part : &unseen_part;
  const auto role = world_.plan.role_of.find(place.element);
  if (role != world_.plan.role_of.end()) slot.role = &world_.plan.roles[role->second];
  slot.label = Label{slot.part->name.empty() ? place.element : slot.part->name};
  const std::string name = version.title() + ' ' + entry->first;
  slot.dice = {{world_.seed, "durations", name},
               {world_.seed, "branches", name},
               {world_.seed, "attributes", name},
               {world_.seed, "failures", name}};
  return slot;
}

Variables Observer::attributes_of(Slot& slot, Case& owner) {
  Variables set;
  if (slot.role == nullptr) return set;
  for (const Attribute* one : slot.role->sets) {
    set[one->name] = world_.draw(*one, owner, slot.dice.attributes);
  }
  return set;
}

void Observer::count_visit(const Place& place, Member& member, const Slot& slot) {
  if (place.index >= member.visits.size()) {
    member.visits.resize(std::max(member.version->by_index.size(), member.visits.size() * 2));
  }
  if (++member.visits[place.index] > world_.plan.given.execution_limit) {
    note_loop(place.instance, member, slot);
  }
}

void Observer::note_loop(InstanceId id, Member& member, const Slot& slot) {
  if (member.loops_at != nullptr) return;
  member.loops_at = &slot;
  looping.push_back(id);
}

void Observer::choose(const Place& fork, std::span<Branch> branches) {
  Member& member = member_at(fork);
  Slot& slot = slot_at(fork, *member.version);
  if (!slot.odds) {
    slot.odds.emplace(world_.plan, *member.version->outline, *slot.part, slot.role, branches);
  }
  const auto facts = [this, &fork](std::string_view name) {
    const Value* known = world_.attribute(member_at(fork).owner.get(), name);
    return known != nullptr ? known : fork.variable(name);
  };
  slot.odds->choose(branches, facts, slot.dice.branches);
}

bool Observer::holds(const Place& task) {
  const Role* role = slot_at(task).role;
  return role != nullptr &&
         (role->work != nullptr || !role->sets.empty() || !role->sends_when_reached.empty());
}

TimePoint Observer::reschedule(const Place& timer, TimePoint due) {
  Slot& slot = slot_at(timer);
  if (slot.role == nullptr || slot.role->delay == nullptr) return due;
  const EventDelay& event = *slot.role->delay;
  if (!slot.dice.branches.happens(event.probability)) return due;
  return world_.now + slot.dice.durations.time(event.delay);
}

CasePointer Observer::case_for(const Origin& origin) {
  const auto caller = world_.members.find(origin.caller);
  if (caller != world_.members.end()) return caller->second.owner;
  if (cause && !cause->closed && origin.kind != WaitKind::timer) return cause;
  CasePointer fresh = cases_.make(world_.now);
  fresh->counts = cause && origin.kind != WaitKind::timer ? cause->counts : !arrivals_over;
  return fresh;
}

void Observer::started(const Place& root, const Origin& origin) {
  if (origin.kind) post_.hear_start(*origin.kind, origin.name);
  CasePointer owner = case_for(origin);
  cases_.admit(*owner);
  if (!owner->first) {
    owner->first = root.instance;
    owner->began = world_.now;
  }
  ++owner->instances;
  Version& version = world_.versions.at(root.definition);
  version.started += owner->counts ? 1 : 0;
  world_.last_move = world_.now;
  const bool endless = !origin.caller && ++owner->starts > world_.plan.given.execution_limit;
  Member& member =
      world_.members[root.instance] = {std::move(owner), &version, world_.now, world_.now};
  if (endless) note_loop(root.instance, member, slot_at(root, version));
  occupy(root.instance, 0);
}

void Observer::occurred(const Place& /*place*/, const Waiting& wait, const Variables& variables,
                        const Variables& /*local*/) {
  const auto found = world_.waits.find(wait.id);
  if (found == world_.waits.end() || wait.kind == WaitKind::sending) return;
  Pending& pending = found->second;
  if (wait.kind != WaitKind::enabled) pending.slot->duration.add(world_.now - pending.opened);
  if (wait.id != triggered && is_subscription(wait.kind)) {
    post_.hear_delivery(wait.kind, wait.name, variables, *pending.owner);
  }
}

/// A task's attributes come with its completion instead, since its line in the log has them too.
Variables Observer::supply(const Place& /*place*/, const Waiting& wait) {
  const bool is_event = wait.kind != WaitKind::task && wait.kind != WaitKind::job &&
                        wait.kind != WaitKind::enabled && wait.kind != WaitKind::sending;
  const auto found = is_event ? world_.waits.find(wait.id) : world_.waits.end();
  if (found == world_.waits.end()) return {};
  return attributes_of(*found->second.slot, *found->second.owner);
}

void Observer::took(const Place& from, std::size_t branch, std::string_view flow) {
  Member& member = member_at(from);
  Slot& slot = slot_at(from, *member.version);
  const bool one_of_many = slot.part->type == "exclusiveGateway";
  if (branch == 0 || one_of_many) count_visit(from, member, slot);
  // A loop that never waits has to be stopped from inside its step.
  if (member.loops_at != nullptr) {
    throw Error{ErrorCode::limit_exceeded, "the simulation has given this instance up"};
  }
  if (branch >= slot.flows.size()) slot.flows.resize(branch + 1);
  if (slot.flows[branch].second++ == 0) slot.flows[branch].first = flow;
}

void Observer::left(const Place& place, bool completed) {
  Member& member = member_at(place);
  Slot& slot = slot_at(place, *member.version);
  ++(completed ? slot.completed : slot.interrupted);
  world_.last_move = world_.now;
  steps += member.owner->counts ? 1 : 0;
  if (!completed) return;
  const bool takes_no_flow = slot.part->loops || (slot.part->aside && slot.part->out.empty());
  if (takes_no_flow) count_visit(place, member, slot);
  if (slot.role == nullptr) return;
  for (const std::size_t stream : slot.role->sends_when_left) {
    post_.write(stream, member.owner, world_.now);
  }
}

void Observer::occupy(InstanceId id, int change) {
  Member& member = world_.members.at(id);
  member.occupations += change;
  if (member.occupations == 0 && member.version->definition.kind == DefinitionKind::case_model) {
    idle_cases.push_back(id);
  }
}

void Observer::set_expected(WaitId id, Pending& wait, bool is_expected) {
  if (std::exchange(wait.expected, is_expected) == is_expected) return;
  const int change = is_expected ? 1 : -1;
  if (wait.owner->counts) expected += change;
  occupy(id.instance, change);
}

/// A callee will end it, or a recurring stream may.
bool Observer::ends_by_itself(WaitKind kind) const {
  if (!is_subscription(kind)) return kind == WaitKind::child || kind == WaitKind::call;
  return std::ranges::any_of(world_.plan.given.streams,
                             [kind](const Stream& one) { return one.kind == kind && one.every; });
}

bool Observer::arrange_end(const Waiting& wait, Pending& pending) {
  Slot& slot = *pending.slot;
  const auto plan = [&](TimePoint at, Kind kind) {
    world_.agenda.add(std::max(at, world_.now), kind, pending.stamp, wait.id);
    return true;
  };
  switch (wait.kind) {
    case WaitKind::timer:
      set_instant_timer = set_instant_timer || *wait.due <= world_.now;
      return plan(*wait.due, Kind::timer);
    case WaitKind::job:
    case WaitKind::task:
      if (slot.role != nullptr && slot.role->work != nullptr) pending.role = slot.role;
      if (wait.kind == WaitKind::job && wait.due > world_.now) return plan(*wait.due, Kind::retry);
      workforce_.request(wait.id, pending);
      return true;
    case WaitKind::incident: {
      if (slot.role == nullptr || wait.failures == 0) return false;
      const Distribution* repair = repair_of(*slot.role, world_);
      return repair != nullptr && plan(world_.now + slot.dice.failures.time(*repair), Kind::repair);
    }
    case WaitKind::child:
    case WaitKind::call:
    case WaitKind::sending: return false;
    default: break;
  }
  const EventDelay* event = slot.role != nullptr ? slot.role->delay : nullptr;
  if (event == nullptr) return wait.kind == WaitKind::enabled && plan(world_.now, Kind::trigger);
  return slot.dice.branches.happens(event->probability) &&
         plan(world_.now + slot.dice.durations.time(event->delay), Kind::trigger);
}

void Observer::track(const Place& place, const Waiting& wait, TimePoint opened) {
  Member& member = member_at(place);
  Pending& pending = world_.waits[wait.id] = {
      &slot_of_wait(place), member.owner.get(), wait.kind, opened, ++stamps_, wait.failures};
  set_expected(wait.id, pending, arrange_end(wait, pending));
  if (ends_by_itself(wait.kind)) occupy(place.instance, 1);
  if (is_subscription(wait.kind)) post_.hear_wait(*member.owner, wait.name, 1);
}

void Observer::opened(const Place& place, const Waiting& wait) {
  track(place, wait, world_.now);
  const Role* role = slot_of_wait(place).role;
  if (role == nullptr || wait.kind == WaitKind::incident || wait.kind == WaitKind::enabled ||
      wait.kind == WaitKind::sending) {
    return;
  }
  for (const std::size_t stream : role->sends_when_reached) {
    post_.write(stream, member_at(place).owner, world_.now);
  }
}

void Observer::closed(const Place& place, const Waiting& wait) {
  const auto found = world_.waits.find(wait.id);
  if (found == world_.waits.end()) return;
  Pending pending = found->second;
  world_.waits.erase(found);
  world_.last_move = world_.now;
  set_expected(wait.id, pending, false);
  occupy(place.instance, ends_by_itself(pending.kind) ? -1 : 0);
  if (is_subscription(pending.kind)) post_.hear_wait(*pending.owner, wait.name, -1);
  if (pending.stage == Pending::Stage::idle) return;
  const bool assigned = pending.stage == Pending::Stage::assigned;
  workforce_.account(pending, world_.now);
  if (assigned) workforce_.release(pending.crew, pending.seat);
}

void Observer::changed(const Place& place, const Waiting& wait) {
  const auto found = world_.waits.find(wait.id);
  if (found == world_.waits.end()) return;
  Pending& pending = found->second;
  if (wait.kind == pending.kind && wait.failures == pending.failures &&
      wait.kind != WaitKind::timer) {
    pending.slot = &slot_of_wait(place);  // It has moved to another version.
    return;
  }
  const TimePoint opened = wait.kind == WaitKind::timer ? world_.now : pending.opened;
  closed(place, wait);
  track(place, wait, opened);
}

void Observer::threw(const Place& root, WaitKind kind, std::string_view name) {
  cause = member_at(root).owner;
  if (is_subscription(kind)) post_.hear_throw(kind, name, *cause);
}

void Observer::ended(const Place& root, InstanceState outcome) {
  Member& member = member_at(root);
  Case& owner = *member.owner;
  Version& version = *member.version;
  version.running.add(member.since, world_.now, 1);
  if (owner.counts && member.loops_at == nullptr) {
    version.completed += outcome == InstanceState::completed ? 1 : 0;
    version.cycle_times.add(world_.now - member.started);
  }
  if (root.instance == owner.first) owner.cancelled = outcome == InstanceState::cancelled;
  --owner.instances;
  world_.last_move = world_.now;
  world_.touched.push_back(std::move(member.owner));
  world_.members.erase(root.instance);
}

}  // namespace signalbox::simulation
