#include "persistence/journal.hpp"

#include "persistence/checksum.hpp"
#include "persistence/failure.hpp"

#include <boost/endian/buffers.hpp>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace signalbox::persistence {
namespace {

using Stored64 = boost::endian::little_uint64_buf_t;

constexpr std::uint8_t bookmark_tag = 3;

/// How every row begins. The tag is a `Word::Kind` or `bookmark_tag`.
struct RowHead {
  [[nodiscard]] Key key() const { return {first.value(), second.value()}; }

  std::uint8_t tag;
  Table table;
  Stored64 first;
  Stored64 second;
};

struct BookmarkRow {
  RowHead head;
  Stored64 folded_before;
  Stored64 folding_before;
};

static_assert(sizeof(RowHead) == 18 && sizeof(BookmarkRow) == 34);

RowHead head_of(std::uint8_t tag, Table table, Key key) {
  return {tag, table, Stored64{key.first}, Stored64{key.second}};
}

}  // namespace

Journal::Journal(const Environment& environment, Transaction& transaction)
    : environment_{environment}, rows_{environment, transaction, journal_table} {}

void Journal::require(bool sound) const {
  if (sound) return;
  fail(environment_.folder(),
       "expected a whole journal, found it damaged. Restore the store from a backup.");
}

template <class Head>
Head Journal::head() {
  const std::string_view bytes = rows_.row().bytes;
  require(bytes.size() >= sizeof(Head));
  Head found{};
  std::memcpy(&found, bytes.data(), sizeof(Head));
  return found;
}

std::uint64_t Journal::end() {
  return rows_.to_last() ? rows_.key().first + 1 : 0;
}

void Journal::catch_up(JournalIndex& index) {
  const std::uint64_t new_end = end();
  const auto last = head<BookmarkRow>();
  require(last.head.tag == bookmark_tag);
  const Bookmark bookmark{last.folded_before.value(), last.folding_before.value(), last.head.table,
                          last.head.key()};

  std::array<std::vector<Word>, table_count> words;
  const std::uint64_t from = std::max(index.end, bookmark.folded_before);
  for (std::uint64_t serial = from; serial < new_end; ++serial) {
    require(serial == from ? rows_.to({serial}) : rows_.to_next());
    const auto row = head<RowHead>();
    if (row.tag == bookmark_tag) continue;
    words.at(static_cast<std::size_t>(row.table))
        .push_back({row.key(), serial, static_cast<Word::Kind>(row.tag)});
  }

  const bool fold_ended = bookmark.folded_before != index.bookmark.folded_before;
  for (std::size_t table = 0; table < table_count; ++table) {
    if (fold_ended) index.pending.at(table).forget_before(bookmark.folded_before);
    index.pending.at(table).add(std::move(words.at(table)));
  }
  index.end = new_end;
  index.bookmark = bookmark;
}

std::string_view Journal::sealed(const Word& word) {
  require(rows_.to({word.serial}));
  return rows_.row().bytes.substr(sizeof(RowHead));
}

template <class Head>
void Journal::append_row(std::uint64_t serial, const Head& head, std::string_view tail) {
  buffer_.assign(reinterpret_cast<const char*>(&head), sizeof(Head)).append(tail);
  const Checksum sum = checksum(journal_table, {serial}, buffer_);
  rows_.put({serial}, buffer_.append(sum.data(), sum.size()), true);
}

void Journal::append(Table table, const Word& word, std::string_view sealed) {
  append_row(word.serial, head_of(static_cast<std::uint8_t>(word.kind), table, word.key), sealed);
}

void Journal::append(std::uint64_t serial, const Bookmark& bookmark) {
  const BookmarkRow row{head_of(bookmark_tag, bookmark.table, bookmark.key),
                        Stored64{bookmark.folded_before}, Stored64{bookmark.folding_before}};
  append_row(serial, row, {});
}

void Journal::trim_before(std::uint64_t serial, std::size_t most) {
  for (; most > 0 && rows_.to_first() && rows_.key().first < serial; --most) rows_.erase();
}

std::shared_ptr<const JournalIndex> JournalFollower::index_of(Journal& journal) {
  const std::uint64_t end = journal.end();
  const std::scoped_lock lock{mutex_};
  if (latest_->end < end) {
    auto index = std::make_shared<JournalIndex>(*latest_);
    journal.catch_up(*index);
    latest_ = std::move(index);
  }
  return latest_->end == end ? latest_ : nullptr;
}

}  // namespace signalbox::persistence
