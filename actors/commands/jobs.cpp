#include "actors/commands/perform.hpp"
#include "actors/commands/steps.hpp"
#include "actors/commands/survey.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <set>

// Locking jobs for workers outside the process, and finishing jobs.

namespace signalbox::actors {
namespace {

using Topic = LockJobs::Topic;

/// A job that is gone, or rests with its instance, is left for its step to refuse.
void check_worker(const Context& context, WaitId job, const std::string& worker) {
  if (worker.empty()) return;
  const auto lock = context.jobs.locks().find(job);
  const bool locked = lock != context.jobs.locks().end();
  if (locked ? lock->second.worker == worker : !context.jobs.is_open(job)) return;
  throw refusal(ErrorCode::invalid_state, "expected job {} to be locked by worker '{}', found {}",
                job, worker, locked ? fmt::format("'{}'", lock->second.worker) : "no lock");
}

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

/// A look at a ready job, which it takes if its instance passes the topic's filter.
struct Pick {
  const Topic* topic = nullptr;
  WaitId job{};
  std::optional<LockedJob> taken{};

  void operator()(InstanceActor& instance) {
    const model::OpenWait& wait = instance.wait(job.number, {WaitKind::job});
    const Subject subject{instance.state(), instance.version()};
    if (!passes(topic->in, subject)) return;
    const model::Definition& definition = *subject.version.definition;
    taken = {job_view(subject, wait), definition.key, definition.version_tag,
             variables_for(*topic, wait)};
  }
};

/// One `LockJobs`, with the jobs that it has locked and those that it has passed over.
class Fetch {
 public:
  Fetch(Context& context, const LockJobs& command) : context_{context}, command_{command} {}

  std::vector<LockedJob> locked;

  /// Reserves the next few ready jobs that may pass. The topics take turns to go first.
  std::vector<Pick> pick() {
    const std::size_t wanted = std::min(command_.limit - locked.size(), slice);
    const std::size_t topics = command_.topics.size();
    std::vector<Pick> picks;
    for (std::size_t turn = 0; turn < topics; ++turn) {
      const Topic& topic = command_.topics[(turn + context_.journal.group) % topics];
      const std::size_t first = picks.size();
      pick_from(topic, wanted, picks);
      for (const Pick& one : std::span{picks}.subspan(first)) context_.jobs.reserve(one.job);
    }
    return picks;
  }

  /// In the round of the visits. Another visit of that round may have ended a job.
  void settle(std::vector<Pick>& picks) {
    for (Pick& one : picks) {
      if (!context_.jobs.release(one.job)) continue;
      if (!one.taken) {
        passed_over_.emplace(one.topic, one.job);
        context_.lobby.announce(one.topic->name);  // Others could not see it meanwhile.
        continue;
      }
      const TimePoint until = later(context_.now, one.topic->lock_for);
      context_.jobs.lock(one.job, {command_.worker, until});
      one.taken->worker = command_.worker;
      one.taken->locked_until = until;
      locked.push_back(std::move(*one.taken));
    }
  }

 private:
  static constexpr std::size_t slice = 256;

  void pick_from(const Topic& topic, std::size_t wanted, std::vector<Pick>& picks) const {
    const InstanceFilter& in = topic.in;
    const bool any_version = !in.definition && in.definition_key.empty() && in.version_tag.empty();
    const auto versions =
        any_version ? std::vector<DefinitionId>{} : versions_in(context_.catalog(), in);
    const auto keyed = in.business_key.empty()
                           ? Directory::Ids{}
                           : context_.directory.with_business_key(in.business_key);
    context_.jobs.for_each_ready(topic.name, [&](WaitId job, DefinitionId version) {
      if (picks.size() < wanted && (any_version || std::ranges::count(versions, version) > 0) &&
          (in.business_key.empty() || std::ranges::binary_search(keyed, job.instance)) &&
          (!in.instance || in.instance == job.instance) && !passed_over_.contains({&topic, job})) {
        picks.push_back({&topic, job});
      }
      return picks.size() < wanted;
    });
  }

  Context& context_;
  const LockJobs& command_;
  std::set<std::pair<const Topic*, WaitId>> passed_over_;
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
      continue;
    }
    std::vector<Visit> visits;
    visits.reserve(picks.size());
    for (Pick& one : picks) visits.emplace_back(one.job.instance, one);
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
  if (!context.jobs.can_lock(command.job)) throw refuse("it suspended, or being handed out");
  const auto lock = context.jobs.locks().find(command.job);
  const bool held = lock != context.jobs.locks().end() && lock->second.until > context.now;
  if (held && lock->second.worker != command.worker) {
    throw refuse(fmt::format("that '{}' has it", lock->second.worker));
  }
  if (!held && command.extend) throw refuse("no lock, or one that has expired");
  context.jobs.lock(command.job, {command.worker, later(context.now, command.lock_for)});
  co_return Done{};
}

Routine<> perform(Context& context, Errand& errand, UnlockJob& command) {
  auto look = [&](InstanceActor& instance) { instance.wait(command.job.number, {WaitKind::job}); };
  co_await errand.visit(command.job.instance, look);
  check_worker(context, command.job, command.worker);
  context.jobs.unlock(command.job);
  co_return Done{};
}

Routine<> perform(Context& /*context*/, Errand& errand, SetJobRetries& command) {
  if (command.retries == 0) {
    throw Error{ErrorCode::invalid_argument,
                "expected 1 try or more, found 0: fail the job instead"};
  }
  return step(errand, command.job.instance, [&command](InstanceActor& instance) {
    const auto& wait = instance.wait(command.job.number, {WaitKind::job, WaitKind::incident});
    if (std::holds_alternative<model::JobDetails>(wait.details)) {
      return model::Retry{wait.number, command.retries};
    }
    throw refusal(ErrorCode::not_found, "expected a job {}, found another incident", command.job);
  });
}

Routine<> perform(Context& context, Errand& errand, CompleteJob& command) {
  check_worker(context, command.job, command.worker);
  return step_at(errand, command.job, WaitKind::job,
                 model::Occur{command.job.number, std::move(command.variables),
                              std::move(command.local_variables)});
}

Routine<> perform(Context& context, Errand& errand, FailJob& command,
                  std::optional<std::uint32_t> failures) {
  check_worker(context, command.job, command.worker);
  return step(
      errand, command.job.instance, [&context, &command, failures](InstanceActor& instance) {
        const model::OpenWait& job = instance.wait(command.job.number, {WaitKind::job});
        if (failures && std::get<model::JobDetails>(job.details).failures != *failures) {
          throw refusal(ErrorCode::not_found,
                        "this try of job {} has been counted as failed already", command.job);
        }
        const TopicOptions topic = context.jobs.options(job.name);
        const ScopeNumber own = job.scope->number;
        if (!command.local_variables.empty()) {
          instance.apply(model::SetVariables{own, std::move(command.local_variables)});
        }
        if (!command.variables.empty()) {
          instance.apply(model::SetVariables{{}, std::move(command.variables)});
        }
        return model::Fail{command.job.number, std::move(command.message),
                           command.retries,    command.retry_after,
                           topic.tries,        topic.back_off};
      });
}

Routine<> perform(Context& context, Errand& errand, ThrowJobError& command) {
  check_worker(context, command.job, command.worker);
  return step_at(
      errand, command.job, WaitKind::job,
      model::Raise{command.job.number, model::Raise::Kind::error, std::move(command.code),
                   std::move(command.message), std::move(command.variables)});
}

}  // namespace signalbox::actors
