#include "actors/routing/errand.hpp"

#include "actors/commands/consequences.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <new>
#include <utility>

namespace signalbox::actors {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::overloaded, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::invalid_state, error.what()};
  } catch (...) {
    return {ErrorCode::invalid_state, "an exception of an unknown type"};
  }
}

Error current_refusal() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    return current_error();
  }
}

Errand::Errand() = default;

// A lane can be too long for recursion.
Errand::~Errand() {
  while (next_in_lane) next_in_lane = std::move(next_in_lane->next_in_lane);
}

void Errand::start(Context& context) {
  context_ = &context;
  try {
    if (origin && context.sources.is_finished(*origin)) {
      throw signalbox::refusal(ErrorCode::duplicate, "offset {} of '{}' is finished already",
                               origin->offset, origin->source);
    }
    begin(context);
  } catch (...) {
    refusal = current_refusal();
    concluded_ = true;
  }
  carry_on();
}

void Errand::resume() {
  awaits_ = Awaits::nothing;
  paused_.resume();
  carry_on();
}

void Errand::take_effect() {
  if (origin) context_->sources.finish(*std::exchange(origin, {}));
}

void Errand::carry_on() {
  if (awaits_ != Awaits::nothing) return;
  if (!std::exchange(concluded_, true)) {
    try {
      conclude();
      if (!reads_) take_effect();
    } catch (...) {
      refusal = reads_ ? current_error() : current_refusal();
    }
    if (!outbox.empty()) consequences_ = follow_through(*context_, *this);
  }
  if (consequences_ && consequences_->await_ready()) consequences_->await_resume();
}

}  // namespace signalbox::actors
