#pragma once

#include "actors/instances/instance_actor.hpp"
#include "actors/runtime/stage.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

namespace signalbox::actors {

/// Resolves an instance's id to an actor. An instance has one while it is visited and until its
/// last write is durable; then it sleeps, and the actor serves another. A few large ones stay
/// awake, since waking them costs their size.
class InstancePool {
 public:
  InstancePool(Context& context, Stage& stage) : context_{context}, stage_{stage} {}

  void add(Visit& visit, Errand& errand);
  [[nodiscard]] bool has_visits() const { return !visited_.empty(); }
  /// Appends the mailboxes of the actors that have visits.
  void begin_turns(std::vector<const Mailbox*>& mailboxes);
  /// Calls `gather` for each of them, and clears its report.
  void end_turns(const std::function<void(InstanceActor&)>& gather);

  void let_sleep(std::uint64_t committed_group);
  [[nodiscard]] std::size_t uncommitted() const { return uncommitted_.size(); }

 private:
  struct Seat;
  using Seats = std::list<Seat>;

  struct Seat {
    explicit Seat(Context& context) : actor{context} {}

    InstanceActor actor;
    Mailbox mailbox;
    Seats* list = nullptr;
    std::uint64_t written_in = 0;  ///< The group with its last write.
    std::size_t kept_bytes = 0;
  };

  Seats::iterator wake(InstanceId id);
  void move(Seats::iterator seat, Seats& to);
  void retire(Seats::iterator seat);
  void sleep(Seats::iterator seat);

  Context& context_;
  Stage& stage_;
  std::optional<model::Environment> environment_;
  boost::unordered_flat_map<InstanceId, Seats::iterator> awake_;
  Seats free_;
  Seats visited_;
  Seats uncommitted_;  ///< Oldest first.
  Seats kept_;         ///< Least recently used first.
  std::size_t kept_bytes_ = 0;
  std::uint64_t committed_ = 0;
};

}  // namespace signalbox::actors
