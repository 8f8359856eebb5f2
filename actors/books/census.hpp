#pragma once

#include "model/instance/state.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace signalbox::actors {

/// One execution or wait more, or less, at an element.
struct Tally {
  DefinitionId definition{};
  model::ElementIndex element = 0;
  std::optional<WaitKind> wait{};  ///< Nothing for an execution.
  std::int8_t change = 1;
};

using Tallies = std::vector<Tally>;

/// Appends everything that is open in the instance.
void tally_all(const model::State& state, std::int8_t change, Tallies& tallies);
/// Appends what a step has opened and closed, if it was no migration.
void tally_changes(const model::State& state, Tallies& tallies);

/// How many executions and waits there are at each element of each version.
class Census {
 public:
  struct Counts {
    std::size_t executions = 0;
    std::size_t waits = 0;
    std::size_t incidents = 0;
  };

  void apply(std::span<const Tally> tallies);
  void forget(DefinitionId definition) { versions_.erase(definition); }

  /// By element. It ends with the last one that has ever had any.
  [[nodiscard]] std::span<const Counts> of(DefinitionId definition) const;
  [[nodiscard]] std::size_t total(WaitKind kind) const {
    return totals_.at(static_cast<std::size_t>(kind));
  }

 private:
  boost::unordered_flat_map<DefinitionId, std::vector<Counts>> versions_;
  std::array<std::size_t, static_cast<std::size_t>(WaitKind::sending) + 1> totals_{};
};

}  // namespace signalbox::actors
