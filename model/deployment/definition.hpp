#pragma once

#include "model/expression/expression.hpp"
#include "model/instance/trigger.hpp"

#include <signalbox/plan_item.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::model {

class State;
class Step;
struct OpenWait;

/// What users see of an element.
struct ElementLabel {
  std::string id{};
  std::string type{};  ///< Its XML name, such as `userTask`.
  std::string name{};
  std::size_t line = 0;
};

/// A way to start an instance, other than by its key.
struct Start {
  enum class Kind : std::uint8_t { message, signal, event, timer, condition };
  enum class Rule : std::uint8_t {
    always,
    unique,  ///< Only if no instance with the same correlation values runs.
    manual,  ///< Only through manual subscriptions.
  };

  Kind kind = Kind::message;
  ElementIndex element = 0;
  std::string name{};       ///< The message or signal name, or the event key.
  Variables correlation{};  ///< Values that an event must have.
  Rule rule = Rule::always;
  Schedule schedule{};  ///< Of a timer; its origin will be the time of deployment.
  Expression condition{};
};

/// Something outside itself that a model relies on, for warnings and explanations.
/// Computed names are left out, except that a computed catch is listed with an empty name.
struct Mention {
  enum class Kind : std::uint8_t {
    catches_message,
    catches_signal,
    throws_message,
    throws_signal,
    needs_handler,
    calls_signal_id_and_waits,
    exports,
  };

  Kind kind = Kind::catches_message;
  ElementIndex element = 0;
  std::string name{};
};

/// A compiled process or case: immutable once read, and shared between threads.
///
/// The virtual functions are the language's half of a step. Each runs the instance until it rests.
/// Each throws `Error` only to refuse, and then before it has changed anything; a failure on the
/// way becomes an incident at its element.
class Definition {
 public:
  DefinitionKind kind = DefinitionKind::process;
  std::string key;
  std::string name;
  std::string file;
  std::string version_tag;
  std::string signal_id;
  std::optional<Duration> history_time_to_live;
  std::vector<ElementLabel> elements;
  boost::unordered_flat_map<std::string, ElementIndex> element_by_id;
  std::vector<Start> starts;
  std::vector<Mention> mentions;
  /// Whether steps must keep `Step::variable_changes`.
  bool watches_variables = false;

  virtual ~Definition() = default;

  /// The header is filled, and the root already has `Begin::variables` and `Begin::notes`.
  virtual void begin(Step& step, Begin& begin) const = 0;
  /// The wait is still open: close it, keep it, or repeat its timer.
  virtual void occur(Step& step, const OpenWait& wait, Occur& occur) const = 0;
  virtual void raise(Step& step, const OpenWait& wait, Raise& raise) const = 0;
  /// For an incident from `Step::raise_incident`, or one that replaced a `child` or `call` wait and
  /// kept its `purpose`. It is closed already.
  virtual void retry(Step& step, const OpenWait& incident) const = 0;
  /// A user has set or removed variables; only called if `watches_variables`.
  virtual void variables_changed(Step& step) const = 0;

  /// Why the instance cannot move here from `source`, a reason a line. Empty if it can.
  [[nodiscard]] virtual std::vector<std::string> migration_obstacles(
      const State& state, const Definition& source, const Migrate& migrate) const = 0;
  /// Moves it here, once there is no obstacle. The step already belongs to this definition.
  /// Every scope and wait must get its new element, the root's waits too.
  virtual void migrate(Step& step, const Definition& source, const Migrate& migrate) const = 0;

  /// A task has a new assignee, or none.
  virtual void assigned(Step& step, const OpenWait& task) const;
  /// A job has failed. Says whether the model has dealt with that, so that it costs no try.
  virtual bool job_failed(Step& step, const OpenWait& job, const Fail& fail) const;
  /// The instance is about to be cancelled. By default, history records that of each scope.
  virtual void cancelling(Step& step) const;

  /// These refuse, or find nothing, unless the language has such a thing.
  virtual void move_tokens(Step& step, MoveTokens& move) const;
  virtual void act_on_item(Step& step, ActOnItem& act) const;
  [[nodiscard]] virtual std::vector<PlanItem> plan_items(const State& state) const;
};

}  // namespace signalbox::model
