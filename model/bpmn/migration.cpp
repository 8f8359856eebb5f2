#include "model/bpmn/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// Where each element of one version is in another. Sub-processes may come and go between them:
/// a scope whose sub-process is gone is dissolved, and a new sub-process is opened round its
/// tokens.
class Route {
 public:
  Route(const Process& from, const Process& to, const Migrate& migrate) : from{from}, to{to} {
    moved.reserve(from.elements.size());
    for (const ElementLabel& label : from.elements) {
      const auto renamed = migrate.renamed.find(label.id);
      const auto found =
          to.element_by_id.find(renamed != migrate.renamed.end() ? renamed->second : label.id);
      moved.push_back(found != to.element_by_id.end() ? std::optional{found->second}
                                                      : std::nullopt);
    }
    // A sub-process with no id goes where the first element inside it does.
    for (std::size_t inner = moved.size() - 1; inner > 0; --inner) {
      const ElementIndex outer = from.nodes[inner].parent;
      if (moved[inner] && from.elements[outer].id.empty())
        moved[outer] = to.nodes[*moved[inner]].parent;
    }
    moved.front() = 0;
  }

  const Process& from;
  const Process& to;
  std::vector<std::optional<ElementIndex>> moved;

  [[nodiscard]] bool dissolves(const Scope& scope) const {
    const Node& node = from.nodes[scope.element];
    return !moved[scope.element] && is_plain_sub_process(node) &&
           phase_of(scope) == Phase::working && !scope.children.empty();
  }

  [[nodiscard]] const Scope& surviving_parent(const Scope& scope) const {
    const Scope* parent = scope.parent;
    while (dissolves(*parent)) parent = parent->parent;
    return *parent;
  }

  /// Whether the scope's place follows from the nesting of the elements.
  [[nodiscard]] bool is_nested(const Scope& scope) const {
    return scope.parent != nullptr && phase_of(scope) != Phase::compensating &&
           phase_of(scope) != Phase::aside &&
           from.nodes[scope.element].parent == scope.parent->element;
  }

  /// The new sub-processes between two elements, outermost first; empty if there is no such way.
  [[nodiscard]] std::optional<std::vector<ElementIndex>> between(ElementIndex outer,
                                                                 ElementIndex inner) const {
    std::vector<ElementIndex> way;
    for (ElementIndex at = to.nodes[inner].parent; at != outer; at = to.nodes[at].parent) {
      if (at == 0 || !is_plain_sub_process(to.nodes[at])) return std::nullopt;
      way.push_back(at);
    }
    std::ranges::reverse(way);
    return way;
  }

 private:
  static bool is_plain_sub_process(const Node& node) {
    return node.does<Contain>() && !node.loop && node.role == Node::Role::step;
  }
};

bool behave_alike(const Node& before, const Node& after) {
  return before.work.index() == after.work.index() && before.cause.index() == after.cause.index() &&
         before.role == after.role && !before.loop == !after.loop &&
         (!before.loop || before.loop->kind == after.loop->kind);
}

bool join_fits(const Route& route, const Scope& join, const Node& gateway) {
  if (gateway.join == Node::Join::none ||
      route.from.rules.joins_count_tokens != route.to.rules.joins_count_tokens) {
    return false;
  }
  if (route.to.rules.joins_count_tokens) {
    return join.notes.begin()->value().to_number<std::size_t>() < gateway.incoming.size();
  }
  const auto filled = std::ranges::count_if(
      gateway.incoming, [&](FlowIndex in) { return join.notes.contains(route.to.flows[in].id); });
  return std::cmp_equal(filled, join.notes.size()) && join.notes.size() < gateway.incoming.size();
}

/// Empty if there is none.
std::string obstacle_at(const Route& route, const Scope& scope) {
  const std::string& id = route.from.elements[scope.element].id;
  const std::optional<ElementIndex> target = route.moved[scope.element];
  if (!target) {
    return fmt::format(
        "expected the active element '{}' in the target version, found none; map "
        "it to another element",
        id);
  }
  const Node& after = route.to.nodes[*target];
  const ElementLabel& label = route.to.elements[*target];
  if (!behave_alike(route.from.nodes[scope.element], after)) {
    return fmt::format("expected '{}' to stay the same kind of {}, found the {} '{}'", id,
                       route.from.elements[scope.element].type, label.type, label.id);
  }
  if (phase_of(scope) == Phase::joining && !join_fits(route, scope, after)) {
    return fmt::format(
        "expected the tokens at '{}' still to wait at '{}', found other flows into it", id,
        label.id);
  }
  if (is_awaiting_start(scope)) {
    return fmt::format("expected '{}' to have started, found it before its start event", id);
  }
  if (!route.is_nested(scope)) return {};
  const std::optional<ElementIndex> outer = route.moved[route.surviving_parent(scope).element];
  if (outer && !route.between(*outer, *target)) {
    return fmt::format("expected '{}' inside '{}' or a plain sub-process of it, found it elsewhere",
                       label.id, route.to.elements[*outer].id);
  }
  return {};
}

/// The local variables of the scopes that dissolve, by the scope that inherits them.
using Bequests = std::map<std::pair<ScopeNumber, std::string_view>, const Value*>;

const Value* seen_from(const Scope& scope, std::string_view name, const Bequests& bequests) {
  for (const Scope* at = &scope; at != nullptr; at = at->parent) {
    if (const Value* own = at->variables.if_contains(name)) return own;
    const auto inherited = bequests.find({at->number, name});
    if (inherited != bequests.end()) return inherited->second;
  }
  return nullptr;
}

/// Empty unless one of the scope's variables would hide or overwrite another value.
std::string obstacle_to_dissolving(const Route& route, const Scope& scope, Bequests& bequests) {
  const Scope& heir = route.surviving_parent(scope);
  for (const auto& local : scope.variables) {
    const std::string_view name = local.key();
    const Value* other = seen_from(heir, name, bequests);
    bequests.try_emplace({heir.number, name}, &local.value());
    if (other == nullptr || same_value(*other, local.value())) continue;
    return fmt::format(
        "expected the local variable '{}' to outlive '{}', found another value of that name around "
        "it; remove one of them, or map the sub-process to another",
        name, route.from.elements[scope.element].id);
  }
  return {};
}

/// The events that wait on the scope for other elements.
std::vector<ElementIndex> catchers_on(const Process& process, const Scope& scope) {
  const Node& node = process.nodes[scope.element];
  std::vector<ElementIndex> catchers;
  if (phase_of(scope) == Phase::working) {
    catchers = node.does<Race>() ? contenders(process, node) : node.event_starts;
  }
  // A scope whose inputs failed will subscribe when that is retried.
  const bool unopened = std::ranges::any_of(
      scope.waits, [](const OpenWait& wait) { return stage_of(wait.purpose) == Stage::open; });
  if (has_boundaries(scope) && !unopened) {
    catchers.insert(catchers.end(), node.boundaries.begin(), node.boundaries.end());
  }
  return catchers;
}

class Mover {
 public:
  Mover(Run& run, const Route& route) : run_{run}, route_{route} {}

  void move_all() {
    struct Place {
      const Scope* scope;
      const Scope* parent;
      ElementIndex element_before;
      bool nested;
    };
    std::vector<Place> places;
    std::vector<std::pair<const Scope*, const Scope*>> dissolved;
    for (const Scope* scope : State::subtree(run_.state.root())) {
      if (route_.dissolves(*scope)) {
        const Scope& heir = route_.surviving_parent(*scope);
        dissolved.emplace_back(scope, &heir);
        run_.state.set_variables(heir, scope->variables);
      } else {
        const Scope* parent = scope->parent != nullptr ? &route_.surviving_parent(*scope) : nullptr;
        places.push_back({scope, parent, scope->element, route_.is_nested(*scope)});
      }
    }
    for (const auto& [scope, parent, element_before, nested] : places) {
      const ElementIndex element = route_.moved[element_before].value_or(0);
      if (parent != nullptr) {
        run_.state.move_scope(*scope, nested ? container_in(*parent, element) : *parent, element);
      }
      move_notes(*scope);
      move_waits(*scope, element_before);
    }
    for (const auto& [scope, heir] : dissolved) migrate_records(run_, *scope, *heir, route_.moved);
    for (const auto& [scope, heir] : dissolved) {
      if (!scope->closed) run_.state.close_scope(*scope);
    }
  }

 private:
  const Scope& container_in(const Scope& outer, ElementIndex element) {
    const Scope* container = &outer;
    for (const ElementIndex added :
         route_.between(outer.element, element).value_or(std::vector<ElementIndex>{})) {
      const Scope*& scope = added_[{container->number, added}];
      if (scope == nullptr) {
        scope = &activate(run_, *container, added, Phase::working);
        give_inputs(*scope);
        arm(run_, *scope, catchers_on(route_.to, *scope));
      }
      container = scope;
    }
    return *container;
  }

  void give_inputs(const Scope& scope) {
    try {
      map_inputs(run_, scope);
    } catch (const Error& error) {
      run_.stall({&scope, scope.element, Stage::map_inputs}, error);
    }
  }

  void move_notes(const Scope& scope) {
    std::vector<std::string> joins;
    for (const auto& note : scope.notes) {
      if (note.key().starts_with(join_note)) joins.emplace_back(note.key());
    }
    for (const std::string& join : joins) run_.state.remove_note(scope, join);
    if (phase_of(scope) == Phase::joining) {
      register_join(run_, scope);
      run_.stir(*scope.parent);
    }
    migrate_records(run_, scope, scope, route_.moved);
  }

  /// Keeps the waits that still have a catcher, and subscribes for the new catchers.
  void move_waits(const Scope& scope, ElementIndex element_before) {
    std::vector<ElementIndex> unarmed = catchers_on(route_.to, scope);
    std::vector<const OpenWait*> waits;
    for (const OpenWait& wait : scope.waits) waits.push_back(&wait);
    for (const OpenWait* wait : waits) {
      const std::optional<ElementIndex> element = route_.moved[wait->element];
      const bool own =
          wait->element == element_before || std::holds_alternative<SendingDetails>(wait->details);
      if (own || (carries_over(wait->element) && std::erase(unarmed, element) != 0)) {
        Wait moved = *wait;
        moved.element = element.value_or(0);
        run_.state.replace_wait(*wait, std::move(moved));
      } else {
        run_.state.close_wait(*wait);
      }
    }
    // A catcher that was there before and has no wait, such as a timer that fired, is spent.
    const Node& before = route_.from.nodes[element_before];
    for (const auto* catchers : {&before.boundaries, &before.event_starts}) {
      for (const ElementIndex catcher : *catchers) {
        if (carries_over(catcher)) std::erase(unarmed, route_.moved[catcher]);
      }
    }
    arm(run_, scope, unarmed);
  }

  [[nodiscard]] bool carries_over(ElementIndex catcher) const {
    const std::optional<ElementIndex> element = route_.moved[catcher];
    return element && behave_alike(route_.from.nodes[catcher], route_.to.nodes[*element]);
  }

  Run& run_;
  const Route& route_;
  std::map<std::pair<ScopeNumber, ElementIndex>, const Scope*> added_;
};

}  // namespace

std::vector<std::string> Process::migration_obstacles(const State& state, const Definition& source,
                                                      const Migrate& migrate) const {
  const auto* from = dynamic_cast<const Process*>(&source);
  if (from == nullptr) return {"expected an instance of a process, found one of a case"};
  std::vector<std::string> obstacles;
  for (const auto& [before, after] : migrate.renamed) {
    if (!from->element_by_id.contains(before) || !element_by_id.contains(after)) {
      obstacles.push_back(
          fmt::format("expected the map to name an element of each version, found '{}' to '{}'",
                      before, after));
    }
  }
  const Route route{*from, *this, migrate};
  std::vector<bool> reported(from->nodes.size());
  Bequests bequests;
  for (const Scope* scope : State::subtree(state.root())) {
    if (reported[scope->element]) continue;
    std::string obstacle = route.dissolves(*scope) ? obstacle_to_dissolving(route, *scope, bequests)
                                                   : obstacle_at(route, *scope);
    if (!obstacle.empty()) {
      obstacles.push_back(std::move(obstacle));
      reported[scope->element] = true;
    }
  }
  return obstacles;
}

void Process::migrate(Step& step, const Definition& source, const Migrate& migrate) const {
  Run run{*this, step};
  const Route route{dynamic_cast<const Process&>(source), *this, migrate};
  Mover{run, route}.move_all();
  run.to_rest();
}

}  // namespace signalbox::model::bpmn
