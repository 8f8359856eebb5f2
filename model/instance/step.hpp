#pragma once

#include "model/deployment/definition.hpp"
#include "model/instance/effect.hpp"
#include "model/instance/state.hpp"
#include "model/limits.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox {
struct Steering;
}

namespace signalbox::model {

class Catalog;

/// How deep calls can nest.
constexpr std::uint32_t max_call_depth = 1000;

/// Functions that the host offers to expressions, by `name`, `prefix:name` or `bean.method`.
using Functions = std::map<std::string, std::function<Value(std::span<const Value>)>, std::less<>>;

/// As `Context::call`, among the host's functions.
std::optional<Value> call_host(const Functions& functions, std::string_view object,
                               std::string_view member, std::span<const Value> arguments);

/// All that a step knows of the world.
struct Environment {
  const Catalog& catalog;
  const Functions& functions;
  const Zone& zone;
  std::function<InstanceId()> new_instance_id;
  TimePoint now{};
  bool records_passages = false;
  Steering* steering = nullptr;
  StepLimits limits{};
};

/// Which definition a call means, and what the callee starts with.
struct CallOrder {
  enum class Binding : std::uint8_t {
    latest,
    deployment,
    deployment_else_latest,
    version,
    version_tag,
    id
  };

  DefinitionKind kind = DefinitionKind::process;
  std::string key{};
  Binding binding = Binding::latest;
  std::string argument{};  ///< The version or the tag.
  std::string business_key{};
  Variables variables{};
  Variables notes{};
  bool waits = true;  ///< Else the callee is on its own, and no wait opens.
};

struct VariableChange {
  enum class Kind : std::uint8_t { created, updated, removed };

  Kind kind = Kind::created;
  const Scope* scope = nullptr;
  std::string name{};
};

/// One step of one instance: the verbs that BPMN and CMMN share.
///
/// A verb that cannot do its work throws `Error` and has changed nothing. The language turns that
/// into an incident at its element.
class Step {
 public:
  /// `exhausted` says that the chain of throws and calls which led here is too long to go on.
  Step(const Environment& environment, State& state, Effects& effects, bool exhausted);

  const Environment& environment;
  State& state;
  /// Seen by this step's expressions and by the jobs that it opens, and then forgotten.
  Variables transients;
  /// Filled only if the definition `watches_variables`. The language empties it as it reacts.
  std::vector<VariableChange> variable_changes;
  Meter meter;

  [[nodiscard]] const Definition& definition() const { return *definition_; }
  [[nodiscard]] TimePoint now() const { return environment.now; }

  /// Refuses a user's variables that would take the instance past its size. What the engine itself
  /// brings is always taken, since no one could send it again.
  void admit(const Trigger& trigger) const;
  /// Counts moves into elements, and throws the meter's overrun if there is one.
  void spend(std::size_t moves = 1);
  /// Counts what is about to be done next. False if the step has run into a limit: the language
  /// then raises an incident with the meter's overrun instead.
  [[nodiscard]] bool may_go_on();
  /// Whether the instance is past its size.
  [[nodiscard]] bool is_full() const { return state.size() > environment.limits.instance_size; }
  /// Throws unless the instance can grow by that much.
  void check_room(std::size_t growth) const;
  /// The overrun of a step that makes more moves than it may, and that of an instance too large.
  [[nodiscard]] Error too_many_moves() const;
  [[nodiscard]] Error too_large() const;

  /// The variable as seen from `scope`, or null. Transient ones hide the others.
  [[nodiscard]] const Value* variable(const Scope& scope, std::string_view name) const;
  /// Sets it in the nearest scope that has it, else at the root.
  void set_variable(const Scope& scope, std::string_view name, Value value);
  void set_variables(const Scope& scope, Variables variables);
  void set_local(const Scope& scope, std::string_view name, Value value);
  void set_transient(std::string_view name, Value value);
  /// Removes it from the nearest scope that has it.
  void remove_variable(const Scope& scope, std::string_view name);

  /// Stamps the time, gives a job the transients, and makes a timer due by its `Schedule`, whose
  /// origin becomes now. Null for a timer that would never fire.
  const OpenWait* open_wait(const Scope& scope, Wait wait);
  /// Opens a wait for the event `key` with these correlation values.
  const OpenWait& open_event_wait(const Scope& scope, ElementIndex element, std::string key,
                                  const Variables& correlation, std::uint32_t purpose = 0);
  /// Moves a timer that has fired to its next tick, or closes it and returns false.
  bool repeat_timer(const OpenWait& timer);
  void raise_incident(const Scope& scope, ElementIndex element, std::string message,
                      std::uint32_t purpose = 0);

  /// By `correlation_key` if there is one, else by the instance's business key. This opens a
  /// `sending` wait on the root, which the language must leave alone.
  void throw_message(ElementIndex element, std::string name, std::string correlation_key,
                     Variables variables);
  void throw_signal(ThrowSignal signal);
  /// To those outbound channels, or with none to the engine's own subscriptions.
  void send_event(std::string_view key, const Variables& payload,
                  std::span<const std::string> channels);

  /// Starts a callee and opens a `child` wait. Closing that wait in any way, before the callee has
  /// ended, cancels the callee.
  void call(const Scope& scope, ElementIndex element, CallOrder order, std::uint32_t purpose = 0);
  /// Sends the variables that `scope` sees as a record, and opens a `call` wait if `synchronous`.
  void call_signal_id(const Scope& scope, ElementIndex element, std::string signal_id,
                      bool synchronous, std::uint32_t purpose = 0);
  /// An export step: answers a caller by signal ID, if one still waits. `first_record` is laid
  /// over the variables.
  void export_result(const Scope& scope, bool include_original, const Variables& first_record);
  /// Throws into the caller's `child` wait. After an error or a termination, `end` the instance.
  void raise_in_caller(Raise raise);

  /// Ends the instance: closes everything, keeps the root's variables, and tells the caller.
  void end(InstanceState outcome, std::string_view reason = {});
  [[nodiscard]] bool ended() const { return state.ended() || state.header.finishing; }

  /// Writes a line of history, if anyone wants it.
  void record(Passage::Kind kind, ElementIndex element, ScopeNumber scope = {}) {
    if (!environment.records_passages) return;
    meter.add(definition_->elements[element].id.size() / Meter::bytes_per_unit);
    effects_.passages.push_back({kind, element, scope});
  }

 private:
  friend class Dispatch;

  void send(Effect effect);
  void tell_caller(Trigger trigger);
  void check_chain() const;
  /// Counts variables that an effect is about to carry, and throws if they are too much.
  void carry(const Variables& variables);
  /// Tells the meter what the state and the effects have taken since it was last told.
  void account();
  void note_change(VariableChange::Kind kind, const Scope& scope, std::string_view name);

  const Definition* definition_;
  Effects& effects_;
  bool exhausted_;
  bool answered_ = false;  ///< The caller has had this instance's last word.
  std::size_t moves_ = 0;
  std::size_t largest_;    ///< An instance that is too large already may still shrink.
  std::size_t accounted_;  ///< Of `State::written` and `carried_`.
  std::size_t carried_ = 0;
};

/// The variables that `scope` sees, inner ones hiding outer ones.
Variables visible_variables(const Scope& scope);

/// Why the instance cannot move from `source` to `target`. Empty if it can.
std::vector<std::string> migration_obstacles(const State& state, const Definition& source,
                                             const Definition& target, const Migrate& migrate);

/// The step function: applies `trigger` to `state`, and adds what follows from it to `effects`.
/// For `Begin`, the state is clear and has its id. Throws `Error` to refuse, with nothing changed
/// but by a `Begin`.
void take_step(const Environment& environment, State& state, Trigger trigger, Effects& effects,
               bool exhausted = false);

}  // namespace signalbox::model
