#pragma once

#include "actors/books/directory.hpp"
#include "actors/instances/announcer.hpp"
#include "actors/routing/errand.hpp"
#include "actors/runtime/clock.hpp"
#include "model/deployment/catalog.hpp"
#include "model/instance/step.hpp"
#include "persistence/snapshot.hpp"

#include <signalbox/views.hpp>

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::actors {

/// An instance whose snapshot is this long is worth keeping awake, and worth freeing.
inline constexpr std::size_t large_bytes = 4096;

/// What the steps of one turn have produced, for the router to pass on.
struct Report {
  bool stepped = false;
  persistence::Batch writes{};
  Notices notices{};
  std::vector<std::pair<Cause, model::Effect>> effects{};
  std::vector<InstanceEvent> events{};
  TimePoint history_expires = never;
};

/// The only writer of one instance's state, for as long as that instance is awake.
class InstanceActor {
 public:
  explicit InstanceActor(Context& context) : context_{context} {}

  std::vector<Visit*> visits;
  Report report;
  Listing listing;

  /// Makes it stand for that instance. Its snapshot is read when a visit first needs it: from
  /// `fresh_row` if there is one, which must last through the turn, and else from the store.
  void wake_as(InstanceId id, std::optional<std::string_view> fresh_row);
  /// Frees the state if it was ever large. A small one is left for the next instance to reuse.
  void fall_asleep();
  void set_environment(const model::Environment& environment) { environment_ = &environment; }
  /// Takes the visits, in order.
  void take_turn();

  [[nodiscard]] InstanceId id() const { return id_; }
  [[nodiscard]] const model::Header& header() const { return state_.header; }
  /// After a step, even its last.
  [[nodiscard]] const model::State& last_state() const { return state_; }
  [[nodiscard]] bool is_stored_by_deltas() const { return footprint_.large(); }
  [[nodiscard]] std::size_t stored_bytes() const {
    return footprint_.base_bytes + footprint_.delta_bytes;
  }

  // The rest is for visits.

  [[nodiscard]] const model::Catalog& catalog() const { return environment_->catalog; }
  /// Whether there is such an instance, and it has not ended.
  [[nodiscard]] bool exists();
  [[nodiscard]] bool running() { return exists() && header().state == InstanceState::running; }
  /// These throw `not_found` unless it exists.
  [[nodiscard]] const model::State& state();
  [[nodiscard]] const model::Version& version();
  /// Also throws `not_found` unless that wait is open and of one of those kinds.
  const model::OpenWait& wait(WaitNumber number, std::initializer_list<WaitKind> kinds);

  /// Takes a step, and reports it. Throws `Error` to refuse, with nothing changed.
  void apply(model::Trigger trigger);
  void announce_again(const model::OpenWait& wait);
  /// One copy of a large variable for all the jobs that see it, until it changes.
  std::shared_ptr<const Value> share(const model::Scope& scope, std::string_view name);

 private:
  [[nodiscard]] Announcer::Occasion occasion(const model::Version& version);
  void load();
  void store(const model::Version& version);
  void publish(const model::Version& version, std::optional<InstanceState> before);

  Context& context_;
  const model::Environment* environment_ = nullptr;
  InstanceId id_;
  std::optional<std::string_view> fresh_row_;
  bool loaded_ = false;
  bool known_ = false;
  bool was_large_ = false;
  const Visit* visit_ = nullptr;
  model::State state_;
  model::Effects effects_;
  persistence::Footprint footprint_;
  Announcer announcer_;
  std::map<std::pair<ScopeNumber, std::string>, std::shared_ptr<const Value>> shared_;
};

}  // namespace signalbox::actors
