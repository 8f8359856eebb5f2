#include <signalbox/store.hpp>

#include "model/deployment/reading.hpp"
#include "model/refusal.hpp"
#include "persistence/audit.hpp"
#include "persistence/records.hpp"
#include "persistence/snapshot.hpp"

#include <algorithm>

namespace signalbox {
namespace {

using namespace persistence;

void require(bool holds, std::string_view expected, std::string_view found = "none") {
  if (!holds) throw refusal(ErrorCode::storage, "expected {}, found {}", expected, found);
}

/// Decodes every row, and checks that what it refers to is there.
class Examiner {
 public:
  explicit Examiner(const Store& store) : reader_{store} {}

  /// Tables come in their order, so the counters and definitions are known before they are needed.
  StoreReport examine() && {
    for (std::size_t index = 0; index < table_count; ++index) {
      const auto table = static_cast<Table>(index);
      std::uint64_t& rows = report_.rows[std::string{to_string(table)}];
      reader_.scan(table, {}, [&](Key key, std::string_view bytes) {
        ++rows;
        noting_errors(table, key, [&] { check(table, key, bytes); });
        return true;
      });
    }
    return std::move(report_);
  }

 private:
  template <class Check>
  void noting_errors(Table table, Key key, Check check) {
    try {
      check();
    } catch (const Error& error) {
      if (report_.problems.size() == most_problems) return;
      report_.problems.push_back(
          fmt::format("{}/{}/{}: {}", to_string(table), key.first, key.second, error.message()));
    }
  }

  void check(Table table, Key key, std::string_view bytes) {
    switch (table) {
      case Table::meta: return check_meta(key, bytes);
      case Table::deployments: return check(key, read<DeploymentRecord>(bytes));
      case Table::snapshots: return check_snapshot(key);
      case Table::outbox: return check_serial<OutboxRecord>(key.first, bytes);
      case Table::buffered: return check_serial<BufferedRecord>(key.first, bytes);
      case Table::receipts: return check(key, read<ReceiptRecord>(bytes));
      case Table::subscriptions: return check(key, read<SubscriptionRecord>(bytes));
      case Table::runs: return check_serial<RunRecord>(key.first, bytes);
      case Table::queued_records: return check(key, read<QueuedRecord>(bytes));
      case Table::outbound: return check_serial<OutboundRecord>(key.second, bytes);
      case Table::history: return check(key, read<HistoryRecord>(bytes));
      case Table::passages: return check_serial<PassagesRecord>(key.second, bytes);
      case Table::start_timers: return check(key, read<StartTimerRecord>(bytes));
      case Table::unmatched: read<UnmatchedRecord>(bytes); return;
      case Table::receipt_expiry:
      case Table::history_expiry: return check_serial<ExpiryRecord>(key.second, bytes);
      case Table::cohorts: return check_serial<CohortRecord>(key.first, bytes);
      case Table::job_locks: return check(key, read<JobLockRecord>(bytes));
      case Table::sources: read<SourceRecord>(bytes); return;
    }
  }

  void check_meta(Key key, std::string_view bytes) {
    if (key == Key{1}) {
      counters_ = read<Counters>(bytes);
    } else {
      require(key == Key{2}, "the counters or the partition", "another key");
      partition_ = read<PartitionRecord>(bytes);
    }
  }

  /// An id above its counter would be given out again.
  static void check_counted(std::uint64_t id, std::uint64_t counter) {
    require(id <= counter, "an id that has been given out", "one above its counter");
  }

  void check_instance(std::uint64_t id) const {
    check_counted(id / std::max(partition_.count, 1U), counters_.instance);
  }

  template <class Record>
  void check_serial(std::uint64_t serial, std::string_view bytes) const {
    read<Record>(bytes);
    check_counted(serial, counters_.serial);
  }

  void check(Key key, const DeploymentRecord& record) {
    const model::Reading reading = model::read_bundle(record.resources);
    const auto& problems = reading.report.problems;
    for (const VersionRecord& version : record.versions) {
      const auto found = std::ranges::find_if(reading.definitions, [&](const auto& definition) {
        return definition->kind == version.kind && definition->key == version.key;
      });
      require(found != reading.definitions.end(), fmt::format("to read '{}'", version.key),
              problems.empty() ? "no such model" : to_string(problems.front()));
      require(elements_.emplace(version.id, (*found)->elements.size()).second,
              "definition ids of its own", "one that another deployment has");
      check_counted(version.id.value, counters_.definition);
    }
    check_counted(key.first, counters_.deployment);
  }

  void check_element(DefinitionId definition, std::uint64_t element = 0) const {
    const auto found = elements_.find(definition);
    require(found != elements_.end(), "its definition in a deployment");
    require(element < found->second, "an element of its definition", "a higher number");
  }

  void check_snapshot(Key key) {
    if (key.second != 0) {
      const auto earlier = reader_.get(Table::snapshots, {key.first, key.second - 1});
      return require(earlier.has_value(), "the row before this delta");
    }
    Footprint footprint;
    load(reader_, InstanceId{key.first}, state_, footprint);
    const model::Header& header = state_.header;
    require(header.id.value == key.first, "the instance of its key", "another");
    check_instance(key.first);
    for (const model::Scope* scope : model::State::subtree(state_.root())) {
      check_element(header.definition, scope->element);
    }
    for (const model::OpenWait& wait : state_.waits()) {
      check_element(header.definition, wait.element);
      if (wait.kind == WaitKind::child && header.held.empty()) check_callee(wait);
    }
  }

  /// While the outbox has rows, the callee's start or its result may be among them.
  void check_callee(const model::Wait& wait) {
    const auto* call = std::get_if<model::CallDetails>(&wait.details);
    require(call != nullptr && (is_live(call->callee.value) || reader_.last(Table::outbox)),
            "the instance that it has called and waits for");
  }

  void check(Key key, const ReceiptRecord& /*record*/) {
    check_expires(receipt_expiries_, Table::receipt_expiry, key);
  }

  void check(Key key, const SubscriptionRecord& record) {
    const auto cohort = find<CohortRecord>(reader_, {record.cohort});
    require(cohort.has_value(), "its cohort");
    check_element(cohort->definition);
    check_counted(key.first, counters_.serial);
  }

  void check(Key key, const QueuedRecord& record) {
    const auto run = find<RunRecord>(reader_, {key.first});
    require(run && run->paused, "its paused run");
    check_element(run->definition);
    check_instance(record.start.instance.value);
  }

  void check(Key key, const HistoryRecord& record) {
    require(!is_live(key.first), "an instance that has ended", "its snapshot too");
    check_instance(key.first);
    if (record.expires) check_expires(history_expiries_, Table::history_expiry, key);
  }

  void check(Key key, const StartTimerRecord& /*record*/) const {
    check_element(DefinitionId{static_cast<std::uint32_t>(key.first)}, key.second);
  }

  void check(Key key, const JobLockRecord& /*record*/) {
    require(is_live(key.first), "the instance of its job");
  }

  bool is_live(std::uint64_t instance) {
    return reader_.get(Table::snapshots, {instance}).has_value();
  }

  /// `rows` keeps what the table of expiries names, once it is first needed.
  void check_expires(std::optional<std::vector<Key>>& rows, Table expiries, Key row) {
    if (!rows) {
      rows.emplace();
      reader_.scan(expiries, {}, [&](Key, std::string_view bytes) {
        rows->push_back(read<ExpiryRecord>(bytes).row);
        return true;
      });
      std::ranges::sort(*rows);
    }
    require(std::ranges::binary_search(*rows, row), "a time at which it is erased");
  }

  Reader reader_;
  StoreReport report_;
  Counters counters_;
  PartitionRecord partition_;
  std::map<DefinitionId, std::size_t> elements_;  ///< How many each definition has.
  std::optional<std::vector<Key>> receipt_expiries_;
  std::optional<std::vector<Key>> history_expiries_;
  model::State state_;
};

/// To `Store`, an empty path is a throwaway store.
std::filesystem::path named(const std::filesystem::path& folder) {
  require(!folder.empty(), "the path of a folder", "an empty one");
  return folder;
}

Store looked_at(const std::filesystem::path& store) {
  return Store{named(store), {.read_only = true}};
}

}  // namespace

void backup(const std::filesystem::path& store, const std::filesystem::path& to) {
  looked_at(store).backup(named(to));
}

StoreReport verify(const std::filesystem::path& store) {
  try {
    if (auto problems = audit(named(store)); !problems.empty()) return {std::move(problems)};
    return Examiner{looked_at(store)}.examine();
  } catch (const Error& error) {
    return {{std::string{error.message()}}};
  } catch (const std::filesystem::filesystem_error& error) {
    return {{error.what()}};
  }
}

Compaction compact(const std::filesystem::path& store) {
  const std::uint64_t before = looked_at(store).bytes();
  Store::compact(store);
  return {before, looked_at(store).bytes()};
}

}  // namespace signalbox
