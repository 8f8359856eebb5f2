#pragma once

#include <signalbox/options.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace caf {
class actor_system;  // NOLINT(readability-identifier-naming)
}  // namespace caf

namespace signalbox {

struct HostSystem {
  caf::actor_system& system;
};

}  // namespace signalbox

namespace signalbox::actors {

class InstanceActor;
class Router;
class SubscriptionSet;

/// The address of an actor, which lives as long as this does.
using Mailbox = std::shared_ptr<const struct Addressee>;

/// What the router can ask of the other actors.
enum class Cue : std::uint8_t { match, take_turn, update };

/// The CAF actors of an engine. Each is a short table from message to a function of a plain class,
/// which has the rules and must outlive `stop()`.
///
/// Under seed 0 there is no order to choose, so a cue calls those functions in place.
class Stage {
 public:
  explicit Stage(const Options& options);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  [[nodiscard]] caf::actor_system& system() const;

  void spawn(Router& router);
  Mailbox spawn(InstanceActor& instance);
  Mailbox spawn(SubscriptionSet& set);

  [[nodiscard]] bool in_place() const { return in_place_; }

  /// From the router's actor. It proceeds when they have all acted, or goes on if that was in
  /// place.
  void cue(std::span<const Mailbox* const> mailboxes, Cue cue);
  /// Throws what an actor has thrown in the last phase.
  void check_phase() const;
  /// From any thread: lets a sleeping router proceed.
  void wake_router();
  /// Returns when the router has left its last handler, for good.
  void stop();

  /// Whether this thread is a worker of a host's actor system that the engine runs on.
  [[nodiscard]] bool on_scheduler() const;
  /// With a seeded scheduler: how many actors have a message, and running one of them.
  [[nodiscard]] std::size_t runnable() const;
  void run(std::size_t which);

 private:
  struct Parts;

  bool in_place_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace signalbox::actors
