#pragma once

#include "actors/instances/fresh_snapshots.hpp"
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

/// Resolves an instance's id to an actor. A small instance has one only for its turn, so a few
/// actors serve them all and stay in the processor's cache. A large one keeps its actor until its
/// last write is durable, and then for a while, since waking it costs its size.
class InstancePool {
 public:
  InstancePool(Context& context, Stage& stage) : context_{context}, stage_{stage} {}

  void add(Visit& visit, Errand& errand);
  [[nodiscard]] bool has_visits() const { return next_visit_ < visits_.size(); }
  /// Gives the next few visits to actors, and appends their mailboxes.
  void begin_turns(std::vector<const Mailbox*>& mailboxes);
  /// Calls `gather` for each of them, and clears its report.
  void end_turns(const std::function<void(InstanceActor&)>& gather);

  void let_sleep(std::uint64_t committed_group);
  [[nodiscard]] std::size_t uncommitted() const { return uncommitted_.size() + fresh_.size(); }

 private:
  struct Seat;
  using Seats = std::list<Seat>;

  struct Seat {
    explicit Seat(Context& context) : actor{context} {}

    InstanceActor actor;
    Mailbox mailbox;
    Seats* list = nullptr;
    std::uint64_t written_in = 0;  ///< The group with its last write, if it is large.
    std::size_t kept_bytes = 0;
  };

  Seats::iterator wake(InstanceId id);
  void move(Seats::iterator seat, Seats& to);
  void end_turn(Seats::iterator seat);
  void retire(Seats::iterator seat);
  void sleep(Seats::iterator seat);

  Context& context_;
  Stage& stage_;
  std::optional<model::Environment> environment_;
  boost::unordered_flat_map<InstanceId, Seats::iterator> awake_;
  std::vector<Visit*> visits_;
  std::size_t next_visit_ = 0;
  FreshSnapshots fresh_;
  Seats free_;
  Seats visited_;
  Seats uncommitted_;  ///< Oldest first.
  Seats kept_;         ///< Least recently used first.
  std::size_t kept_bytes_ = 0;
  std::uint64_t committed_ = 0;
};

}  // namespace signalbox::actors
