#include "model/instance/step.hpp"

#include "model/deployment/catalog.hpp"
#include "model/events/correlation_key.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>
#include <utility>

namespace signalbox::model {
namespace {

/// Begins the root note that marks a variable as set by a callee itself.
constexpr std::string_view set_here = "set here:";
/// Variables that a call by signal ID never brings back.
constexpr std::string_view system_prefix = "_sys";

const Scope* holder_of(const Scope& from, std::string_view name) {
  const Scope* scope = &from;
  while (scope != nullptr && !scope->variables.contains(name)) scope = scope->parent;
  return scope;
}

std::uint32_t whole_number(std::string_view text) {
  std::uint32_t number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number == 0) {
    throw refusal(ErrorCode::invalid_argument, "expected a version number, found \"{}\"", text);
  }
  return number;
}

const Version& callee_of(const CallOrder& order, const Catalog& catalog, DefinitionId caller) {
  VersionChoice choice{.kind = order.kind, .key = order.key};
  switch (order.binding) {
    case CallOrder::Binding::latest: break;
    case CallOrder::Binding::deployment:
      choice.deployment = catalog.version(caller).deployment;
      break;
    case CallOrder::Binding::deployment_else_latest:
      for (const Version* version : catalog.versions(order.kind, order.key)) {
        if (version->deployment == catalog.version(caller).deployment) return *version;
      }
      break;
    case CallOrder::Binding::version: choice.number = whole_number(order.argument); break;
    case CallOrder::Binding::version_tag: choice.tag = order.argument; break;
    case CallOrder::Binding::id: return catalog.version(DefinitionId{whole_number(order.key)});
  }
  return catalog.version(choice);
}

std::uint32_t depth_below(const Header& header) {
  if (header.caller.depth >= max_call_depth) {
    throw refusal(ErrorCode::limit_exceeded,
                  "expected calls to nest at most {} deep, found more: does a model call itself?",
                  max_call_depth);
  }
  return header.caller.depth + 1;
}

}  // namespace

Step::Step(const Environment& environment, State& state, Effects& effects, bool exhausted)
    : environment{environment},
      state{state},
      meter{environment.limits.work},
      definition_{environment.catalog.version(state.header.definition).definition.get()},
      effects_{effects},
      exhausted_{exhausted},
      largest_{std::max(environment.limits.instance_size, state.size())},
      accounted_{state.written()} {}

const Value* Step::variable(const Scope& scope, std::string_view name) const {
  if (const Value* transient = transients.if_contains(name)) return transient;
  for (const Scope* at = &scope; at != nullptr; at = at->parent) {
    if (const Value* value = at->variables.if_contains(name)) return value;
  }
  return nullptr;
}

void Step::set_variable(const Scope& scope, std::string_view name, Value value) {
  const Scope* holder = holder_of(scope, name);
  set_local(holder != nullptr ? *holder : state.root(), name, std::move(value));
}

void Step::set_variables(const Scope& scope, Variables variables) {
  for (auto& variable : variables) set_variable(scope, variable.key(), std::move(variable.value()));
}

void Step::set_local(const Scope& scope, std::string_view name, Value value) {
  check_variable(name, value);
  if (definition_->watches_variables) {
    const bool known = scope.variables.contains(name);
    note_change(known ? VariableChange::Kind::updated : VariableChange::Kind::created, scope, name);
  }
  if (state.header.caller.by_signal_id && state.header.caller.wait.instance) {
    state.set_note(state.root(), std::string{set_here}.append(name), true);
  }
  state.set_variable(scope, name, std::move(value));
  account();
}

void Step::set_transient(std::string_view name, Value value) {
  check_variable(name, value);
  transients[name] = std::move(value);
}

void Step::remove_variable(const Scope& scope, std::string_view name) {
  const Scope* holder = holder_of(scope, name);
  if (holder == nullptr) return;
  if (definition_->watches_variables) note_change(VariableChange::Kind::removed, *holder, name);
  state.remove_variable(*holder, name);
}

const OpenWait* Step::open_wait(const Scope& scope, Wait wait) {
  check_name_size("a name", wait.name);
  check_name_size("a correlation key", wait.key);
  wait.opened = now();
  if (auto* schedule = std::get_if<Schedule>(&wait.details)) {
    schedule->origin = now();
    wait.due = schedule->first(environment.zone);
    if (!wait.due) return nullptr;
  } else if (wait.kind == WaitKind::job) {
    if (!std::holds_alternative<JobDetails>(wait.details)) wait.details = JobDetails{};
    Variables& seen = std::get<JobDetails>(wait.details).transients;
    for (const auto& transient : transients) seen.emplace(transient.key(), transient.value());
  }
  return &state.open_wait(scope, std::move(wait));
}

const OpenWait& Step::open_event_wait(const Scope& scope, ElementIndex element, std::string key,
                                      const Variables& correlation, std::uint32_t purpose) {
  return *open_wait(scope, {.kind = WaitKind::event,
                            .element = element,
                            .name = std::move(key),
                            .key = correlation_key(correlation),
                            .purpose = purpose});
}

bool Step::repeat_timer(const OpenWait& timer) {
  Wait next = timer;
  next.due = std::get<Schedule>(timer.details)
                 .next(std::max(now(), timer.due.value_or(now())), environment.zone);
  if (!next.due) {
    state.close_wait(timer);
    return false;
  }
  state.replace_wait(timer, std::move(next));
  return true;
}

void Step::raise_incident(const Scope& scope, ElementIndex element, std::string message,
                          std::uint32_t purpose) {
  if (message.size() > max_name_size) message = expression::abridged(message, max_name_size);
  open_wait(scope, {.kind = WaitKind::incident,
                    .element = element,
                    .failure = std::move(message),
                    .purpose = purpose});
}

void Step::throw_message(ElementIndex element, std::string name, std::string correlation_key,
                         Variables variables) {
  check_chain();
  carry(variables);
  const std::string& business_key = state.header.business_key;
  const OpenWait* sending =
      open_wait(state.root(), {.kind = WaitKind::sending,
                               .element = element,
                               .name = name,
                               .key = correlation_key,
                               .details = SendingDetails{business_key, variables}});
  send(ThrowMessage{.sending = {state.header.id, sending->number},
                    .name = std::move(name),
                    .business_key = business_key,
                    .correlation_key = std::move(correlation_key),
                    .variables = std::move(variables)});
}

void Step::throw_signal(ThrowSignal signal) {
  check_chain();
  check_name_size("a name", signal.name);
  check_name_size("a business key", signal.business_key);
  carry(signal.variables);
  carried_ += signal.name.size() + signal.business_key.size();
  send(std::move(signal));
}

void Step::send_event(std::string_view key, const Variables& payload,
                      std::span<const std::string> channels) {
  check_chain();
  const EventDefinition& event = environment.catalog.event(key);
  Variables typed = event.typed(payload, {});
  if (channels.empty()) carry(typed);
  std::vector<Publish> letters;
  for (const std::string& name : channels) {
    const ChannelDefinition& channel = environment.catalog.channel(name);
    if (channel.inbound) {
      throw refusal(ErrorCode::invalid_argument, "expected an outbound channel, found inbound '{}'",
                    name);
    }
    carry(typed);
    letters.push_back({name, event.key, typed, channel.encode(event, typed)});
    carried_ += letters.back().wire.body.size();
  }
  for (Publish& letter : letters) send(std::move(letter));
  if (channels.empty()) send(ThrowEvent{event.key, std::move(typed)});
}

void Step::call(const Scope& scope, ElementIndex element, CallOrder order, std::uint32_t purpose) {
  check_chain();
  check_name_size("a key to call", order.key);
  check_name_size("a business key", order.business_key);
  carried_ += order.business_key.size() + size_of(order.notes);
  carry(order.variables);
  const Version& callee = callee_of(order, environment.catalog, state.header.definition);
  callee.check_may_start();
  Caller caller{.depth = depth_below(state.header)};
  const InstanceId id = environment.new_instance_id();
  if (order.waits) {
    const OpenWait* child = open_wait(scope, {.kind = WaitKind::child,
                                              .element = element,
                                              .name = std::move(order.key),
                                              .details = CallDetails{id},
                                              .purpose = purpose});
    caller.wait = {state.header.id, child->number};
  }
  send(Tell{id, Begin{.definition = callee.id,
                      .business_key = std::move(order.business_key),
                      .variables = std::move(order.variables),
                      .notes = std::move(order.notes),
                      .caller = caller}});
}

void Step::call_signal_id(const Scope& scope, ElementIndex element, std::string signal_id,
                          bool synchronous, std::uint32_t purpose) {
  check_chain();
  if (signal_id == definition_->signal_id) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected the signal ID of another process, found its own, '{}'", signal_id);
  }
  std::ignore = environment.catalog.with_signal_id(signal_id);
  Caller caller{.by_signal_id = true, .depth = depth_below(state.header)};
  Variables record = visible_variables(scope);
  carry(record);
  const InstanceId id = environment.new_instance_id();
  if (synchronous) {
    const OpenWait* call = open_wait(scope, {.kind = WaitKind::call,
                                             .element = element,
                                             .name = signal_id,
                                             .details = CallDetails{id},
                                             .purpose = purpose});
    caller.wait = {state.header.id, call->number};
  }
  send(CallSignalId{std::move(signal_id), id, std::move(record), caller});
}

void Step::export_result(const Scope& scope, bool include_original, const Variables& first_record) {
  Caller& caller = state.header.caller;
  if (!caller.by_signal_id || !caller.wait.instance) return;
  Variables result;
  const auto bring_back = [&result](std::string_view name, Value value) {
    if (!name.starts_with(system_prefix)) result.insert_or_assign(name, std::move(value));
  };
  for (auto& variable : visible_variables(scope)) {
    if (include_original ||
        state.root().notes.contains(std::string{set_here}.append(variable.key()))) {
      bring_back(variable.key(), std::move(variable.value()));
    }
  }
  for (const auto& field : first_record) bring_back(field.key(), field.value());
  tell_caller(Occur{.wait = caller.wait.number, .variables = std::move(result)});
  caller.wait = {};
}

void Step::raise_in_caller(Raise raise) {
  Caller& caller = state.header.caller;
  if (caller.by_signal_id || !caller.wait.instance) return;
  const bool last_word = raise.kind != Raise::Kind::escalation;
  carried_ += size_of(raise.variables) + raise.code.size() + raise.message.size();
  raise.wait = caller.wait.number;
  tell_caller(std::move(raise));
  answered_ = last_word;
}

void Step::end(InstanceState outcome, std::string_view reason) {
  const bool completed = outcome == InstanceState::completed;
  const Scope& root = state.root();
  while (!root.children.empty()) state.close_scope(root.children.front());
  for (auto wait = root.waits.begin(); wait != root.waits.end();) {
    const OpenWait& open = *wait++;
    const bool outlives = completed && std::holds_alternative<SendingDetails>(open.details);
    if (!outlives) state.close_wait(open);
  }

  const Caller& caller = state.header.caller;
  if (caller.wait.instance && !answered_ && !state.header.finishing) {
    if (completed && !caller.by_signal_id) {
      tell_caller(Occur{.wait = caller.wait.number, .variables = root.variables});
    } else {
      tell_caller(Fail{
          .wait = caller.wait.number,
          .message = fmt::format("instance {} of '{}' {}{}{}", state.header.id, definition_->key,
                                 completed ? "ended with no export" : "was cancelled",
                                 reason.empty() ? "" : ": ", reason)});
    }
  }
  state.header.finishing = !root.waits.empty();
  if (!state.header.finishing) state.header.state = outcome;
}

void Step::send(Effect effect) {
  effects_.sent.push_back(std::move(effect));
}

void Step::tell_caller(Trigger trigger) {
  send(Tell{state.header.caller.wait.instance, std::move(trigger)});
}

void Step::note_change(VariableChange::Kind kind, const Scope& scope, std::string_view name) {
  variable_changes.push_back({kind, &scope, std::string{name}});
}

std::optional<Value> call_host(const Functions& functions, std::string_view object,
                               std::string_view member, std::span<const Value> arguments) {
  if (functions.empty()) return std::nullopt;
  auto found =
      functions.find(object.empty() ? std::string{member} : fmt::format("{}.{}", object, member));
  if (found == functions.end()) found = functions.find(fmt::format("{}:{}", object, member));
  if (found == functions.end()) return std::nullopt;
  try {
    return found->second(arguments);
  } catch (const std::exception& failure) {
    throw refusal(ErrorCode::invalid_state, "the function '{}' failed: {}", found->first,
                  failure.what());
  } catch (...) {
    throw refusal(ErrorCode::invalid_state, "the function '{}' failed", found->first);
  }
}

Variables visible_variables(const Scope& scope) {
  Variables visible;
  for (const Scope* at = &scope; at != nullptr; at = at->parent) {
    for (const auto& variable : at->variables) visible.emplace(variable.key(), variable.value());
  }
  return visible;
}

}  // namespace signalbox::model
