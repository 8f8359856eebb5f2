#pragma once

#include "model/instance/state.hpp"
#include "persistence/store.hpp"

#include <cstdint>
#include <functional>
#include <string_view>

namespace signalbox::persistence {

/// What the store holds for an instance: a whole snapshot, and the deltas of later steps. All zero
/// for one that has never been saved.
struct Footprint {
  std::uint64_t base_bytes = 0;
  std::uint64_t delta_bytes = 0;
  std::uint64_t deltas = 0;
  std::uint64_t held = 0;  ///< How many of `Header::held`.

  [[nodiscard]] bool stored() const { return base_bytes != 0; }
  /// It is saved by deltas, and is worth keeping in memory between its steps.
  [[nodiscard]] bool large() const { return base_bytes > 2048; }
  friend bool operator==(const Footprint&, const Footprint&) = default;
};

/// Writes the state, at a cost that follows its `changes()`. Call it before each `settle()` that
/// forgets any; between calls, `Header::held` may only grow at its end or be emptied. Throws
/// `limit_exceeded`, with nothing changed, for a value that nests deeper than `max_stored_depth`.
void save(const model::State& state, Footprint& footprint, Batch& batch);

void erase(InstanceId id, const Footprint& footprint, Batch& batch);

/// Replaces `state`, and leaves it settled. False, with nothing changed, if there is no such one.
bool load(Reader& reader, InstanceId id, model::State& state, Footprint& footprint);

/// The row that `save` has last put into the batch, for an instance that is not `large()`.
std::string_view saved_row(const Batch& batch);
/// As `load`, from such a row.
void restore(std::string_view row, model::State& state, Footprint& footprint);

enum class Detail : std::uint8_t {
  whole,
  /// Each list or object among the scopes' variables and notes is left empty. Never save this.
  scalars,
};

/// Loads each instance from `from` upward into `state` and calls `visit`, until it returns false.
void scan_instances(Reader& reader, InstanceId from, Detail detail, model::State& state,
                    const std::function<bool(const Footprint&)>& visit);

}  // namespace signalbox::persistence
