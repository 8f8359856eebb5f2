// The fixture of format 1: what it must answer, and what becomes of it when it is damaged.

#include "../persistence/chance.hpp"
#include "../persistence/files.hpp"
#include "answers.hpp"
#include "fixture.hpp"
#include "persistence/environment.hpp"
#include "persistence/records.hpp"
#include "persistence/snapshot.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/store.hpp>

#include <boost/test/unit_test.hpp>

#include <fstream>
#include <set>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using persistence::Batch;
using persistence::Key;
using persistence::Reader;
using persistence::Table;

Lines expected_answers() {
  Lines lines;
  std::ifstream file{SIGNALBOX_ANSWERS};
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

void write(const fs::path& file, std::string_view bytes) {
  std::ofstream{file, std::ios::binary} << bytes;
}

std::string problems_of(const fs::path& store) {
  std::string all;
  for (const std::string& problem : verify(store).problems) all += problem + '\n';
  return all;
}

bool says(std::string_view text, std::string_view words) {
  BOOST_TEST_INFO(text);
  return text.find(words) != std::string::npos;
}

BOOST_FIXTURE_TEST_SUITE(format_1, Fixture)

BOOST_AUTO_TEST_CASE(it_gives_its_answers_and_runs_to_its_end) {
  BOOST_TEST(difference(expected_answers(), all_answers(store)) == "");
  BOOST_TEST(problems_of(store) == "");
  BOOST_TEST(verify(store).rows.at("snapshots") == 0U);
}

BOOST_AUTO_TEST_CASE(so_does_a_compacted_backup_of_it) {
  const fs::path copy = scratch.path() / "copy";
  backup(store, copy);
  compact(copy);
  BOOST_TEST(difference(expected_answers(), all_answers(copy)) == "");
}

BOOST_AUTO_TEST_CASE(it_is_sound_and_has_rows_in_every_table) {
  const StoreReport report = verify(store);
  BOOST_TEST(problems_of(store) == "");
  BOOST_TEST(report.rows.size() == persistence::table_count);
  for (const auto& [table, rows] : report.rows) BOOST_TEST(rows > 0U, table << " has no row");

  const auto environment = persistence::Environment::share(store);
  auto transaction = environment->begin_reading();
  BOOST_TEST(environment->size_of(*transaction, persistence::journal_table).ms_entries > 0U);
  environment->end_reading(std::move(transaction));
}

BOOST_AUTO_TEST_CASE(it_has_every_kind_of_wait_and_effect) {
  const persistence::Store opened{store, {.read_only = true}};
  Reader reader{opened};
  std::set<WaitKind> waits;
  model::State state;
  scan_instances(reader, {}, persistence::Detail::whole, state, [&](const auto&) {
    for (const model::Wait& wait : state.waits()) waits.insert(wait.kind);
    return true;
  });
  BOOST_TEST(waits.size() == static_cast<std::size_t>(WaitKind::sending) + 1);

  std::set<std::size_t> effects;
  persistence::for_each<persistence::OutboxRecord>(reader, [&](Key, const auto& record) {
    const auto* effect = std::get_if<model::Effect>(&record.what);
    effects.insert(effect != nullptr ? effect->index() : std::variant_npos);
  });
  BOOST_TEST(effects.size() == std::variant_size_v<model::Effect> + 1);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(damage, Fixture)

BOOST_AUTO_TEST_CASE(what_cannot_be_opened_is_refused_by_name_and_left_untouched) {
  const auto check_refused = [&](std::string_view words) {
    const auto before = files_in(store);
    const auto by_name = [&](const Error& error) {
      return error.code() == ErrorCode::storage && says(error.what(), store.native()) &&
             says(error.what(), words);
    };
    BOOST_CHECK_EXCEPTION(Engine{fixture_options(store)}, Error, by_name);
    BOOST_CHECK_EXCEPTION(stored_answers(store), Error, by_name);
    BOOST_CHECK_EXCEPTION(backup(store, scratch.path() / "copy"), Error, by_name);
    BOOST_CHECK_EXCEPTION(compact(store), Error, by_name);
    BOOST_TEST(says(problems_of(store), words));
    BOOST_CHECK(files_in(store) == before);
  };
  fs::resize_file(store / "data.mdb", fs::file_size(store / "data.mdb") - 4096);
  check_refused("truncated");
  write(store / "data.mdb", std::string(20'000, 'x'));
  check_refused("not an LMDB file");
  write(store / "format", "signalbox store format 2\n");
  check_refused("newer format 2");
  fs::remove(store / "format");
  check_refused("not a store");
}

// LMDB's two header pages have no checksum: damage there can go unseen, and lose the last commit.
BOOST_AUTO_TEST_CASE(verify_survives_any_page_being_damaged_and_misses_no_change) {
  constexpr std::size_t page = 4096;
  const Lines answers = stored_answers(store);
  const std::string sound = contents_of(store / "data.mdb");
  Chance chance{1};
  std::size_t crashes = 0;
  for (std::size_t first = 0; first < sound.size(); first += page) {
    for (const std::size_t length : {page, std::size_t{1}}) {
      std::string bytes = sound;
      const bool zeros = length == page && chance.one_in(2);
      // A single byte is in the page's own header, or among the places of its rows.
      for (char& byte :
           std::span{bytes}.subspan(first + (length == 1 ? chance.below(24) : 0), length)) {
        byte = zeros ? '\0' : static_cast<char>(byte + 1 + chance.below(255));
      }
      write(store / "data.mdb", bytes);
      const std::string problems = problems_of(store);
      if (problems.find("LMDB crashes") != std::string::npos) ++crashes;
      if (problems.empty() && first >= 2 * page) {
        BOOST_TEST(difference(answers, stored_answers(store)) == "");
      }
    }
  }
  BOOST_TEST(crashes > 0U);
}

BOOST_AUTO_TEST_CASE(a_damaged_row_is_named_and_never_copied) {
  std::string bytes = contents_of(store / "data.mdb");
  bytes.at(bytes.find("a body")) = 'A';
  write(store / "data.mdb", bytes);
  const auto names_it = [](const Error& error) { return says(error.what(), "record outbound/"); };

  BOOST_TEST(says(problems_of(store), "record outbound/"));
  BOOST_CHECK_EXCEPTION(backup(store, scratch.path() / "copy"), Error, names_it);
  BOOST_TEST(says(problems_of(scratch.path() / "copy"), "a backup that was not finished"));
  BOOST_TEST(!fs::exists(scratch.path() / "copy/data.mdb"));
  BOOST_CHECK_EXCEPTION(compact(store), Error, names_it);
  BOOST_TEST((contents_of(store / "data.mdb") == bytes && !fs::exists(store / "compacting")));
}

using Harm = std::function<void(Reader&, Batch&)>;

Harm emptying(Table table) {
  return [table](Reader& reader, Batch& batch) {
    for (persistence::Scan rows{reader, table, {}}; const auto row = rows.next();) {
      batch.erase(table, row->key);
    }
  };
}

Harm copying_last_row(Table table, Key to) {
  return [=](Reader& reader, Batch& batch) { batch.put(table, to, reader.last(table)->bytes); };
}

void break_a_model(Reader& reader, Batch& batch) {
  auto record = persistence::find<persistence::DeploymentRecord>(reader, {1}).value();
  record.resources.back().bytes.resize(100);
  put(batch, {1}, record);
}

BOOST_AUTO_TEST_CASE(verify_finds_rows_that_disagree) {
  const std::vector<std::pair<Harm, std::string_view>> cases{
      {emptying(Table::meta), "one above its counter"},
      {emptying(Table::deployments), "its definition in a deployment"},
      {emptying(Table::cohorts), "its cohort"},
      {emptying(Table::runs), "its paused run"},
      {emptying(Table::receipt_expiry), "a time at which it is erased"},
      {emptying(Table::history_expiry), "a time at which it is erased"},
      {emptying(Table::snapshots), "the instance of its job"},
      {emptying(Table::outbox), "the instance that it has called"},
      {copying_last_row(Table::history, {2}), "its snapshot too"},
      {copying_last_row(Table::snapshots, {500}), "the instance of its key"},
      {copying_last_row(Table::snapshots, {2, 2}), "the row before this delta"},
      {copying_last_row(Table::start_timers, {1, 900}), "an element of its definition"},
      {copying_last_row(Table::deployments, {900}), "definition ids of its own"},
      {break_a_model, "expected to read 'alarm'"}};
  for (const auto& [harm, words] : cases) {
    const Fixture copy;
    Batch batch;
    persistence::Store opened{copy.store};
    {
      Reader reader{opened};
      harm(reader, batch);
    }
    opened.commit(batch);
    BOOST_TEST(says(problems_of(copy.store), words));
  }
}

BOOST_AUTO_TEST_CASE(verify_decodes_the_rows_of_every_table) {
  Batch batch;
  for (std::size_t table = 0; table < persistence::table_count; ++table) {
    batch.put(static_cast<Table>(table), {7, 0}, "\xFF");
  }
  persistence::Store{store}.commit(batch);
  const std::string problems = problems_of(store);
  for (std::size_t table = 0; table < persistence::table_count; ++table) {
    BOOST_TEST(says(problems, std::string{to_string(static_cast<Table>(table))} + "/7/0: "));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::test
