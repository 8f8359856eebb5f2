#include "actors/books/deployments.hpp"

#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using persistence::DeploymentRecord;

model::Bundle bundle_of(DeploymentId id, const DeploymentRecord& record,
                        const model::Reading& reading) {
  model::Bundle bundle{id, record.time,    record.keeps_start_subscriptions,
                       {}, reading.events, reading.channels};
  for (const auto& version : record.versions) {
    const auto found = std::ranges::find_if(reading.definitions, [&](const auto& definition) {
      return definition->kind == version.kind && definition->key == version.key;
    });
    if (found == reading.definitions.end()) {
      const auto& problems = reading.report.problems;
      throw refusal(ErrorCode::storage, "expected to read '{}' from stored deployment {}, found {}",
                    version.key, id, problems.empty() ? "no such model" : to_string(problems[0]));
    }
    bundle.versions.push_back({version.id, id, version.number, version.suspended, *found});
  }
  return bundle;
}

std::vector<std::string_view> sorted_bytes(const std::vector<Resource>& resources) {
  std::vector<std::string_view> all;
  all.reserve(resources.size());
  for (const Resource& resource : resources) all.emplace_back(resource.bytes);
  std::ranges::sort(all);
  return all;
}

template <class Keyed>
bool shares_a_key(const std::vector<Keyed>& some, const std::vector<Keyed>& others) {
  return std::ranges::find_first_of(some, others, [](const auto& one, const auto& other) {
           return one->key == other->key;
         }) != some.end();
}

}  // namespace

Deployments::Deployments(persistence::Reader& reader, Journal& journal) : journal_{journal} {
  model::Catalog::Bundles bundles;
  persistence::for_each<DeploymentRecord>(reader, [&](auto key, auto record) {
    const DeploymentId id{static_cast<std::uint32_t>(key.first)};
    bundles[id] = std::make_shared<const model::Bundle>(
        bundle_of(id, record, model::read_bundle(record.resources)));
    records_[id] = std::move(record);
  });
  catalog_ = std::make_shared<const model::Catalog>(std::move(bundles));
}

const model::Bundle& Deployments::bundle(DeploymentId id) const {
  const auto found = catalog_->bundles().find(id);
  if (found != catalog_->bundles().end()) return *found->second;
  throw refusal(ErrorCode::not_found, "expected a deployment with id {}, found none", id);
}

const DeploymentRecord& Deployments::record(DeploymentId id) const {
  return records_.at(bundle(id).id);
}

std::optional<DeploymentId> Deployments::same_as(const std::vector<Resource>& resources,
                                                 const model::Reading& reading) const {
  // Decisions, forms and the like have no keys, so nothing takes their place.
  if (reading.definitions.empty() && reading.events.empty() && reading.channels.empty()) {
    return holding(resources);
  }
  DeploymentId newest;
  for (const auto& definition : reading.definitions) {
    const auto line = catalog_->versions(definition->kind, definition->key);
    if (!line.empty()) newest = std::max(newest, line.back()->deployment);
  }
  for (const auto& [id, bundle] : catalog_->bundles()) {
    if (id > newest && (shares_a_key(reading.events, bundle->events) ||
                        shares_a_key(reading.channels, bundle->channels))) {
      newest = id;
    }
  }
  if (newest && sorted_bytes(records_.at(newest).resources) == sorted_bytes(resources)) {
    return newest;
  }
  return std::nullopt;
}

std::optional<DeploymentId> Deployments::holding(const std::vector<Resource>& resources) const {
  const auto wanted = sorted_bytes(resources);
  std::optional<DeploymentId> newest;
  for (const auto& [id, record] : records_) {
    if (id > newest && sorted_bytes(record.resources) == wanted) newest = id;
  }
  return newest;
}

Draft Deployments::draft(DeploymentRecord record, const model::Reading& reading) const {
  std::uint32_t next = journal_.next_definition_id().value;
  for (const auto& definition : reading.definitions) {
    const auto line = catalog_->versions(definition->kind, definition->key);
    record.versions.push_back({DefinitionId{next++}, definition->kind, definition->key,
                               line.empty() ? 1 : line.back()->number + 1});
  }
  const DeploymentId id = journal_.next_deployment_id();
  auto catalog = catalog_with(bundle_of(id, record, reading));
  return {id, std::move(record), std::move(catalog)};
}

void Deployments::add(Draft draft) {
  journal_.count_deployment(draft.record.versions.size());
  journal_.put({draft.id.value}, draft.record);
  records_[draft.id] = std::move(draft.record);
  catalog_ = std::move(draft.catalog);
}

void Deployments::remove(DeploymentId id) {
  auto bundles = catalog_->bundles();
  bundles.erase(id);
  catalog_ = std::make_shared<const model::Catalog>(std::move(bundles));
  records_.erase(id);
  journal_.erase<DeploymentRecord>({id.value});
}

void Deployments::set_suspended(DefinitionId id, bool suspended) {
  model::Bundle changed = bundle(catalog_->version(id).deployment);
  DeploymentRecord& record = records_.at(changed.id);
  std::ranges::find(changed.versions, id, &model::Version::id)->suspended = suspended;
  std::ranges::find(record.versions, id, &persistence::VersionRecord::id)->suspended = suspended;
  journal_.put({changed.id.value}, record);
  catalog_ = catalog_with(std::move(changed));
}

std::shared_ptr<const model::Catalog> Deployments::catalog_with(model::Bundle bundle) const {
  auto bundles = catalog_->bundles();
  const DeploymentId id = bundle.id;
  bundles[id] = std::make_shared<const model::Bundle>(std::move(bundle));
  return std::make_shared<const model::Catalog>(std::move(bundles));
}

}  // namespace signalbox::actors
