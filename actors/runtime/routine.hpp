#pragma once

#include <signalbox/error.hpp>

#include <coroutine>
#include <cstddef>
#include <exception>
#include <optional>
#include <utility>

namespace signalbox::actors {

/// Frames come and go by the hundred, past what an allocator caches, so each thread keeps its own.
void* allocate_frame(std::size_t size);
void free_frame(void* frame, std::size_t size);

/// A coroutine that starts when it is called, and gives its result to the one that awaits it.
///
/// g++ 12 destroys aggregate temporaries inside a `co_await` expression twice: name them first.
template <class T = Done>
class [[nodiscard]] Routine {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    struct Finish : std::suspend_always {
      std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().awaiter; }
    };

    static void* operator new(std::size_t size) { return allocate_frame(size); }
    static void operator delete(void* frame, std::size_t size) { free_frame(frame, size); }

    Routine get_return_object() { return Routine{Handle::from_promise(*this)}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void return_value(T result) { value.emplace(std::move(result)); }
    void unhandled_exception() { failure = std::current_exception(); }

    std::optional<T> value{};
    std::exception_ptr failure{};
    std::coroutine_handle<> awaiter = std::noop_coroutine();
  };

  Routine() = default;
  Routine(Routine&& other) noexcept : handle_{std::exchange(other.handle_, {})} {}
  Routine& operator=(Routine other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool await_ready() const { return handle_.done(); }
  void await_suspend(std::coroutine_handle<> awaiter) { handle_.promise().awaiter = awaiter; }
  T await_resume() {
    promise_type& promise = handle_.promise();
    if (!promise.value) std::rethrow_exception(promise.failure);
    return std::move(*promise.value);
  }

 private:
  explicit Routine(Handle handle) : handle_{handle} {}

  Handle handle_;
};

}  // namespace signalbox::actors
