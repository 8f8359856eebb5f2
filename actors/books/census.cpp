#include "actors/books/census.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>

namespace signalbox::actors {

void tally_all(const model::State& state, std::int8_t change, Tallies& tallies) {
  const DefinitionId definition = state.header.definition;
  for (const model::Scope* scope : model::State::subtree(state.root())) {
    if (scope->parent != nullptr) tallies.push_back({definition, scope->element, {}, change});
  }
  for (const model::OpenWait& wait : state.waits()) {
    tallies.push_back({definition, wait.element, wait.kind, change});
  }
}

void tally_changes(const model::State& state, Tallies& tallies) {
  const DefinitionId definition = state.header.definition;
  const model::Changes& changes = state.changes();
  for (const model::OpenWait* wait : changes.closed_waits) {
    tallies.push_back({definition, wait->element, wait->kind, -1});
  }
  for (const model::OpenWait* wait : changes.opened_waits) {
    if (!wait->closed) tallies.push_back({definition, wait->element, wait->kind, 1});
  }
  boost::container::small_vector<const model::Scope*, 8> scopes;
  for (const model::Scope* scope : changes.scopes) {
    const bool is_new = scope->number.value > changes.settled_number;
    if (scope->parent != nullptr && is_new != scope->closed) scopes.push_back(scope);
  }
  std::ranges::sort(scopes);
  scopes.erase(std::unique(scopes.begin(), scopes.end()), scopes.end());
  for (const model::Scope* scope : scopes) {
    tallies.push_back(
        {definition, scope->element, {}, static_cast<std::int8_t>(scope->closed ? -1 : 1)});
  }
}

void Census::apply(std::span<const Tally> tallies) {
  for (const Tally& tally : tallies) {
    std::vector<Counts>& elements = versions_[tally.definition];
    if (elements.size() <= tally.element) elements.resize(tally.element + 1);
    Counts& counts = elements[tally.element];
    const std::size_t change = tally.change > 0 ? 1 : -std::size_t{1};
    if (!tally.wait) {
      counts.executions += change;
      continue;
    }
    (tally.wait == WaitKind::incident ? counts.incidents : counts.waits) += change;
    totals_.at(static_cast<std::size_t>(*tally.wait)) += change;
  }
}

std::span<const Census::Counts> Census::of(DefinitionId definition) const {
  const auto found = versions_.find(definition);
  return found == versions_.end() ? std::span<const Counts>{} : found->second;
}

}  // namespace signalbox::actors
