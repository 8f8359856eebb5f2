#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <utility>

namespace signalbox::actors {

/// What the current thread is doing for an engine, which decides the calls that it may make.
enum class Role : std::uint8_t { host, handler, callback, engine };

/// Gives the current thread a role while it lives.
class Acting {
 public:
  explicit Acting(Role role);
  Acting(const Acting&) = delete;
  Acting& operator=(const Acting&) = delete;
  ~Acting();

  static Role role();

 private:
  Role before_;
};

/// A queue of tasks, and threads that start as they are needed. What a task throws is dropped.
class Workers {
 public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  /// With a limit of 0 there are no threads, and tasks wait for `run_one()`. Debuggers and
  /// profilers show `name`, which has at most 15 characters.
  Workers(const char* name, Role role, unsigned thread_limit);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Once stopped, it runs the task at once.
  template <class Task>
  void post(Task task) {
    post_task(std::packaged_task<void()>{std::move(task)});
  }

  [[nodiscard]] std::size_t backlog() const;
  /// Whether a task waits and none is running.
  [[nodiscard]] bool runnable() const;
  void run_one();

  /// Returns when as many tasks have finished as had been posted.
  void flush();
  /// Finishes every task and ends the threads. Past the deadline it abandons them and says false.
  bool stop(Deadline deadline = {});

 private:
  struct Shared;

  void post_task(std::packaged_task<void()> task);

  std::shared_ptr<Shared> shared_;
};

}  // namespace signalbox::actors
