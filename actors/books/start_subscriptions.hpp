#pragma once

#include "actors/routing/journal.hpp"
#include "actors/sets/large_map.hpp"
#include "actors/sets/terms.hpp"
#include "model/deployment/catalog.hpp"

#include <boost/container/small_vector.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace signalbox::actors {

/// The start of a version that manual subscriptions to `event` use, or null.
const model::Start* manual_start(const model::Version& version, std::string_view event);

/// Manual start subscriptions, for processes and cases alike. Each belongs to a cohort, which names
/// the version; so a deployment moves a million followers by changing one record.
class StartSubscriptions {
 public:
  using Cohort = persistence::CohortRecord;

  struct Listed {
    const Cohort* cohort = nullptr;
    std::string_view key{};
    std::uint64_t id = 0;
  };

  StartSubscriptions(persistence::Reader& reader, Journal& journal);

  /// False if that version had such a subscription already. It then takes on `follows_latest`.
  bool add(DefinitionId definition, const std::string& event, const std::string& key,
           bool follows_latest);
  /// Those of a version, or of all: the ones with that correlation key, or with none given, all.
  [[nodiscard]] std::vector<Listed> select(DefinitionId definition, const std::string& key) const;
  /// These take a selection, and say how many they changed.
  std::size_t move(DefinitionId from, const std::string& key, DefinitionId to);
  std::size_t remove(DefinitionId definition, const std::string& key);

  /// The versions that an event with these correlation values starts, each once.
  [[nodiscard]] std::vector<DefinitionId> matching(std::string_view event, const Variables& values);
  /// The cohorts of a version, or of all, with their sizes.
  [[nodiscard]] std::vector<std::pair<const Cohort*, std::size_t>> cohorts(DefinitionId of) const;

  /// Moves followers to a version that was just deployed. Returns how many could not follow.
  std::size_t follow(const model::Catalog& catalog, const model::Version& fresh);
  /// Before a version is undeployed: its followers return to the one before, and the rest go.
  void abandon(const model::Catalog& catalog, const model::Version& doomed);

 private:
  struct Group {
    Cohort cohort{};
    std::size_t size = 0;
  };
  using Groups = std::map<std::uint64_t, Group>;

  struct Member {
    std::uint64_t id = 0;
    Groups::iterator group{};
    std::unique_ptr<const std::string> key{};
  };

  struct Event {
    /// The combinations of parameter names in use, each with its number of cohorts.
    std::map<std::vector<std::string>, std::size_t> shapes{};
    /// By the fingerprint of their key, so that matching never reads its text.
    LargeMap<Term, boost::container::small_vector<Member, 1>> members{};
  };

  Groups::iterator group_for(Cohort cohort);
  Groups::iterator add_group(std::uint64_t id, Cohort cohort);
  void add_member(std::uint64_t id, Groups::iterator group, const std::string& key);
  void remove_member(const std::string& event, const std::string& key, std::uint64_t id);
  void redirect(Groups::iterator group, DefinitionId definition, bool left_behind);

  Journal& journal_;
  Groups groups_;
  std::map<std::string, Event, std::less<>> events_;
  std::string probe_;
};

}  // namespace signalbox::actors
