#pragma once

#include "actors/routing/journal.hpp"

#include <cstdint>
#include <list>

namespace signalbox::actors {

struct Consequence : persistence::OutboxRecord {
  std::uint64_t place = 0;
  bool stored = false;
};

/// How far from its command an effect lies, if a step at `cause_depth` has sent it.
std::uint32_t depth_of(const model::Effect& effect, std::uint32_t cause_depth);

/// What one command has yet to do, in order. An entry reaches the disk only if a group is sealed
/// while it is still here, and most never are.
class Outbox {
 public:
  using Entry = std::list<Consequence>::iterator;

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  Entry begin() { return entries_.begin(); }
  Entry end() { return entries_.end(); }

  void push_back(persistence::OutboxRecord record);
  void push_front(persistence::OutboxRecord record);
  void erase(Entry entry, Journal& journal);

  /// Whether a step at that depth may set off nothing more. The credit lasts for a broadcast to any
  /// number of receivers that each do some work, or for a million calls; not for an endless chain.
  /// A chain across partitions has new credit on each, and only its depth shows it.
  [[nodiscard]] bool exhausted(std::uint32_t depth) const {
    return depth > 1 && (credit_ < 0 || depth > deepest);
  }

  void save(Journal& journal);
  void restore(persistence::Key key, persistence::OutboxRecord record);

 private:
  static constexpr std::uint32_t deepest = 20'000;
  static constexpr std::uint64_t middle = std::uint64_t{1} << 63U;

  void charge(const persistence::OutboxRecord& record);

  std::list<Consequence> entries_;
  std::uint64_t serial_ = 0;
  std::int64_t credit_ = 2'000'000;
};

}  // namespace signalbox::actors
