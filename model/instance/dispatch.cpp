#include "model/deployment/catalog.hpp"
#include "model/instance/steering.hpp"
#include "model/instance/step.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

namespace signalbox::model {
namespace {

constexpr std::uint32_t most_retries = 1'000'000'000;
constexpr Duration longest_pause = std::chrono::hours{1};
/// The purpose of an incident that no language has raised. Retrying it only clears it.
constexpr std::uint32_t unforeseen = std::numeric_limits<std::uint32_t>::max();

bool answers_from_afar(WaitKind kind) {
  return kind == WaitKind::child || kind == WaitKind::call || kind == WaitKind::sending;
}

Duration pause_after(const JobDetails& job, const Fail& fail) {
  if (fail.pause) return *fail.pause;
  if (!job.pauses.empty()) {
    return job.pauses[std::min<std::size_t>(job.failures, job.pauses.size()) - 1];
  }
  constexpr std::uint32_t most_doublings = 20;
  const Duration doubled = fail.default_pause * (1 << std::min(job.failures - 1, most_doublings));
  return std::min(doubled, std::max(longest_pause, fail.default_pause));
}

}  // namespace

/// The half of a step that is the same in every language.
class Dispatch {
 public:
  explicit Dispatch(Step& step) : step_{step}, state_{step.state}, header_{step.state.header} {}

  void run(Trigger& trigger) {
    if (header_.state == InstanceState::suspended && !allowed_while_suspended(trigger)) {
      hold_or_refuse(trigger);
      return;
    }
    try {
      if (step_.environment.steering != nullptr) tell_of_trigger(step_, trigger);
      std::visit([this](auto& one) { on(one); }, trigger);
    } catch (const std::bad_alloc&) {
      throw;  // The state may be torn, and must not be stored.
    } catch (const std::exception& failure) {
      // A refusal has changed nothing. Half a step cannot be taken back, so it is shown.
      if (std::holds_alternative<Begin>(trigger) || state_.changes().empty()) throw;
      show(failure);
    }
  }

  /// What follows from how the waits have changed, whoever changed them.
  void conclude() {
    for (const OpenWait* wait : state_.changes().closed_waits) cancel_abandoned(*wait);
    for (const OpenWait* wait : state_.changes().opened_waits) {
      if (wait->closed) {
        cancel_abandoned(*wait);
      } else if (wait->kind == WaitKind::incident) {
        fail_waiting_caller(*wait);
      }
    }
    if (header_.finishing && state_.waits().empty()) step_.end(InstanceState::completed);
  }

  void tell_steering() {
    try {
      tell_of_step(step_, step_.effects_);
    } catch (const std::exception& failure) {
      show(failure);
    }
  }

 private:
  void show(const std::exception& failure) {
    if (!state_.ended()) step_.raise_incident(state_.root(), 0, failure.what(), unforeseen);
  }

  static bool allowed_while_suspended(const Trigger& trigger) {
    return std::holds_alternative<Resume>(trigger) || std::holds_alternative<Suspend>(trigger) ||
           std::holds_alternative<Cancel>(trigger) || std::holds_alternative<Migrate>(trigger);
  }

  void hold_or_refuse(Trigger& trigger) {
    const OpenWait* wait = std::visit(
        [this](const auto& one) -> const OpenWait* {
          if constexpr (requires { one.wait; }) return state_.find(one.wait);
          return nullptr;
        },
        trigger);
    if (wait == nullptr || !answers_from_afar(wait->kind)) {
      throw refusal(ErrorCode::invalid_state,
                    "expected instance {} to be running, found it suspended: resume it first",
                    header_.id);
    }
    header_.held.push_back(std::move(trigger));
  }

  [[nodiscard]] const OpenWait& wait_at(WaitNumber number) const {
    const OpenWait* wait = state_.find(number);
    if (wait != nullptr && wait->kind != WaitKind::incident) return *wait;
    throw refusal(ErrorCode::not_found, "expected the open wait {}, found {}",
                  WaitId{header_.id, number}, wait == nullptr ? "none" : "an incident");
  }

  [[nodiscard]] const Definition& language() const { return step_.definition(); }

  void on(Begin& begin) {
    state_.set_variables(state_.root(), std::move(begin.variables));
    for (auto& note : begin.notes) {
      state_.set_note(state_.root(), note.key(), std::move(note.value()));
    }
    language().begin(step_, begin);
  }

  void on(Occur& occur) {
    const OpenWait& wait = wait_at(occur.wait);
    if (wait.kind == WaitKind::sending) {
      state_.close_wait(wait);
      return;
    }
    answered_ = occur.wait;
    language().occur(step_, wait, occur);
  }

  void on(Raise& raise) {
    if (raise.kind != Raise::Kind::escalation) answered_ = raise.wait;
    language().raise(step_, wait_at(raise.wait), raise);
  }

  void on(Fail& fail) {
    const OpenWait& wait = wait_at(fail.wait);
    answered_ = fail.wait;
    if (wait.kind == WaitKind::job && language().job_failed(step_, wait, fail)) return;
    Wait next = wait;
    if (auto* job = std::get_if<JobDetails>(&next.details)) {
      ++job->failures;
      if (fail.retries) job->tries = job->failures + std::min(*fail.retries, most_retries);
      job->last_failure = fail.message;
      if (job->failures < job->tries.value_or(fail.default_tries)) {
        next.due =
            step_.now() + std::min<Duration>(pause_after(*job, fail), std::chrono::years{5000});
        state_.replace_wait(wait, std::move(next));
        return;
      }
    }
    next.kind = WaitKind::incident;
    next.due.reset();
    next.failure = std::move(fail.message);
    next.opened = step_.now();
    state_.replace_wait(wait, std::move(next));
  }

  void on(Retry& retry) {
    const OpenWait* incident = state_.find(retry.wait);
    if (incident == nullptr || (incident->kind != WaitKind::incident && !retry.tries)) {
      throw refusal(ErrorCode::not_found, "expected the incident {}, found none",
                    WaitId{header_.id, retry.wait});
    }
    Wait revived = *incident;
    revived.failure.clear();
    if (auto* job = std::get_if<JobDetails>(&revived.details)) {
      revived.kind = WaitKind::job;
      if (retry.tries) {
        job->tries = job->failures + std::min(*retry.tries, most_retries);
      } else {
        job->failures = 0;
      }
    } else if (std::holds_alternative<Schedule>(revived.details)) {
      revived.kind = WaitKind::timer;
      revived.due = step_.now();
    }
    if (revived.kind != WaitKind::incident) {
      state_.replace_wait(*incident, std::move(revived));
      return;
    }
    state_.close_wait(*incident);
    if (const auto* sending = std::get_if<SendingDetails>(&incident->details)) {
      step_.throw_message(incident->element, incident->name, incident->key, sending->variables);
    } else if (incident->purpose != unforeseen) {
      language().retry(step_, *incident);
    }
  }

  void on(SetVariables& set) {
    const Scope& scope = state_.scope(set.scope);
    for (auto& variable : set.variables) {
      step_.set_local(scope, variable.key(), std::move(variable.value()));
    }
    for (const std::string& name : set.remove) step_.remove_variable(scope, name);
    if (language().watches_variables && !step_.ended()) language().variables_changed(step_);
  }

  void on(Reschedule& reschedule) {
    const OpenWait& timer = wait_at(reschedule.wait);
    Wait moved = timer;
    moved.due = reschedule.due;
    state_.replace_wait(timer, std::move(moved));
  }

  void on(Assign& assign) {
    const OpenWait& task = wait_at(assign.wait);
    Wait changed = task;
    if (!std::holds_alternative<TaskDetails>(changed.details)) changed.details = TaskDetails{};
    std::string& assignee = std::get<TaskDetails>(changed.details).assignee;
    if (assign.claim && !assignee.empty() && assignee != assign.assignee) {
      throw refusal(ErrorCode::invalid_state, "expected task {} to be free, found that '{}' has it",
                    WaitId{header_.id, assign.wait}, assignee);
    }
    assignee = std::move(assign.assignee);
    language().assigned(step_, state_.replace_wait(task, std::move(changed)));
  }

  void on(Suspend& /*suspend*/) { header_.state = InstanceState::suspended; }

  void on(Resume& /*resume*/) {
    header_.state = InstanceState::running;
    for (Trigger& held : std::exchange(header_.held, {})) {
      step_.send(Tell{header_.id, std::move(held)});
    }
  }

  void on(Cancel& cancel) {
    if (!header_.finishing) language().cancelling(step_);
    step_.end(InstanceState::cancelled, cancel.reason);
  }

  void on(ActOnItem& act) {
    refuse_if_finishing();
    language().act_on_item(step_, act);
  }

  void on(MoveTokens& move) {
    refuse_if_finishing();
    language().move_tokens(step_, move);
  }

  void on(Migrate& migrate) {
    const Definition& source = language();
    const Version& target = step_.environment.catalog.version(migrate.target);
    const auto obstacles = migration_obstacles(state_, source, *target.definition, migrate);
    if (!obstacles.empty()) {
      throw refusal(ErrorCode::invalid_state, "instance {} cannot move to {}: {}", header_.id,
                    to_string(target), obstacles.front());
    }
    header_.definition = target.id;
    step_.definition_ = target.definition.get();
    language().migrate(step_, source, migrate);
  }

  void refuse_if_finishing() const {
    if (header_.finishing) {
      throw refusal(ErrorCode::invalid_state,
                    "expected instance {} to be active, found it at its end, where it waits only "
                    "for a message that it threw",
                    header_.id);
    }
  }

  void cancel_abandoned(const OpenWait& wait) {
    if (wait.kind != WaitKind::child || state_.find(wait.number) != nullptr) return;
    if (wait.number == answered_) return;
    step_.send(Tell{std::get<CallDetails>(wait.details).callee, Cancel{"its caller moved on"}});
  }

  void fail_waiting_caller(const OpenWait& incident) {
    Caller& caller = header_.caller;
    if (!caller.by_signal_id || !caller.wait.instance) return;
    step_.tell_caller(
        Fail{.wait = caller.wait.number,
             .message = fmt::format("instance {} of '{}' has an incident at '{}': {}", header_.id,
                                    language().key, language().elements[incident.element].id,
                                    incident.failure)});
    caller.wait = {};
  }

  Step& step_;
  State& state_;
  Header& header_;
  /// The wait whose callee, if it has one, has had its last word.
  WaitNumber answered_;
};

std::vector<std::string> migration_obstacles(const State& state, const Definition& source,
                                             const Definition& target, const Migrate& migrate) {
  if (state.header.finishing) return {"it has ended, but for a message that it threw"};
  if (source.kind == target.kind) return target.migration_obstacles(state, source, migrate);
  return {fmt::format("expected another {}, found {} '{}'", to_string(source.kind),
                      to_string(target.kind), target.key)};
}

void take_step(const Environment& environment, State& state, Trigger trigger, Effects& effects,
               bool exhausted) {
  if (environment.steering != nullptr && !environment.records_passages) {
    // The steering hears of passages that history does not keep.
    Environment recording = environment;
    recording.records_passages = true;
    take_step(recording, state, std::move(trigger), effects, exhausted);
    effects.passages.clear();
    return;
  }
  if (auto* begin = std::get_if<Begin>(&trigger)) {
    Header& header = state.header;
    header.definition = begin->definition;
    header.business_key = std::move(begin->business_key);
    header.unique_key = std::move(begin->unique_key);
    header.run = begin->run;
    header.caller = begin->caller;
    header.started = environment.now;
  }
  Step step{environment, state, effects, exhausted};
  step.admit(trigger);
  Dispatch dispatch{step};
  dispatch.run(trigger);
  dispatch.conclude();
  if (environment.steering != nullptr) dispatch.tell_steering();
}

}  // namespace signalbox::model
