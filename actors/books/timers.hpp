#pragma once

#include "actors/books/deadlines.hpp"
#include "actors/instances/announcer.hpp"
#include "actors/routing/journal.hpp"
#include "model/deployment/catalog.hpp"

#include <cstdint>
#include <map>
#include <optional>

namespace signalbox::actors {

/// The timers of running instances.
class Timers : public Deadlines<WaitId> {
 public:
  void apply(const TimerChange& change) {
    if (change.open) {
      add(change.due, change.timer);
    } else {
      remove(change.due, change.timer);
    }
  }

  /// A timer is `instant` if it was due when it was set. An instance that fires one after another,
  /// more often than any list is long, never lets time pass.
  void note_firing(InstanceId instance, bool instant, TimePoint now) {
    if (next() > now) {
      instant_firings_.clear();
    } else if (instant) {
      ++instant_firings_[instance];
    } else {
      instant_firings_.erase(instance);
    }
  }
  [[nodiscard]] bool is_spinning(InstanceId instance) const {
    constexpr std::uint32_t most_in_a_row = 200'000;
    const auto found = instant_firings_.find(instance);
    return found != instant_firings_.end() && found->second >= most_in_a_row;
  }

 private:
  std::map<InstanceId, std::uint32_t> instant_firings_;
};

/// The timer start events of each definition's latest version. Those of a suspended one rest.
class StartTimers {
 public:
  StartTimers(persistence::Reader& reader, Journal& journal, const model::Catalog& catalog);

  /// After the catalog has changed: sets the timers of new starts, and drops those of old ones.
  void follow(const model::Catalog& catalog, TimePoint now, const model::Zone& zone);
  [[nodiscard]] TimePoint next() const { return deadlines_.next(); }
  /// A start that is due, whose timer has moved on to its next tick.
  std::optional<model::DeclaredStart> take_due(TimePoint now, const model::Zone& zone);

 private:
  struct Timer {
    model::DeclaredStart start{};
    persistence::StartTimerRecord record{};
  };

  /// Only `set` writes it to the store.
  void set(persistence::Key key, const Timer& timer);
  void keep(persistence::Key key, const Timer& timer);

  Journal& journal_;
  std::map<persistence::Key, Timer> timers_;
  Deadlines<persistence::Key> deadlines_;
};

}  // namespace signalbox::actors
