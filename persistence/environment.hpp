#pragma once

#include "persistence/batch.hpp"

#include <lmdb.h>

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace signalbox::persistence {

struct JournalIndex;

/// The store's own table, after those of its callers.
inline constexpr Table journal_table{table_count};

/// Aborts, unless it has been committed.
class Transaction {
 public:
  Transaction() = default;
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { mdb_txn_abort(handle); }

  MDB_txn* handle = nullptr;
  std::shared_ptr<const JournalIndex> index;  ///< Of the commit that a reader sees.
};

/// An open LMDB file: its tables, its transactions and the size of its map.
class Environment {
 public:
  enum class Mode : std::uint8_t { open, create, create_unsynced };
  struct Leave {
    void operator()(Environment* environment) const { environment->leave(); }
  };
  using Stay = std::unique_ptr<Environment, Leave>;

  /// LMDB's locks break if a process opens one file twice, so all who open a folder share one.
  static std::shared_ptr<Environment> share(const std::filesystem::path& folder);

  Environment(std::filesystem::path folder, Mode mode);

  void prepare_to_write(bool sync);
  /// Runs `apply` in a transaction and commits it. If the map is full, grows it and starts again.
  void write(const std::function<void(Transaction&)>& apply);

  std::unique_ptr<Transaction> begin_reading();
  void end_reading(std::unique_ptr<Transaction> transaction);
  /// Keeps a reader's commit for any length of time without keeping the map from growing. Any
  /// threads may use the result, each between `enter` and `leave`.
  std::unique_ptr<Transaction> hold(std::unique_ptr<Transaction> reader);

  /// Between these two, the map stays where it is.
  void enter();
  void leave();
  /// The same, for as long as the result lives.
  [[nodiscard]] Stay stay() {
    enter();
    return Stay{this};
  }

  /// Cuts the file off after its last page, and syncs it. Nothing may be written afterwards.
  void finish();
  [[nodiscard]] std::uint64_t bytes() const;

  [[nodiscard]] MDB_dbi handle(Table table) const {
    return tables_[static_cast<std::size_t>(table)];
  }
  [[nodiscard]] MDB_stat size_of(const Transaction& transaction, Table table) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Throws unless an LMDB call succeeded. `action` completes "cannot ...".
  void check(int status, std::string_view action) const {
    if (status != MDB_SUCCESS) refuse(status, action);
  }

 private:
  using Handle = std::unique_ptr<MDB_env, decltype(&mdb_env_close)>;

  [[noreturn]] void refuse(int status, std::string_view action) const;
  [[nodiscard]] Handle make_handle() const;
  void check_not_truncated() const;
  void open_tables(Transaction& transaction, unsigned flags);
  [[nodiscard]] int descriptor() const;
  [[nodiscard]] std::size_t map_size() const;
  void extend_file(std::size_t size) const;

  // The map may move only while no transaction is open, so each is between `begin` and `leave`.
  void begin(Transaction& transaction, unsigned flags);
  void remap(std::size_t size);

  std::filesystem::path folder_;
  Handle handle_;
  std::array<MDB_dbi, table_count + 1> tables_{};

  std::size_t writes_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t open_transactions_ = 0;
  std::size_t waiting_to_remap_ = 0;
  int remap_status_ = MDB_SUCCESS;  ///< After a failure there is no map at all.
  std::vector<std::unique_ptr<Transaction>> idle_readers_;
};

}  // namespace signalbox::persistence
