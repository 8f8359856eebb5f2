#include "persistence/store.hpp"

#include "persistence/commit.hpp"
#include "persistence/copy.hpp"
#include "persistence/cursor.hpp"
#include "persistence/environment.hpp"
#include "persistence/failure.hpp"
#include "persistence/folder.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace signalbox::persistence {
namespace {

using Kind = Write::Kind;

/// By key, with an `erase_all` before the rows that it covers.
bool applied_before(const Write& left, const Write& right) {
  const auto rank = [](const Write& write) {
    return std::tuple{write.key.first, write.kind != Kind::erase_all, write.key.second, write.turn};
  };
  return rank(left) < rank(right);
}

/// Sorts one table's writes, and drops each that a later one overrules.
void keep_last_words(std::vector<Write>& writes) {
  if (!std::ranges::is_sorted(writes, applied_before)) std::ranges::sort(writes, applied_before);
  std::optional<Write> wipe;
  std::size_t kept = 0;
  for (const Write& write : writes) {
    if (write.kind == Kind::erase_all) wipe = write;
    if (wipe && wipe->key.first == write.key.first && wipe->turn > write.turn) continue;
    const bool overrules =
        kept > 0 && writes[kept - 1].key == write.key && writes[kept - 1].kind != Kind::erase_all;
    if (overrules) --kept;
    writes[kept++] = write;
  }
  writes.resize(kept);
}

/// Runs `work`, and turns what <filesystem> throws into an `Error` about the folder.
template <class Work>
void naming(const std::filesystem::path& folder, Work work) {
  try {
    work();
  } catch (const std::filesystem::filesystem_error& error) {
    fail(folder,
         fmt::format("cannot use '{}': {}", error.path1().string(), error.code().message()));
  }
}

}  // namespace

struct Store::Parts {
  void open(const std::filesystem::path& folder, Options options);
  /// False if there is nothing to write.
  bool gather(std::span<const Batch* const> batches);
  /// A transaction, with the index of the journal that it sees.
  std::unique_ptr<Transaction> begin_reading();
  std::shared_ptr<Transaction> hold() { return environment->hold(begin_reading()); }

  std::optional<WriterLock> writer;
  std::optional<OpenerLock> onlooker;
  std::shared_ptr<Environment> environment;
  std::shared_ptr<Transaction> held;  ///< The commit at which a read-only store stays.
  std::string_view why_not_writable;
  Writes writes;
  JournalFollower follower;
};

void Store::Parts::open(const std::filesystem::path& folder, Options options) {
  if (options.read_only) why_not_writable = "it is open read-only";
  if (folder.empty()) {
    // The open files outlive their names.
    const TemporaryFolder scratch;
    environment = std::make_shared<Environment>(scratch.path(), Environment::Mode::create_unsynced);
    return;
  }

  if (options.read_only) {
    require_store(folder);
    onlooker.emplace(folder, OpenerLock::Mode::shared);
    environment = Environment::share(folder);
    held = hold();
    return;
  }

  writer.emplace(folder);
  if (!holds_store(folder)) {
    create_store(folder, [&] { const Environment created{folder, Environment::Mode::create}; });
  }
  environment = Environment::share(folder);
  environment->prepare_to_write(options.sync);
  // Whoever made, copied or compacted the store may have died between a rename and its sync.
  if (options.sync) sync_folder(folder);
}

bool Store::Parts::gather(std::span<const Batch* const> batches) {
  for (auto& table : writes) table.clear();
  std::uint32_t turn = 0;
  for (const Batch* batch : batches) {
    for (const Batch::Change& change : batch->changes()) {
      writes[static_cast<std::size_t>(change.table)].push_back(
          {change.key, batch->sealed(change), turn++, change.kind});
    }
  }
  for (auto& table : writes) keep_last_words(table);
  return turn != 0;
}

std::unique_ptr<Transaction> Store::Parts::begin_reading() {
  for (;;) {
    auto transaction = environment->begin_reading();
    try {
      Journal journal{*environment, *transaction};
      transaction->index = follower.index_of(journal);
    } catch (...) {
      environment->end_reading(std::move(transaction));
      throw;
    }
    if (transaction->index) return transaction;
    // A commit and its first reader have overtaken this one, which can as well see that commit.
    environment->end_reading(std::move(transaction));
  }
}

Store::Store(const std::filesystem::path& folder, Options options)
    : parts_{std::make_unique<Parts>()} {
  naming(folder, [&] { parts_->open(folder, options); });
}

Store::~Store() = default;

void Store::commit(std::span<const Batch* const> batches) {
  Environment& environment = *parts_->environment;
  if (!parts_->why_not_writable.empty()) {
    fail(environment.folder(), fmt::format("cannot write: {}", parts_->why_not_writable));
  }
  parts_->why_not_writable = "an earlier commit failed. Open the store again.";
  if (parts_->gather(batches)) {
    environment.write([&](Transaction& transaction) {
      carry_out(parts_->writes, environment, transaction, parts_->follower);
    });
  }
  parts_->why_not_writable = {};
}

void Store::commit(const Batch& batch) {
  commit(std::array{&batch});
}

void Store::backup(const std::filesystem::path& to) const {
  naming(to, [&] {
    const WriterLock lock{to};
    const auto source = parts_->held ? parts_->held : parts_->hold();
    create_backup(to, [&] { copy_tables(*parts_->environment, *source, to); });
  });
}

std::uint64_t Store::bytes() const {
  return parts_->environment->bytes();
}

void Store::compact(const std::filesystem::path& folder) {
  naming(folder, [&] {
    require_store(folder);
    const WriterLock writer{folder};
    const OpenerLock alone{folder, OpenerLock::Mode::alone};
    replace_data(folder, [&](const std::filesystem::path& workshop) {
      Parts source;
      source.environment = Environment::share(folder);
      copy_tables(*source.environment, *source.hold(), workshop);
    });
  });
}

Reader::Reader(const Store& store)
    : environment_{*store.parts_->environment},
      own_{store.parts_->held ? nullptr : store.parts_->begin_reading()},
      transaction_{own_ ? *own_ : *store.parts_->held} {
  if (!own_) environment_.enter();
}

Reader::~Reader() {
  if (own_) {
    environment_.end_reading(std::move(own_));
  } else {
    environment_.leave();
  }
}

std::optional<std::string_view> Reader::get(Table table, Key key) {
  return Cursor{environment_, transaction_, table}.get(key);
}

std::optional<Row> Reader::last(Table table) {
  return Cursor{environment_, transaction_, table}.last();
}

Scan::Scan(Reader& reader, Table table, Key from)
    : cursor_{std::make_unique<Cursor>(reader.environment_, reader.transaction_, table)},
      from_{from} {}

Scan::~Scan() = default;

std::optional<Row> Scan::next() {
  if (from_) cursor_->start_at(*from_);
  from_.reset();
  return cursor_->next();
}

}  // namespace signalbox::persistence
