#include "persistence/cursor.hpp"

#include "persistence/checksum.hpp"

namespace signalbox::persistence {

Cursor::Cursor(const Environment& environment, Transaction& transaction, Table table)
    : environment_{environment},
      transaction_{transaction},
      pending_{transaction.index->of(table)},
      rows_{environment, transaction, table} {}

std::optional<std::string_view> Cursor::bytes_of(const Word& word) {
  if (word.kind == Word::Kind::erase) return std::nullopt;
  const std::string_view sealed = Journal{environment_, transaction_}.sealed(word);
  return sealed.substr(0, sealed.size() - sizeof(Checksum));
}

std::optional<std::string_view> Cursor::get(Key key) {
  if (const auto word = pending_.overruling(key)) return bytes_of(*word);
  if (!rows_.to(key)) return std::nullopt;
  return rows_.row().bytes;
}

std::optional<Row> Cursor::last() {
  bool found = rows_.to_last();
  while (found && pending_.overruling(rows_.key())) found = rows_.to_previous();
  start_at(found ? rows_.key() : Key{});
  std::optional<Row> highest;
  while (const auto row = next()) highest = row;
  return highest;
}

void Cursor::start_at(Key key) {
  on_row_ = rows_.to_first_from(key);
  word_ = pending_.first_from(key);
}

std::optional<Row> Cursor::next() {
  while (word_ && (!on_row_ || word_->key <= rows_.key())) {
    const Word word = *word_;
    word_ = pending_.first_after(word.key);
    if (word.kind == Word::Kind::withdrawn) continue;
    if (on_row_ && rows_.key() == word.key) on_row_ = rows_.to_next();
    if (const auto bytes = bytes_of(word)) return Row{word.key, *bytes};
  }
  if (!on_row_) return std::nullopt;
  const Row row = rows_.row();
  on_row_ = rows_.to_next();
  return row;
}

}  // namespace signalbox::persistence
