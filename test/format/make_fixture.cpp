// Makes the fixture of a new format. That of a released format is never made again.
//
//   make-fixture test/scenarios format-1
//   tar -cJf format-1.tar.xz --owner=0 --group=0 format-1.store

#include "../disk/disk.hpp"
#include "../disk/models.hpp"
#include "answers.hpp"
#include "persistence/folder.hpp"
#include "persistence/journal.hpp"
#include "persistence/records.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/store.hpp>

#include <fstream>
#include <iostream>
#include <set>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using persistence::Key;
using persistence::Table;

InstanceId start(Engine& engine, const std::string& key, const std::string& business_key,
                 Variables variables = {}) {
  return engine.execute(start_of(key, business_key, std::move(variables))).id;
}

/// Models of every kind of element, for their numbering alone. They start nothing.
void deploy_suspended(Engine& engine, const fs::path& folder, std::string_view ending) {
  for (const fs::path& file : std::set<fs::path>{fs::directory_iterator{folder}, {}}) {
    if (file.extension() != ending) continue;
    try {
      const Deployment deployment = engine.deploy({file});
      for (const Definition& it : deployment.definitions) engine.suspend(it.id);
      const auto hides_another = [](const Definition& it) { return it.version > 1; };
      if (std::ranges::any_of(deployment.definitions, hides_another))
        engine.undeploy(deployment.id);
    } catch (const Error& error) {
      std::cerr << "left out: " << error.what() << '\n';
    }
  }
}

void add_waits(Engine& engine) {
  for (const char* key : {"latecomer", "keyed", "hearer", "awaiting", "receiver", "review", "claim",
                          "broken", "worker"}) {
    start(engine, key, key);
  }
  start(engine, "nest", "nest", {{"depth", 2}});
  engine.claim(wait_of(engine, instance_of(engine, "review"), WaitKind::task).id, "ann");
  start(engine, "remote", "locked");
  engine.execute(LockJobs{"bob", {{"remote", 1h}}});
  const WaitId flaky = wait_of(engine, start(engine, "flaky", "flaky"), WaitKind::job).id;
  engine.execute(FailJob{flaky, "not yet", 2, 30min});
  engine.pause_run(engine.start_run("enrich").signal_id);
  start(engine, "requester", "requester");
}

void add_records(Engine& engine) {
  const Value values = parse_json(R"([null, false, true, -17, 18446744073709551615, 0.1,
                                      "Zo\u00eb \u0000", {"b": [], "a": {}}])");
  start(engine, "plain", "ended", {{"values", values}});
  engine.cancel(start(engine, "receiver", "cancelled"));
  engine.execute(CorrelateMessage{.name = "early",
                                  .business_key = "not yet here",
                                  .variables = {{"token", "buffered"}},
                                  .time_to_live = 1h,
                                  .message_id = "first"});
  engine.execute(CorrelateMessage{.name = "paid", .correlation_key = "soon", .time_to_live = 1min});
  engine.execute(Subscribe{{}, "subscriber", {{"order", "follows"}}});
  engine.execute(Subscribe{{}, "subscriber", {{"order", "stays"}}, false});
  for (const std::uint64_t offset : {0U, 1U, 5U}) engine.execute(SkipOffsets{}, {"log", offset});
  engine.execute(PublishEvent{"audit", "change", "a body", {{"header", 1}}});
}

/// An instance so large that its steps are stored as deltas, with every kind of edit.
void add_deltas(Engine& engine) {
  const InstanceId id = start(engine, "dossier", "dossier", {{"scan", std::string(20'000, 'x')}});
  const auto finish_callee = [&] {
    const InstanceId callee = wait_of(engine, id, WaitKind::child).callee;
    engine.trigger(wait_of(engine, callee, WaitKind::receive).id);
  };
  engine.set_variables(id, {{"kept", 1}, {"dropped", 2}});
  engine.execute(SetVariables{id, {}, {}, {"dropped"}});
  engine.suspend(id);
  finish_callee();
  engine.resume(id);
  engine.execute(second_models());
  engine.execute(MigrateInstances{version_of(engine, "dossier", 1),
                                  version_of(engine, "dossier", 2),
                                  {},
                                  {{"check", "inspect"}}});
  engine.suspend(id);
  finish_callee();
}

/// Consequences that are seldom in the outbox at a commit, each for an instance of its own.
std::vector<persistence::OutboxRecord> rare_consequences(Engine& engine) {
  const auto job = [&](const char* key) {
    return wait_of(engine, start(engine, "worker", key), WaitKind::job).id;
  };
  const auto [occurs, raises, fails, cancels] =
      std::array{job("occurs"), job("raises"), job("fails"), job("cancels")};
  const Variables token{{"token", "outbox"}};
  const WaitId hears = wait_of(engine, start(engine, "hearer", "hears"), WaitKind::signal).id;
  const model::Envelope signal{.kind = WaitKind::signal, .name = "hears", .variables = token};
  return {{model::Tell{occurs.instance, model::Occur{occurs.number, token}}, 1},
          {model::Tell{raises.instance, model::Raise{raises.number, {}, "CODE", "why", token}}, 1},
          {model::Tell{fails.instance, model::Fail{fails.number, "why", 5, 20min}}, 1},
          {model::Tell{cancels.instance, model::Cancel{"why"}}, 1},
          {persistence::Delivery{
              std::make_shared<model::Envelope>(signal), hears.instance, {hears.number}}}};
}

/// Leaves in `folder` the store of an engine that crashed in the middle of a command.
std::vector<persistence::OutboxRecord> crash_into(const fs::path& folder,
                                                  const fs::path& scenarios) {
  const persistence::TemporaryFolder live;
  Disk disk{live.path()};
  Options options = fixture_options(live.path());
  *options.manual_clock -= 10min;
  Engine engine{options};
  engine.execute(first_models());
  deploy_suspended(engine, scenarios / "bpmn", ".bpmn");
  deploy_suspended(engine, scenarios / "cmmn", ".cmmn");
  add_waits(engine);
  add_records(engine);
  engine.advance(10min);
  add_deltas(engine);
  auto rare = rare_consequences(engine);
  const Moment before = disk.now();
  start(engine, "fan", "fan");
  disk.stop();
  const auto commits = disk.commits();
  disk.restore(*std::ranges::upper_bound(commits, before), folder);
  return rare;
}

void add_to_outbox(const fs::path& folder, std::span<const persistence::OutboxRecord> records) {
  persistence::Store store{folder};
  Key key = persistence::Reader{store}.last(Table::outbox).value().key;
  persistence::Batch batch;
  for (const auto& record : records) put(batch, {key.first, ++key.second}, record);
  store.commit(batch);
}

/// A store this small keeps no journal of its own accord. Here each kind of row, and the bookmark
/// of a fold that is under way, decides what one snapshot is.
void add_journal(const fs::path& folder) {
  using persistence::Word;
  const auto environment = persistence::Environment::share(folder);
  environment->prepare_to_write(true);
  environment->write([&](persistence::Transaction& transaction) {
    constexpr Table table = Table::snapshots;
    const auto sealed = [](Key key, std::string_view bytes) {
      persistence::Batch batch;
      batch.put(table, key, bytes);
      return std::string{batch.sealed(batch.changes().front())};
    };
    persistence::TableCursor rows{*environment, transaction, table};
    persistence::Journal journal{*environment, transaction};
    rows.to({1});
    journal.append(table, {{2}, 0, Word::Kind::erase}, {});
    journal.append(table, {{1}, 1, Word::Kind::put}, sealed({1}, rows.row().bytes));
    rows.put({1}, sealed({1}, "overruled"), false);
    rows.put({999}, sealed({999}, "erased"), false);
    journal.append(table, {{999}, 2, Word::Kind::erase}, {});
    journal.append(table, {{3}, 3, Word::Kind::erase}, {});
    journal.append(table, {{3}, 4, Word::Kind::withdrawn}, {});
    journal.append(5, {.folded_before = 1, .folding_before = 4, .table = table, .key = {1}});
  });
  environment->finish();
}

void make_fixture(const fs::path& scenarios, const std::string& name) {
  const fs::path store = name + ".store";
  const persistence::TemporaryFolder crashed;
  add_to_outbox(crashed.path(), crash_into(crashed.path(), scenarios));
  backup(crashed.path(), store);
  add_journal(store);
  fs::remove(store / "lock.mdb");

  const persistence::TemporaryFolder copy;
  fs::copy(store, copy.path());
  std::ofstream answers{name + ".answers"};
  for (const std::string& line : all_answers(copy.path())) answers << line << '\n';
}

}  // namespace
}  // namespace signalbox::test

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: make-fixture SCENARIOS NAME\n";
    return 2;
  }
  signalbox::test::make_fixture(argv[1], argv[2]);
}
