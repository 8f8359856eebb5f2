#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/instances/views.hpp"
#include "actors/routing/context.hpp"
#include "model/events/secrets.hpp"
#include "model/refusal.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

// Queries for what is deployed.

namespace signalbox::actors {
namespace {

Definition counted_view(const Context& context, const model::Version& version) {
  Definition view = definition_view(version);
  view.instances = context.directory.count(version.id);
  for (const auto& counts : context.census.of(version.id)) view.incidents += counts.incidents;
  return view;
}

EventDefinition event_view(const model::EventDefinition& event, DeploymentId deployment) {
  static constexpr std::array types{"string", "integer", "long", "double", "boolean", "json"};
  EventDefinition view{event.key, event.name, deployment};
  for (const model::EventField& field : event.fields) {
    view.fields.push_back({field.name, types.at(static_cast<std::size_t>(field.type)),
                           field.correlates, field.header});
  }
  return view;
}

}  // namespace

Page<Definition> perform(Context& context, Errand& /*errand*/, FindDefinitions& query) {
  const auto passes = [&](const model::Version* version) {
    const model::Definition& definition = *version->definition;
    return (!query.definition || query.definition == version->id) &&
           (!query.kind || query.kind == definition.kind) &&
           (query.key.empty() || query.key == definition.key) &&
           (query.version_tag.empty() || query.version_tag == definition.version_tag);
  };
  const auto is_newest = [&](const model::Version& version) {
    const auto line = context.catalog().versions(version.definition->kind, version.definition->key);
    return *std::find_if(line.rbegin(), line.rend(), passes) == &version;
  };
  Collector<Definition> collector{query.paging};
  for (const auto& [id, bundle] : context.catalog().bundles()) {
    for (const model::Version& version : bundle->versions) {
      if (!passes(&version) || (query.latest && !is_newest(version))) continue;
      collector.add([&] { return counted_view(context, version); });
    }
  }
  return std::move(collector.page);
}

Page<Deployment> perform(Context& context, Errand& /*errand*/, FindDeployments& query) {
  Collector<Deployment> collector{query.paging};
  for (const auto& [id, bundle] : context.catalog().bundles()) {
    if (query.deployment && query.deployment != id) continue;
    collector.add([&] { return deployment_view(*bundle, context.deployments.record(id)); });
  }
  return std::move(collector.page);
}

Resource perform(Context& context, Errand& /*errand*/, GetResource& query) {
  const auto& resources = context.deployments.record(query.deployment).resources;
  const auto found = std::ranges::find(resources, query.name, &Resource::name);
  if (found == resources.end()) {
    throw refusal(ErrorCode::not_found, "expected a file '{}' in deployment {}, found none",
                  query.name, query.deployment);
  }
  if (query.with_secrets || !boost::iends_with(found->name, ".channel")) return *found;
  return {found->name, model::channel_text_without_secrets(found->bytes)};
}

Page<EventDefinition> perform(Context& context, Errand& /*errand*/, FindEventDefinitions& query) {
  Collector<EventDefinition> collector{query.paging};
  for (const auto& [id, bundle] : context.catalog().bundles()) {
    for (const auto& event : bundle->events) {
      if (!query.key.empty() && query.key != event->key) continue;
      if (context.catalog().find_event(event->key) != event.get()) continue;
      collector.add([&] { return event_view(*event, id); });
    }
  }
  return std::move(collector.page);
}

Page<Channel> perform(Context& context, Errand& /*errand*/, FindChannels& query) {
  Collector<Channel> collector{query.paging};
  for (const auto& [id, bundle] : context.catalog().bundles()) {
    for (const auto& channel : bundle->channels) {
      if (!query.key.empty() && query.key != channel->key) continue;
      if (context.catalog().find_channel(channel->key) != channel.get()) continue;
      collector.add([&] {
        return Channel{
            channel->key, channel->name, id, channel->inbound,
            query.with_secrets ? channel->settings : model::without_secrets(channel->settings)};
      });
    }
  }
  return std::move(collector.page);
}

Page<ElementCount> perform(Context& context, Errand& /*errand*/, CountElements& query) {
  const auto& labels = context.catalog().version(query.definition).definition->elements;
  const auto all = context.census.of(query.definition);
  Collector<ElementCount> collector{query.paging};
  for (std::size_t element = 0; element < all.size(); ++element) {
    const Census::Counts& counts = all[element];
    if (counts.executions + counts.waits + counts.incidents == 0) continue;
    const model::ElementLabel& label = labels.at(element);
    collector.add([&] {
      return ElementCount{label.id, label.type, counts.executions, counts.waits, counts.incidents};
    });
  }
  return std::move(collector.page);
}

}  // namespace signalbox::actors
