#pragma once

#include "actors/routing/journal.hpp"
#include "model/deployment/catalog.hpp"

#include <map>
#include <memory>
#include <optional>

namespace signalbox::actors {

/// A deployment that has been read and numbered, and the catalog as it would be with it.
struct Draft {
  DeploymentId id{};
  persistence::DeploymentRecord record{};
  std::shared_ptr<const model::Catalog> catalog{};
};

/// The deployed files, and the catalog that is compiled from them.
class Deployments {
 public:
  /// Throws `storage` if a stored file can no longer be read.
  Deployments(persistence::Reader& reader, Journal& journal);

  [[nodiscard]] const std::shared_ptr<const model::Catalog>& catalog() const { return catalog_; }
  /// These throw `not_found`.
  [[nodiscard]] const model::Bundle& bundle(DeploymentId id) const;
  [[nodiscard]] const persistence::DeploymentRecord& record(DeploymentId id) const;

  /// The deployment with just these bytes, if it is the latest that holds each of their keys.
  [[nodiscard]] std::optional<DeploymentId> same_as(const std::vector<Resource>& resources,
                                                    const model::Reading& reading) const;
  /// The newest deployment of exactly these bytes, whatever came after it.
  [[nodiscard]] std::optional<DeploymentId> holding(const std::vector<Resource>& resources) const;
  /// Changes nothing, so it can still be refused.
  [[nodiscard]] Draft draft(persistence::DeploymentRecord record,
                            const model::Reading& reading) const;
  void add(Draft draft);
  void remove(DeploymentId id);
  void set_suspended(DefinitionId id, bool suspended);

 private:
  [[nodiscard]] std::shared_ptr<const model::Catalog> catalog_with(model::Bundle bundle) const;

  Journal& journal_;
  std::map<DeploymentId, persistence::DeploymentRecord> records_;
  std::shared_ptr<const model::Catalog> catalog_;
};

}  // namespace signalbox::actors
