#include "actors/commands/job_variables.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/survey.hpp"
#include "actors/commands/type_notes.hpp"
#include "actors/commands/visit_each.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "model/limits.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <atomic>
#include <set>

// Locking jobs for workers outside the process.

namespace signalbox::actors {
namespace {

using Topic = LockJobs::Topic;

/// A fetch takes no further job once those that it has carry this much in variables.
constexpr std::size_t most_bytes = std::size_t{32} << 20U;

void check_lock(const std::string& worker, Duration lock_for) {
  if (worker.empty() || lock_for <= Duration::zero()) {
    throw Error{ErrorCode::invalid_argument, "expected a worker, and a lock duration above 0"};
  }
}

Variables variables_for(const Topic& topic, const model::OpenWait& job) {
  Variables chosen;
  for_each_layer(job, [&](const Variables& layer, const model::Scope* scope) {
    if (topic.variables) {
      for (const std::string& name : *topic.variables) {
        if (const Value* value = layer.if_contains(name)) chosen.emplace(name, *value);
      }
    } else {
      for (const auto& [name, value] : layer) chosen.emplace(name, value);
    }
    return scope == nullptr || !topic.local_variables;
  });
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
  std::atomic<std::size_t>* bytes = nullptr;  ///< Of all the copies of its fetch.
  std::optional<LockedJob> copy{};
  bool too_much = false;  ///< The fetch had no room for a copy.

  [[nodiscard]] InstanceId target() const { return ready.job().instance; }
  void operator()(InstanceActor& instance) {
    const model::OpenWait& wait = instance.wait(ready.job().number, {WaitKind::job});
    const Subject subject{instance.state(), instance.version()};
    if (!passes(from->topic->in, subject)) return;
    too_much = *bytes >= most_bytes;
    if (too_much) return;
    const model::Definition& definition = *subject.version.definition;
    copy = {job_view(subject, wait), definition.key, definition.version_tag,
            variables_for(*from->topic, wait)};
    *bytes += model::size_of(copy->variables);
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

  [[nodiscard]] bool is_full() const {
    return locked.size() >= command_.limit || (!locked.empty() && bytes_ >= most_bytes);
  }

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
      if (!one.from->needs_look() || one.too_much) continue;
      if (!one.copy) one.from->passed_over.insert(one.ready);
      if (!one.copy || locked.size() == command_.limit) continue;
      if (!context_.jobs.is_ready(one.ready.job())) continue;
      lock(one);
      keep(one);
    }
    // Copies that came to nothing take no room, nor the turn of the jobs after them.
    if (locked.empty() && bytes_.exchange(0) >= most_bytes) start_over();
  }

  void start_over() {
    for (Progress& progress : topics_) progress.after.reset();
  }

 private:
  void pick_from(Progress& progress, std::size_t most, std::vector<Pick>& picks) {
    const InstanceFilter& in = progress.topic->in;
    const bool any_version = !names_a_definition(in);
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
        picks.push_back({&progress, one, &bytes_});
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
    if (lock == context_.jobs.locks().end() || lock->second.worker != command_.worker) return;
    if (one.too_much) context_.jobs.unlock(one.ready.job());
    if (!one.copy) return;
    if (!command_.with_type_notes) drop_type_notes(one.copy->variables);
    one.copy->worker = command_.worker;
    one.copy->locked_until = lock->second.until;
    locked.push_back(std::move(*one.copy));
  }

  Context& context_;
  const LockJobs& command_;
  std::vector<Progress> topics_;
  std::atomic<std::size_t> bytes_ = 0;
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
  while (!fetch.is_full()) {
    std::vector<Pick> picks = fetch.pick();
    if (picks.empty()) {
      if (!fetch.locked.empty() || !ticket || ticket->expired) break;
      co_await ticket->wait();
      fetch.start_over();
      continue;
    }
    co_await visit_each(errand, picks);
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
