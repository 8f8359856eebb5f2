#include "model/cmmn/run.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace signalbox::model::cmmn {
namespace {

/// For each item of the source, its counterpart in the target.
using Pairing = std::vector<std::optional<ElementIndex>>;

std::string_view new_id(const Migrate& migrate, const std::string& id) {
  const auto found = migrate.renamed.find(id);
  return found != migrate.renamed.end() ? found->second : id;
}

/// A counterpart is in the counterpart of the stage, and has the same definition id: modelling
/// tools keep those, and number the plan items afresh. The plan item's id settles a tie.
Pairing pair_items(const CasePlan& source, const CasePlan& target, const Migrate& migrate) {
  std::multimap<std::pair<ElementIndex, std::string_view>, ElementIndex> places;
  for (ElementIndex index = 1; index < target.items.size(); ++index) {
    const Item& item = target.items[index];
    places.insert({{item.parent, target.elements[index].id}, index});
    places.insert({{item.parent, item.id}, index});
  }
  Pairing pairing(source.items.size());
  pairing[0] = 0;
  for (ElementIndex index = 1; index < source.items.size(); ++index) {
    const Item& item = source.items[index];
    const std::optional<ElementIndex> stage = pairing[item.parent];
    if (!stage) continue;
    const std::string_view item_id = new_id(migrate, item.id);
    const bool by_item = migrate.renamed.contains(item.id);
    const auto [first, last] = places.equal_range(
        {*stage, by_item ? item_id : new_id(migrate, source.elements[index].id)});
    for (auto at = first; at != last; ++at) {
      if (at == first || target.items[at->second].id == item_id) pairing[index] = at->second;
    }
  }
  return pairing;
}

bool does_the_same(const CasePlan& source, ElementIndex from, const CasePlan& target,
                   ElementIndex to) {
  return source.elements[from].type == target.elements[to].type &&
         source.items[from].work.index() == target.items[to].work.index();
}

/// Whether anything would be lost with it. If not, a version without it simply drops it.
bool has_begun(const Scope& scope) {
  const PlanItemState state = state_of(scope);
  return state != PlanItemState::available && state != PlanItemState::unavailable;
}

Pairing without_changed_kinds(Pairing pairing, const CasePlan& source, const CasePlan& target) {
  for (ElementIndex index = 1; index < pairing.size(); ++index) {
    std::optional<ElementIndex>& to = pairing[index];
    if (to && !does_the_same(source, index, target, *to)) to.reset();
  }
  return pairing;
}

using Renames = std::map<std::string_view, std::string_view>;

/// The second word of a note about an item is that item's id.
void rename_notes(State& state, const Scope& scope, const Renames& renames) {
  std::vector<std::string> outdated;
  Variables renamed;
  for (const auto& note : scope.notes) {
    const std::string_view name = note.key();
    const std::size_t start = name.find(' ') + 1;
    const std::string_view id = name.substr(start, name.find(' ', start) - start);
    const auto found = renames.find(id);
    if (start == 0 || found == renames.end()) continue;
    outdated.emplace_back(name);
    if (found->second.empty()) continue;
    renamed[std::string{name}.replace(start, id.size(), found->second)] = note.value();
  }
  for (const std::string& name : outdated) state.remove_note(scope, name);
  for (auto& note : renamed) state.set_note(scope, note.key(), std::move(note.value()));
}

void move_scope(State& state, const Scope& scope, const Pairing& pairing) {
  if (scope.parent != nullptr) {
    state.move_scope(scope, *scope.parent, pairing[scope.element].value_or(0));
  }
  std::vector<const OpenWait*> waits;
  for (const OpenWait& wait : scope.waits) waits.push_back(&wait);
  for (const OpenWait* wait : waits) {
    Wait moved = *wait;
    moved.element = pairing[wait->element].value_or(0);
    state.replace_wait(*wait, std::move(moved));
  }
}

}  // namespace

std::vector<std::string> CasePlan::migration_obstacles(const State& state, const Definition& source,
                                                       const Migrate& migrate) const {
  const auto* from = dynamic_cast<const CasePlan*>(&source);
  if (from == nullptr) return {fmt::format("expected a process, found the case '{}'", key)};
  std::vector<std::string> obstacles;
  for (const auto& [old_id, id] : migrate.renamed) {
    if (!source.element_by_id.contains(old_id)) {
      obstacles.push_back(fmt::format("expected '{}' in the old version, found none", old_id));
    }
    if (!element_by_id.contains(id)) {
      obstacles.push_back(fmt::format("expected '{}' in the new version, found none", id));
    }
  }
  const Pairing pairing = without_changed_kinds(pair_items(*from, *this, migrate), *from, *this);
  std::vector<bool> reported(pairing.size());
  for (const Scope* scope : State::subtree(state.root())) {
    if (pairing[scope->element] || !has_begun(*scope) || reported[scope->element]) continue;
    reported[scope->element] = true;
    const ElementLabel& label = source.elements[scope->element];
    obstacles.push_back(fmt::format(
        "expected a {} of the same kind and in the same stage for '{}', which is {}, found none; "
        "name its new id, or end it first",
        label.type, label.id, to_string(state_of(*scope))));
  }
  return obstacles;
}

void CasePlan::migrate(Step& step, const Definition& source, const Migrate& migrate) const {
  const auto& from = dynamic_cast<const CasePlan&>(source);
  const Pairing pairing = without_changed_kinds(pair_items(from, *this, migrate), from, *this);
  std::vector<bool> known(items.size());
  Renames renames;
  for (ElementIndex index = 0; index < pairing.size(); ++index) {
    const std::optional<ElementIndex> to = pairing[index];
    if (to) known[*to] = true;
    const std::string_view id = to ? std::string_view{items[*to].id} : std::string_view{};
    if (id != from.items[index].id) renames.emplace(from.items[index].id, id);
  }

  State& state = step.state;
  for (const Scope* scope : State::subtree(state.root())) {
    if (scope->closed) continue;
    if (pairing[scope->element]) {
      move_scope(state, *scope, pairing);
      rename_notes(state, *scope, renames);
    } else {
      state.close_scope(*scope);
    }
  }

  state.derived.reset();
  Run run{*this, step};
  for (const Scope* scope : State::subtree(state.root())) {
    run.plan(*scope, Move::adopt);
    const Stage* stage = run.item(*scope).stage();
    if (stage == nullptr || phase_of(*scope) != Phase::active) continue;
    for (const ElementIndex child : stage->children) {
      if (!known[child]) run.add_to_stage(*scope, child);
    }
  }
  run.finish();
}

/// Applies the rules of a new version to an instance that the old one created.
void Run::adopt(const Scope& scope) {
  const Item& adopted = item(scope);
  Status status = Status::of(scope);
  const bool unstarted = status.phase != Phase::active;
  status.required = unstarted && !adopted.hold_varies && rule_holds(adopted.required, scope);
  set_status(scope, status);
  if (status.phase == Phase::unavailable && !adopted.available) plan(scope, Move::initiate);
  plan(scope, Move::assess);
}

}  // namespace signalbox::model::cmmn
