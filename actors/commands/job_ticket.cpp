#include "actors/commands/job_ticket.hpp"

#include "actors/commands/bounds.hpp"
#include "actors/commands/job_variables.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/type_notes.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/errand_of.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

bool is_large(const Value& value) {
  constexpr std::size_t many_items = 16;
  if (const auto* list = value.if_array()) return list->size() > many_items;
  if (const auto* object = value.if_object()) return object->size() > many_items;
  return value.is_string() && value.get_string().size() > large_bytes;
}

template <class Command>
auto outcome(Command command, std::uint32_t failures) {
  return [command = std::move(command), failures](Context& context, Errand& errand) mutable {
    if constexpr (std::is_same_v<Command, FailJob>) {
      return perform(context, errand, command, failures);
    } else {
      static_cast<void>(failures);
      return perform(context, errand, command);
    }
  };
}

}  // namespace

JobContent JobContent::of(InstanceActor& instance, WaitNumber job) {
  const model::OpenWait& wait = instance.wait(job, {WaitKind::job});
  const auto& details = std::get<model::JobDetails>(wait.details);
  JobContent content{wait.name, instance.version().definition->elements[wait.element].id,
                     instance.header().business_key, details.headers};
  for_each_layer(wait, [&](const Variables& layer, const model::Scope* scope) {
    for (const auto& variable : layer) {
      if (is_type_note(variable)) continue;
      const std::string_view name = variable.key();
      if (content.variables.contains(name) || content.large_variables.contains(name)) continue;
      if (scope != nullptr && is_large(variable.value())) {
        content.large_variables.emplace(name, instance.share(*scope, name));
      } else {
        content.variables.emplace(name, variable.value());
      }
    }
    return true;
  });
  return content;
}

JobTicket::~JobTicket() {
  give_up("the job was dropped without being completed or failed");
}

void JobTicket::run(const std::shared_ptr<JobTicket>& ticket) {
  Attempt& attempt = *ticket->attempt_;
  if (attempt.withdrawn) return;
  attempt.began = ticket->gate_->clock.now();
  try {
    (*attempt.handler)(Job{ticket});
  } catch (...) {
    ticket->give_up(current_error().message());
  }
}

const Value& JobTicket::variable(std::string_view name) const {
  static const Value null;
  if (const Value* value = content_.variables.if_contains(name)) return *value;
  const auto large = content_.large_variables.find(name);
  return large != content_.large_variables.end() ? *large->second : null;
}

const Variables& JobTicket::variables() {
  if (content_.large_variables.empty()) return content_.variables;
  std::call_once(merged_, [this] {
    all_variables_ = content_.variables;
    for (const auto& [name, value] : content_.large_variables) all_variables_[name] = *value;
  });
  return all_variables_;
}

template <class Command>
void JobTicket::finish(Command command, std::optional<Callback<Done>> done) {
  const Admission admission{lane_of(attempt_->job.instance)};
  try {
    if (!done) gate_->check_may_block();
    [[maybe_unused]] const Bounds checked{command};
    if (attempt_->finished.exchange(true)) {
      throw refusal(ErrorCode::invalid_state, "job {} has been finished already", attempt_->job);
    }
  } catch (const Error& error) {
    if (!done) throw;
    refuse(*gate_, std::move(*done), error);
    return;
  }
  auto work = outcome(std::move(command), attempt_->failures);
  if (done) {
    gate_->submit(make_errand<Done>(admission, std::move(work), std::move(done)));
  } else {
    call(*gate_, admission, std::move(work));
  }
}

void JobTicket::give_up(std::string_view why) noexcept {
  if (attempt_->withdrawn || attempt_->finished.exchange(true)) return;
  try {
    gate_->submit(failure_of(attempt_->job, attempt_->failures, std::string{why}));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the try then fails by its time-out.
  }
}

std::unique_ptr<Errand> failure_of(WaitId job, std::uint32_t failures, std::string message) {
  return make_errand({lane_of(job.instance)}, outcome(FailJob{job, std::move(message)}, failures));
}

}  // namespace signalbox::actors

namespace signalbox {

Job::Job(std::shared_ptr<actors::JobTicket> ticket) : ticket_{std::move(ticket)} {}

actors::JobTicket& Job::ticket() const {
  if (!ticket_) throw Error{ErrorCode::invalid_state, "this job has been moved away"};
  return *ticket_;
}

WaitId Job::id() const {
  return ticket().attempt().job;
}

const std::string& Job::topic() const {
  return ticket().content().topic;
}

const std::string& Job::element() const {
  return ticket().content().element;
}

const std::string& Job::business_key() const {
  return ticket().content().business_key;
}

std::uint32_t Job::failures() const {
  return ticket().attempt().failures;
}

const Variables& Job::headers() const {
  return ticket().content().headers;
}

const Value& Job::variable(std::string_view name) const {
  return ticket().variable(name);
}

const Variables& Job::variables() const {
  return ticket().variables();
}

std::stop_token Job::stop_token() const {
  return ticket().attempt().stop.get_token();
}

void Job::complete(Variables variables) {
  ticket().finish(CompleteJob{id(), std::move(variables)}, {});
}

void Job::complete_async(Variables variables, Callback<Done> done) {
  ticket().finish(CompleteJob{id(), std::move(variables)}, std::move(done));
}

void Job::fail(std::string message, std::optional<std::uint32_t> retries) {
  ticket().finish(FailJob{id(), std::move(message), retries}, {});
}

void Job::fail_async(std::string message, Callback<Done> done,
                     std::optional<std::uint32_t> retries) {
  ticket().finish(FailJob{id(), std::move(message), retries}, std::move(done));
}

void Job::throw_error(std::string code, std::string message, Variables variables) {
  ticket().finish(ThrowJobError{id(), std::move(code), std::move(message), std::move(variables)},
                  {});
}

void Job::throw_error_async(std::string code, std::string message, Callback<Done> done,
                            Variables variables) {
  ticket().finish(ThrowJobError{id(), std::move(code), std::move(message), std::move(variables)},
                  std::move(done));
}

}  // namespace signalbox
