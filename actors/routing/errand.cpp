#include "actors/routing/errand.hpp"

#include "actors/commands/consequences.hpp"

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

void Errand::start(Context& context) {
  context_ = &context;
  try {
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

void Errand::carry_on() {
  if (awaits_ != Awaits::nothing || std::exchange(concluded_, true)) return;
  try {
    conclude();
  } catch (...) {
    refusal = current_error();
  }
  if (!outbox.empty()) consequences_ = follow_through(*context_, *this);
}

}  // namespace signalbox::actors
