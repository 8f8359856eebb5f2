#include "persistence/store.hpp"

#include "chance.hpp"
#include "files.hpp"
#include "persistence/environment.hpp"
#include "persistence/folder.hpp"

#include <signalbox/error.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <thread>

namespace signalbox::persistence {
namespace {

namespace fs = std::filesystem;
using Rows = std::map<Key, std::string>;

constexpr std::size_t megabyte = std::size_t{1} << 20U;

auto says(std::string_view words) {
  return [words](const Error& error) {
    BOOST_TEST_INFO(error.what());
    return error.code() == ErrorCode::storage && error.message().find(words) != std::string::npos;
  };
}

void put(Store& store, Key key, std::string_view bytes) {
  Batch batch;
  batch.put(Table::history, key, bytes);
  store.commit(batch);
}

Rows rows_of(const Store& store, Table table = Table::history) {
  Rows rows;
  Reader{store}.scan(table, {}, [&](Key key, std::string_view bytes) {
    BOOST_REQUIRE(rows.empty() || rows.rbegin()->first < key);
    return rows.emplace(key, bytes).second;
  });
  return rows;
}

/// Whether `work` returns true in another process.
bool in_child(const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    try {
      std::_Exit(work() ? 0 : 1);
    } catch (...) {
      std::_Exit(2);
    }
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

bool refuses(const std::function<void()>& call, std::string_view words) {
  try {
    call();
    return false;
  } catch (const Error& error) {
    return says(words)(error);
  }
}

void change_at_random(test::Chance& chance, Table table, Batch& batch, Rows& expected) {
  const Key key{chance.below(40) << (8 * chance.below(2)), chance.below(20) * 100};
  if (chance.one_in(12)) {
    batch.erase_all(table, key.first);
    expected.erase(expected.lower_bound({key.first}), expected.lower_bound({key.first + 1}));
  } else if (chance.one_in(3)) {
    batch.erase(table, key);
    expected.erase(key);
  } else {
    expected[key] = chance.bytes(chance.one_in(20) ? 9000 : 200);
    batch.put(table, key, expected[key]);
  }
}

struct InFolder {
  void make_store() const {
    Store store{folder};
    put(store, {7, 2}, "a precious order");
  }

  void check_refused_untouched(std::string_view words) const {
    const auto before = test::files_in(folder);
    BOOST_CHECK_EXCEPTION(Store{folder}, Error, says(words));
    BOOST_CHECK_EXCEPTION((Store{folder, {.read_only = true}}), Error, says(folder.native()));
    BOOST_CHECK(test::files_in(folder) == before);
  }

  TemporaryFolder scratch;
  fs::path folder = scratch.path() / "nested" / "orders.store";
};

BOOST_FIXTURE_TEST_SUITE(stores, InFolder)

BOOST_AUTO_TEST_CASE(random_commits_agree_with_a_map_across_reopening) {
  test::Chance chance{2};
  const std::array tables{Table::meta, Table::start_timers};
  std::array<Rows, 2> expected;
  for (int opening = 0; opening < 10; ++opening) {
    Store store{folder, {.sync = false}};
    for (int commit = 0; commit < 20; ++commit) {
      std::array<Batch, 3> batches;
      for (Batch& batch : batches) {
        for (auto left = chance.below(60); left > 0; --left) {
          const std::size_t which = chance.below(2);
          change_at_random(chance, tables.at(which), batch, expected.at(which));
        }
      }
      auto& [first, second, third] = batches;
      second.append(third);
      store.commit(std::array<const Batch*, 2>{&first, &second});
      BOOST_REQUIRE(rows_of(store, tables[0]) == expected[0]);
      BOOST_REQUIRE(rows_of(store, tables[1]) == expected[1]);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_reader_finds_rows_as_they_were_when_it_began) {
  Store store{""};
  for (const std::uint64_t number : {1U, 256U, 3U, 2U}) put(store, {number}, "old");
  Reader reader{store};
  std::jthread{[&] { put(store, {3}, "new"); }}.join();

  BOOST_TEST(reader.get(Table::history, {3}).value() == "old");
  BOOST_TEST(Reader{store}.get(Table::history, {3}).value() == "new");
  BOOST_TEST(!reader.get(Table::history, {3, 1}));
  BOOST_TEST(reader.last(Table::history).value().key.first == 256U);
  BOOST_TEST(!reader.last(Table::runs));

  std::vector<std::uint64_t> seen;
  reader.scan(Table::history, {1, 1}, [&](Key key, std::string_view) {
    seen.push_back(key.first);
    return key.first < 3;
  });
  BOOST_TEST(seen == (std::vector<std::uint64_t>{2, 3}));
}

BOOST_AUTO_TEST_CASE(changes_that_cancel_out_leave_the_file_alone) {
  Store store{folder};
  put(store, {5}, "kept");
  const std::string before = test::contents_of(folder / data_file);
  Batch batch;
  store.commit(batch);
  for (const Key key : {Key{1}, Key{9}}) {
    batch.put(Table::history, key, "brief");
    batch.erase(Table::history, key);
  }
  store.commit(batch);
  BOOST_CHECK(test::contents_of(folder / data_file) == before);
}

BOOST_AUTO_TEST_CASE(the_map_grows_under_busy_readers) {
  Store store{folder, {.sync = false}};
  const std::string large(megabyte, 'x');
  put(store, {1}, "first");
  std::atomic<int> wrong = 0;
  {
    const auto read = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        Reader outer{store};
        const auto held = outer.get(Table::history, {1});
        if (Reader{store}.get(Table::history, {1}) != "first" || held != "first") ++wrong;
      }
    };
    const std::array readers{std::jthread{read}, std::jthread{read}};
    for (std::uint64_t number = 2; number <= 20; ++number) put(store, {number}, large);
  }
  BOOST_TEST(wrong == 0);
  BOOST_TEST(rows_of(store).size() == 20U);
}

BOOST_AUTO_TEST_CASE(a_second_writer_is_refused_until_the_first_closes) {
  {
    const Store first{folder};
    BOOST_CHECK_EXCEPTION(Store{folder}, Error, says("in use by another engine"));
    BOOST_TEST(in_child([&] { return refuses([&] { const Store second{folder}; }, "in use"); }));
  }
  BOOST_CHECK_NO_THROW(Store{folder});
}

BOOST_AUTO_TEST_CASE(an_onlooker_stays_at_its_commit_and_cannot_write) {
  BOOST_CHECK_EXCEPTION((Store{folder, {.read_only = true}}), Error, says("found none"));
  BOOST_TEST(!fs::exists(folder));
  make_store();
  Store onlooker{folder, {.read_only = true}};
  Store writer{folder};
  for (std::size_t size = 1; size < 6; ++size) put(writer, {7, 2}, std::string(size << 20U, 'x'));
  BOOST_CHECK(rows_of(onlooker) == (Rows{{{7, 2}, "a precious order"}}));
  BOOST_CHECK_EXCEPTION(put(onlooker, {9}, "no"), Error, says("read-only"));
}

BOOST_AUTO_TEST_CASE(a_later_onlooker_finds_growth_by_another_process) {
  make_store();
  std::array<int, 2> go{};
  BOOST_REQUIRE(::pipe(go.data()) == 0);
  const std::string large(5 * megabyte, 'x');
  // Forked first: a child must not inherit an open store.
  const pid_t child = ::fork();
  if (char signal = 0; child == 0) {
    ::close(go[1]);
    if (::read(go[0], &signal, 1) != 1) std::_Exit(1);
    Store writer{folder};
    put(writer, {8}, large);
    std::_Exit(0);
  }
  const Store onlooker{folder, {.read_only = true}};
  BOOST_TEST(rows_of(onlooker).size() == 1U);
  BOOST_REQUIRE(::write(go[1], "!", 1) == 1);
  ::waitpid(child, nullptr, 0);
  for (const int end : go) ::close(end);
  const Store later{folder, {.read_only = true}};
  BOOST_CHECK(Reader{later}.get(Table::history, {8}) == large);
  BOOST_TEST(rows_of(onlooker).size() == 1U);
}

// As when `signalbox inspect` is piped into `head`.
BOOST_AUTO_TEST_CASE(an_onlooker_that_died_does_not_make_the_store_grow) {
  Store store{folder, {.sync = false}};
  put(store, {1}, std::string(8 * megabyte, 'x'));
  const std::uint64_t before = store.bytes();
  BOOST_TEST(in_child([&]() -> bool {
    Environment own{folder, Environment::Mode::open};
    std::_Exit(own.begin_reading().release() != nullptr ? 0 : 1);
  }));
  for (int commit = 0; commit < 1000; ++commit) put(store, {2}, std::to_string(commit));
  BOOST_TEST(store.bytes() < before + (2 * megabyte));
}

BOOST_AUTO_TEST_CASE(a_backup_overwrites_nothing_but_one_that_was_not_finished) {
  Store store{""};
  put(store, {1}, "kept");
  fs::create_directories(folder);
  std::ofstream{folder / "format.backup"} << "signalbox store format 1\n";
  std::ofstream{folder / data_file} << "half a page";
  check_refused_untouched("a backup that was not finished");
  store.backup(folder);
  BOOST_CHECK_EXCEPTION(store.backup(folder), Error, says("found a store"));
  BOOST_CHECK_EXCEPTION(store.backup(scratch.path()), Error, says("holds 'nested'"));
  BOOST_CHECK(rows_of(Store{folder}) == rows_of(store));
}

BOOST_AUTO_TEST_CASE(a_store_that_is_open_is_not_compacted) {
  BOOST_CHECK_EXCEPTION(Store::compact(folder), Error, says("found none"));
  for (const bool read_only : {false, true}) {
    const Store store{folder, {.read_only = read_only}};
    BOOST_CHECK_EXCEPTION(Store::compact(folder), Error, says("in use"));
  }
}

BOOST_AUTO_TEST_CASE(after_a_failed_commit_all_fail_and_the_store_reopens_whole) {
  make_store();
  BOOST_TEST(in_child([&] {
    Store store{folder};
    const rlimit limit{2 * megabyte, 2 * megabyte};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &limit);
    return refuses([&] { put(store, {8}, std::string(3 * megabyte, 'x')); }, "File too large") &&
           refuses([&] { put(store, {9}, "small"); }, "an earlier commit failed");
  }));
  BOOST_CHECK(rows_of(Store{folder}) == (Rows{{{7, 2}, "a precious order"}}));
}

BOOST_AUTO_TEST_CASE(files_are_private_to_their_owner) {
  make_store();
  Store{folder}.backup(scratch.path() / "backup");
  Store::compact(folder);
  for (const fs::path& store : {folder, scratch.path() / "backup"}) {
    BOOST_CHECK(fs::status(store).permissions() == fs::perms::owner_all);
    for (const auto& entry : fs::directory_iterator{store}) {
      BOOST_CHECK(entry.status().permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_throwaway_store_leaves_nothing_behind) {
  BOOST_TEST(in_child([&] {
    ::setenv("TMPDIR", scratch.path().c_str(), 1);
    Store store{""};
    put(store, {1}, std::string(3 * megabyte, 'x'));
    return Reader{store}.get(Table::history, {1}) && fs::is_empty(scratch.path());
  }));
}

BOOST_AUTO_TEST_CASE(a_truncated_store_is_refused) {
  make_store();
  for (const std::size_t size :
       {megabyte / 2, std::size_t{8192}, std::size_t{100}, std::size_t{0}}) {
    fs::resize_file(folder / data_file, size);
    check_refused_untouched("truncated");
  }
  fs::remove(folder / data_file);
  check_refused_untouched("data.mdb");
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_refused) {
  make_store();
  std::ofstream{folder / "format"} << "signalbox store format 2\n";
  check_refused_untouched("found the newer format 2");
}

BOOST_AUTO_TEST_CASE(what_is_not_a_store_is_refused) {
  fs::create_directories(folder);
  std::ofstream{folder / data_file} << "someone else's";
  check_refused_untouched("not a store");
  std::ofstream{folder / "format"} << "A4";
  check_refused_untouched("not a store");
  BOOST_CHECK_EXCEPTION(Store{folder / "format"}, Error, says("Not a directory"));
}

BOOST_AUTO_TEST_CASE(a_creation_that_was_cut_short_starts_again) {
  fs::create_directories(folder / "lost+found");
  std::ofstream{folder / "format.new"} << "signalbox st";
  std::ofstream{folder / data_file} << "half a page";
  make_store();
  BOOST_TEST(rows_of(Store{folder}).size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_damaged_record_is_named) {
  make_store();
  std::string bytes = test::contents_of(folder / data_file);
  bytes.at(bytes.find("precious")) = 'P';
  std::ofstream{folder / data_file, std::ios::binary} << bytes;
  const Store store{folder};
  BOOST_CHECK_EXCEPTION(rows_of(store), Error, says("history/7/2"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::persistence
