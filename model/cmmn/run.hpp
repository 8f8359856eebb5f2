#pragma once

#include "model/cmmn/census.hpp"
#include "model/cmmn/roster.hpp"

#include <signalbox/error.hpp>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::model::cmmn {

/// Something to do to an instance of a plan item. It is also the `purpose` of an incident, which a
/// retry does again. Stores keep these by number: add new ones at the end.
enum class Move : std::uint8_t {
  work,     ///< What an active item does; for a listener, to begin listening.
  prepare,  ///< What follows its creation.
  assess,   ///< Evaluates its criteria and, for a stage, whether it is complete.
  admit,    ///< Applies the repetition rule, now that it may enter.
  enter,    ///< Applies the manual activation rule.
  deliver,  ///< Maps the result that is kept in its notes.
  initiate,
  dismiss,
  enable,
  disable,
  reenable,
  start,
  manual_start,
  complete,
  occur,
  terminate,
  exit,
  exit_and_repeat,
  exit_by_completing,
  exit_by_force,
  adopt,   ///< Applies the rules of the version that it has moved to.
  hook,    ///< Marks the job of a hook, and is never planned.
  assign,  ///< Runs the hooks for a task's new assignee.
};

inline bool is_of_hook(const OpenWait& wait) {
  return wait.purpose == static_cast<std::uint32_t>(Move::hook);
}

/// A queue that allocates nothing while it is short.
template <class T>
class Queue {
 public:
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::span<const T> waiting() const {
    return {items_.data() + head_, items_.size() - head_};
  }
  void push(T item) { items_.push_back(item); }
  T pop() {
    const T item = items_[head_++];
    if (head_ == items_.size()) {
      items_.clear();
      head_ = 0;
    }
    return item;
  }

 private:
  boost::container::small_vector<T, 12> items_;
  std::size_t head_ = 0;
};

/// One step of a case.
///
/// Moves change the state, and each leaves an event. Once no move is left, the oldest event is
/// evaluated: shown to the sentries that wait for it, together with whatever else has been touched
/// since the last one. That plans further moves. When no event is left either, the case is calm,
/// and only then may it complete.
class Run {
 public:
  Run(const CasePlan& plan, Step& step);

  // agenda.cpp

  void plan(const Scope& scope, Move move) { moves_.push({&scope, move}); }
  /// Works off the agenda until the case rests or has ended.
  void finish();
  /// Stops the item with an incident, whose retry does `move`.
  void fail(const Scope& scope, Move move, std::string_view message);
  void retry(const Scope& scope, Move move);
  /// Lets the variable listeners hear what has changed.
  void notify_variable_listeners();

  // lifecycle.cpp

  /// A new instance that waits for its entry criteria.
  void add_to_stage(const Scope& stage, ElementIndex index);
  void announce(const Scope& scope, Transition transition);

  // ending.cpp

  /// Ends the case, if it only waited for the job of a hook.
  void hook_done();

  // work.cpp

  /// Takes the result that the item waited for, and then does `next`.
  void receive(const Scope& scope, Variables result, Move next);
  /// The listener occurs, and goes on listening.
  void tick(const Scope& listener);

  // completion.cpp

  /// The firmest hold among the stage's children.
  Hold hold_on(const Scope& stage);
  /// Whether its stage could be completed if it were not there.
  bool is_completable_without(const Scope& listener);

  [[nodiscard]] const Item& item(const Scope& scope) const { return plan_.items[scope.element]; }
  [[nodiscard]] const CasePlan& case_plan() const { return plan_; }
  [[nodiscard]] Step& step() const { return step_; }

 private:
  struct Planned {
    const Scope* scope;
    Move move;
  };
  struct Event {
    const std::vector<Dependent>* dependents = nullptr;
    const Scope* source = nullptr;  ///< The item's instance, or the scope of the variable.
  };
  /// A reason to assess an instance.
  struct Visit {
    const Scope* scope;
    const Dependent* heard = nullptr;
  };
  using Visits = std::span<const Visit>;

  // agenda.cpp
  template <class Action>
  void attempt(const Scope& scope, Move move, const Action& action);
  void perform(Planned planned);
  void evaluate(Event event, bool calm);
  void touch(const Scope& scope) { visits_.push_back({&scope}); }
  void touch(const Watcher& watcher, const Scope& top);
  void notice_variables();
  void notice_transients();
  void notice(const VariableChange& change);
  void set_status(const Scope& scope, Status status);
  void set_phase(const Scope& scope, Phase phase);
  bool rule_holds(const Expression& rule, const Scope& scope);
  bool is_met(const Expression& condition, const Scope& scope);

  // lifecycle.cpp
  void make(const Scope& scope, Move move);
  [[nodiscard]] std::optional<Transition> transition_of(const Scope& scope, Move move) const;
  void make_transition(const Scope& scope, Move move, Transition transition);
  const Scope& create(const Scope& stage, ElementIndex index, Phase phase, std::int64_t number = 1);
  void prepare(const Scope& scope);
  void populate(const Scope& stage);
  void claim(const Scope& scope);
  void enter(const Scope& scope);
  void leave_waiting(const Scope& scope, Phase phase);
  void close_waits(const Scope& scope);

  // ending.cpp
  void run_hooks(const Scope& scope, Transition transition);
  void end(const Scope& scope, Transition transition);
  void retire(const Scope& scope, Transition transition);
  void end_case(Transition transition);

  // repetition.cpp
  void admit(const Scope& scope);
  void spread_collection(const Scope& scope);
  bool may_repeat(const Scope& scope);
  bool repeats_after(const Scope& scope, Move move, Transition transition);
  void repeat(const Scope& scope);
  void check_multiplying(const Scope& scope);
  [[nodiscard]] std::int64_t number_of(const Scope& scope) const;
  void gather(const Scope& scope);
  void aggregate(const Scope& stage, const Item& repeated, bool overview_only);
  void conclude_aggregations(const Scope& scope, bool completed);

  // sentries.cpp
  void show(Event event);
  void assess_visits();
  void assess(const Scope& scope, Visits visits);
  void assess_exit(const Scope& scope, Visits visits);
  const Criterion* satisfied(const Scope& scope, Side side, Visits visits);
  bool is_satisfied(const Scope& holder, const Criterion& criterion, bool stopped);
  void remember(const Scope& holder, const Criterion& criterion, std::uint32_t part);
  void forget(const Scope& holder, const Criterion& criterion);
  void forget_this_step();
  void hand_down_on_parts(const Scope& from, const Scope& next);
  void enter_from_outside(const Dependent& dependent);
  void start_with_stages(ElementIndex index);

  // completion.cpp
  void stir(const Scope& stage);
  void touch_curious(const Scope& stage);
  void review_stages(bool calm);
  void review(const Scope& stage, bool calm);
  Hold weigh(const Scope& scope);
  [[nodiscard]] Hold hold_of_running(const Scope& stage, ElementIndex index) const;
  void note_completion(const Scope& scope);
  void check_completable(const Scope& stage);
  void release_listeners(const Item& user);
  [[nodiscard]] bool is_needed(ElementIndex listener);
  [[nodiscard]] bool needs(ListenerUse use) const;
  [[nodiscard]] bool ended_in_this_step(ElementIndex index, ScopeNumber stage = {}) const;

  // work.cpp
  void work(const Scope& scope);
  void done(const Scope& scope);
  void deliver(const Scope& scope);

  // migration.cpp
  void adopt(const Scope& scope);

  const CasePlan& plan_;
  const Rules& rules_;
  Step& step_;
  State& state_;
  Roster& roster_;

  Queue<Planned> moves_;
  Queue<Event> events_;
  Queue<Planned> later_;  ///< Each of these waits until there is no move and no event.
  boost::container::small_vector<Visit, 8> visits_;
  Scopes stirred_;                     ///< Stages whose children have changed.
  Scopes deferred_;                    ///< Stages to review when the case is calm.
  std::vector<ElementIndex> unheard_;  ///< A variable listener for each change that it has missed.
  std::vector<std::pair<const Scope*, const Criterion*>> short_memories_;
  /// By stage and item, and by item alone under stage 0: whether an instance has completed.
  boost::unordered_flat_map<std::pair<ScopeNumber, ElementIndex>, bool> ended_;
  std::size_t multiplied_ = 0;  ///< Repetitions of items that `may_multiply`.
  bool weighing_ = false;
};

template <class Action>
void Run::attempt(const Scope& scope, Move move, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail(scope, move, error.message());
  }
}

/// What an expression sees from a plan item or from the case.
class CaseContext final : public ScopeContext {
 public:
  CaseContext(Run& run, const Scope& scope) : ScopeContext{run.step(), scope}, run_{run} {}

  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override;
  /// A repetition that is aggregated keeps to itself whatever is set inside it.
  void set_variable(const Scope& from, std::string_view name, Value value) override;
  void set_variables(Variables variables);

 private:
  std::optional<Value> call_function(std::string_view name);
  std::optional<Value> call_on_item(const Scope& on, std::string_view member,
                                    std::span<const Value> arguments);

  Run& run_;
  std::optional<Census> census_;  ///< The one whose chain of calls is being evaluated.
};

/// The name that an instance shows.
std::string name_of(const Definition& definition, const Scope& scope);

}  // namespace signalbox::model::cmmn
