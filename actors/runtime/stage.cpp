#include "actors/runtime/stage.hpp"

#include "actors/instances/instance_actor.hpp"
#include "actors/routing/router.hpp"
#include "actors/runtime/workers.hpp"
#include "actors/sets/subscription_set.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <caf/thread_hook.hpp>

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <latch>
#include <string_view>

#ifdef SIGNALBOX_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace signalbox::actors {
namespace {

using Proceed = caf::atom_constant<caf::atom("proceed")>;
using Quit = caf::atom_constant<caf::atom("quit")>;
using Match = caf::atom_constant<caf::atom("match")>;
using TakeTurn = caf::atom_constant<caf::atom("turn")>;
using Update = caf::atom_constant<caf::atom("update")>;

constexpr auto quietly = caf::hidden + caf::lazy_init;

// CAF is not built for ThreadSanitizer, and neither is this file, so each hand-over is declared:
// what an actor does happens after what its senders did, and after nothing else.
void hand_over([[maybe_unused]] caf::abstract_actor* to) {
#ifdef SIGNALBOX_THREAD_SANITIZER
  __tsan_release(to);
#endif
}

void take_over([[maybe_unused]] caf::abstract_actor* self) {
#ifdef SIGNALBOX_THREAD_SANITIZER
  __tsan_acquire(self);
#endif
}

caf::abstract_actor* body(const caf::actor& actor) {
  return caf::actor_cast<caf::abstract_actor*>(actor);
}

/// One phase of a round: the last actor to finish tells the router.
struct Phase {
  caf::actor router{};
  std::atomic<std::size_t> pending = 0;
  std::atomic_flag failed{};
  std::exception_ptr failure{};

  void fail() {
    if (!failed.test_and_set()) failure = std::current_exception();
  }

  template <class Act>
  void play(caf::event_based_actor* self, Act act) {
    take_over(self);
    try {
      const Acting acting{Role::engine};
      act();
    } catch (...) {
      fail();
    }
    hand_over(body(router));
    if (pending.fetch_sub(1, std::memory_order_acq_rel) == 1) self->send(router, Proceed::value);
  }
};

caf::behavior instance_actor(caf::event_based_actor* self, InstanceActor* instance,
                             const std::shared_ptr<Phase>& phase) {
  return {
      [=](TakeTurn) { phase->play(self, [=] { instance->take_turn(); }); },
  };
}

caf::behavior set_actor(caf::event_based_actor* self, SubscriptionSet* set,
                        const std::shared_ptr<Phase>& phase) {
  return {
      [=](Match) { phase->play(self, [=] { set->match(); }); },
      [=](Update) { phase->play(self, [=] { set->update(); }); },
  };
}

caf::behavior router_actor(caf::event_based_actor* self, Router* router,
                           const std::shared_ptr<std::latch>& stopped) {
  return {
      [=](Proceed) {
        take_over(self);
        const Acting acting{Role::engine};
        router->proceed();
        hand_over(self);
      },
      [=](Quit) {
        self->quit();
        stopped->count_down();
      },
  };
}

/// Only its name tells a worker from CAF's other threads, and from the one that made the system.
bool is_worker() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::string_view{name.data()} == "caf.multiplexer";
}

/// Whatever runs on the engine's own workers must not wait for the engine, a host's actors too.
struct MarkWorkers final : caf::thread_hook {
  void init(caf::actor_system& /*system*/) override {}
  void thread_started() override {
    if (is_worker()) thread_local const Acting acting{Role::engine};
  }
  void thread_terminates() override {}
};

/// A scheduler whose idle workers sleep and do not poll.
struct OwnSystem {
  explicit OwnSystem(const Options& options) : system{configured(options)} {
    system.await_actors_before_shutdown(false);
  }

  caf::actor_system_config& configured(const Options& options) {
    config.set("scheduler.policy",
               options.scheduler_seed ? caf::atom("testing") : caf::atom("sharing"));
    config.set("scheduler.max-threads", options.actor_threads);
    return config.add_thread_hook<MarkWorkers>();
  }

  caf::actor_system_config config;
  caf::actor_system system;
};

}  // namespace

struct Addressee {
  caf::actor actor{};
  InstanceActor* instance = nullptr;
  SubscriptionSet* set = nullptr;
};

struct Stage::Parts {
  std::unique_ptr<OwnSystem> own;
  caf::actor_system& system;
  bool seeded;
  std::shared_ptr<Phase> phase = std::make_shared<Phase>();
  std::shared_ptr<std::latch> stopped = std::make_shared<std::latch>(1);
  Router* router = nullptr;
  bool router_woken = false;  ///< In place.

  [[nodiscard]] caf::scheduler::test_coordinator& by_hand() const {
    return static_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  }
};

Stage::Stage(const Options& options) : in_place_{options.scheduler_seed == 0} {
  auto own = options.actor_system ? nullptr : std::make_unique<OwnSystem>(options);
  caf::actor_system& system = own ? own->system : options.actor_system->system;
  parts_ = std::make_unique<Parts>(std::move(own), system, options.scheduler_seed.has_value());
}

Stage::~Stage() = default;

caf::actor_system& Stage::system() const {
  return parts_->system;
}

void Stage::spawn(Router& router) {
  parts_->router = &router;
  parts_->phase->router = system().spawn<quietly>(router_actor, &router, parts_->stopped);
}

Mailbox Stage::spawn(InstanceActor& instance) {
  return std::make_shared<Addressee>(
      system().spawn<quietly>(instance_actor, &instance, parts_->phase), &instance);
}

Mailbox Stage::spawn(SubscriptionSet& set) {
  return std::make_shared<Addressee>(system().spawn<quietly>(set_actor, &set, parts_->phase),
                                     nullptr, &set);
}

void Stage::cue(std::span<const Mailbox* const> mailboxes, Cue cue) {
  if (in_place_) {
    for (const Mailbox* mailbox : mailboxes) {
      switch (cue) {
        case Cue::match: (*mailbox)->set->match(); break;
        case Cue::take_turn: (*mailbox)->instance->take_turn(); break;
        case Cue::update: (*mailbox)->set->update(); break;
      }
    }
    return;
  }
  Phase& phase = *parts_->phase;
  auto* router = caf::actor_cast<caf::event_based_actor*>(phase.router);
  // CAF takes a lock four times for each message to tell its logger, which is off, who runs.
  if (parts_->own && !parts_->seeded) caf::logger::set_current_actor_system(nullptr);
  phase.pending = mailboxes.size();
  try {
    for (; !mailboxes.empty(); mailboxes = mailboxes.subspan(1)) {
      const caf::actor& actor = (*mailboxes.front())->actor;
      hand_over(body(actor));
      switch (cue) {
        case Cue::match: router->send(actor, Match::value); break;
        case Cue::take_turn: router->send(actor, TakeTurn::value); break;
        case Cue::update: router->send(actor, Update::value); break;
      }
    }
  } catch (...) {
    // Those that have their cue still use the errands, so the router must wait for them.
    phase.fail();
    if (phase.pending.fetch_sub(mailboxes.size()) == mailboxes.size()) wake_router();
  }
}

void Stage::check_phase() const {
  if (auto failure = std::exchange(parts_->phase->failure, {})) std::rethrow_exception(failure);
}

void Stage::wake_router() {
  if (in_place_) {
    parts_->router_woken = true;
    return;
  }
  hand_over(body(parts_->phase->router));
  caf::anon_send(parts_->phase->router, Proceed::value);
}

void Stage::stop() {
  caf::anon_send(parts_->phase->router, Quit::value);
  if (parts_->seeded) parts_->by_hand().run();
  parts_->stopped->wait();
  take_over(body(parts_->phase->router));
}

bool Stage::on_scheduler() const {
  return caf::logger::current_logger() == &system().logger() && is_worker();
}

std::size_t Stage::runnable() const {
  return parts_->by_hand().jobs.size() + (parts_->router_woken ? 1 : 0);
}

void Stage::run(std::size_t which) {
  if (std::exchange(parts_->router_woken, false)) {
    const Acting acting{Role::engine};
    parts_->router->proceed();
    return;
  }
  auto& scheduler = parts_->by_hand();
  std::swap(scheduler.jobs.front(), scheduler.jobs[which]);
  scheduler.run_once();
}

}  // namespace signalbox::actors
