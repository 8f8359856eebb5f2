#include "model/bpmn/run.hpp"

#include "model/bpmn/families.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// On their way in one container. Each becomes an incident if the step has to stop.
constexpr std::uint32_t max_tokens = 100'000;

Error too_many_tokens() {
  return refusal(ErrorCode::limit_exceeded,
                 "expected at most {} tokens on their way at once, found more: does a loop fork "
                 "without joining?",
                 max_tokens);
}

}  // namespace

Run::Tally& Run::tally(const Scope& container) {
  return container.parent == nullptr ? root_tally_ : tallies_[&container];
}

void Run::count(Move& move) {
  if (!move.is_token()) return;
  Tally& of_container = tally(*move.scope);
  move.epoch = of_container.epoch;
  if (++of_container.tokens == max_tokens + 1) step.meter.stop(too_many_tokens());
  if (++tokens_ == step.environment.limits.moves + 1) step.meter.stop(step.too_many_moves());
}

void Run::then(const Scope& scope, Stage stage, std::uint32_t index) {
  if (next_) return plan({&scope, scope.element, stage, index});
  next_.emplace(&scope, scope.element, stage, index);
}

void Run::plan(Move move) {
  count(move);
  agenda_.push_back(move);
}

void Run::defer(Move move) {
  count(move);
  deferred_.push_back(move);
}

void Run::drop_tokens(const Scope& container) {
  Tally& of_container = tally(container);
  of_container.tokens = 0;
  ++of_container.epoch;
}

void Run::stir(const Scope& container) {
  if (node(container).has_inclusive_join && !std::exchange(tally(container).stirred, true)) {
    stirred_.push_back(&container);
  }
}

void Run::stall(const Move& move, const Error& error) {
  if (step.ended() || move.scope->closed) return;
  const Scope& at = move.is_token() ? open(*move.scope, move.element, Phase::stalled) : *move.scope;
  step.raise_incident(at, move.element, std::string{error.message()},
                      purpose_of(move.stage, move.index));
}

std::optional<Move> Run::take() {
  if (next_) return std::exchange(next_, std::nullopt);
  if (taken_ == agenda_.size()) {
    agenda_.clear();
    taken_ = 0;
    return std::nullopt;
  }
  if (process.rules.tokens_take_turns) return agenda_[taken_++];
  // What was planned last runs first, but in the order in which it was planned.
  std::reverse(agenda_.begin() + static_cast<std::ptrdiff_t>(ordered_), agenda_.end());
  const Move move = agenda_.back();
  agenda_.pop_back();
  ordered_ = agenda_.size();
  return move;
}

void Run::attempt(const Move& move) {
  if (move.is_token()) --tokens_;
  if (move.scope->closed) return;
  if (move.is_token()) {
    Tally& of_container = tally(*move.scope);
    if (move.epoch != of_container.epoch) return;
    --of_container.tokens;
  }
  if (!step.may_go_on()) return stall(move, *step.meter.overrun());
  try {
    perform(*this, move);
  } catch (const Error& error) {
    stall(move, error);
  }
}

bool Run::wake_joins() {
  if (stirred_.empty()) return false;
  const Scope& container = *stirred_.back();
  stirred_.pop_back();
  tally(container).stirred = false;
  if (!container.closed) wake_inclusive_joins(*this, container);
  return true;
}

void Run::to_rest() {
  while (!step.ended()) {
    if (!step.variable_changes.empty()) {
      react_to_changes(*this);
    } else if (const std::optional<Move> move = take()) {
      attempt(*move);
    } else if (!heard.empty() && wake_variable_listeners(*this)) {
      continue;
    } else if (deferred_taken_ < deferred_.size()) {
      heard.clear();
      attempt(Move{deferred_[deferred_taken_++]});
    } else if (!wake_joins()) {
      return;
    }
  }
}

}  // namespace signalbox::model::bpmn
