#include "actors/commands/perform.hpp"
#include "actors/commands/survey.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <set>

// Locking jobs for workers outside the process.

namespace signalbox::actors {
namespace {

using Topic = LockJobs::Topic;

void check_lock(const std::string& worker, Duration lock_for) {
  if (worker.empty() || lock_for <= Duration::zero()) {
    throw Error{ErrorCode::invalid_argument, "expected a worker, and a lock duration above 0"};
  }
}

Variables variables_for(const Topic& topic, const model::OpenWait& job) {
  Variables chosen;
  const auto take = [&](const Variables& from) {
    if (!topic.variables) {
      for (const auto& [name, value] : from) chosen.emplace(name, value);
      return;
    }
    for (const std::string& name : *topic.variables) {
      if (const Value* value = from.if_contains(name)) chosen.emplace(name, *value);
    }
  };
  take(std::get<model::JobDetails>(job.details).transients);
  for (const model::Scope* scope = job.scope; scope != nullptr; scope = scope->parent) {
    take(scope->variables);
    if (topic.local_variables) break;
  }
  return chosen;
}

/// How far a fetch has come among the ready jobs of one topic.
struct Progress {
  const Topic* topic = nullptr;
  std::optional<Jobs::Rank> after{};
  std::set<Jobs::Ready> passed_over{};

  /// Whether only a look at its instance can tell if a job passes.
  [[nodiscard]] bool needs_look() const {
    return !topic->in.variables_equal.empty() || topic->in.suspended == true;
  }
};

/// A look at a job, which copies it if its instance passes the topic's filter.
struct Pick {
  Progress* from = nullptr;
  Jobs::Ready ready{};
  std::optional<LockedJob> copy{};

  void operator()(InstanceActor& instance) {
    const model::OpenWait& wait = instance.wait(ready.job().number, {WaitKind::job});
    const Subject subject{instance.state(), instance.version()};
    if (!passes(from->topic->in, subject)) return;
    const model::Definition& definition = *subject.version.definition;
    copy = {job_view(subject, wait), definition.key, definition.version_tag,
            variables_for(*from->topic, wait)};
  }
};

/// One `LockJobs`. A job that is sure to pass is locked as it is picked, so that fetches which run
/// together share the jobs out. Any other stays free for them until it has passed.
class Fetch {
 public:
  Fetch(Context& context, const LockJobs& command) : context_{context}, command_{command} {
    for (const Topic& topic : command.topics) topics_.push_back({&topic});
    // The topics take turns to go first.
    const auto first = topics_.empty() ? 0 : context.journal.group % topics_.size();
    std::ranges::rotate(topics_, topics_.begin() + static_cast<std::ptrdiff_t>(first));
  }

  std::vector<LockedJob> locked;

  std::vector<Pick> pick() {
    constexpr std::size_t slice = 256;
    const std::size_t wanted = std::min(command_.limit - locked.size(), slice);
    looks_ = std::clamp(looks_ * 2, wanted, slice);
    std::vector<Pick> picks;
    for (Progress& progress : topics_) {
      const std::size_t first = picks.size();
      pick_from(progress, progress.needs_look() ? looks_ : wanted, picks);
      if (progress.needs_look()) continue;
      for (const Pick& one : std::span{picks}.subspan(first)) lock(one);
    }
    return picks;
  }

  /// In the round of the looks. Another visit or fetch of that round may have taken a job away.
  void settle(std::vector<Pick>& picks) {
    for (Pick& one : picks) {
      if (!one.from->needs_look()) keep(one);
    }
    for (Pick& one : picks) {
      if (!one.from->needs_look()) continue;
      if (!one.copy) one.from->passed_over.insert(one.ready);
      if (!one.copy || locked.size() == command_.limit) continue;
      if (!context_.jobs.is_ready(one.ready.job())) continue;
      lock(one);
      keep(one);
    }
  }

  void start_over() {
    for (Progress& progress : topics_) progress.after.reset();
  }

 private:
  void pick_from(Progress& progress, std::size_t most, std::vector<Pick>& picks) const {
    const InstanceFilter& in = progress.topic->in;
    const bool any_version =
        !in.kind && !in.definition && in.definition_key.empty() && in.version_tag.empty();
    const auto versions =
        any_version ? std::vector<DefinitionId>{} : versions_in(context_.catalog(), in);
    const auto keyed = in.business_key.empty()
                           ? Directory::Ids{}
                           : context_.directory.with_business_key(in.business_key);
    context_.jobs.for_each_ready(progress.topic->name, progress.after, [&](const Jobs::Ready& one) {
      if (picks.size() >= most) return false;
      progress.after = one.rank;
      const InstanceId instance = one.job().instance;
      if ((any_version || std::ranges::count(versions, one.definition) > 0) &&
          (in.business_key.empty() || std::ranges::binary_search(keyed, instance)) &&
          (!in.instance || in.instance == instance) && !progress.passed_over.contains(one)) {
        picks.push_back({&progress, one});
      }
      return true;
    });
  }

  void lock(const Pick& one) {
    context_.jobs.lock(one.ready.job(),
                       {command_.worker, later(context_.now, one.from->topic->lock_for)});
  }

  void keep(Pick& one) {
    const auto lock = context_.jobs.locks().find(one.ready.job());
    if (!one.copy || lock == context_.jobs.locks().end()) return;
    if (lock->second.worker != command_.worker) return;
    one.copy->worker = command_.worker;
    one.copy->locked_until = lock->second.until;
    locked.push_back(std::move(*one.copy));
  }

  Context& context_;
  const LockJobs& command_;
  std::vector<Progress> topics_;
  std::size_t looks_ = 0;  ///< How many jobs a round looks at. It grows while too few pass.
};

}  // namespace

Routine<std::vector<LockedJob>> perform(Context& context, Errand& errand, LockJobs& command) {
  std::vector<Lobby::Subject> names;
  for (const Topic& topic : command.topics) {
    check_lock(command.worker, topic.lock_for);
    names.emplace_back(topic.name);
  }
  std::optional<Lobby::Ticket> ticket;
  if (command.wait > Duration::zero()) {
    ticket.emplace(context.lobby, errand, std::move(names), later(context.now, command.wait));
  }
  Fetch fetch{context, command};
  while (fetch.locked.size() < command.limit) {
    std::vector<Pick> picks = fetch.pick();
    if (picks.empty()) {
      if (!fetch.locked.empty() || !ticket || ticket->expired) break;
      co_await ticket->wait();
      fetch.start_over();
      continue;
    }
    std::vector<Visit> visits;
    visits.reserve(picks.size());
    for (Pick& one : picks) visits.emplace_back(one.ready.job().instance, one);
    const std::span<Visit> all{visits};
    co_await errand.visit(all);
    fetch.settle(picks);
  }
  co_return std::move(fetch.locked);
}

Routine<> perform(Context& context, Errand& errand, LockJob& command) {
  check_lock(command.worker, command.lock_for);
  auto look = [&](InstanceActor& instance) { instance.wait(command.job.number, {WaitKind::job}); };
  co_await errand.visit(command.job.instance, look);
  const auto refuse = [&](std::string_view found) {
    return refusal(ErrorCode::invalid_state, "expected that worker '{}' can {} job {}, found {}",
                   command.worker, command.extend ? "extend its lock on" : "lock", command.job,
                   found);
  };
  if (!context.jobs.can_lock(command.job)) throw refuse("it suspended, or with a handler");
  const auto lock = context.jobs.locks().find(command.job);
  const bool held = lock != context.jobs.locks().end() && lock->second.until > context.now;
  if (held && lock->second.worker != command.worker) {
    throw refuse(fmt::format("that '{}' has it", lock->second.worker));
  }
  if (!held && command.extend) throw refuse("no lock, or one that has expired");
  context.jobs.lock(command.job, {command.worker, later(context.now, command.lock_for)});
  co_return Done{};
}

}  // namespace signalbox::actors
