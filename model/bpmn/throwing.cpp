#include "model/bpmn/families.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

// Notes on a callee's root. The first two map each code that callers catch, with "" for any, to
// whether its catcher interrupts. The third says that a caller is in a multi-instance activity.
constexpr std::string_view errors_note = "errors";
constexpr std::string_view escalations_note = "escalations";
constexpr std::string_view in_loop_note = "in loop";

// The codes of a termination that goes on in the caller.
constexpr std::string_view terminate_callers = "callers";
constexpr std::string_view terminate_loop = "loop";

struct Catcher {
  const Scope* scope;
  ElementIndex event;
};

std::string_view note_for(Raise::Kind kind) {
  return kind == Raise::Kind::error ? errors_note : escalations_note;
}

/// An event sub-process does not catch what is thrown inside it.
bool is_own_throw(const Run& run, ElementIndex thrower, ElementIndex catcher) {
  if (run.node(catcher).role != Node::Role::start) return false;
  if (run.process.rules.recatches_from_callees && run.node(thrower).does<CallSpec>()) return false;
  while (thrower != 0 && thrower != run.node(catcher).parent) thrower = run.node(thrower).parent;
  return thrower != 0;
}

/// Calls `visit(scope, event, cause)` for what could catch a throw from `from`, the nearest first,
/// and at one place those with a code first, until it returns true.
template <class Visit>
void visit_catchers(const Run& run, const Scope& from, Raise::Kind kind, Visit visit) {
  const auto among = [&](const Scope& scope, const std::vector<ElementIndex>& events) {
    for (const bool any : {false, true}) {
      for (const ElementIndex event : events) {
        const auto* cause = std::get_if<OnThrow>(&run.node(event).cause);
        if (cause == nullptr || cause->kind != kind || cause->code.empty() != any) continue;
        if (!is_own_throw(run, from.element, event) && visit(scope, event, *cause)) return true;
      }
    }
    return false;
  };

  for (const Scope* scope = &from; scope != nullptr; scope = scope->parent) {
    const Node& node = run.node(*scope);
    const bool started =
        phase_of(*scope) == Phase::working || phase_of(*scope) == Phase::interrupted;
    if (started && among(*scope, node.event_starts)) return;
    if (has_boundaries(*scope) && among(*scope, node.boundaries)) return;
  }
}

std::optional<Catcher> find_catcher(const Run& run, const Scope& from, const Raise& thrown) {
  std::optional<Catcher> found;
  visit_catchers(run, from, thrown.kind,
                 [&](const Scope& scope, ElementIndex event, const OnThrow& cause) {
                   if (cause.code.empty() || cause.code == thrown.code) found = {&scope, event};
                   return found.has_value();
                 });
  return found;
}

const Variables* caught_by_callers(const Run& run, Raise::Kind kind) {
  const Value* codes = run.state.root().notes.if_contains(note_for(kind));
  return codes != nullptr ? codes->if_object() : nullptr;
}

/// Empty if no caller catches it.
std::optional<bool> caller_interrupts(const Run& run, const Raise& thrown) {
  const Variables* codes = caught_by_callers(run, thrown.kind);
  if (codes == nullptr) return std::nullopt;
  const Value* interrupts = codes->if_contains(thrown.code);
  if (interrupts == nullptr) interrupts = codes->if_contains("");
  return interrupts != nullptr ? std::optional{interrupts->as_bool()} : std::nullopt;
}

Variables codes_caught_above(const Run& run, const Scope& scope, Raise::Kind kind) {
  Variables codes;
  visit_catchers(run, scope, kind, [&](const Scope&, ElementIndex event, const OnThrow& cause) {
    codes.emplace(cause.code, run.node(event).interrupting);
    return cause.code.empty();
  });
  const Variables* further = caught_by_callers(run, kind);
  if (further != nullptr && !codes.contains("")) codes.insert(further->begin(), further->end());
  // This call's mappings run on any escalation, caught or not.
  if (kind == Raise::Kind::escalation && run.process.rules.maps_results_of_throws)
    codes.emplace("", false);
  return codes;
}

const Scope* enclosing_loop(const Run& run, const Scope& from) {
  const Scope* scope = &from;
  while (scope != nullptr &&
         (!is_loop(*scope) || run.node(*scope).loop->kind == Loop::Kind::standard)) {
    scope = scope->parent;
  }
  return scope;
}

Variables payload_of(const Raise& thrown) {
  Variables payload = thrown.variables;
  const Value message = thrown.message.empty() ? Value{} : Value(thrown.message);
  payload["errorCode"] = thrown.code;
  payload["errorMessage"] = message;
  payload["error"] = {{"errorCode", thrown.code}, {"message", message}};
  return payload;
}

void end_after_raising(Run& run, Raise raise, InstanceState outcome) {
  interrupt_content(run, run.state.root());
  if (raise.kind != Raise::Kind::error || !run.process.rules.errors_carry_own_data) {
    raise.variables = run.state.root().variables;
  }
  run.step.raise_in_caller(std::move(raise));
  run.step.end(outcome);
}

void terminate_in_caller(Run& run, std::string_view code) {
  end_after_raising(run, {.kind = Raise::Kind::termination, .code = std::string{code}},
                    InstanceState::completed);
}

void receive_termination(Run& run, const Scope& call, Raise& termination) {
  if (termination.code == terminate_callers) return terminate(run, call, Terminate::Reach::callers);
  if (termination.code == terminate_loop) {
    return terminate(run, call, Terminate::Reach::multi_instance);
  }
  absorb(run, call, std::move(termination.variables));
}

/// A job's variables stay, and a callee's pass through the call's mappings.
void keep_thrown_variables(Run& run, const OpenWait& wait, Raise& thrown) {
  const Scope& scope = *wait.scope;
  const auto* call = std::get_if<CallSpec>(&run.node(scope).work);
  if (wait.kind != WaitKind::child || call == nullptr) {
    run.step.set_variables(scope, thrown.variables);
  } else if (run.process.rules.maps_results_of_throws) {
    ScopeContext context{run.step, scope};
    map_out(call->out, thrown.variables, context);
  }
}

}  // namespace

bool throw_from(Run& run, const Scope& scope, const Raise& thrown) {
  if (const std::optional<Catcher> catcher = find_catcher(run, scope, thrown)) {
    fire(run, *catcher->scope, catcher->event, payload_of(thrown));
    return !run.node(catcher->event).interrupting;
  }
  const std::optional<bool> interrupts = caller_interrupts(run, thrown);
  if (interrupts == true) {
    end_after_raising(run, thrown, InstanceState::cancelled);
    return false;
  }
  if (interrupts) {
    run.step.raise_in_caller({.kind = thrown.kind,
                              .code = thrown.code,
                              .message = thrown.message,
                              .variables = run.state.root().variables});
  } else if (thrown.kind == Raise::Kind::error) {
    throw refusal(ErrorCode::invalid_state,
                  "expected a boundary event or event sub-process to catch the error '{}'{}, found "
                  "none",
                  thrown.code, thrown.message.empty() ? "" : fmt::format(" ({})", thrown.message));
  }
  return true;
}

void terminate(Run& run, const Scope& scope, Terminate::Reach reach) {
  const Scope& root = run.state.root();
  const Scope* ended = &scope;
  if (reach == Terminate::Reach::callers) {
    const Caller& caller = run.state.header.caller;
    if (caller.wait.instance && !caller.by_signal_id) {
      return terminate_in_caller(run, terminate_callers);
    }
    ended = &root;
  } else if (reach == Terminate::Reach::multi_instance) {
    if (const Scope* loop = enclosing_loop(run, scope)) {
      ended = loop;
    } else if (root.notes.contains(in_loop_note)) {
      return terminate_in_caller(run, terminate_loop);
    }
  }
  interrupt_content(run, *ended);
  run.then(*ended, ended->children.empty() && phase_of(*ended) != Phase::compensating
                       ? Stage::finish
                       : Stage::settle);
}

void receive_throw(Run& run, const OpenWait& wait, Raise& thrown) {
  const Scope& scope = *wait.scope;
  if (thrown.kind != Raise::Kind::escalation || wait.kind != WaitKind::child) {
    run.state.close_wait(wait);
  }
  if (thrown.kind == Raise::Kind::termination) return receive_termination(run, scope, thrown);
  try {
    keep_thrown_variables(run, wait, thrown);
    if (throw_from(run, scope, thrown) && wait.closed) run.then(scope, Stage::finish);
  } catch (const Error& error) {
    if (!wait.closed) run.state.close_wait(wait);
    run.stall({&scope, scope.element, stage_of(wait.purpose), index_of(wait.purpose)}, error);
  }
}

Variables notes_for_callee(const Run& run, const Scope& scope) {
  Variables notes;
  for (const Raise::Kind kind : {Raise::Kind::error, Raise::Kind::escalation}) {
    Variables codes = codes_caught_above(run, scope, kind);
    if (!codes.empty()) notes[note_for(kind)] = std::move(codes);
  }
  if (enclosing_loop(run, scope) != nullptr || run.state.root().notes.contains(in_loop_note)) {
    notes[in_loop_note] = true;
  }
  return notes;
}

}  // namespace signalbox::model::bpmn
