#pragma once

#include "persistence/pending.hpp"
#include "persistence/table_cursor.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace signalbox::persistence {

/// The last row that a commit adds to the journal.
struct Bookmark {
  [[nodiscard]] bool folding() const { return folded_before < folding_before; }

  std::uint64_t folded_before = 0;   ///< The rows below this serial no longer count.
  std::uint64_t folding_before = 0;  ///< The words below this serial are on their way to tables.
  Table table = Table::meta;         ///< With `key`, where that fold goes on.
  Key key{};
};

/// The journal as one commit left it.
struct JournalIndex {
  [[nodiscard]] const Pending& of(Table table) const {
    return pending.at(static_cast<std::size_t>(table));
  }

  std::uint64_t end = 0;  ///< The serial of the next row. It rises with each change to the journal.
  Bookmark bookmark;
  std::array<Pending, table_count> pending;
};

/// The rows of the journal, within one transaction. docs/storage.md gives their format.
class Journal {
 public:
  Journal(const Environment& environment, Transaction& transaction);

  /// The serial of the next row.
  [[nodiscard]] std::uint64_t end();
  /// Brings the index of an earlier commit up to date.
  void catch_up(JournalIndex& index);
  /// What a `put` is to store in its table.
  [[nodiscard]] std::string_view sealed(const Word& word);

  void append(Table table, const Word& word, std::string_view sealed);
  void append(std::uint64_t serial, const Bookmark& bookmark);
  /// Erases the oldest rows, up to `most` of them.
  void trim_before(std::uint64_t serial, std::size_t most);

 private:
  template <class Head>
  Head head();
  template <class Head>
  void append_row(std::uint64_t serial, const Head& head, std::string_view tail);
  void require(bool sound) const;

  const Environment& environment_;
  TableCursor rows_;
  std::string buffer_;
};

/// Keeps the index of the latest commit that any thread has seen. It learns from the journal's rows
/// alone, so it does not matter which process wrote them.
class JournalFollower {
 public:
  /// Null if the transaction is behind that commit.
  std::shared_ptr<const JournalIndex> index_of(Journal& journal);

 private:
  std::mutex mutex_;
  std::shared_ptr<const JournalIndex> latest_ = std::make_shared<const JournalIndex>();
};

}  // namespace signalbox::persistence
