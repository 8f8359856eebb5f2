#pragma once

#include "persistence/batch.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace signalbox::persistence {

class Cursor;
class Environment;
class Transaction;

struct StoreOptions {
  /// Looks on at a store that exists, whether or not it has a writer, and stays at the commit that
  /// it found. Until it is closed, a writer cannot reuse the pages that it frees.
  bool read_only = false;
  bool sync = true;  ///< Without it, a commit survives a kill but not a power loss.
};

/// A folder of ordered tables. Every failure, here and in `Reader`, is an `Error` of `storage`.
class Store {
 public:
  using Options = StoreOptions;

  /// Opens the store, or creates it in a folder that is missing or empty. With an empty path it is
  /// a throwaway store, which is never synced and leaves nothing behind.
  explicit Store(const std::filesystem::path& folder, Options options = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  /// Its readers must be gone.
  ~Store();

  /// Applies the batches in order, all or nothing, and returns when they are on the disk. Changes
  /// that cancel out are never written. After one failure, every commit fails.
  ///
  /// One thread at a time. It must hold no `Reader`: to grow, the store waits for them all.
  void commit(std::span<const Batch* const> batches);
  void commit(const Batch& batch);

  /// Copies what a `Reader` would see now to a folder that is missing or empty, and returns when
  /// that is on the disk. Any thread may call it while commits go on.
  void backup(const std::filesystem::path& to) const;
  /// The room that it takes on the disk. One system call, from any thread.
  [[nodiscard]] std::uint64_t bytes() const;

  /// Rewrites a store without its free room. It is refused while anyone has the store open.
  static void compact(const std::filesystem::path& folder);

 private:
  friend class Reader;
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

/// Its bytes are valid as long as the `Reader`.
struct Row {
  Key key{};
  std::string_view bytes{};
};

/// The store as of the last commit before this was made. It is cheap to make on any thread, and
/// may be handed to another. Keep it briefly: it holds back the reuse of pages, and growth.
class Reader {
 public:
  explicit Reader(const Store& store);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  [[nodiscard]] std::optional<std::string_view> get(Table table, Key key);
  /// The row with the highest key.
  [[nodiscard]] std::optional<Row> last(Table table);

  /// Calls `visit(Key, std::string_view)` for each row from `from` upward, until it returns false.
  template <class Visit>
  void scan(Table table, Key from, Visit visit);

 private:
  friend class Scan;

  Environment& environment_;
  std::unique_ptr<Transaction> own_;  ///< Null if the store is read-only: all share one then.
  Transaction& transaction_;
};

/// The rows of a table from a key upward. It must not outlive its reader.
class Scan {
 public:
  Scan(Reader& reader, Table table, Key from);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan();

  /// Empty at the end.
  std::optional<Row> next();

 private:
  std::unique_ptr<Cursor> cursor_;
  std::optional<Key> from_;
};

template <class Visit>
void Reader::scan(Table table, Key from, Visit visit) {
  Scan rows{*this, table, from};
  while (const auto row = rows.next()) {
    if (!visit(row->key, row->bytes)) return;
  }
}

}  // namespace signalbox::persistence
