#include "actors/runtime/workers.hpp"

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace signalbox::actors {
namespace {

thread_local Role current_role = Role::host;

}  // namespace

Acting::Acting(Role role) : before_{std::exchange(current_role, role)} {}

Acting::~Acting() {
  current_role = before_;
}

Role Acting::role() {
  return current_role;
}

/// An abandoned thread keeps this alive.
struct Workers::Shared {
  const char* name;
  Role role;
  unsigned thread_limit;
  std::mutex mutex{};
  std::condition_variable task_posted{};
  std::condition_variable task_finished{};
  std::deque<std::packaged_task<void()>> tasks{};
  std::vector<std::thread> threads{};
  std::atomic<std::size_t> waiting = 0;  ///< The number of `tasks`, to be read with no lock.
  std::atomic<std::size_t> running = 0;
  std::uint64_t finished = 0;
  bool stopped = false;

  void run_front(std::unique_lock<std::mutex>& lock) {
    auto task = std::move(tasks.front());
    tasks.pop_front();
    --waiting;
    ++running;
    lock.unlock();
    {
      const Acting acting{role};
      task();
      task = {};
    }
    lock.lock();
    --running;
    ++finished;
    task_finished.notify_all();
  }

  void serve() {
    pthread_setname_np(pthread_self(), name);
    std::unique_lock lock{mutex};
    while (true) {
      task_posted.wait(lock, [this] { return stopped || !tasks.empty(); });
      if (tasks.empty()) return;
      run_front(lock);
    }
  }
};

Workers::Workers(const char* name, Role role, unsigned thread_limit)
    : shared_{std::make_shared<Shared>(name, role, thread_limit)} {}

Workers::~Workers() {
  stop();
}

void Workers::post_task(std::packaged_task<void()> task) {
  Shared& shared = *shared_;
  std::unique_lock lock{shared.mutex};
  if (shared.stopped) {
    lock.unlock();
    const Acting acting{shared.role};
    task();
    return;
  }
  // The thread comes first, so that nothing is queued if it cannot start.
  const std::size_t threads = shared.threads.size();
  if (threads < shared.thread_limit && threads <= shared.running + shared.tasks.size()) {
    shared.threads.emplace_back([kept = shared_] { kept->serve(); });
  }
  shared.tasks.push_back(std::move(task));
  ++shared.waiting;
  lock.unlock();
  shared.task_posted.notify_one();
}

std::size_t Workers::backlog() const {
  return shared_->waiting;
}

bool Workers::runnable() const {
  return shared_->waiting > 0 && shared_->running == 0;
}

void Workers::run_one() {
  std::unique_lock lock{shared_->mutex};
  shared_->run_front(lock);
}

void Workers::flush() {
  Shared& shared = *shared_;
  std::unique_lock lock{shared.mutex};
  const std::uint64_t posted = shared.finished + shared.running + shared.tasks.size();
  shared.task_finished.wait(lock, [&] { return shared.finished >= posted; });
}

bool Workers::stop(Deadline deadline) {
  Shared& shared = *shared_;
  std::unique_lock lock{shared.mutex};
  if (shared.stopped) return shared.running == 0;
  while (shared.thread_limit == 0 && !shared.tasks.empty()) shared.run_front(lock);
  const auto idle = [&] { return shared.running == 0 && shared.tasks.empty(); };
  if (deadline) {
    shared.task_finished.wait_until(lock, *deadline, idle);
  } else {
    shared.task_finished.wait(lock, idle);
  }
  const bool all_returned = idle();
  shared.stopped = true;
  auto threads = std::move(shared.threads);
  lock.unlock();
  shared.task_posted.notify_all();
  for (std::thread& thread : threads) {
    if (all_returned) {
      thread.join();
    } else {
      thread.detach();
    }
  }
  return all_returned;
}

}  // namespace signalbox::actors
