#include "persistence/commit.hpp"

#include <algorithm>
#include <optional>

namespace signalbox::persistence {
namespace {

// What goes to the journal.
constexpr std::size_t fewest_pages = 256;   ///< A smaller table is cheap to write all over.
constexpr std::size_t fewest_writes = 16;   ///< Fewer cost little beside the sync.
constexpr std::size_t largest_word = 1024;  ///< A larger row has few others to share a page with.
constexpr std::ptrdiff_t crowd = 4;         ///< So many neighbours are worth a page.
constexpr std::uint64_t nearby = 8;         ///< Keys this close are neighbours, without a look.

// When it is folded, and how fast.
constexpr std::size_t words_per_page = 8;
constexpr std::size_t most_words = std::size_t{1} << 20U;
constexpr std::size_t fold_pace = 3;  ///< Words folded for each one added.

/// In rising order the cursor mostly finds its row on the page where it is, and above the last row
/// there is nothing to look for.
void write_in_place(std::span<const Write> writes, TableCursor& cursor) {
  const std::optional<Key> last = cursor.last_key();
  for (const Write& write : writes) {
    if (write.journalled) continue;
    const bool at_end = last < write.key;
    if (write.kind == Write::Kind::put) {
      cursor.put(write.key, write.sealed, at_end);
    } else if (write.kind == Write::Kind::erase) {
      if (!at_end && cursor.to(write.key)) cursor.erase();
    } else if (!at_end) {
      while (cursor.to_first_from(write.key) && cursor.key().first == write.key.first) {
        cursor.erase();
      }
    }
  }
}

/// Marks the writes that would have a page of the table nearly to themselves.
void mark_scattered(std::span<Write> writes, TableCursor& cursor, std::size_t page_size) {
  const auto apart = [&](const Write& left, const Write& right) {
    if (right.key.first - left.key.first <= nearby) return false;
    const auto page = cursor.page_of(left.key, page_size);
    return page != cursor.page_of(right.key, page_size);
  };
  const auto rising = std::ranges::upper_bound(writes, cursor.last_key().value().first, {},
                                               [](const Write& write) { return write.key.first; });
  for (auto first = writes.begin(); first != rising;) {
    auto end = std::adjacent_find(first, rising, apart);
    if (end != rising) ++end;
    const bool scattered = end - first < crowd;
    for (; first != end; ++first) {
      first->journalled = scattered && first->kind != Write::Kind::erase_all &&
                          first->sealed.size() <= largest_word;
    }
  }
}

class Commit {
 public:
  Commit(const Environment& environment, Transaction& transaction, JournalFollower& follower)
      : environment_{environment},
        transaction_{transaction},
        journal_{environment, transaction},
        index_{follower.index_of(journal_)},
        bookmark_{index_->bookmark} {}

  void carry_out(Writes& writes) {
    for (std::size_t table = 0; table < table_count; ++table) {
      route(static_cast<Table>(table), writes.at(table));
    }
    // The fold goes first: its words are older than this commit's writes.
    if (!additions_.empty()) fold(fold_pace * (additions_.size() + 1));
    for (std::size_t table = 0; table < table_count; ++table) {
      write_to(static_cast<Table>(table), writes.at(table));
    }
    if (!additions_.empty()) extend_journal();
  }

 private:
  struct Addition {
    Table table;
    Word::Kind kind;
    Key key;
    std::string_view sealed{};
  };

  void route(Table table, std::span<Write> writes) {
    if (writes.size() >= fewest_writes) {
      const MDB_stat size = environment_.size_of(transaction_, table);
      if (size.ms_leaf_pages >= fewest_pages) {
        TableCursor cursor{environment_, transaction_, table};
        mark_scattered(writes, cursor, size.ms_psize);
      }
    }
    const bool has_words = !index_->of(table).empty();
    for (const Write& write : writes) {
      if (write.journalled) {
        const auto kind = write.kind == Write::Kind::put ? Word::Kind::put : Word::Kind::erase;
        additions_.push_back({table, kind, write.key, write.sealed});
      } else if (has_words) {
        withdraw_words_on(table, write);
      }
    }
  }

  /// They would hide what is written in place.
  void withdraw_words_on(Table table, const Write& write) {
    const Pending& pending = index_->of(table);
    const auto covered = [&write](Key key) {
      return write.kind == Write::Kind::erase_all ? key.first == write.key.first : key == write.key;
    };
    for (auto word = pending.first_from(write.key); word && covered(word->key);
         word = pending.first_after(word->key)) {
      if (word->kind == Word::Kind::withdrawn) continue;
      additions_.push_back({table, Word::Kind::withdrawn, word->key});
    }
  }

  void write_to(Table table, std::span<const Write> writes) {
    if (writes.empty()) return;
    TableCursor cursor{environment_, transaction_, table};
    write_in_place(writes, cursor);
  }

  /// Enough words that they share pages, and no more than there are rows.
  std::size_t words_worth_a_fold() {
    std::size_t words = 0;
    for (std::size_t table = 0; table < table_count; ++table) {
      if (index_->of(static_cast<Table>(table)).empty()) continue;
      const MDB_stat size = environment_.size_of(transaction_, static_cast<Table>(table));
      words += std::min(words_per_page * size.ms_leaf_pages, size.ms_entries);
    }
    return std::min(words, most_words);
  }

  /// A word that is folded goes on counting until the whole fold ends, so readers see no change.
  void fold(std::size_t budget) {
    if (!bookmark_.folding()) {
      if (index_->end - bookmark_.folded_before <= words_worth_a_fold()) return;
      bookmark_ = {.folded_before = bookmark_.folded_before, .folding_before = index_->end};
    }
    for (auto table = static_cast<std::size_t>(bookmark_.table); table < table_count; ++table) {
      bookmark_.table = static_cast<Table>(table);
      if (!fold_table(budget)) return;
      bookmark_.key = {};
    }
    bookmark_ = {.folded_before = bookmark_.folding_before};
  }

  /// False if the budget ran out first.
  bool fold_table(std::size_t& budget) {
    const Pending& pending = index_->of(bookmark_.table);
    std::vector<Write> slice;
    auto word = pending.first_from(bookmark_.key);
    for (; word && budget > 0; word = pending.first_after(word->key)) {
      if (word->serial >= bookmark_.folding_before) continue;
      --budget;
      // The bytes stay where they are: this transaction has not yet written to the journal.
      if (word->kind == Word::Kind::put) slice.push_back({word->key, journal_.sealed(*word)});
      if (word->kind == Word::Kind::erase) {
        slice.push_back({.key = word->key, .kind = Write::Kind::erase});
      }
    }
    write_to(bookmark_.table, slice);
    if (word) bookmark_.key = word->key;
    return !word;
  }

  void extend_journal() {
    std::uint64_t serial = index_->end;
    for (const Addition& addition : additions_) {
      journal_.append(addition.table, {addition.key, serial++, addition.kind}, addition.sealed);
    }
    journal_.append(serial, bookmark_);
    journal_.trim_before(bookmark_.folded_before, fold_pace * (additions_.size() + 1));
  }

  const Environment& environment_;
  Transaction& transaction_;
  Journal journal_;
  std::shared_ptr<const JournalIndex> index_;  ///< Never null: no commit is ahead of the writer.
  Bookmark bookmark_;
  std::vector<Addition> additions_;
};

}  // namespace

void carry_out(Writes& writes, const Environment& environment, Transaction& transaction,
               JournalFollower& follower) {
  Commit{environment, transaction, follower}.carry_out(writes);
}

}  // namespace signalbox::persistence
