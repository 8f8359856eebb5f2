// The `order` workload with no engine in it. A start goes router -> instance -> set and writer; a
// delivery goes router -> set -> router -> instance -> writer. Whatever can travel in batches does.
// Only the message to each instance is a CAF message of its own, and no row is ever read.

#include "driver.hpp"

#include <signalbox/temporary_folder.hpp>

#include <lmdb.h>
#include <boost/unordered/unordered_flat_map.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include <algorithm>
#include <memory>
#include <thread>

namespace signalbox::bench {
namespace {

struct Command {
  enum class Kind : std::uint8_t { start, deliver };

  Kind kind = Kind::start;
  std::string key{};
  std::function<void()> done{};
  std::size_t instance = 0;  ///< From the router or the set.
};

}  // namespace
}  // namespace signalbox::bench

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(signalbox::bench::Command)

namespace signalbox::bench {
namespace {

using Commands = std::vector<Command>;

/// Collects commands for an actor, which gets one message for all that come before it runs.
class Inbox {
 public:
  template <class Handle>
  void open(caf::actor_system& system, Handle handle) {
    actor_ = system.spawn([this, handle](caf::event_based_actor* self) -> caf::behavior {
      return {[this, self, handle](caf::tick_atom) {
        std::unique_lock lock{mutex_};
        taken_.swap(waiting_);
        lock.unlock();
        for (Command& command : taken_) handle(self, command);
        taken_.clear();
      }};
    });
  }
  void close() { caf::anon_send_exit(std::exchange(actor_, {}), caf::exit_reason::user_shutdown); }

  void post(Command command) {
    std::unique_lock lock{mutex_};
    waiting_.push_back(std::move(command));
    if (waiting_.size() > 1) return;
    lock.unlock();
    caf::anon_send(actor_, caf::tick_atom::value);
  }

 private:
  caf::actor actor_;
  std::mutex mutex_;
  Commands waiting_;
  Commands taken_;
};

void check(int status) {
  if (status != MDB_SUCCESS) throw std::runtime_error{std::string{"LMDB: "} + mdb_strerror(status)};
}

/// A table of 200-byte rows by instance.
class Rows {
 public:
  explicit Rows(const std::filesystem::path& folder) {
    MDB_env* created = nullptr;
    check(mdb_env_create(&created));
    environment_.reset(created);
    check(mdb_env_set_mapsize(created, std::size_t{16} << 30U));
    check(mdb_env_open(created, folder.c_str(), 0, 0600));
  }

  /// One synced transaction: a row appended for each start, and one deleted for each delivery.
  void commit(Commands& group) {
    MDB_txn* begun = nullptr;
    check(mdb_txn_begin(environment_.get(), nullptr, 0, &begun));
    std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> transaction{begun, mdb_txn_abort};
    MDB_dbi table = 0;
    MDB_cursor* cursor = nullptr;
    check(mdb_dbi_open(begun, nullptr, MDB_INTEGERKEY, &table));
    check(mdb_cursor_open(begun, table, &cursor));
    for (Command& command : group) write(cursor, command);
    check(mdb_txn_commit(transaction.release()));
  }

  [[nodiscard]] std::size_t count() const {
    MDB_stat statistics{};
    check(mdb_env_stat(environment_.get(), &statistics));
    return statistics.ms_entries;
  }

 private:
  void write(MDB_cursor* cursor, Command& command) {
    MDB_val key{sizeof command.instance, &command.instance};
    MDB_val row{row_.size(), row_.data()};
    if (command.kind == Command::Kind::start) {
      check(mdb_cursor_put(cursor, &key, &row, command.instance > last_ ? MDB_APPEND : 0));
      last_ = std::max(last_, command.instance);
    } else {
      check(mdb_cursor_get(cursor, &key, &row, MDB_SET));
      check(mdb_cursor_del(cursor, 0));
    }
  }

  std::unique_ptr<MDB_env, decltype(&mdb_env_close)> environment_{nullptr, mdb_env_close};
  std::string row_ = std::string(200, 'x');
  std::size_t last_ = 0;
};

/// A thread that takes all the commands that have come since it last looked.
class Writer {
 public:
  explicit Writer(std::function<void(Commands&)> work)
      : thread_{[this, work = std::move(work)](const std::stop_token& stop) {
          for (Commands taken; take(stop, taken); taken.clear()) work(taken);
        }} {}

  void post(Command command) {
    std::unique_lock lock{mutex_};
    waiting_.push_back(std::move(command));
    if (waiting_.size() > 1) return;
    lock.unlock();
    arrived_.notify_one();
  }

 private:
  bool take(const std::stop_token& stop, Commands& taken) {
    std::unique_lock lock{mutex_};
    if (!arrived_.wait(lock, stop, [this] { return !waiting_.empty(); })) return false;
    taken.swap(waiting_);
    return true;
  }

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  Commands waiting_;
  std::jthread thread_;
};

/// Faster here than work stealing, and than a second worker.
struct OneWorker : caf::actor_system_config {
  OneWorker() {
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 1);
  }
};

class Floor {
 public:
  Floor(const std::filesystem::path& folder, std::size_t pool_size) : rows_{folder} {
    router_.open(system_, [this](auto* self, Command& command) { route(self, command); });
    set_.open(system_, [this](auto* /*self*/, Command& command) { match(command); });
    std::generate_n(std::back_inserter(pool_), pool_size, [this] {
      return system_.spawn(
          [this]() -> caf::behavior { return {[this](Command& command) { step(command); }}; });
    });
  }
  Floor(const Floor&) = delete;
  Floor& operator=(const Floor&) = delete;
  ~Floor() {
    router_.close();
    set_.close();
    pool_.clear();
    system_.await_all_actors_done();
  }

  void submit(Command command) { router_.post(std::move(command)); }

  /// Throws if a write has failed.
  [[nodiscard]] std::size_t rows() const {
    if (failure_) std::rethrow_exception(failure_);
    return rows_.count();
  }

 private:
  void route(caf::event_based_actor* self, Command& command) {
    if (command.kind == Command::Kind::start) command.instance = ++last_instance_;
    if (command.instance == 0) {
      set_.post(std::move(command));
    } else {
      self->send(pool_[next_actor_++ % pool_.size()], std::move(command));
    }
  }

  void match(Command& command) {
    if (command.kind == Command::Kind::start) {
      waits_.emplace(std::move(command.key), command.instance);
      return;
    }
    const auto wait = waits_.find(command.key);
    command.instance = wait->second;
    waits_.erase(wait);
    router_.post(std::move(command));
  }

  void step(Command& command) {
    if (command.kind == Command::Kind::start) {
      set_.post({.key = std::move(command.key), .instance = command.instance});
    }
    writer_.post(std::move(command));
  }

  void commit(Commands& group) {
    try {
      rows_.commit(group);
    } catch (...) {
      failure_ = std::current_exception();
    }
    for (const Command& command : group) command.done();
  }

  Rows rows_;
  std::exception_ptr failure_;
  OneWorker config_;
  caf::actor_system system_{config_};
  Inbox router_;
  Inbox set_;
  std::vector<caf::actor> pool_;  ///< One for each command in flight, taken in turn.
  std::size_t next_actor_ = 0;
  std::size_t last_instance_ = 0;
  boost::unordered_flat_map<std::string, std::size_t> waits_;
  Writer writer_{[this](Commands& group) { commit(group); }};
};

}  // namespace

double floor_rate(const Settings& settings) {
  const TemporaryFolder folder{settings.folder};
  Population standing{settings.random_target};
  Driver filler{1024, false};
  Driver driver{settings.clients, false};
  Floor floor{folder.path(), settings.clients};

  filler.repeat(settings.standing, [&] {
    const Member order{standing.draw()};
    standing.add(order);
    floor.submit({Command::Kind::start, order.key(), filler.finish()});
  });
  const auto deliver = [&](std::int64_t newcomer) {
    floor.submit({Command::Kind::deliver, standing.replace({newcomer}).key(), driver.finish()});
  };
  const double rate = driver.rate(settings.time, [&] {
    const std::int64_t number = standing.draw();
    floor.submit(
        {Command::Kind::start, Member{number}.key(), [&deliver, number] { deliver(number); }});
  });
  verify("rows to remain", settings.standing, floor.rows());
  return rate;
}

}  // namespace signalbox::bench
