#pragma once

#include "actors/routing/outbox.hpp"
#include "actors/runtime/routine.hpp"

#include <signalbox/error.hpp>

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace signalbox {
struct Origin;
}

namespace signalbox::actors {

class Errand;
class Gate;
class InstanceActor;
struct Context;
struct Search;

/// The exception in flight, as an `Error`.
Error current_error();
/// The same, where the engine's state was being changed. A failed allocation may have left that
/// torn, so it is thrown on, and halts the router.
Error current_refusal();

/// How a command enters the engine.
struct Admission {
  /// How it counts against the limit of commands in flight.
  enum class Load : std::uint8_t { none, start, other };

  /// Errands of one lane run one after another, each with its consequences. 0 is no lane.
  std::uint64_t lane = 0;
  Load load = Load::none;
  std::uint32_t places = 1;  ///< A large command takes several.
  bool exclusive = false;    ///< It runs when all earlier ones are done, and before any later one.
  bool closes = false;       ///< It is part of closing, and passes a gate that is shut.
};

/// Something to do to an instance, on that instance's actor.
struct Visit {
  Visit() = default;
  /// `act(InstanceActor&)` must live until the visit is over. What it throws is the `refusal`.
  template <class Act>
  Visit(InstanceId id, Act& act, std::uint32_t at_depth = 0)
      : instance{id},
        depth{at_depth},
        subject{&act},
        call{[](void* it, InstanceActor& actor) { (*static_cast<Act*>(it))(actor); }} {}

  InstanceId instance{};
  std::uint32_t depth = 0;
  void* subject = nullptr;
  void (*call)(void*, InstanceActor&) = nullptr;
  Errand* errand = nullptr;
  std::optional<Error> refusal{};
};

/// One command, from its admission to its answer, with everything that it sets off. It is the
/// completion token: its answer waits for the group that holds its last write.
///
/// Its work is a coroutine, which runs on the router's actor and pauses for the other actors.
class Errand {
 public:
  enum class Awaits : std::uint8_t { nothing, search, visits, round, store, lobby };

  struct Pause {
    [[nodiscard]] bool await_ready() const { return errand == nullptr; }
    void await_suspend(std::coroutine_handle<> paused) const { errand->paused_ = paused; }
    void await_resume() const {
      if (checked != nullptr && checked->refusal) throw Error{*checked->refusal};
    }

    Errand* errand = nullptr;
    const Visit* checked = nullptr;
  };

  Errand();
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  virtual ~Errand();

  Admission admission;
  /// Its answer does not run a user's code, so it needs no callback thread.
  bool direct = false;
  /// The open group shows it as done though it is not, and must not be sealed yet.
  bool holds_group = false;
  /// Until it has been marked as finished.
  std::unique_ptr<const Origin> origin;
  Outbox outbox;
  std::optional<Error> refusal;
  /// The instance that it has started, and the state in which its own steps have left it.
  InstanceId started;
  InstanceState started_state = InstanceState::running;
  std::unique_ptr<Errand> next_in_lane;
  /// The gate that has let it in, until it is answered. If it is destroyed before that, it refuses.
  Gate* unanswered_at = nullptr;

  /// Pauses until the set has filled in `search.found`.
  Pause search(Search& search) {
    search_ = &search;
    return pause(Awaits::search);
  }
  /// Pauses until the instances have acted and the sets know of it.
  Pause visit(std::span<Visit> visits) {
    visits_ = visits;
    return pause(Awaits::visits);
  }
  /// The same for one instance. Throws what `act` throws.
  template <class Act>
  Pause visit(InstanceId instance, Act& act, std::uint32_t depth = 0) {
    single_ = {instance, act, depth};
    visits_ = {&single_, 1};
    return pause(Awaits::visits, &single_);
  }
  Pause next_round() { return pause(Awaits::round); }
  Pause sit_in_lobby() { return pause(Awaits::lobby); }
  /// Pauses until all that has happened so far is durable, and goes on on a reader's thread. From
  /// there it may use the store and the gate, and nothing else of the context.
  Pause read_store() {
    if (std::exchange(reads_, true)) return {.errand = nullptr};
    return pause(Awaits::store);
  }

  [[nodiscard]] Awaits awaits() const { return awaits_; }
  [[nodiscard]] Search& pending_search() const { return *search_; }
  [[nodiscard]] std::span<Visit> pending_visits() const { return visits_; }

  /// These run it until it pauses or is done. What they throw halts the router.
  void start(Context& context);
  void resume();
  /// From here on it takes effect, whatever happens: the open group must mark its origin.
  void take_effect();
  /// Gives the result, or the refusal, to whoever waits for it. Throws what their callback throws.
  virtual void answer() = 0;

 protected:
  /// Starts the command's own work.
  virtual void begin(Context& context) = 0;
  /// Takes the result of that work once it is done, or throws its refusal.
  virtual void conclude() = 0;

 private:
  Pause pause(Awaits what, const Visit* checked = nullptr) {
    awaits_ = what;
    return {this, checked};
  }
  void carry_on();

  Context* context_ = nullptr;
  Awaits awaits_ = Awaits::nothing;
  bool concluded_ = false;
  bool reads_ = false;
  std::coroutine_handle<> paused_;
  Search* search_ = nullptr;
  std::span<Visit> visits_;
  Visit single_;
  std::optional<Routine<>> consequences_;
};

/// An errand moves between two cores. Asking for its memory a few errands early hides that.
template <class Errands>
void prefetch_ahead(const Errands& errands, std::size_t at) {
  constexpr std::size_t distance = 3;
  constexpr std::size_t typical_size = 832;
  constexpr std::size_t line = 64;
  if (at + distance >= errands.size()) return;
  const auto* bytes = reinterpret_cast<const char*>(errands[at + distance].get());
  for (std::size_t offset = 0; offset < typical_size; offset += line)
    __builtin_prefetch(bytes + offset, 1);
}

}  // namespace signalbox::actors
