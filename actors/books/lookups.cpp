#include "actors/books/lookups.hpp"

#include "actors/sets/terms.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using Kind = Lookup::Topic::Kind;

/// Each takes up to 80 bytes for an instance, and a little of each step's time.
constexpr std::size_t most_lookups = 16;

}  // namespace

Lookup::Reading Lookup::reading_of(const Value& value) const {
  return is_comparable(value) ? term(Facet::variable, topic_.name, value).key | 1U : 0;
}

Lookup::Reading Lookup::read(const Subject& subject) const {
  const model::State& state = subject.state;
  if (topic_.kind == Kind::variable) {
    const Value* value = state.root().variables.if_contains(topic_.name);
    return value != nullptr ? reading_of(*value) : 0;
  }
  const auto is_there = [&](model::ElementIndex at) { return subject.element(at) == topic_.name; };
  const auto scopes = model::State::subtree(state.root());
  return static_cast<Reading>(
      std::ranges::count_if(scopes, is_there, &model::Scope::element) +
      std::ranges::count_if(state.waits(), is_there, &model::OpenWait::element));
}

// Tallies spare a large instance from being walked at each step. They leave out the root.
std::optional<Lookup::Reading> Lookup::read_again(const Subject& subject,
                                                  std::span<const Tally> tallies,
                                                  const model::Catalog& catalog,
                                                  bool is_complete) const {
  if (subject.state.ended()) return 0;
  if (topic_.kind == Kind::variable) return read(subject);
  if (subject.element(subject.state.root().element) == topic_.name) return 1;
  std::optional<std::int64_t> change;
  for (const Tally& tally : tallies) {
    if (catalog.version(tally.definition).definition->elements[tally.element].id == topic_.name) {
      change = change.value_or(0) + tally.change;
    }
  }
  if (!change) return std::nullopt;
  if (!is_complete) return read(subject);
  const auto before = readings_.find(subject.state.header.id);
  return (before != readings_.end() ? before->second : 0) + static_cast<Reading>(*change);
}

void Lookup::set(InstanceId instance, Reading reading) {
  const auto known = readings_.find(instance);
  if (known != readings_.end()) {
    if (known->second == reading) return;
    instances_.remove(key_of(known->second), instance);
    readings_.erase(known);
  }
  if (reading == 0) return;
  readings_.emplace(instance, reading);
  instances_.add(key_of(reading), instance);
}

std::optional<Directory::Ids> Lookup::find(Reading reading, std::size_t most) const {
  if (instances_.count(key_of(reading)) > most) return std::nullopt;
  Directory::Ids ids;
  instances_.for_each(key_of(reading), [&](InstanceId id) {
    ids.push_back(id);
    return true;
  });
  return ids;
}

std::uint64_t Lookup::key_of(Reading reading) const {
  return topic_.kind == Kind::variable ? reading : 0;
}

const Lookup* Lookups::find(const Lookup::Topic& topic) {
  const auto found = std::ranges::find(complete_, topic, &Lookup::topic);
  if (found == complete_.end()) return nullptr;
  complete_.splice(complete_.begin(), complete_, found);
  return &*found;
}

bool Lookups::begin(Lookup::Topic topic) {
  if (filling_) return false;
  filling_.emplace(Filling{Lookup{std::move(topic)}});
  return true;
}

void Lookups::finish(std::optional<Lookup> filled) {
  const auto filling = std::exchange(filling_, {});
  if (!filled || !filling) return;
  for (const auto& [instance, reading] : filling->meanwhile) filled->set(instance, reading);
  if (complete_.size() == most_lookups) complete_.pop_back();
  complete_.push_front(std::move(*filled));
}

void Lookups::note_step(const Subject& subject, std::span<const Tally> tallies,
                        const model::Catalog& catalog) {
  const InstanceId instance = subject.state.header.id;
  for (Lookup& lookup : complete_) {
    if (const auto reading = lookup.read_again(subject, tallies, catalog, true)) {
      lookup.set(instance, *reading);
    }
  }
  if (!filling_) return;
  if (const auto reading = filling_->lookup.read_again(subject, tallies, catalog, false)) {
    filling_->meanwhile[instance] = *reading;
  }
}

}  // namespace signalbox::actors
