#include "workforce.hpp"

namespace signalbox::simulation {

Workforce::Workforce(World& world)
    : world_{world}, order_{world.seed, "order"}, queues_(world.plan.roles.size()) {
  for (const Crew& crew : world.plan.crews) {
    Team& team = teams_.emplace_back(Team{&crew, Series{world.now}});
    for (std::uint32_t seat = 0; seat < crew.staff->amount; ++seat) {
      team.idle.push_back({crew.hours.next_work(world.now), seat});
    }
  }
}

/// A crew that has to be on duty, and is not, looks at the queues again when its shift begins.
bool Workforce::can_take_work(std::size_t crew) {
  Team& team = teams_[crew];
  if (team.idle.empty()) return false;
  if (world_.plan.given.allocation == Allocation::longest_idle) return true;
  const TimePoint shift = team.crew->hours.next_work(world_.now);
  if (shift > world_.now && !std::exchange(team.expects_shift, true)) {
    world_.agenda.add(shift, Agenda::Kind::shift, crew);
  }
  return shift == world_.now;
}

void Workforce::request(WaitId id, Pending& task) {
  task.enabled = world_.now;
  task.stage = Pending::Stage::queued;
  requested_.emplace_back(id, task.stamp);
}

void Workforce::dispatch() {
  for (std::size_t at = 0; at < requested_.size(); ++at) {
    const std::size_t rest = requested_.size() - at;
    if (rest > 1) std::swap(requested_[at], requested_[at + (order_() % rest)]);
    const auto [id, stamp] = requested_[at];
    if (Pending* task = world_.find(id, stamp)) place(id, *task);
  }
  requested_.clear();
}

void Workforce::place(WaitId id, Pending& task) {
  if (task.role == nullptr) return assign(id, task, nobody);
  const std::vector<std::size_t>& crews = task.role->crews;
  std::size_t best = nobody;
  for (std::size_t at = 0; at < crews.size(); ++at) {
    if (crews[at] == nobody) return assign(id, task, at);
    // One whose shift begins just now has older tasks to serve first.
    if (!can_take_work(crews[at]) || teams_[crews[at]].expects_shift) continue;
    const TimePoint since = teams_[crews[at]].idle.front().since;
    if (best == nobody || since < teams_[crews[best]].idle.front().since) best = at;
  }
  if (best != nobody) return assign(id, task, best);
  queues_[task.role->index].push({task.owner->priority, ++turns_, task.stamp, id});
}

void Workforce::assign(WaitId id, Pending& task, std::size_t performer) {
  task.stage = Pending::Stage::assigned;
  task.start = world_.now;
  task.crew = nobody;
  Duration work{};
  if (performer != nobody) {
    work = task.slot->dice.durations.time(task.role->work->performers[performer].duration);
    task.crew = task.role->crews[performer];
  }
  TimePoint end = task.start + work;
  if (task.crew != nobody) {
    Team& team = teams_[task.crew];
    task.seat = team.idle.front().seat;
    team.idle.pop_front();
    task.start = team.crew->hours.next_work(world_.now);
    end = team.crew->hours.after(task.start, work);
  }
  world_.agenda.add(end, Agenda::Kind::finish, task.stamp, id);
}

void Workforce::account(Pending& task, TimePoint now) {
  const bool assigned = std::exchange(task.stage, Pending::Stage::idle) == Pending::Stage::assigned;
  const bool begun = assigned && task.start <= now;
  const TimePoint served = begun ? task.start : now;
  if (served > task.enabled) {
    lengths_.try_emplace(task.role->index, world_.plan.start)
        .first->second.add(task.enabled, served, 1);
  }
  task.owner->waiting += served - task.enabled;
  if (!begun) return;
  Duration worked = now - task.start;
  if (task.crew != nobody) {
    Team& team = teams_[task.crew];
    worked = team.crew->hours.working_time(task.start, now);
    team.busy.add(task.start, now, 1, &team.crew->hours);
    team.worked += worked;
    ++team.tasks;
    const double cost = team.crew->staff->cost_per_hour * (worked / Seconds{std::chrono::hours{1}});
    task.slot->cost += cost;
    task.owner->cost += cost;
  }
  task.slot->waiting.add(served - task.enabled);
  task.slot->working.add(worked);
  task.owner->working += worked;
}

void Workforce::release(std::size_t crew, std::uint32_t seat) {
  if (crew == nobody) return;
  teams_[crew].idle.push_back({world_.now, seat});
  serve(crew);
}

void Workforce::begin_shift(std::size_t crew) {
  teams_[crew].expects_shift = false;
  serve(crew);
}

void Workforce::serve(std::size_t crew) {
  while (can_take_work(crew)) {
    Queue* first = nullptr;
    for (const std::size_t role : teams_[crew].crew->roles) {
      Queue& queue = queues_[role];
      if (!queue.empty() && (first == nullptr || queue.top() < first->top())) first = &queue;
    }
    if (first == nullptr) return;
    const Ticket ticket = first->top();
    first->pop();
    Pending* task = world_.find(ticket.wait, ticket.stamp);
    if (task == nullptr) continue;
    const std::vector<std::size_t>& crews = task->role->crews;
    assign(ticket.wait, *task,
           static_cast<std::size_t>(std::ranges::find(crews, crew) - crews.begin()));
  }
}

const Label* Workforce::name_of(const Pending& task) {
  if (task.crew == nobody) return nullptr;
  Team& team = teams_[task.crew];
  const auto [label, fresh] = team.names.try_emplace(task.seat);
  if (fresh) {
    const bool several = team.crew->staff->amount > 1;
    label->second = Label{team.crew->name + (several ? '_' + std::to_string(task.seat) : "")};
  }
  return &label->second;
}

}  // namespace signalbox::simulation
