#pragma once

#include "persistence/environment.hpp"
#include "persistence/store.hpp"

#include <optional>
#include <string_view>

namespace signalbox::persistence {

/// A place in a table. It must end before its transaction does.
class Cursor {
 public:
  Cursor(const Environment& environment, Transaction& transaction, Table table);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { mdb_cursor_close(handle_); }

  // Each of these moves to a row, and is false if there is none.
  bool to(Key key) { return move(key, MDB_SET_KEY); }
  bool to_first_from(Key key) { return move(key, MDB_SET_RANGE); }
  bool to_next() { return move({}, MDB_NEXT); }
  bool to_last() { return move({}, MDB_LAST); }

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
