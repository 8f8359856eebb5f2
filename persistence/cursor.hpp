#pragma once

#include "persistence/journal.hpp"
#include "persistence/table_cursor.hpp"

#include <optional>
#include <string_view>

namespace signalbox::persistence {

/// A table as readers see it: its rows, with the journal's words laid over them.
class Cursor {
 public:
  /// The transaction must have its `index`, and outlive this.
  Cursor(const Environment& environment, Transaction& transaction, Table table);

  [[nodiscard]] std::optional<std::string_view> get(Key key);
  [[nodiscard]] std::optional<Row> last();

  /// Sets where `next` begins.
  void start_at(Key key);
  std::optional<Row> next();

 private:
  [[nodiscard]] std::optional<std::string_view> bytes_of(const Word& word);

  const Environment& environment_;
  Transaction& transaction_;
  const Pending& pending_;
  TableCursor rows_;
  // The first row and the first word that `next` has not passed.
  bool on_row_ = false;
  std::optional<Word> word_;
};

}  // namespace signalbox::persistence
