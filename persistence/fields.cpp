#include "persistence/archive.hpp"

// The order of each list is the format of the store.

namespace signalbox::persistence {
namespace {

void list(auto& archive, model::Schedule& it) {
  all_fields(archive, it, it.kind, it.text, it.origin, it.end);
}

void list(auto& archive, model::TaskDetails& it) {
  all_fields(archive, it, it.assignee, it.candidate_users, it.candidate_groups, it.due,
             it.follow_up, it.priority, it.form_key, it.description);
}

void list(auto& archive, model::JobDetails& it) {
  all_fields(archive, it, it.headers, it.transients, it.tries, it.pauses, it.priority, it.failures,
             it.last_failure);
}

void list(auto& archive, model::SignalDetails& it) {
  all_fields(archive, it, it.confined);
}

void list(auto& archive, model::CallDetails& it) {
  all_fields(archive, it, it.callee);
}

void list(auto& archive, model::SendingDetails& it) {
  all_fields(archive, it, it.business_key, it.variables);
}

void list(auto& archive, model::Wait& it) {
  all_fields(archive, it, it.kind, it.element, it.name, it.key, it.due, it.details, it.failure,
             it.purpose, it.opened);
}

void list(auto& archive, model::Caller& it) {
  all_fields(archive, it, it.wait, it.by_signal_id, it.depth);
}

void list(auto& archive, model::Header& it) {
  Omitted held;  // A snapshot writes each once, however many steps it is held for.
  all_fields(archive, it, it.id, it.definition, it.state, it.finishing, it.business_key,
             it.unique_key, it.run, it.caller, it.started, it.last_number, held);
}

void list(auto& archive, model::Passage& it) {
  all_fields(archive, it, it.kind, it.element, it.scope);
}

void list(auto& archive, model::WireEvent& it) {
  all_fields(archive, it, it.body, it.headers);
}

void list(auto& archive, model::Begin& it) {
  all_fields(archive, it, it.definition, it.start, it.at, it.business_key, it.variables, it.payload,
             it.notes, it.caller, it.unique_key, it.run);
}

void list(auto& archive, model::Occur& it) {
  all_fields(archive, it, it.wait, it.variables, it.local);
}

void list(auto& archive, model::Raise& it) {
  all_fields(archive, it, it.wait, it.kind, it.code, it.message, it.variables);
}

void list(auto& archive, model::Fail& it) {
  all_fields(archive, it, it.wait, it.message, it.retries, it.pause, it.default_tries,
             it.default_pause);
}

void list(auto& archive, model::Retry& it) {
  all_fields(archive, it, it.wait, it.tries);
}

void list(auto& archive, model::SetVariables& it) {
  all_fields(archive, it, it.scope, it.variables, it.remove);
}

void list(auto& archive, model::Reschedule& it) {
  all_fields(archive, it, it.wait, it.due);
}

void list(auto& archive, model::Assign& it) {
  all_fields(archive, it, it.wait, it.assignee, it.claim);
}

void list(auto& archive, model::Cancel& it) {
  all_fields(archive, it, it.reason);
}

void list(auto& archive, model::ActOnItem& it) {
  all_fields(archive, it, it.scope, it.action, it.variables);
}

void list(auto& archive, model::Migrate& it) {
  all_fields(archive, it, it.target, it.renamed);
}

void list(auto& archive, model::MoveTokens& it) {
  all_fields(archive, it, it.cancel, it.start_before, it.variables);
}

void list(auto& archive, model::ThrowMessage& it) {
  all_fields(archive, it, it.sending, it.name, it.business_key, it.correlation_key, it.variables);
}

void list(auto& archive, model::ThrowSignal& it) {
  all_fields(archive, it, it.name, it.variables, it.business_key, it.confined_to);
}

void list(auto& archive, model::ThrowEvent& it) {
  all_fields(archive, it, it.key, it.payload);
}

void list(auto& archive, model::Publish& it) {
  all_fields(archive, it, it.channel, it.event, it.payload, it.wire);
}

void list(auto& archive, model::CallSignalId& it) {
  all_fields(archive, it, it.signal_id, it.callee, it.variables, it.caller);
}

void list(auto& archive, model::Tell& it) {
  all_fields(archive, it, it.instance, it.trigger);
}

}  // namespace

template <class Archive, ModelType T>
void serialize(Archive& archive, T& value) {
  list(archive, value);
}

#define SIGNALBOX_INSTANTIATE(Type)                \
  template void serialize(Encoder&, model::Type&); \
  template void serialize(Decoder&, model::Type&)

SIGNALBOX_INSTANTIATE(Schedule);
SIGNALBOX_INSTANTIATE(TaskDetails);
SIGNALBOX_INSTANTIATE(JobDetails);
SIGNALBOX_INSTANTIATE(SignalDetails);
SIGNALBOX_INSTANTIATE(CallDetails);
SIGNALBOX_INSTANTIATE(SendingDetails);
SIGNALBOX_INSTANTIATE(Wait);
SIGNALBOX_INSTANTIATE(Caller);
SIGNALBOX_INSTANTIATE(Header);
SIGNALBOX_INSTANTIATE(Passage);
SIGNALBOX_INSTANTIATE(WireEvent);
SIGNALBOX_INSTANTIATE(Begin);
SIGNALBOX_INSTANTIATE(Occur);
SIGNALBOX_INSTANTIATE(Raise);
SIGNALBOX_INSTANTIATE(Fail);
SIGNALBOX_INSTANTIATE(Retry);
SIGNALBOX_INSTANTIATE(SetVariables);
SIGNALBOX_INSTANTIATE(Reschedule);
SIGNALBOX_INSTANTIATE(Assign);
SIGNALBOX_INSTANTIATE(Cancel);
SIGNALBOX_INSTANTIATE(ActOnItem);
SIGNALBOX_INSTANTIATE(Migrate);
SIGNALBOX_INSTANTIATE(MoveTokens);
SIGNALBOX_INSTANTIATE(ThrowMessage);
SIGNALBOX_INSTANTIATE(ThrowSignal);
SIGNALBOX_INSTANTIATE(ThrowEvent);
SIGNALBOX_INSTANTIATE(Publish);
SIGNALBOX_INSTANTIATE(CallSignalId);
SIGNALBOX_INSTANTIATE(Tell);

}  // namespace signalbox::persistence
