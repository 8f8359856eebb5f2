// Crashes, power losses and faults of the disk. One run is recorded, and then gives as many crashed
// stores as are wanted.

#include "../persistence/chance.hpp"
#include "../persistence/churn.hpp"
#include "../persistence/files.hpp"
#include "client.hpp"
#include "persistence/audit.hpp"
#include "persistence/folder.hpp"

#include <signalbox/store.hpp>

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <cstdlib>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using persistence::TemporaryFolder;
using Seed = std::optional<std::uint64_t>;

std::size_t count_from(const char* variable, std::size_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoul(text) : otherwise;
}

/// One life of a service, from its start to the end of its script, on a disk that records it.
struct Life {
  Life(const Script& its_script, Seed its_seed)
      : script{its_script}, seed{its_seed}, client{script, root.path(), seed} {
    disk.emplace(root.path());
  }

  /// It begins with what a crash of the life before has left, which must be sound.
  Life(const Life& before, Moment crash, std::optional<PowerLoss> loss = {})
      : script{before.script},
        seed{before.seed ? Seed{*before.seed + crash} : Seed{}},
        client{script, root.path(), seed, before.client.progress_at(crash)} {
    before.disk->restore(crash, root.path(), loss);
    if (fs::exists(client.store() / "format")) {
      found = verify(client.store());
      if (!found.sound()) throw BrokenPromise{found.problems.front()};
    }
    disk.emplace(root.path());
  }

  void live() {
    client.play(*disk);
    disk->stop();
  }

  const Script& script;
  Seed seed;
  TemporaryFolder root;
  std::optional<Disk> disk;
  Client client;
  StoreReport found;
};

/// What went wrong, if anything.
std::string fault_in(const std::function<void()>& trial) {
  try {
    trial();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

void require_no_fault(const std::string& where, const std::function<void()>& trial) {
  const std::string fault = fault_in(trial);
  BOOST_TEST_REQUIRE(fault.empty(), where << ": " << fault);
}

struct Tally {
  std::size_t crashes = 0;
  std::size_t with_outbox = 0;
  std::size_t in_recovery = 0;
};

void crash_at_every_commit(const Script& script, std::uint64_t seed, Tally& tally) {
  Life first{script, seed};
  first.live();
  for (const Moment commit : first.disk->commits()) {
    require_no_fault(fmt::format("seed {}, moment {}", seed, commit), [&] {
      Life second{first, commit};
      second.live();
      ++tally.crashes;
      if (second.found.rows["outbox"] > 0) ++tally.with_outbox;
      for (const Moment again : second.disk->commits()) {
        if (again > second.client.recovered()) break;
        Life{second, again}.live();
        ++tally.in_recovery;
      }
    });
  }
}

/// Cuts the power at a random moment, and again soon after the start of the next life.
void lose_power_twice(const Life& first, Chance& chance, Syncs honoured = {}) {
  const auto loss = [&] { return PowerLoss{chance.below(1U << 31U), honoured}; };
  Life second{first, chance.below(first.disk->now() + 1), loss()};
  second.live();
  const Moment soon = std::min(second.client.recovered() + 20, second.disk->now());
  Life{second, chance.below(soon + 1), loss()}.live();
}

/// The same for the store alone, with tables so large that it keeps a journal, folds it, and grows.
class ChurnedStore {
 public:
  explicit ChurnedStore(persistence::StoreOptions options) {
    persistence::Store store{root_.path() / "store", options};
    for (persistence::Churn churn; churn.commits() < 80; acknowledged_.push_back(disk_.now())) {
      store.commit(churn.next_commit());
    }
    disk_.stop();
  }

  void lose_power(Chance& chance) const {
    const Moment moment = acknowledged_[0] + chance.below(disk_.now() - acknowledged_[0]);
    const TemporaryFolder root;
    disk_.restore(moment, root.path(), PowerLoss{chance.below(1U << 31U)});
    const fs::path folder = root.path() / "store";
    for (const std::string& problem : persistence::audit(folder)) throw BrokenPromise{problem};
    const persistence::Store store{folder};
    persistence::Reader reader{store};
    persistence::Churn churn;
    if (!churn.agrees_with(reader)) throw BrokenPromise{"the store is not that of any commit"};
    const auto due = std::ranges::upper_bound(acknowledged_, moment) - acknowledged_.begin();
    if (churn.commits() < due) throw BrokenPromise{"an acknowledged commit is lost"};
  }

 private:
  TemporaryFolder root_;
  Disk disk_{root_.path()};
  std::vector<Moment> acknowledged_;
};

bool fails_within(int tries, const std::function<void()>& trial) {
  while (tries > 0 && fault_in(trial).empty()) --tries;
  return tries > 0;
}

std::size_t calls_of(const Script& script) {
  Life healthy{script, 1};
  healthy.live();
  return healthy.disk->calls();
}

/// The service meets a fault, starts again on a healthy disk, and soon loses power.
void survive(const Script& script, std::size_t call, std::uint64_t seed) {
  Chance chance{seed};
  Life life{script, 1};
  life.disk->set_fault(Fault{.call = call,
                             .error = chance.one_in(2) ? ENOSPC : EIO,
                             .written = static_cast<Fault::Written>(chance.below(3)),
                             .lasting = chance.one_in(2)});
  try {
    life.client.play(*life.disk);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::storage) throw;
  }
  if (life.disk->calls() <= call) throw std::logic_error{"the fault was never met"};
  life.disk->set_fault({});
  const Moment healed = life.disk->now();
  life.live();
  for (const Moment after : {chance.below(20), chance.below(60)}) {
    Life{life, std::min(healed + after, life.disk->now()), PowerLoss{chance.number()}}.live();
  }
}

BOOST_AUTO_TEST_SUITE(crashes)

BOOST_AUTO_TEST_CASE(the_simulated_disk_sees_all_that_is_written) {
  Life life{variety(), 1};
  life.live();
  const TemporaryFolder copy;
  life.disk->restore(life.disk->now(), copy.path());
  for (const char* file : {"service/orders.store/data.mdb", "backup/data.mdb", "backup/format"}) {
    const std::string real = contents_of(life.root.path() / file);
    BOOST_TEST((!real.empty() && contents_of(copy.path() / file) == real), file);
  }
}

BOOST_AUTO_TEST_CASE(a_crash_at_any_commit_and_another_in_recovery_change_no_outcome) {
  for (const Script* script : {&variety(), &crowd()}) {
    Tally tally;
    for (std::uint64_t seed = 1; seed <= count_from("SIGNALBOX_CRASH_SEEDS", 1); ++seed) {
      crash_at_every_commit(*script, seed, tally);
    }
    BOOST_TEST_MESSAGE(tally.crashes << " crashes, " << tally.with_outbox << " within a command, "
                                     << tally.in_recovery << " more in recovery");
    BOOST_TEST(tally.with_outbox > 0U);
    BOOST_TEST(tally.in_recovery > 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(power_losses)

BOOST_AUTO_TEST_CASE(an_engine_loses_and_doubles_nothing) {
  const std::size_t wanted = count_from("SIGNALBOX_POWER_LOSSES", 40);
  for (std::size_t losses = 0, seed = 1; losses < wanted; ++seed) {
    Life first{seed % 10 == 0 ? crowd() : variety(), seed % 3 == 0 ? Seed{} : seed};
    first.live();
    Chance chance{seed};
    for (int trial = 0; trial < 5; ++trial, losses += 2) {
      require_no_fault(fmt::format("seed {}, trial {}", seed, trial),
                       [&] { lose_power_twice(first, chance); });
    }
  }
}

BOOST_AUTO_TEST_CASE(a_store_with_a_journal_keeps_every_acknowledged_commit) {
  const ChurnedStore store{{}};
  Chance chance{1};
  for (std::size_t trial = 0; trial < count_from("SIGNALBOX_POWER_LOSSES", 40) / 4; ++trial) {
    require_no_fault(fmt::format("trial {}", trial), [&] { store.lose_power(chance); });
  }
}

BOOST_AUTO_TEST_CASE(the_folder_survives_a_loss_at_any_moment_of_its_making) {
  Life first{housekeeping(), 1};
  first.live();
  const std::size_t rounds = 4 + (count_from("SIGNALBOX_POWER_LOSSES", 40) / 100);
  for (std::uint64_t seed = 0; seed < rounds * first.disk->now(); ++seed) {
    require_no_fault(fmt::format("seed {}", seed),
                     [&] { Life{first, seed % first.disk->now(), PowerLoss{seed}}.live(); });
  }
}

BOOST_AUTO_TEST_CASE(these_tests_fail_without_any_one_kind_of_sync) {
  Life first{variety(), 1};
  first.live();
  Chance chance{1};
  BOOST_TEST(fails_within(30, [&] { lose_power_twice(first, chance, {.of_files = false}); }));
  BOOST_TEST(fails_within(30, [&] { lose_power_twice(first, chance, {.of_folders = false}); }));
  BOOST_TEST(fails_within(30, [&] { lose_power_twice(first, chance, {.of_writes = false}); }));
  const ChurnedStore unsynced{{.sync = false}};
  BOOST_TEST(fails_within(30, [&] { unsynced.lose_power(chance); }));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(failing_disks)

BOOST_AUTO_TEST_CASE(a_fault_in_any_call_of_making_compacting_or_backing_up_harms_nothing) {
  const std::size_t calls = calls_of(housekeeping());
  for (std::size_t seed = 0; seed < calls + count_from("SIGNALBOX_DISK_FAULTS", 0); ++seed) {
    require_no_fault(fmt::format("seed {}", seed),
                     [&] { survive(housekeeping(), seed % calls, seed); });
  }
}

BOOST_AUTO_TEST_CASE(a_failed_write_or_sync_is_reported_and_the_store_reopens_whole) {
  const std::size_t calls = calls_of(variety());
  constexpr std::size_t prime = 7919;
  for (std::size_t seed = 1; seed <= count_from("SIGNALBOX_DISK_FAULTS", 20); ++seed) {
    require_no_fault(fmt::format("seed {}", seed),
                     [&] { survive(variety(), seed * prime % calls, seed); });
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::test
