#pragma once

#include "model/cmmn/item.hpp"
#include "model/cmmn/rules.hpp"
#include "model/deployment/definition.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace signalbox::model::cmmn {

enum class Side : std::uint8_t { entry, exit, entry_from_outside };

/// The place of an on-part.
struct Dependent {
  ElementIndex item = 0;
  Side side = Side::entry;
  std::uint32_t criterion = 0;
  std::uint32_t part = 0;
};

/// An item with an expression that must be evaluated again when a variable changes.
struct Watcher {
  enum class Concern : std::uint8_t { entry, exit, availability, hold, completion };

  ElementIndex item = 0;
  Concern concern = Concern::entry;
};

/// All that hangs on one variable.
struct VariableUse {
  std::vector<Watcher> watchers{};
  std::vector<ElementIndex> listeners{};
  std::vector<std::pair<VariableChange::Kind, CueIndex>> cues{};
};

/// A compiled case. It has an item for each of its `elements`.
class CasePlan final : public Definition {
 public:
  Rules rules;
  std::vector<Item> items;
  /// For each transition or change that some sentry waits for: the on-parts that do.
  std::vector<std::vector<Dependent>> cues;
  std::map<std::string, VariableUse, std::less<>> variables;
  /// Those whose expressions may read any variable.
  std::vector<Watcher> blind_watchers;
  /// Those whose expressions take a census, and so may change with any item's state.
  std::vector<Watcher> census_watchers;
  std::string initiator_variable;
  bool counts_ended_items = false;  ///< For a census.
  bool has_hooks = false;

  [[nodiscard]] const std::vector<Criterion>& criteria(ElementIndex index, Side side) const;

  void begin(Step& step, Begin& begin) const override;
  void occur(Step& step, const OpenWait& wait, Occur& occur) const override;
  void raise(Step& step, const OpenWait& wait, Raise& raise) const override;
  void retry(Step& step, const OpenWait& incident) const override;
  void variables_changed(Step& step) const override;
  [[nodiscard]] std::vector<std::string> migration_obstacles(const State& state,
                                                             const Definition& source,
                                                             const Migrate& migrate) const override;
  void migrate(Step& step, const Definition& source, const Migrate& migrate) const override;
  void assigned(Step& step, const OpenWait& task) const override;
  void cancelling(Step& step) const override;
  void act_on_item(Step& step, ActOnItem& act) const override;
  [[nodiscard]] std::vector<PlanItem> plan_items(const State& state) const override;
};

}  // namespace signalbox::model::cmmn
