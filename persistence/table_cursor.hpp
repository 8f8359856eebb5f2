#pragma once

#include "persistence/environment.hpp"
#include "persistence/store.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace signalbox::persistence {

/// A place among the rows that a table itself holds. It must end before its transaction does.
class TableCursor {
 public:
  TableCursor(const Environment& environment, Transaction& transaction, Table table);
  TableCursor(const TableCursor&) = delete;
  TableCursor& operator=(const TableCursor&) = delete;
  ~TableCursor() { mdb_cursor_close(handle_); }

  // Each of these moves to a row, and is false if there is none.
  bool to(Key key) { return move(key, MDB_SET_KEY); }
  bool to_first_from(Key key) { return move(key, MDB_SET_RANGE); }
  bool to_next() { return move({}, MDB_NEXT); }
  bool to_previous() { return move({}, MDB_PREV); }
  bool to_first() { return move({}, MDB_FIRST); }
  bool to_last() { return move({}, MDB_LAST); }

  std::optional<Key> last_key() { return to_last() ? std::optional{key()} : std::nullopt; }
  /// Moves to the page where a key belongs, and returns a number that tells it from other pages.
  std::uintptr_t page_of(Key key, std::size_t page_size);

  [[nodiscard]] Key key() const;
  /// Throws if it does not match its checksum.
  [[nodiscard]] Row row() const;

  /// `at_end` promises a key above all others, which fills pages instead of splitting them.
  void put(Key key, std::string_view sealed, bool at_end);
  void erase();

 private:
  bool move(Key key, MDB_cursor_op operation);

  const Environment& environment_;
  Table table_;
  MDB_cursor* handle_ = nullptr;
  MDB_val key_{};
  MDB_val value_{};
};

}  // namespace signalbox::persistence
