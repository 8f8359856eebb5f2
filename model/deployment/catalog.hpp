#pragma once

#include "model/deployment/definition.hpp"
#include "model/deployment/reading.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::model {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// A hash map that can be searched with a `std::string_view`.
template <class T>
using ByName = boost::unordered_flat_map<std::string, T, TextHash, std::equal_to<>>;

/// A deployed process or case.
struct Version {
  DefinitionId id{};
  DeploymentId deployment{};
  std::uint32_t number = 0;
  bool suspended = false;
  std::shared_ptr<const Definition> definition{};

  /// Throws `invalid_state` if it is suspended.
  void check_may_start() const;
};

/// One deployment.
struct Bundle {
  DeploymentId id{};
  TimePoint time{};
  /// Whether older tagged versions of its definitions keep their start subscriptions.
  bool keeps_start_subscriptions = true;
  std::vector<Version> versions{};
  std::vector<std::shared_ptr<const EventDefinition>> events{};
  std::vector<std::shared_ptr<const ChannelDefinition>> channels{};
};

/// A start that a deployed model declares.
struct DeclaredStart {
  const Version* version = nullptr;
  const Start* start = nullptr;
};

/// Which version of a definition someone means. Without more than a key, the latest.
struct VersionChoice {
  DefinitionKind kind = DefinitionKind::process;
  std::string_view key{};
  std::string_view tag{};
  std::uint32_t number = 0;
  DeploymentId deployment{};
};

/// Everything that is deployed, with its indexes. It is immutable: a deployment makes a new one.
class Catalog {
 public:
  using Bundles = std::map<DeploymentId, std::shared_ptr<const Bundle>>;

  explicit Catalog(Bundles bundles = {});

  [[nodiscard]] const Bundles& bundles() const { return bundles_; }
  /// Oldest first.
  [[nodiscard]] std::span<const Version* const> versions(DefinitionKind kind,
                                                         std::string_view key) const;
  /// The newest version of each definition, in the order of deployment.
  [[nodiscard]] const std::vector<const Version*>& latest() const { return latest_; }

  /// These give null if there is none. Of events and channels, the latest deployed applies.
  [[nodiscard]] const Version* find(DefinitionId id) const;
  [[nodiscard]] const Version* find_signal_id(std::string_view signal_id) const;
  [[nodiscard]] const EventDefinition* find_event(std::string_view key) const;
  [[nodiscard]] const ChannelDefinition* find_channel(std::string_view key) const;

  /// These throw `not_found`.
  [[nodiscard]] const Version& version(DefinitionId id) const;
  [[nodiscard]] const Version& version(const VersionChoice& choice) const;
  [[nodiscard]] const Version& with_signal_id(std::string_view signal_id) const;
  [[nodiscard]] const EventDefinition& event(std::string_view key) const;
  [[nodiscard]] const ChannelDefinition& channel(std::string_view key) const;

  /// The starts of that kind and name, in the order of deployment: without a tag those of each
  /// definition's latest version, else those of the newest version with that tag, if it has kept
  /// them. Suspended versions and manual starts are among them.
  [[nodiscard]] std::span<const DeclaredStart> starts(Start::Kind kind, std::string_view name,
                                                      std::string_view tag = {}) const;

 private:
  using StartsByName = std::array<ByName<std::vector<DeclaredStart>>, 5>;

  void index_starts(const std::vector<const Version*>& line);

  Bundles bundles_;
  boost::unordered_flat_map<DefinitionId, const Version*> by_id_;
  std::array<ByName<std::vector<const Version*>>, 2> by_key_;
  std::vector<const Version*> latest_;
  ByName<const Version*> by_signal_id_;
  ByName<const EventDefinition*> events_;
  ByName<const ChannelDefinition*> channels_;
  ByName<StartsByName> starts_by_tag_;
};

/// `order v3`.
std::string to_string(const Version& version);

}  // namespace signalbox::model
