#include "model/instance/step.hpp"
#include "model/refusal.hpp"

#include <utility>

namespace signalbox::model {
namespace {

/// A move takes about as long as this many operations of an expression.
constexpr std::size_t work_of_a_move = 4;

/// The variables that the trigger sets, if a user has sent it.
const Variables* from_a_user(const Trigger& trigger, const State& state) {
  if (const auto* set = std::get_if<SetVariables>(&trigger)) return &set->variables;
  if (const auto* act = std::get_if<ActOnItem>(&trigger)) return &act->variables;
  if (const auto* move = std::get_if<MoveTokens>(&trigger)) return &move->variables;
  const auto* occur = std::get_if<Occur>(&trigger);
  const OpenWait* wait = occur != nullptr ? state.find(occur->wait) : nullptr;
  const bool by_hand =
      wait != nullptr && (wait->kind == WaitKind::task || wait->kind == WaitKind::listener ||
                          wait->kind == WaitKind::enabled);
  return by_hand ? &occur->variables : nullptr;
}

}  // namespace

void Step::admit(const Trigger& trigger) const {
  const Variables* variables = from_a_user(trigger, state);
  if (variables == nullptr) return;
  std::size_t replaced = 0;
  for (const auto& variable : *variables) {
    const Value* known = state.root().variables.if_contains(variable.key());
    if (known != nullptr) replaced += variable.key().size() + size_of(*known);
  }
  if (const std::size_t size = size_of(*variables); size > replaced) check_room(size - replaced);
}

void Step::spend(std::size_t moves) {
  moves_ += moves;
  if (moves_ > environment.limits.moves && !meter.overrun()) meter.stop(too_many_moves());
  meter.spend(0);
}

bool Step::may_go_on() {
  meter.add(work_of_a_move);
  account();
  return !meter.overrun();
}

void Step::check_room(std::size_t growth) const {
  if (state.size() + carried_ + growth > environment.limits.instance_size) throw too_large();
}

Error Step::too_many_moves() const {
  return refusal(ErrorCode::limit_exceeded,
                 "expected the instance to wait or end within {} moves, found an endless loop",
                 environment.limits.moves);
}

Error Step::too_large() const {
  return refusal(ErrorCode::limit_exceeded,
                 "expected the instance to hold and send at most {} MiB, found more",
                 environment.limits.instance_size >> 20U);
}

void Step::check_chain() const {
  if (exhausted_) {
    throw Error{ErrorCode::limit_exceeded,
                "expected the throws and calls that one command set off to come to rest, found an "
                "endless chain"};
  }
}

void Step::carry(const Variables& variables) {
  carried_ += size_of_a_part + size_of(variables);
  account();
  meter.spend(0);
  for (const auto& variable : variables) check_variable(variable.key(), variable.value());
}

void Step::account() {
  if (meter.overrun()) return;
  if (state.size() + carried_ > largest_) meter.stop(too_large());
  const std::size_t taken = state.written() + carried_;
  meter.add((taken - std::exchange(accounted_, taken)) / Meter::bytes_per_unit);
}

}  // namespace signalbox::model
