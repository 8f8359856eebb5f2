#pragma once

#include <signalbox/error.hpp>

#include <concepts>
#include <memory>
#include <utility>

namespace signalbox {

/// Any callable that takes a `Result<T>`, move-only ones too. It runs exactly once, on the engine's
/// callback thread, where a blocking call throws `invalid_state`. What it throws goes to
/// `Options::log`.
///
/// Only a refusal runs on the caller's own thread, inside the `_async` call: once the engine is
/// closed, or while more than `max_in_flight` refusals wait for a slow callback.
template <class T>
class Callback {
 public:
  template <std::invocable<Result<T>> Function>
    requires(!std::same_as<Function, Callback>)
  Callback(Function function) : target_{std::make_unique<Holder<Function>>(std::move(function))} {}

  void operator()(Result<T> result) { target_->call(std::move(result)); }

 private:
  struct Target {
    virtual ~Target() = default;
    virtual void call(Result<T>&& result) = 0;
  };

  template <class Function>
  struct Holder final : Target {
    explicit Holder(Function held) : function{std::move(held)} {}
    void call(Result<T>&& result) override { function(std::move(result)); }
    Function function;
  };

  std::unique_ptr<Target> target_;
};

}  // namespace signalbox
