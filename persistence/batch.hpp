#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::persistence {

/// docs/storage.md gives the key and the value of each.
enum class Table : std::uint8_t {
  meta,
  deployments,
  snapshots,
  outbox,
  buffered,
  receipts,
  subscriptions,
  runs,
  queued_records,
  outbound,
  history,
  passages,
  start_timers,
  unmatched,
  receipt_expiry,
  history_expiry,
  cohorts,
  job_locks,
  sources,
};

inline constexpr std::size_t table_count = static_cast<std::size_t>(Table::sources) + 1;

std::string_view to_string(Table table);

/// Rows are kept in the order of their keys.
struct Key {
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  friend constexpr auto operator<=>(Key, Key) = default;
};

/// Changes to a store, which take effect in the order given. Once it has been used and cleared, it
/// allocates no more.
class Batch {
 public:
  struct Change {
    enum class Kind : std::uint8_t { put, erase, erase_all };

    Kind kind = Kind::put;
    Table table = Table::meta;
    Key key{};
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  /// Adds or replaces a row. The bytes are copied.
  void put(Table table, Key key, std::string_view bytes);
  /// The row need not exist.
  void erase(Table table, Key key);
  /// Erases every row whose key begins with `first`.
  void erase_all(Table table, std::uint64_t first);
  void append(const Batch& later);
  void clear();

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  /// Of the values put.
  [[nodiscard]] std::size_t bytes() const { return arena_.size(); }
  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  /// What a `put` stores: the bytes and their checksum.
  [[nodiscard]] std::string_view sealed(const Change& change) const {
    return {arena_.data() + change.offset, change.size};
  }

 private:
  std::vector<Change> changes_;
  std::string arena_;
};

}  // namespace signalbox::persistence
