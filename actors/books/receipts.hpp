#pragma once

#include "actors/routing/journal.hpp"
#include "actors/runtime/clock.hpp"

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string_view>

namespace signalbox::actors {

/// A key for those texts that is the same in every process.
persistence::Key stable_key(std::initializer_list<std::string_view> parts);

/// The answers that were given to message ids and request ids. They live on the disk, not in
/// memory.
class Receipts {
 public:
  Receipts(const persistence::Store& store, Journal& journal) : store_{store}, journal_{journal} {}

  /// Expired or not.
  [[nodiscard]] std::optional<persistence::ReceiptRecord> find(persistence::Key id) const;
  [[nodiscard]] bool is_uncommitted(persistence::Key id) const { return fresh_.contains(id); }
  void remember(persistence::Key id, const persistence::ReceiptRecord& record);
  /// Drops the copies of what the store now has.
  void forget_up_to(std::uint64_t committed_group);

  /// The ids of the commands that are under way.
  std::set<persistence::Key> claimed;

 private:
  struct Fresh {
    persistence::ReceiptRecord record{};
    std::uint64_t group = 0;
  };

  const persistence::Store& store_;
  Journal& journal_;
  std::map<persistence::Key, Fresh> fresh_;
  std::deque<std::pair<std::uint64_t, persistence::Key>> by_group_;
};

/// Erases history and receipts whose time is over, a slice at a time. Readers compare deadlines
/// themselves, so it can be late.
class Retention {
 public:
  Retention(persistence::Reader& reader, Journal& journal, const Receipts& receipts);

  /// Writes down when a row goes. `note` that time too.
  static void schedule(persistence::Batch& batch, persistence::Table expiries, TimePoint when,
                       std::uint64_t serial, persistence::Key row);
  void note(TimePoint expiry) { earliest_ = std::min(earliest_, expiry); }

  /// Whether the last slice is on its way to the disk.
  [[nodiscard]] bool sweeping() const { return swept_in_ != 0; }
  [[nodiscard]] bool waits_for(std::uint64_t group) const { return swept_in_ == group; }
  [[nodiscard]] TimePoint next(std::uint64_t committed_group) const;
  void sweep(const persistence::Store& store, TimePoint now, std::uint64_t committed_group);

 private:
  void note_first_rows(persistence::Reader& reader);

  Journal& journal_;
  const Receipts& receipts_;
  TimePoint earliest_ = never;
  std::uint64_t swept_in_ = 0;
};

}  // namespace signalbox::actors
