#include "model/deployment/catalog.hpp"

#include "model/refusal.hpp"
#include "model/similar.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace signalbox::model {
namespace {

template <class Map, class Key>
typename Map::mapped_type pointer_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

template <class T>
std::span<const T> list_at(const ByName<std::vector<T>>& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? std::span<const T>{} : found->second;
}

template <class T>
std::string suggestion(const ByName<T>& known, std::string_view wanted) {
  for (const auto& [key, unused] : known) {
    if (is_similar(key, wanted)) return fmt::format(". Did you mean '{}'?", key);
  }
  return {};
}

template <class T>
const T& named(const ByName<const T*>& known, std::string_view key, std::string_view what) {
  if (const T* found = pointer_at(known, key)) return *found;
  throw refusal(ErrorCode::not_found, "expected a deployed {} '{}', found none{}", what, key,
                suggestion(known, key));
}

bool fits(const Version& version, const VersionChoice& choice) {
  return (choice.tag.empty() || version.definition->version_tag == choice.tag) &&
         (choice.number == 0 || version.number == choice.number) &&
         (!choice.deployment || version.deployment == choice.deployment);
}

std::string narrowing(const VersionChoice& choice) {
  if (!choice.tag.empty()) return fmt::format(" with the version tag '{}'", choice.tag);
  if (choice.number != 0) return fmt::format(" in version {}", choice.number);
  if (choice.deployment) return fmt::format(" in deployment {}", choice.deployment);
  return {};
}

/// What there is instead of a version that fits. Empty if nothing comes near.
std::string instead_of(const VersionChoice& choice, const Catalog& catalog) {
  const auto line = catalog.versions(choice.kind, choice.key);
  if (line.empty()) {
    const DefinitionKind other = choice.kind == DefinitionKind::process ? DefinitionKind::case_model
                                                                        : DefinitionKind::process;
    if (catalog.versions(other, choice.key).empty()) return {};
    return fmt::format("a {} with that key", to_string(other));
  }
  if (choice.tag.empty()) return {};
  constexpr std::size_t most_listed = 8;
  std::set<std::string_view> seen;
  std::string tags;
  for (auto newer = line.rbegin(); newer != line.rend(); ++newer) {
    const std::string& tag = (*newer)->definition->version_tag;
    if (tag.empty() || !seen.insert(tag).second) continue;
    if (seen.size() > most_listed) return tags + " and older ones";
    tags += fmt::format("{}'{}'", tags.empty() ? "only " : ", ", tag);
  }
  return tags.empty() ? "only versions with no tag" : tags;
}

}  // namespace

void Version::check_may_start() const {
  if (!suspended) return;
  throw refusal(ErrorCode::invalid_state,
                "expected to start {}, found it suspended: resume it first", to_string(*this));
}

Catalog::Catalog(Bundles bundles) : bundles_{std::move(bundles)} {
  for (const auto& [id, bundle] : bundles_) {
    for (const Version& version : bundle->versions) {
      const Definition& definition = *version.definition;
      by_id_[version.id] = &version;
      by_key_.at(static_cast<std::size_t>(definition.kind))[definition.key].push_back(&version);
      if (!definition.signal_id.empty()) by_signal_id_[definition.signal_id] = &version;
    }
    for (const auto& event : bundle->events) events_[event->key] = event.get();
    for (const auto& channel : bundle->channels) channels_[channel->key] = channel.get();
  }
  for (const auto& lines : by_key_) {
    for (const auto& [key, line] : lines) {
      latest_.push_back(line.back());
      index_starts(line);
    }
  }
  std::ranges::sort(latest_, {}, &Version::id);
  for (auto& [tag, kinds] : starts_by_tag_) {
    for (auto& names : kinds) {
      for (auto& [name, declared] : names) {
        std::ranges::stable_sort(declared, {}, [](DeclaredStart one) { return one.version->id; });
      }
    }
  }
}

void Catalog::index_starts(const std::vector<const Version*>& line) {
  const auto add = [this](const Version& version, const std::string& tag) {
    for (const Start& start : version.definition->starts) {
      auto& names = starts_by_tag_[tag].at(static_cast<std::size_t>(start.kind));
      names[start.name].push_back({&version, &start});
    }
  };
  add(*line.back(), {});
  std::set<std::string_view> seen;
  for (std::size_t older = line.size(); older-- > 0;) {
    const Version& version = *line[older];
    const std::string& tag = version.definition->version_tag;
    if (!tag.empty() && seen.insert(tag).second) add(version, tag);
    if (!bundles_.at(version.deployment)->keeps_start_subscriptions) break;
  }
}

std::span<const Version* const> Catalog::versions(DefinitionKind kind, std::string_view key) const {
  return list_at(by_key_.at(static_cast<std::size_t>(kind)), key);
}

const Version* Catalog::find(DefinitionId id) const {
  return pointer_at(by_id_, id);
}

const Version* Catalog::find_signal_id(std::string_view signal_id) const {
  return pointer_at(by_signal_id_, signal_id);
}

const EventDefinition* Catalog::find_event(std::string_view key) const {
  return pointer_at(events_, key);
}

const ChannelDefinition* Catalog::find_channel(std::string_view key) const {
  return pointer_at(channels_, key);
}

const Version& Catalog::version(DefinitionId id) const {
  if (const Version* found = find(id)) return *found;
  throw refusal(ErrorCode::not_found, "expected a deployed definition with id {}, found none", id);
}

const Version& Catalog::version(const VersionChoice& choice) const {
  const auto line = versions(choice.kind, choice.key);
  for (std::size_t older = line.size(); older-- > 0;) {
    if (fits(*line[older], choice)) return *line[older];
  }
  std::string found = instead_of(choice, *this);
  if (found.empty()) {
    found = "none" + suggestion(by_key_.at(static_cast<std::size_t>(choice.kind)), choice.key);
  }
  throw refusal(ErrorCode::not_found, "expected a deployed {} '{}'{}, found {}",
                to_string(choice.kind), choice.key, narrowing(choice), found);
}

const Version& Catalog::with_signal_id(std::string_view signal_id) const {
  return named(by_signal_id_, signal_id, "process with the signal ID");
}

const EventDefinition& Catalog::event(std::string_view key) const {
  return named(events_, key, ".event file with key");
}

const ChannelDefinition& Catalog::channel(std::string_view key) const {
  return named(channels_, key, ".channel file with key");
}

std::span<const DeclaredStart> Catalog::starts(Start::Kind kind, std::string_view name,
                                               std::string_view tag) const {
  const auto tagged = starts_by_tag_.find(tag);
  if (tagged == starts_by_tag_.end()) return {};
  return list_at(tagged->second.at(static_cast<std::size_t>(kind)), name);
}

std::string to_string(const Version& version) {
  return fmt::format("{} v{}", version.definition->key, version.number);
}

}  // namespace signalbox::model
