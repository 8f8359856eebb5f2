#include "persistence/environment.hpp"

#include "persistence/failure.hpp"
#include "persistence/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

namespace signalbox::persistence {
namespace {

constexpr std::size_t first_map_size = std::size_t{1} << 20U;
constexpr std::size_t largest_growth = std::size_t{1} << 30U;
constexpr std::size_t two_header_pages = 8192;
constexpr unsigned max_readers = 2048;
constexpr std::size_t writes_per_reader_check = 32;
/// New readers stand back so that a remap gets its turn, but only this long: their thread may hold
/// the very reader that the remap waits for.
constexpr std::chrono::milliseconds readers_patience{20};

struct MapFull : std::exception {};

struct Registry {
  struct Entry {
    std::unique_ptr<Environment> environment;
    std::size_t users = 0;
  };

  std::mutex mutex;
  std::map<std::pair<dev_t, ino_t>, Entry> open;
};

}  // namespace

std::shared_ptr<Environment> Environment::share(const std::filesystem::path& folder) {
  static const auto registry = std::make_shared<Registry>();

  struct stat file{};
  if (::stat((folder / data_file).c_str(), &file) != 0) fail_to(folder, "find data.mdb");
  const std::pair identity{file.st_dev, file.st_ino};

  std::unique_lock lock{registry->mutex};
  if (!registry->open.contains(identity)) {
    registry->open.emplace(identity,
                           Registry::Entry{std::make_unique<Environment>(folder, Mode::open)});
  }
  Registry::Entry& entry = registry->open.at(identity);
  ++entry.users;
  lock.unlock();
  return {entry.environment.get(), [identity, owner = registry](Environment*) {
            const std::scoped_lock closing{owner->mutex};
            const auto found = owner->open.find(identity);
            if (--found->second.users == 0) owner->open.erase(found);
          }};
}

Environment::Environment(std::filesystem::path folder, Mode mode)
    : folder_{std::move(folder)}, handle_{make_handle()} {
  unsigned flags = MDB_NOTLS;
  if (mode == Mode::open) {
    check_not_truncated();
    if (::access((folder_ / data_file).c_str(), W_OK) != 0) flags |= MDB_RDONLY;
  } else {
    check(mdb_env_set_mapsize(handle_.get(), first_map_size), "size the map");
  }
  check(mdb_env_set_maxdbs(handle_.get(), tables_.size()), "open");
  check(mdb_env_set_maxreaders(handle_.get(), max_readers), "open");
  check(mdb_env_open(handle_.get(), folder_.c_str(), flags, private_file), "open");
  // LMDB would let the programs that the host runs inherit it.
  ::fcntl(descriptor(), F_SETFD, FD_CLOEXEC);

  if (mode == Mode::open) {
    Transaction transaction;
    begin(transaction, MDB_RDONLY);
    open_tables(transaction, 0);
    check(mdb_txn_commit(std::exchange(transaction.handle, nullptr)), "open the tables");
    leave();
  } else {
    prepare_to_write(mode == Mode::create);
    write([this](Transaction& transaction) { open_tables(transaction, MDB_CREATE); });
  }
}

Environment::Handle Environment::make_handle() const {
  MDB_env* handle = nullptr;
  check(mdb_env_create(&handle), "open");
  return {handle, mdb_env_close};
}

// LMDB would open a truncated file and then raise SIGBUS. This looks only at the header, and takes
// no lock, so a store that is refused stays as it was.
void Environment::check_not_truncated() const {
  const auto size = [this] { return std::filesystem::file_size(folder_ / data_file); };
  const auto require = [&](std::size_t expected) {
    if (size() >= expected) return;
    fail(folder_, fmt::format("expected {} bytes in {}, found {}: the store is truncated. Restore "
                              "it from a backup.",
                              expected, data_file, size()));
  };
  require(two_header_pages);

  const Handle probe = make_handle();
  MDB_envinfo map{};
  MDB_stat pages{};
  check(mdb_env_open(probe.get(), folder_.c_str(), MDB_RDONLY | MDB_NOLOCK, 0), "read data.mdb");
  check(mdb_env_info(probe.get(), &map), "read data.mdb");
  check(mdb_env_stat(probe.get(), &pages), "read data.mdb");
  const bool is_a_copy = size() == (map.me_last_pgno + 1) * pages.ms_psize;
  if (!is_a_copy) require(map.me_mapsize);
}

void Environment::open_tables(Transaction& transaction, unsigned flags) {
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    const std::string name{to_string(static_cast<Table>(index))};
    check(mdb_dbi_open(transaction.handle, name.c_str(), flags, &tables_.at(index)),
          "open the table " + name);
  }
}

void Environment::refuse(int status, std::string_view action) const {
  if (status == MDB_MAP_FULL) throw MapFull{};
  fail(folder_, fmt::format("cannot {}: {}", action, mdb_strerror(status)));
}

MDB_stat Environment::size_of(const Transaction& transaction, Table table) const {
  MDB_stat size{};
  check(mdb_stat(transaction.handle, handle(table), &size), "read");
  return size;
}

int Environment::descriptor() const {
  int number = -1;
  check(mdb_env_get_fd(handle_.get(), &number), "open");
  return number;
}

std::size_t Environment::map_size() const {
  MDB_envinfo map{};
  check(mdb_env_info(handle_.get(), &map), "size the map");
  return map.me_mapsize;
}

// The file is kept as long as the map, and sparse. Left to LMDB it may end before its last page,
// and then could not be told from a truncated one.
void Environment::extend_file(std::size_t size) const {
  struct stat file{};
  const auto length = static_cast<off_t>(size);
  if (::fstat(descriptor(), &file) != 0 ||
      (file.st_size < length && ::ftruncate(descriptor(), length) != 0)) {
    fail_to(folder_, "extend data.mdb");
  }
}

void Environment::prepare_to_write(bool sync) {
  unsigned flags = 0;
  check(mdb_env_get_flags(handle_.get(), &flags), "open");
  if ((flags & MDB_RDONLY) != 0) check(EACCES, "write data.mdb");
  check(mdb_env_set_flags(handle_.get(), MDB_NOSYNC, sync ? 0 : 1), "open");
  extend_file(map_size());
  // Else a power loss could leave a copy neither as long as its pages nor as long as its map.
  if (sync) check(mdb_env_sync(handle_.get(), 1), "sync data.mdb");
}

void Environment::write(const std::function<void(Transaction&)>& apply) {
  // A reader that was killed would keep its pages from reuse for ever.
  if (writes_++ % writes_per_reader_check == 0) {
    check(mdb_reader_check(handle_.get(), nullptr), "check for dead readers");
  }
  for (;;) {
    try {
      // Declared first, so that it leaves after the transaction has ended.
      Stay entered;
      Transaction transaction;
      begin(transaction, 0);
      entered.reset(this);
      apply(transaction);
      check(mdb_txn_commit(std::exchange(transaction.handle, nullptr)), "commit");
      return;
    } catch (const MapFull&) {
      const std::size_t larger = map_size() + std::min(map_size(), largest_growth);
      extend_file(larger);
      remap(larger);
    }
  }
}

std::unique_ptr<Transaction> Environment::begin_reading() {
  std::unique_ptr<Transaction> transaction;
  if (const std::scoped_lock lock{mutex_}; !idle_readers_.empty()) {
    transaction = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (!transaction) transaction = std::make_unique<Transaction>();
  begin(*transaction, MDB_RDONLY);
  return transaction;
}

void Environment::end_reading(std::unique_ptr<Transaction> transaction) {
  transaction->index.reset();
  mdb_txn_reset(transaction->handle);
  leave();
  const std::scoped_lock lock{mutex_};
  idle_readers_.push_back(std::move(transaction));
}

// A read transaction of LMDB knows pages by number, and only its cursors point into the map. It
// changes only when it first meets a table, so it meets them all here.
std::unique_ptr<Transaction> Environment::hold(std::unique_ptr<Transaction> reader) {
  const Stay entered{this};
  for (const MDB_dbi table : tables_) {
    MDB_stat unused{};
    check(mdb_stat(reader->handle, table, &unused), "read");
  }
  return reader;
}

void Environment::finish() {
  MDB_envinfo map{};
  MDB_stat pages{};
  check(mdb_env_info(handle_.get(), &map), "read");
  check(mdb_env_stat(handle_.get(), &pages), "read");
  const auto length = static_cast<off_t>((map.me_last_pgno + 1) * pages.ms_psize);
  if (::ftruncate(descriptor(), length) != 0 || ::fsync(descriptor()) != 0) {
    fail_to(folder_, "sync data.mdb");
  }
}

std::uint64_t Environment::bytes() const {
  struct stat file{};
  if (::fstat(descriptor(), &file) != 0) fail_to(folder_, "measure data.mdb");
  return static_cast<std::uint64_t>(file.st_blocks) * S_BLKSIZE;
}

void Environment::begin(Transaction& transaction, unsigned flags) {
  for (;;) {
    enter();
    const int status = transaction.handle != nullptr
                           ? mdb_txn_renew(transaction.handle)
                           : mdb_txn_begin(handle_.get(), nullptr, flags, &transaction.handle);
    if (status == MDB_SUCCESS) return;
    leave();
    if (status != MDB_MAP_RESIZED) refuse(status, "begin a transaction");
    // A writer in another process has grown the store, and zero adopts its size.
    mdb_txn_abort(std::exchange(transaction.handle, nullptr));
    remap(0);
  }
}

void Environment::enter() {
  std::unique_lock lock{mutex_};
  if (waiting_to_remap_ != 0) {
    changed_.wait_for(lock, readers_patience, [this] { return waiting_to_remap_ == 0; });
  }
  check(remap_status_, "grow the map");
  ++open_transactions_;
}

void Environment::leave() {
  const std::scoped_lock lock{mutex_};
  if (--open_transactions_ == 0 && waiting_to_remap_ != 0) changed_.notify_all();
}

void Environment::remap(std::size_t size) {
  std::unique_lock lock{mutex_};
  ++waiting_to_remap_;
  changed_.wait(lock, [this] { return open_transactions_ == 0; });
  if (remap_status_ == MDB_SUCCESS) remap_status_ = mdb_env_set_mapsize(handle_.get(), size);
  --waiting_to_remap_;
  changed_.notify_all();
  check(remap_status_, "grow the map");
}

}  // namespace signalbox::persistence
