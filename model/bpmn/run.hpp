#pragma once

#include "model/bpmn/process.hpp"
#include "model/instance/step.hpp"

#include <signalbox/error.hpp>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace signalbox::model::bpmn {

/// What a scope stands for just now. Stores keep the number: add new phases at the end.
enum class Phase : std::uint8_t {
  opening,       ///< An element before its work.
  working,       ///< An element at its work.
  closing,       ///< An element after its work.
  caught,        ///< An event that has happened already, before its work.
  interrupted,   ///< A container in which an interrupting event sub-process runs.
  loop,          ///< The body of a loop; its children are the iterations.
  loop_closing,  ///< The same, after the last iteration.
  joining,       ///< The tokens that wait at a gateway.
  stalled,       ///< A token with an incident, at an element that has no scope.
  compensating,  ///< A completed activity, brought back for its compensation.
  offered,       ///< An activity that an ad-hoc sub-process lets users start.
  aside,         ///< A listener's job that no element waits for.
};

inline Phase phase_of(const Scope& scope) {
  return static_cast<Phase>(scope.phase);
}

inline bool is_loop(const Scope& scope) {
  return phase_of(scope) == Phase::loop || phase_of(scope) == Phase::loop_closing;
}

inline bool is_iteration(const Scope& scope) {
  return scope.parent != nullptr && is_loop(*scope.parent);
}

/// Whether it is an activation of its element, and not a token or a job that rests there.
inline bool is_activation(const Scope& scope) {
  return phase_of(scope) <= Phase::loop_closing;
}

/// A loop's boundary events belong to its body.
inline bool has_boundaries(const Scope& scope) {
  return is_activation(scope) && !is_iteration(scope);
}

/// The units in which an instance moves. Each either succeeds or becomes an incident, which
/// remembers it for the retry. Stores keep the number: add new stages at the end.
enum class Stage : std::uint8_t {
  work,
  // Of a token with no scope of its own.
  arrive,
  enter,
  pass_on,
  // Of an element's scope, in this order, with `work` after the start listeners.
  open,
  start_listeners,
  absorb,
  finish,
  end_listeners,
  map_outputs,
  depart,
  // Of containers, loops and catching events.
  settle,
  iterate,
  count_iteration,
  end_iteration,
  gather,
  arm,
  test_condition,
  listen_aside,
  map_inputs,     ///< Of a sub-process that a migration has added.
  time_listener,  ///< Also the purpose of the timer that it opens.
};

struct Move {
  const Scope* scope = nullptr;  ///< For a token, its container.
  ElementIndex element = 0;
  Stage stage = Stage::work;
  std::uint32_t index = 0;  ///< Which flow or listener.
  std::uint32_t epoch = 0;  ///< See `Run::drop_tokens`.

  [[nodiscard]] bool is_token() const { return stage >= Stage::arrive && stage <= Stage::pass_on; }
};

/// A stage and its index as a `Wait::purpose`. That of an element's own work is 0.
constexpr std::uint32_t purpose_of(Stage stage, std::uint32_t index = 0) {
  return static_cast<std::uint32_t>(stage) | (index << 8U);
}
constexpr Stage stage_of(std::uint32_t purpose) {
  return static_cast<Stage>(purpose & 0xFFU);
}
constexpr std::uint32_t index_of(std::uint32_t purpose) {
  return purpose >> 8U;
}

/// The agenda of one step. The families of elements put moves on it and never run them, so nothing
/// recurses, however long or deep the model is.
class Run {
 public:
  Run(const Process& process, Step& step) : process{process}, step{step}, state{step.state} {}

  const Process& process;
  Step& step;
  State& state;

  /// A change that variable listeners have still to hear of, and those that have.
  struct Heard {
    VariableChange change;
    std::vector<ElementIndex> by{};
  };
  std::vector<Heard> heard;

  [[nodiscard]] const Node& node(ElementIndex element) const { return process.nodes[element]; }
  [[nodiscard]] const Node& node(const Scope& scope) const { return node(scope.element); }

  const Scope& open(const Scope& parent, ElementIndex element, Phase phase) {
    return state.open_scope(parent, element, static_cast<std::uint8_t>(phase));
  }
  void set_phase(const Scope& scope, Phase phase) {
    state.set_phase(scope, static_cast<std::uint8_t>(phase));
  }

  /// Goes on with this before anything else.
  void then(const Scope& scope, Stage stage, std::uint32_t index = 0);
  /// Adds a move that is concurrent with the current one.
  void plan(Move move);
  void plan(const Scope& scope, Stage stage) { plan({&scope, scope.element, stage}); }
  /// Adds a move for when the others have come to rest.
  void defer(Move move);

  /// Whether tokens are on their way between the container's elements.
  [[nodiscard]] bool has_tokens(const Scope& container) { return tally(container).tokens != 0; }
  void drop_tokens(const Scope& container);
  /// Has the container's inclusive joins looked at again, once all else rests.
  void stir(const Scope& container);

  /// Raises the incident whose retry repeats `move`.
  void stall(const Move& move, const Error& error);

  /// Makes moves until none is left.
  void to_rest();

 private:
  struct Tally {
    std::uint32_t tokens = 0;
    std::uint32_t epoch = 0;  ///< Tokens of an earlier one were dropped.
    bool stirred = false;
  };

  Tally& tally(const Scope& container);
  void count(Move& move);
  std::optional<Move> take();
  void attempt(const Move& move);
  bool wake_joins();

  std::optional<Move> next_;
  boost::container::small_vector<Move, 8> agenda_;
  std::size_t taken_ = 0;    ///< When tokens take turns, the front of the agenda.
  std::size_t ordered_ = 0;  ///< Otherwise, how much of it is a stack already.
  std::vector<Move> deferred_;
  std::size_t deferred_taken_ = 0;
  std::size_t tokens_ = 0;  ///< On their way, in all containers.
  Tally root_tally_;
  boost::unordered_flat_map<const Scope*, Tally> tallies_;
  std::vector<const Scope*> stirred_;
};

}  // namespace signalbox::model::bpmn
