#pragma once

#include "model/instance/effect.hpp"
#include "model/instance/envelope.hpp"
#include "persistence/store.hpp"

#include <signalbox/check.hpp>
#include <signalbox/receipt.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Every row but the snapshots. A serial is a rising number from `Counters`.

namespace signalbox::persistence {

/// Key: 1. No id above these has been given out.
struct Counters {
  static constexpr Table table = Table::meta;
  std::uint64_t instance = 0;
  std::uint64_t serial = 0;
  std::uint32_t definition = 0;
  std::uint32_t deployment = 0;

  friend bool operator==(const Counters&, const Counters&) = default;
};

/// Key: 2. Only the store of a partition has it.
struct PartitionRecord {
  static constexpr Table table = Table::meta;
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  friend bool operator==(const PartitionRecord&, const PartitionRecord&) = default;
};

struct VersionRecord {
  DefinitionId id{};
  DefinitionKind kind = DefinitionKind::process;
  std::string key{};
  std::uint32_t number = 0;
  bool suspended = false;
};

/// Key: deployment. The files are read again whenever the store is opened.
struct DeploymentRecord {
  static constexpr Table table = Table::deployments;
  TimePoint time{};
  bool keeps_start_subscriptions = true;
  std::vector<Resource> resources{};
  std::vector<VersionRecord> versions{};
  std::string name{};
  std::string source{};
};

/// One instance's share of a broadcast. With no `waits`, it is for all that match.
struct Delivery {
  std::shared_ptr<const model::Envelope> envelope{};
  InstanceId instance{};
  std::vector<WaitNumber> waits{};
};

/// Key: serial of the command, place in its queue. Something that a command has yet to do.
struct OutboxRecord {
  static constexpr Table table = Table::outbox;
  std::variant<model::Effect, Delivery> what{};
  std::uint32_t depth = 0;  ///< How many steps lie between the command and this.
};

/// Key: serial.
struct BufferedRecord {
  static constexpr Table table = Table::buffered;
  model::Envelope envelope{};
  TimePoint received{};
  TimePoint expires{};
};

/// Key: place in the log. The envelope has no payload.
struct UnmatchedRecord {
  static constexpr Table table = Table::unmatched;
  model::Envelope envelope{};
  TimePoint received{};
  std::optional<TimePoint> expired{};
  std::string reason{};
};

/// Key: the 128-bit hash of a message id or request id, with what it was for.
struct ReceiptRecord {
  static constexpr Table table = Table::receipts;
  Receipt receipt{};
  TimePoint given{};
  TimePoint expires{};
  InstanceState state = InstanceState::running;  ///< Of the instance that a start returned.
};

/// Key, in `receipt_expiry` and `history_expiry`: time in milliseconds, serial.
struct ExpiryRecord {
  Key row{};
};

/// Key: serial. Manual start subscriptions that move together, so that a deployment which they all
/// follow rewrites one row.
struct CohortRecord {
  static constexpr Table table = Table::cohorts;
  DefinitionId definition{};
  std::string event{};
  std::vector<std::string> parameters{};
  bool follows_latest = true;
  bool left_behind = false;  ///< It could not follow the latest version, and tries the next.
};

/// Key: serial.
struct SubscriptionRecord {
  static constexpr Table table = Table::subscriptions;
  std::uint64_t cohort = 0;
  std::string correlation_key{};
};

/// Key: the run's id, a serial. Only the most recent run of each signal ID is kept.
struct RunRecord {
  static constexpr Table table = Table::runs;
  std::string signal_id{};
  DefinitionId definition{};
  bool paused = false;
  bool stopped = false;
};

/// Key: run, serial.
struct QueuedRecord {
  static constexpr Table table = Table::queued_records;
  model::Tell start{};
};

/// Key: hash of the channel's key, serial.
struct OutboundRecord {
  static constexpr Table table = Table::outbound;
  model::Publish event{};
};

/// Key: instance.
struct HistoryRecord {
  static constexpr Table table = Table::history;
  DefinitionId definition{};
  DefinitionKind kind = DefinitionKind::process;
  std::string definition_key{};
  std::uint32_t version = 0;
  std::string version_tag{};
  std::string business_key{};
  InstanceState state = InstanceState::completed;
  InstanceId caller{};
  TimePoint started{};
  TimePoint ended{};
  std::optional<TimePoint> expires{};
  Variables variables{};
};

struct PassageRecord {
  model::Passage::Kind kind = model::Passage::Kind::entered;
  std::string element{};
  std::string type{};
  ScopeNumber scope{};
};

/// Key: instance, serial. The elements that one step entered and left.
struct PassagesRecord {
  static constexpr Table table = Table::passages;
  TimePoint time{};
  std::vector<PassageRecord> passages{};
};

/// Key: definition, element.
struct StartTimerRecord {
  static constexpr Table table = Table::start_timers;
  TimePoint origin{};
  std::optional<TimePoint> due{};  ///< Empty once it is spent.
};

/// Key: instance, number of the job's wait.
struct JobLockRecord {
  static constexpr Table table = Table::job_locks;
  std::string worker{};
  TimePoint until{};
};

/// Key: hash of the source's name.
struct SourceRecord {
  static constexpr Table table = Table::sources;
  std::string name{};
  /// The first and last of each run of finished offsets. A run from 0 ends below the watermark.
  std::map<std::uint64_t, std::uint64_t> finished{};
};

template <class Record>
void put(Batch& batch, Table table, Key key, const Record& record);

template <class Record>
void put(Batch& batch, Key key, const Record& record) {
  put(batch, Record::table, key, record);
}

template <class Record>
Record read(std::string_view bytes);

template <class Record>
std::optional<Record> find(Reader& reader, Key key) {
  const auto bytes = reader.get(Record::table, key);
  return bytes ? std::optional{read<Record>(*bytes)} : std::nullopt;
}

/// Calls `visit(Key, Record)` for each row of the record's table.
template <class Record, class Visit>
void for_each(Reader& reader, Visit visit) {
  reader.scan(Record::table, {}, [&](Key key, std::string_view bytes) {
    visit(key, read<Record>(bytes));
    return true;
  });
}

}  // namespace signalbox::persistence
