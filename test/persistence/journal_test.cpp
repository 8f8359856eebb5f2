#include "persistence/journal.hpp"
#include "churn.hpp"
#include "files.hpp"
#include "persistence/audit.hpp"
#include "persistence/folder.hpp"
#include "persistence/store.hpp"

#include <signalbox/error.hpp>

#include <sys/wait.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <thread>

namespace signalbox::persistence {
namespace {

struct WithJournal {
  struct Facts {
    std::size_t rows = 0;
    Bookmark bookmark;
  };

  [[nodiscard]] Facts journal() const {
    const auto environment = Environment::share(folder);
    auto transaction = environment->begin_reading();
    Facts facts{environment->size_of(*transaction, journal_table).ms_entries, {}};
    {
      Journal rows{*environment, *transaction};
      facts.bookmark = JournalFollower{}.index_of(rows)->bookmark;
    }
    environment->end_reading(std::move(transaction));
    return facts;
  }

  /// A commit cannot grow the map while its thread holds a reader.
  static void make_room(Store& store) {
    Batch batch;
    batch.put(Table::outbox, {1}, std::string(std::size_t{33} << 20U, 'x'));
    store.commit(batch);
    batch.clear();
    batch.erase(Table::outbox, {1});
    store.commit(batch);
  }

  bool agrees(const Store& store) {
    Reader reader{store};
    return churn.agrees_with(reader);
  }

  TemporaryFolder scratch;
  std::filesystem::path folder = scratch.path() / "store";
  Churn churn;
};

BOOST_FIXTURE_TEST_SUITE(journals, WithJournal)

BOOST_AUTO_TEST_CASE(readers_agree_with_a_map_across_folds_and_reopening) {
  std::set<std::uint64_t> folds;
  int openings_within_a_fold = 0;
  for (int opening = 0; opening < 40; ++opening) {
    Store store{folder, {.sync = false}};
    if (opening == 0) make_room(store);
    openings_within_a_fold += journal().bookmark.folding() ? 1 : 0;
    Churn before = churn;
    Reader held{store};
    for (int commit = 0; commit < 12; ++commit) {
      store.commit(churn.next_commit());
      BOOST_REQUIRE(agrees(store));
    }
    BOOST_REQUIRE(before.agrees_with(held));
    BOOST_REQUIRE(before.commits() == churn.commits() - 12);
    folds.insert(journal().bookmark.folded_before);
  }
  BOOST_TEST(folds.size() > 3U);
  BOOST_TEST(openings_within_a_fold > 3);
}

BOOST_AUTO_TEST_CASE(readers_on_other_threads_see_whole_commits) {
  Store store{folder, {.sync = false}};
  std::atomic<int> wrong = 0;
  {
    const auto read = [&](const std::stop_token& stop) {
      Churn expected;
      while (!stop.stop_requested()) {
        Reader reader{store};
        if (!expected.agrees_with(reader)) ++wrong;
      }
    };
    const std::array readers{std::jthread{read}, std::jthread{read}};
    while (churn.commits() < 400) store.commit(churn.next_commit());
  }
  BOOST_TEST(wrong == 0);
  BOOST_TEST(journal().bookmark.folded_before > 0U);
}

BOOST_AUTO_TEST_CASE(onlookers_see_whole_commits_of_a_writer_that_is_killed_again_and_again) {
  Store{folder}.commit(churn.next_commit());
  for (int life = 0; life < 8; ++life) {
    const int goal = churn.commits() + 40;
    const pid_t child = ::fork();
    if (child == 0) {
      [&]() noexcept {
        Store writer{folder, {.sync = false}};
        while (churn.commits() < goal + 100) writer.commit(churn.next_commit());
      }();
      std::_Exit(0);
    }
    bool agreed = true;
    for (siginfo_t ended{}; agreed && churn.commits() < goal && ended.si_pid == 0;) {
      ::waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT);
      agreed = agrees(Store{folder, {.read_only = true}});
    }
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    BOOST_REQUIRE(agreed && churn.commits() >= goal);
    BOOST_REQUIRE(agrees(Store{folder}));
  }
  BOOST_TEST(journal().bookmark.folded_before > 0U);
}

BOOST_AUTO_TEST_CASE(backups_taken_during_commits_each_hold_one_commit_and_no_journal) {
  Store store{scratch.path() / "busy", {.sync = false}};
  store.commit(churn.next_commit());
  const std::jthread writer{[&store, ahead = churn](const std::stop_token& stop) mutable {
    while (!stop.stop_requested() && ahead.commits() < 400) store.commit(ahead.next_commit());
  }};
  while (churn.commits() < 200) {
    std::filesystem::remove_all(folder);
    store.backup(folder);
    BOOST_REQUIRE(agrees(Store{folder}));
    BOOST_REQUIRE(journal().rows == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_compacted_store_is_smaller_and_goes_on) {
  std::uint64_t before = 0;
  for (Store store{folder, {.sync = false}}; churn.commits() < 200; before = store.bytes()) {
    store.commit(churn.next_commit());
  }
  Store::compact(folder);
  Store store{folder, {.sync = false}};
  BOOST_TEST(store.bytes() < before * 2 / 3);
  BOOST_TEST(agrees(store));
  while (churn.commits() < 250) store.commit(churn.next_commit());
  BOOST_TEST(agrees(store));
}

// The key of a damaged word is unknown, so no row of any table can be trusted to be the latest.
BOOST_AUTO_TEST_CASE(a_damaged_row_of_the_journal_closes_the_whole_store) {
  {
    Store store{folder, {.sync = false}};
    store.commit(churn.next_commit());
    Batch batch;
    for (std::uint64_t row = 0; row < 20; ++row) {
      batch.put(Table::history, {row * 500}, row == 7 ? "a precious order" : "another");
    }
    store.commit(batch);
  }
  BOOST_REQUIRE(audit(folder).empty());
  std::fstream file{folder / data_file, std::ios::in | std::ios::out | std::ios::binary};
  const std::string bytes = test::contents_of(folder / data_file);
  file.seekp(static_cast<std::streamoff>(bytes.find("precious"))).put('P').flush();

  const auto names_it = [](const Error& error) {
    return error.message().find("record journal/") != std::string::npos;
  };
  BOOST_TEST(audit(folder).at(0).find("record journal/") != std::string::npos);
  Store store{folder};
  BOOST_CHECK_EXCEPTION(Reader{store}, Error, names_it);
  BOOST_CHECK_EXCEPTION(store.backup(scratch.path() / "backup"), Error, names_it);
  BOOST_CHECK_EXCEPTION(store.commit(churn.next_commit()), Error, names_it);
}

// It is slow, so it runs only when it is named.
BOOST_AUTO_TEST_CASE(random_rewrites_level_off, *boost::unit_test::disabled()) {
  constexpr std::uint64_t rows = 30'000;
  constexpr std::uint64_t per_commit = 200;
  Store store{folder, {.sync = false}};
  test::Chance chance{1};
  std::vector<std::uint64_t> sizes;
  Batch batch;
  for (std::uint64_t write = 0; write < 151 * rows; ++write) {
    const Key key{write < rows ? write : chance.below(rows)};
    batch.put(Table::snapshots, key, std::string(150 + chance.below(100), 'x'));
    if ((write + 1) % per_commit != 0) continue;
    store.commit(batch);
    batch.clear();
    if ((write + 1) % (10 * rows) != rows) continue;
    sizes.push_back(store.bytes());
    std::cout << write / rows << " writes a row: " << sizes.back() / 1000 << " kB\n";
  }
  // Each page splits once at most, and the journal is bounded by the number of pages.
  BOOST_TEST(sizes.back() < sizes.front() * 7 / 2);
  BOOST_TEST(sizes.at(15) - sizes.at(10) < (sizes.at(10) - sizes.at(5)) / 2);
}

BOOST_AUTO_TEST_CASE(endless_churn_keeps_the_journal_and_the_file_small) {
  Store store{folder, {.sync = false}};
  std::size_t longest = 0;
  while (churn.commits() < 2000) {
    store.commit(churn.next_commit());
    if (churn.commits() % 10 == 0) longest = std::max(longest, journal().rows);
  }
  BOOST_TEST(journal().bookmark.folded_before > 40 * Churn::population);
  BOOST_TEST(longest < 5 * Churn::population);
  BOOST_TEST(std::filesystem::file_size(folder / data_file) <= 32U << 20U);
}

BOOST_AUTO_TEST_CASE(only_many_small_scattered_writes_to_a_large_table_are_journalled) {
  Store store{folder, {.sync = false}};
  const auto write = [&](std::uint64_t first, std::uint64_t step, int count, std::size_t size) {
    Batch batch;
    for (std::uint64_t key = first; count > 0; --count, key += step) {
      batch.put(Table::history, {key}, std::string(size, 'x'));
    }
    store.commit(batch);
    return journal().rows;
  };
  BOOST_TEST(write(0, 100, 2000, 100) == 0U);
  BOOST_TEST(write(0, 10'000, 20, 100) == 0U, "a small table");
  BOOST_TEST(write(200'000, 100, 20'000, 100) == 0U, "rising");
  BOOST_TEST(write(500'000, 1, 20, 100) == 0U, "close keys");
  BOOST_TEST(write(0, 100, 20, 100) == 0U, "distant keys on one page");
  BOOST_TEST(write(0, 10'000, 5, 100) == 0U, "few");
  BOOST_TEST(write(0, 10'000, 20, 3000) == 0U, "large");
  BOOST_TEST(write(0, 10'000, 20, 100) == 21U, "twenty words and a bookmark");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::persistence
