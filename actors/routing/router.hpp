#pragma once

#include "actors/instances/instance_pool.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/lanes.hpp"
#include "actors/runtime/stage.hpp"
#include "actors/runtime/writer.hpp"

#include <array>
#include <coroutine>
#include <memory>
#include <vector>

namespace signalbox::actors {

/// Moves every errand forward in rounds, and seals their writes into groups.
///
/// In a round the sets answer all searches, then the instances take all visits, then the sets learn
/// what changed. The actors of one phase run in parallel, while the router waits. So a search never
/// sees half a step, and any moment between rounds is a consistent cut.
///
/// If an allocation fails on the way, it halts: the open group is dropped, and commands are
/// refused.
class Router {
 public:
  /// Takes up what the store's outbox has left to do.
  Router(Context& context, Stage& stage, Writer& writer, persistence::Reader& reader);

  /// Runs until it must wait for other actors, or sleeps.
  void proceed();

 private:
  /// With no router, it does not pause.
  struct Pause : std::suspend_always {
    [[nodiscard]] bool await_ready() const { return router == nullptr; }
    void await_suspend(std::coroutine_handle<> paused) const { router->paused_ = paused; }
    void await_resume() const {
      if (router != nullptr) router->stage_.check_phase();
    }

    Router* router = nullptr;
  };

  Routine<> run();
  Routine<> serve();
  Routine<> wait_for_closing();
  Routine<> round();
  Routine<> deliver_buffered();
  Pause cue(Cue cue);
  Pause cue_sets(Cue cue, bool (SubscriptionSet::*has_work)() const);
  Pause cue_instances();
  Pause rest();
  Pause wait_for_writer();
  Pause sleep_if(bool sleeps);

  void admit();
  void recall_from_lobby();
  void activate(std::unique_ptr<Errand> errand);
  void enter(std::unique_ptr<Errand> errand);
  void resume(Errand::Awaits one, Errand::Awaits other);
  std::unique_ptr<Errand> place(std::unique_ptr<Errand> errand);
  void gather_reports();
  void seal();
  void send_group(bool with_writes);
  [[nodiscard]] bool is_group_held() const;
  [[nodiscard]] bool may_put_off_commit() const;

  [[nodiscard]] bool any_set(bool (SubscriptionSet::*has_work)() const) const;
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] bool does_chores() const;
  [[nodiscard]] bool far_ahead_of_writer() const;

  Context& context_;
  Stage& stage_;
  Writer& writer_;
  InstancePool instances_;
  std::array<Mailbox, set_count> set_mailboxes_;
  std::vector<const Mailbox*> cued_;
  Alarm alarm_;

  Errands arrived_;
  Lanes lanes_;
  std::vector<std::unique_ptr<Errand>> active_;
  std::size_t unfinished_ = 0;  ///< Active, or waiting in a lane.
  bool holding_back_ = true;    ///< For an exclusive errand, or for recovery.
  Group group_;

  std::coroutine_handle<> paused_;
  Routine<> running_;
};

}  // namespace signalbox::actors
