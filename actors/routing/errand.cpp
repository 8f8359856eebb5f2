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
    return {ErrorCode::limit_exceeded, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::invalid_state, error.what()};
  } catch (...) {
    return {ErrorCode::invalid_state, "an exception of an unknown type"};
  }
}

Errand::Errand() = default;
Errand::~Errand() = default;

void Errand::start(Context& context) {
  context_ = &context;
  try {
    if (origin && context.sources.is_finished(*origin)) {
      throw signalbox::refusal(ErrorCode::duplicate, "offset {} of '{}' is finished already",
                               origin->offset, origin->source);
    }
    begin(context);
  } catch (...) {
    refusal = current_error();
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
  if (awaits_ != Awaits::nothing || std::exchange(concluded_, true)) return;
  try {
    conclude();
    if (!reads_) take_effect();
  } catch (...) {
    refusal = current_error();
  }
  if (!outbox.empty()) consequences_ = follow_through(*context_, *this);
}

}  // namespace signalbox::actors
