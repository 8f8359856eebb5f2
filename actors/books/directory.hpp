#pragma once

#include "actors/sets/postings.hpp"
#include "model/instance/state.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// What the directory has on an instance, beside the keys that never change. Nothing if it is not
/// listed.
struct Listing {
  DefinitionId definition{};
  bool suspended = false;

  static Listing of(const model::Header& header) {
    if (header.state >= InstanceState::completed) return {};
    return {header.definition, header.state == InstanceState::suspended};
  }
  friend bool operator==(Listing, Listing) = default;
};

/// The instances that have not ended, by what finds them quickly.
class Directory {
 public:
  struct Ended {
    InstanceId instance{};
    DefinitionId definition{};
    InstanceState state = InstanceState::completed;
    std::uint64_t business_key = 0;
  };

  using Ids = std::vector<InstanceId>;
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  /// After a step: brings `listing` and the indexes up to the header.
  void update(Listing& listing, const model::Header& header);

  /// In rising order. With a limit, which ones is left open.
  [[nodiscard]] Ids with_business_key(std::string_view key, std::size_t limit = all) const;
  [[nodiscard]] Ids of_definition(DefinitionId definition) const;
  [[nodiscard]] Ids of_run(std::uint64_t run) const;
  [[nodiscard]] Ids suspended(std::size_t limit = all) const;
  [[nodiscard]] std::size_t count(DefinitionId definition) const;
  [[nodiscard]] std::size_t count_of_run(std::uint64_t run) const;
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Since the engine was opened.
  [[nodiscard]] std::size_t ended() const { return ended_count_; }

  /// Holds a unique-start key until the instance that has it ends.
  void reserve(const std::string& unique_key) { unique_keys_.insert(unique_key); }
  void release(const std::string& unique_key) { unique_keys_.erase(unique_key); }
  [[nodiscard]] bool is_reserved(const std::string& key) const {
    return unique_keys_.contains(key);
  }

  /// Among the last few thousand that ended: the one with that id, or else that business key.
  [[nodiscard]] std::optional<Ended> recently_ended(InstanceId id, std::string_view key) const;

 private:
  Postings<InstanceId> by_business_key_;
  Postings<InstanceId> by_definition_;
  Postings<InstanceId> by_run_;
  Postings<InstanceId> suspended_;
  boost::unordered_flat_set<std::string> unique_keys_;
  std::vector<Ended> ended_;
  std::size_t ended_count_ = 0;
  std::size_t size_ = 0;
};

}  // namespace signalbox::actors
