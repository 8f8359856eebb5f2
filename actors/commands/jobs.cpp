#include "actors/commands/perform.hpp"
#include "actors/commands/steps.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

// Finishing a job, giving it back, and giving it more tries.

namespace signalbox::actors {
namespace {

/// The command's job, unless another worker has it. This is asked in the visit, since a lock can
/// change hands until then. A job that rests with its instance is left for its step to refuse.
template <class Command>
const model::OpenWait& job_of(const Context& context, InstanceActor& instance,
                              const Command& command) {
  const model::OpenWait& job = instance.wait(command.job.number, {WaitKind::job});
  if (command.worker.empty() || !context.jobs.is_open(command.job)) return job;
  const auto lock = context.jobs.locks().find(command.job);
  const bool locked = lock != context.jobs.locks().end();
  if (locked && lock->second.worker == command.worker) return job;
  throw refusal(ErrorCode::invalid_state, "expected job {} to be locked by worker '{}', found {}",
                command.job, command.worker,
                locked ? fmt::format("'{}'", lock->second.worker) : "no lock");
}

}  // namespace

Routine<> perform(Context& context, Errand& errand, UnlockJob& command) {
  auto look = [&](InstanceActor& instance) { job_of(context, instance, command); };
  co_await errand.visit(command.job.instance, look);
  const auto lock = context.jobs.locks().find(command.job);
  const bool changed_hands = lock != context.jobs.locks().end() && !command.worker.empty() &&
                             lock->second.worker != command.worker;
  if (!changed_hands) context.jobs.unlock(command.job);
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
  return step(errand, command.job.instance, [&context, &command](InstanceActor& instance) {
    return model::Occur{job_of(context, instance, command).number, std::move(command.variables),
                        std::move(command.local_variables)};
  });
}

Routine<> perform(Context& context, Errand& errand, FailJob& command,
                  std::optional<std::uint32_t> failures) {
  auto act = [&](InstanceActor& instance) {
    const model::OpenWait& job = job_of(context, instance, command);
    if (failures && std::get<model::JobDetails>(job.details).failures != *failures) {
      throw refusal(ErrorCode::not_found, "this try of job {} has been counted as failed already",
                    command.job);
    }
    const TopicOptions topic = context.jobs.options(job.name);
    // A condition on one of these variables may end the job, which then has nothing left to fail.
    const auto outlives = [&](ScopeNumber scope, Variables& variables) {
      if (!variables.empty()) instance.apply(model::SetVariables{scope, std::move(variables)});
      return instance.exists() && instance.state().find(command.job.number) != nullptr;
    };
    if (outlives(job.scope->number, command.local_variables) && outlives({}, command.variables)) {
      instance.apply(model::Fail{command.job.number, std::move(command.message), command.retries,
                                 command.retry_after, topic.tries, topic.back_off});
    }
  };
  co_await errand.visit(command.job.instance, act);
  co_return Done{};
}

Routine<> perform(Context& context, Errand& errand, ThrowJobError& command) {
  return step(errand, command.job.instance, [&context, &command](InstanceActor& instance) {
    return model::Raise{job_of(context, instance, command).number, model::Raise::Kind::error,
                        std::move(command.code), std::move(command.message),
                        std::move(command.variables)};
  });
}

}  // namespace signalbox::actors
