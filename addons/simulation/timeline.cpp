#include "timeline.hpp"

#include <signalbox/commands/deployments.hpp>
#include <signalbox/commands/instances.hpp>

#include <fmt/core.h>

namespace signalbox::simulation {
namespace {

/// Number 0 is the latest.
const Definition& version_of(const World& world, const std::string& key, std::uint32_t number) {
  const Definition* found = nullptr;
  for (const auto& [id, version] : world.versions) {
    const Definition& one = version.definition;
    if (one.key == key && (number == 0 || one.version == number)) found = &one;
  }
  if (found != nullptr) return *found;
  throw Error{ErrorCode::not_found,
              fmt::format("expected version {} of '{}' to be deployed by then, found none",
                          std::max(number, 1U), key)};
}

/// Calls `shift(source, target)` for each source, and sums what it has moved.
template <class Shift>
std::string move_all(const World& world, const Change::Move& move, std::string_view what,
                     Shift shift) {
  const Definition& target = version_of(world, move.key, move.to_version);
  const std::uint32_t last = move.from_version != 0 ? move.from_version : target.version - 1;
  std::size_t moved = 0;
  for (std::uint32_t number = std::max(move.from_version, 1U); number <= last; ++number) {
    moved += shift(version_of(world, move.key, number).id, target.id);
  }
  return fmt::format("moved {} {}{} to {} v{}", moved, what, moved == 1 ? "" : "s", move.key,
                     target.version);
}

std::vector<std::string> operate(std::size_t entry, World& world, const Executor& engine) {
  const Change& change = world.plan.given.timeline[entry];
  std::vector<std::string> done;
  if (!change.deploy.empty())
    done.push_back(deploy(world.plan.later_bundles[entry], world, engine));
  if (const auto& subscribe = change.subscribe) {
    engine.execute(Subscribe{version_of(world, subscribe->key, 0).kind, subscribe->key,
                             subscribe->correlation, subscribe->follow_latest});
    done.push_back(
        fmt::format("subscribed {} to {}", subscribe->key, to_json(subscribe->correlation)));
  }
  if (const auto& move = change.migrate_subscriptions) {
    done.push_back(move_all(world, *move, "subscription", [&](DefinitionId from, DefinitionId to) {
      return engine.execute(MigrateSubscriptions{from, move->correlation, to, true});
    }));
  }
  if (const auto& move = change.migrate_instances) {
    std::size_t stayed = 0;
    done.push_back(move_all(world, *move, "instance", [&](DefinitionId from, DefinitionId to) {
      const Migration migration = engine.execute(MigrateInstances{from, to});
      stayed += migration.obstacles.size();
      return migration.moved.size();
    }));
    if (stayed > 0) done.push_back(fmt::format("{} could not move", stayed));
  }
  for (const auto& [tag, share] : change.route) {
    done.push_back(fmt::format("{:g}% to {}", share * 100, tag.empty() ? "the latest" : tag));
  }
  return done;
}

}  // namespace

std::string deploy(const Bundle& bundle, World& world, const Executor& engine) {
  std::string titles;
  for (const Definition& definition : engine.execute(Deploy{bundle.resources}).definitions) {
    const auto outline = std::ranges::find_if(bundle.outlines, [&](const Outline& one) {
      return one.key == definition.key && one.kind == definition.kind;
    });
    if (outline == bundle.outlines.end()) continue;
    const auto [version, fresh] = world.versions.try_emplace(
        definition.id, Version{definition, &*outline, Series{world.plan.start}});
    titles.append(titles.empty() ? "" : ", ").append(version->second.title());
  }
  return "deployed " + (titles.empty() ? bundle.resources.front().name : titles);
}

std::string make_change(std::size_t entry, World& world, const Executor& engine) {
  std::string all;
  try {
    for (const std::string& one : operate(entry, world, engine))
      all += (all.empty() ? "" : ", ") + one;
  } catch (const Error& error) {
    throw Error{ErrorCode::invalid_argument,
                (world.plan.file / "timeline" / entry).say(error.message())};
  }
  return all;
}

}  // namespace signalbox::simulation
