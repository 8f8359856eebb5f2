#include "actors/books/start_subscriptions.hpp"

#include "model/events/correlation_key.hpp"

#include <algorithm>
#include <tuple>

namespace signalbox::actors {
namespace {

using persistence::CohortRecord;
using persistence::SubscriptionRecord;

Term print_of(std::string_view correlation_key) {
  return term(Facet::parameter, correlation_key);
}

/// A selected subscription, which stays valid while others are added and removed.
struct Copied {
  std::string event;
  std::string key;
  std::uint64_t id;
  bool follows_latest;
};

std::vector<Copied> copied(const std::vector<StartSubscriptions::Listed>& selection) {
  std::vector<Copied> copies;
  copies.reserve(selection.size());
  for (const auto& one : selection) {
    copies.push_back({one.cohort->event, std::string{one.key}, one.id, one.cohort->follows_latest});
  }
  return copies;
}

bool can_take(const model::Catalog& catalog, const model::Version& version,
              const CohortRecord& cohort) {
  const model::EventDefinition* event = catalog.find_event(cohort.event);
  return manual_start(version, cohort.event) != nullptr && event != nullptr &&
         std::ranges::all_of(cohort.parameters, [&](const std::string& name) {
           const model::EventField* field = event->field(name);
           return field != nullptr && field->correlates;
         });
}

}  // namespace

const model::Start* manual_start(const model::Version& version, std::string_view event) {
  for (const model::Start& start : version.definition->starts) {
    if (start.rule == model::Start::Rule::manual && start.name == event) return &start;
  }
  return nullptr;
}

StartSubscriptions::StartSubscriptions(persistence::Reader& reader, Journal& journal)
    : journal_{journal} {
  persistence::for_each<CohortRecord>(
      reader, [this](auto key, auto cohort) { add_group(key.first, std::move(cohort)); });
  persistence::for_each<SubscriptionRecord>(reader, [this](auto key, const auto& record) {
    add_member(key.first, groups_.find(record.cohort), record.correlation_key);
  });
}

bool StartSubscriptions::add(DefinitionId definition, const std::string& event,
                             const std::string& key, bool follows_latest) {
  auto twins = copied(select(definition, key));
  std::erase_if(twins, [&](const Copied& known) { return known.event != event; });
  if (std::ranges::count(twins, follows_latest, &Copied::follows_latest) > 0) return false;
  for (const Copied& known : twins) remove_member(event, key, known.id);
  const auto group = group_for({definition, event, model::parameter_names(key), follows_latest});
  const std::uint64_t id = journal_.new_serial();
  journal_.put({id}, SubscriptionRecord{group->first, key});
  add_member(id, group, key);
  return twins.empty();
}

std::vector<StartSubscriptions::Listed> StartSubscriptions::select(DefinitionId definition,
                                                                   const std::string& key) const {
  std::vector<Listed> selection;
  const auto take = [&](const auto& entry) {
    for (const Member& member : entry.second) {
      const Cohort& cohort = member.group->second.cohort;
      if (!definition || cohort.definition == definition) {
        selection.push_back({&cohort, *member.key, member.id});
      }
    }
  };
  const auto involved = key.empty() ? cohorts(definition) : decltype(cohorts({})){};
  for (const auto& [name, event] : events_) {
    if (!key.empty()) {
      if (const auto found = event.members.find(print_of(key)); found != event.members.end())
        take(*found);
    } else if (std::ranges::any_of(involved, [&](auto one) { return one.first->event == name; })) {
      std::ranges::for_each(event.members, take);
    }
  }
  std::ranges::sort(selection, {}, &Listed::id);
  return selection;
}

std::size_t StartSubscriptions::move(DefinitionId from, const std::string& key, DefinitionId to) {
  if (from == to) return 0;
  const auto selection = copied(select(from, key));
  for (const Copied& one : selection) {
    remove_member(one.event, one.key, one.id);
    add(to, one.event, one.key, one.follows_latest);
  }
  return selection.size();
}

std::size_t StartSubscriptions::remove(DefinitionId definition, const std::string& key) {
  const auto selection = copied(select(definition, key));
  for (const Copied& one : selection) remove_member(one.event, one.key, one.id);
  return selection.size();
}

std::vector<DefinitionId> StartSubscriptions::matching(std::string_view event,
                                                       const Variables& values) {
  std::vector<DefinitionId> versions;
  const auto known = events_.find(event);
  if (known == events_.end()) return versions;
  const auto& members = known->second.members;
  for (const auto& [names, cohorts] : known->second.shapes) {
    if (!model::correlation_key(values, names, probe_)) continue;
    const auto found = members.find(print_of(probe_));
    if (found == members.end()) continue;
    for (const Member& one : found->second) versions.push_back(one.group->second.cohort.definition);
  }
  std::ranges::sort(versions);
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  return versions;
}

std::vector<std::pair<const CohortRecord*, std::size_t>> StartSubscriptions::cohorts(
    DefinitionId of) const {
  std::vector<std::pair<const Cohort*, std::size_t>> found;
  for (const auto& [id, group] : groups_) {
    if (!of || group.cohort.definition == of) found.emplace_back(&group.cohort, group.size);
  }
  return found;
}

std::size_t StartSubscriptions::follow(const model::Catalog& catalog, const model::Version& fresh) {
  const auto line = catalog.versions(fresh.definition->kind, fresh.definition->key);
  if (line.size() < 2) return 0;
  const DefinitionId previous = line[line.size() - 2]->id;
  std::size_t stayed = 0;
  for (auto group = groups_.begin(); group != groups_.end(); ++group) {
    const Cohort& cohort = group->second.cohort;
    const bool behind = cohort.left_behind && std::ranges::find(line, cohort.definition,
                                                                &model::Version::id) != line.end();
    if (!cohort.follows_latest || (cohort.definition != previous && !behind)) continue;
    const bool follows = can_take(catalog, fresh, cohort);
    redirect(group, follows ? fresh.id : cohort.definition, !follows);
    if (!follows) stayed += group->second.size;
  }
  return stayed;
}

void StartSubscriptions::abandon(const model::Catalog& catalog, const model::Version& doomed) {
  const auto line = catalog.versions(doomed.definition->kind, doomed.definition->key);
  for (auto group = groups_.begin(); group != groups_.end(); ++group) {
    const Cohort& cohort = group->second.cohort;
    if (cohort.definition != doomed.id || !cohort.follows_latest) continue;
    const auto before = std::find_if(line.rbegin(), line.rend(), [&](const model::Version* one) {
      return one->id < doomed.id && manual_start(*one, cohort.event) != nullptr;
    });
    if (before != line.rend()) redirect(group, (*before)->id, true);
  }
  remove(doomed.id, {});
}

StartSubscriptions::Groups::iterator StartSubscriptions::group_for(Cohort cohort) {
  const auto identity = [](const Cohort& one) {
    return std::tie(one.definition, one.follows_latest, one.left_behind, one.event, one.parameters);
  };
  const auto known = std::ranges::find_if(groups_, [&](const auto& group) {
    return identity(group.second.cohort) == identity(cohort);
  });
  if (known != groups_.end()) return known;
  const std::uint64_t id = journal_.new_serial();
  journal_.put({id}, cohort);
  return add_group(id, std::move(cohort));
}

StartSubscriptions::Groups::iterator StartSubscriptions::add_group(std::uint64_t id,
                                                                   Cohort cohort) {
  ++events_[cohort.event].shapes[cohort.parameters];
  return groups_.emplace(id, Group{std::move(cohort)}).first;
}

void StartSubscriptions::add_member(std::uint64_t id, Groups::iterator group,
                                    const std::string& key) {
  events_.at(group->second.cohort.event)
      .members[print_of(key)]
      .push_back({id, group, std::make_unique<const std::string>(key)});
  ++group->second.size;
}

void StartSubscriptions::remove_member(const std::string& event, const std::string& key,
                                       std::uint64_t id) {
  Event& subscribed = events_.at(event);
  auto& members = subscribed.members.at(print_of(key));
  const auto member = std::ranges::find(members, id, &Member::id);
  const auto group = member->group;
  members.erase(member);
  if (members.empty()) subscribed.members.erase(print_of(key));
  journal_.erase<SubscriptionRecord>({id});
  if (--group->second.size > 0) return;

  const auto& names = group->second.cohort.parameters;
  if (--subscribed.shapes.at(names) == 0) subscribed.shapes.erase(names);
  journal_.erase<CohortRecord>({group->first});
  groups_.erase(group);
}

void StartSubscriptions::redirect(Groups::iterator group, DefinitionId definition,
                                  bool left_behind) {
  group->second.cohort.definition = definition;
  group->second.cohort.left_behind = left_behind;
  journal_.put({group->first}, group->second.cohort);
}

}  // namespace signalbox::actors
