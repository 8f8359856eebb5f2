#include "actors/runtime/writer.hpp"

#include "actors/routing/errand.hpp"
#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

void tell(Gate& gate, const Listeners& listeners, const std::vector<InstanceEvent>& events) {
  for (const InstanceEvent& event : events) {
    for (const auto& listener : listeners) {
      try {
        (*listener)(event);
      } catch (...) {
        gate.log(LogLevel::warning, fmt::format("a listener threw: {}", current_error().message()));
      }
    }
  }
}

void read_and_answer(Gate& gate, std::unique_ptr<Errand> errand) {
  errand->resume();
  if (errand->direct) {
    gate.answer(*errand);
  } else {
    gate.callbacks.post([&gate, read = std::move(errand)] { gate.answer(*read); });
  }
}

void log_incidents(Gate& gate, const std::vector<InstanceEvent>& events) {
  for (const InstanceEvent& event : events) {
    if (event.kind != InstanceEvent::Kind::incident) continue;
    const Instance& instance = event.instance;
    gate.log(LogLevel::warning,
             fmt::format("instance {} ({} v{}) has an incident at '{}': {}", instance.id,
                         instance.definition_key, instance.version, event.element, event.message));
  }
}

}  // namespace

Writer::Writer(persistence::Store& store, Gate& gate, Workers& thread, Workers& readers)
    : store_{store}, gate_{gate}, thread_{thread}, readers_{readers} {
  commits_.store_bytes = store.bytes();
  gate.publish(commits_);
}

void Writer::submit(Group group) {
  std::unique_lock lock{mutex_};
  // With nothing to write and nothing ahead of it, it need not wake the thread.
  if (group.batch.empty() && queue_.empty() && !committing_ && !failure_) {
    committed_ = group.number;
    spares_.push_back(std::move(group.batch));
    lock.unlock();
    release(group);
    return;
  }
  queue_.push_back(std::move(group));
  const bool first = queue_.size() == 1;
  lock.unlock();
  if (!first) return;
  try {
    thread_.post([this] { commit_all(); });
  } catch (...) {
    lock.lock();
    queue_.clear();
    throw;
  }
}

persistence::Batch Writer::spare_batch() {
  const std::scoped_lock lock{mutex_};
  if (spares_.empty()) return {};
  persistence::Batch batch = std::move(spares_.back());
  spares_.pop_back();
  return batch;
}

void Writer::commit_all() {
  constexpr std::size_t most_spares = 16;
  constexpr std::size_t largest_spare = 1U << 20U;
  std::unique_lock lock{mutex_};
  std::vector<Group> groups = std::exchange(queue_, {});
  committing_ = true;
  lock.unlock();

  commit(groups);
  if (router_waits_.exchange(false)) gate_.nudge();
  try {
    for (Group& group : groups) release(group);
  } catch (...) {
    fail("answering");
  }

  lock.lock();
  committing_ = false;
  for (Group& group : groups) {
    if (spares_.size() >= most_spares || group.batch.bytes() > largest_spare) continue;
    group.batch.clear();
    spares_.push_back(std::move(group.batch));
  }
}

void Writer::commit(const std::vector<Group>& groups) {
  if (failure_) return;
  try {
    std::vector<const persistence::Batch*> batches;
    batches.reserve(groups.size());
    for (const Group& group : groups) batches.push_back(&group.batch);
    if (!std::ranges::all_of(batches, &persistence::Batch::empty)) {
      const auto began = std::chrono::steady_clock::now();
      store_.commit(batches);
      count_commit(std::chrono::steady_clock::now() - began);
    }
    committed_ = groups.back().number;
  } catch (...) {
    fail("a write");
  }
}

void Writer::fail(std::string_view what) {
  failure_ = gate_.halt(what, current_error());
  failed_ = true;
  gate_.nudge();
}

void Writer::count_commit(std::chrono::steady_clock::duration took) {
  const auto time = std::chrono::ceil<std::chrono::microseconds>(took);
  ++commits_.count;
  commits_.time += time;
  commits_.longest = std::max(commits_.longest, time);
  for (std::size_t at = 0; at < commits_.within.size(); ++at) {
    if (time <= Metrics::Commits::bounds.at(at)) ++commits_.within.at(at);
  }
  commits_.store_bytes = store_.bytes();
  gate_.publish(commits_);
}

// Blocking calls are answered last, so that `wait_idle` finds the callbacks of its group posted.
void Writer::release(Group& group) {
  if (failure_) group.events.clear();
  log_incidents(gate_, group.events);
  std::vector<std::unique_ptr<Errand>> called_back;
  for (auto& errand : group.errands) {
    if (failure_) errand->refusal = failure_;
    if (errand->awaits() == Errand::Awaits::store && !failure_) {
      readers_.post([&gate = gate_, reading = std::move(errand)]() mutable {
        read_and_answer(gate, std::move(reading));
      });
    } else if (!errand->direct) {
      if (called_back.empty()) called_back.reserve(group.errands.size());
      called_back.push_back(std::move(errand));
    }
  }
  if (!called_back.empty() || (group.listeners && !group.events.empty())) {
    gate_.callbacks.post([&gate = gate_, errands = std::move(called_back),
                          events = std::move(group.events), listeners = group.listeners]() mutable {
      if (listeners) tell(gate, *listeners, events);
      for (std::size_t at = 0; at < errands.size(); ++at) {
        prefetch_ahead(errands, at);
        gate.answer(*errands[at]);
        errands[at].reset();
      }
    });
  }
  for (auto& errand : group.errands) {
    if (errand) gate_.answer(*std::exchange(errand, {}));
  }
}

}  // namespace signalbox::actors
