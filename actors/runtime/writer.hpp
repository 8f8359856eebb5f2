#pragma once

#include "actors/runtime/gate.hpp"
#include "actors/runtime/workers.hpp"
#include "persistence/store.hpp"

#include <signalbox/views.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace signalbox::actors {

using Listeners = std::vector<std::shared_ptr<std::function<void(const InstanceEvent&)>>>;

/// A consistent cut of the engine's writes, and all that must wait until they are durable.
struct Group {
  std::uint64_t number = 0;
  persistence::Batch batch{};
  std::vector<std::unique_ptr<Errand>> errands{};
  std::vector<InstanceEvent> events{};
  std::shared_ptr<const Listeners> listeners{};
};

/// Commits, on its own thread, every group that has arrived since its last commit, and then lets
/// their answers out. After one failure it shuts the gate and commits nothing more.
class Writer {
 public:
  Writer(persistence::Store& store, Gate& gate, Workers& thread, Workers& readers);

  void submit(Group group);
  /// An empty batch, with room from an earlier use if there is one.
  persistence::Batch spare_batch();

  /// The number of the last durable group.
  [[nodiscard]] std::uint64_t committed() const { return committed_; }
  [[nodiscard]] bool failed() const { return failed_; }
  /// The next commit nudges the router.
  void nudge_after_commit() { router_waits_ = true; }

 private:
  void commit_all();
  void commit(const std::vector<Group>& groups);
  void fail(std::string_view what);
  void count_commit(std::chrono::steady_clock::duration took);
  void release(Group& group);

  persistence::Store& store_;
  Gate& gate_;
  Workers& thread_;
  Workers& readers_;
  std::mutex mutex_;
  std::vector<Group> queue_;
  bool committing_ = false;
  std::vector<persistence::Batch> spares_;
  std::optional<Error> failure_;
  Metrics::Commits commits_;
  std::atomic<std::uint64_t> committed_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> router_waits_ = false;
};

}  // namespace signalbox::actors
