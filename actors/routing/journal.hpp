#pragma once

#include "persistence/records.hpp"

#include <atomic>
#include <cstdint>

namespace signalbox::actors {

/// The writes of the group that is open, and the counters from which ids come.
class Journal {
 public:
  /// Instance ids leave `partition.index` when divided by `partition.count`.
  Journal(persistence::Reader& reader, persistence::PartitionRecord partition)
      : partition_{partition},
        stored_{persistence::find<persistence::Counters>(reader, counters_key)
                    .value_or(persistence::Counters{})},
        instance_{stored_.instance},
        serial_{stored_.serial},
        definition_{stored_.definition},
        deployment_{stored_.deployment} {}

  persistence::Batch batch;
  std::uint64_t group = 1;

  template <class Record>
  void put(persistence::Key key, const Record& record) {
    persistence::put(batch, key, record);
  }
  template <class Record>
  void erase(persistence::Key key) {
    batch.erase(Record::table, key);
  }

  /// These two are safe on any actor.
  InstanceId new_instance_id() {
    return InstanceId{(++instance_ * partition_.count) + partition_.index};
  }
  std::uint64_t new_serial() { return ++serial_; }

  /// A deployment that is refused uses up no id, so partitions that deploy alike number alike.
  [[nodiscard]] DeploymentId next_deployment_id() const { return DeploymentId{deployment_ + 1}; }
  [[nodiscard]] DefinitionId next_definition_id() const { return DefinitionId{definition_ + 1}; }
  void count_deployment(std::size_t definitions) {
    ++deployment_;
    definition_ += static_cast<std::uint32_t>(definitions);
  }

  /// Makes the group cover every id given out. It reserves ids ahead, so that instances which leave
  /// nothing to store need no commit, unless this is the `last` group.
  void save_counters(bool last) {
    const std::uint64_t ahead = last ? 0 : 1U << 16U;
    const auto cover = [&](std::uint64_t used, std::uint64_t stored) {
      return last || used > stored ? used + ahead : stored;
    };
    const persistence::Counters next{cover(instance_, stored_.instance),
                                     cover(serial_, stored_.serial), definition_, deployment_};
    if (next != stored_) put(counters_key, next);
    stored_ = next;
  }

 private:
  static constexpr persistence::Key counters_key{1};

  persistence::PartitionRecord partition_;
  persistence::Counters stored_;
  std::atomic<std::uint64_t> instance_;
  std::atomic<std::uint64_t> serial_;
  std::uint32_t definition_;
  std::uint32_t deployment_;
};

}  // namespace signalbox::actors
