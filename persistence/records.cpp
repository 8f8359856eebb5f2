#include "persistence/records.hpp"

#include "persistence/archive.hpp"

// The order of these fields is the stored format.

namespace signalbox::persistence {

template <class Archive>
void serialize(Archive& archive, model::Envelope& it) {
  all_fields(archive, it, it.kind, it.name, it.business_key, it.correlation_key, it.version_tag,
             it.instance, it.filters, it.local_filters, it.variables, it.local_variables);
}

template <std::same_as<model::Envelope> Envelope>
void save(Encoder& out, const std::shared_ptr<const Envelope>& shared) {
  out(*shared);
}

template <std::same_as<model::Envelope> Envelope>
void load(Decoder& in, std::shared_ptr<const Envelope>& shared) {
  auto envelope = std::make_shared<Envelope>();
  in(*envelope);
  shared = std::move(envelope);
}

template <class Archive>
void serialize(Archive& archive, Resource& it) {
  all_fields(archive, it, it.name, it.bytes);
}

template <class Archive>
void serialize(Archive& archive, Started& it) {
  all_fields(archive, it, it.instance, it.definition);
}

template <class Archive>
void serialize(Archive& archive, Receipt& it) {
  all_fields(archive, it, it.delivered, it.started, it.buffered_until, it.queued, it.duplicate,
             it.unmatched);
}

template <class Archive>
void serialize(Archive& archive, Key& it) {
  all_fields(archive, it, it.first, it.second);
}

template <class Archive>
void serialize(Archive& archive, Counters& it) {
  all_fields(archive, it, it.instance, it.serial, it.definition, it.deployment);
}

template <class Archive>
void serialize(Archive& archive, VersionRecord& it) {
  all_fields(archive, it, it.id, it.kind, it.key, it.number, it.suspended);
}

template <class Archive>
void serialize(Archive& archive, DeploymentRecord& it) {
  all_fields(archive, it, it.time, it.keeps_start_subscriptions, it.resources, it.versions, it.name,
             it.source);
}

template <class Archive>
void serialize(Archive& archive, Delivery& it) {
  all_fields(archive, it, it.envelope, it.instance, it.waits);
}

template <class Archive>
void serialize(Archive& archive, OutboxRecord& it) {
  all_fields(archive, it, it.what, it.depth);
}

template <class Archive>
void serialize(Archive& archive, BufferedRecord& it) {
  all_fields(archive, it, it.envelope, it.received, it.expires);
}

template <class Archive>
void serialize(Archive& archive, UnmatchedRecord& it) {
  all_fields(archive, it, it.envelope, it.received, it.expired, it.reason);
}

template <class Archive>
void serialize(Archive& archive, ReceiptRecord& it) {
  all_fields(archive, it, it.receipt, it.given, it.expires, it.state);
}

template <class Archive>
void serialize(Archive& archive, ExpiryRecord& it) {
  all_fields(archive, it, it.row);
}

template <class Archive>
void serialize(Archive& archive, CohortRecord& it) {
  all_fields(archive, it, it.definition, it.event, it.parameters, it.follows_latest,
             it.left_behind);
}

template <class Archive>
void serialize(Archive& archive, SubscriptionRecord& it) {
  all_fields(archive, it, it.cohort, it.correlation_key);
}

template <class Archive>
void serialize(Archive& archive, RunRecord& it) {
  all_fields(archive, it, it.signal_id, it.definition, it.paused, it.stopped);
}

template <class Archive>
void serialize(Archive& archive, QueuedRecord& it) {
  all_fields(archive, it, it.start);
}

template <class Archive>
void serialize(Archive& archive, OutboundRecord& it) {
  all_fields(archive, it, it.event);
}

template <class Archive>
void serialize(Archive& archive, HistoryRecord& it) {
  all_fields(archive, it, it.definition, it.kind, it.definition_key, it.version, it.version_tag,
             it.business_key, it.state, it.caller, it.started, it.ended, it.expires, it.variables);
}

template <class Archive>
void serialize(Archive& archive, PassageRecord& it) {
  all_fields(archive, it, it.kind, it.element, it.type, it.scope);
}

template <class Archive>
void serialize(Archive& archive, PassagesRecord& it) {
  all_fields(archive, it, it.time, it.passages);
}

template <class Archive>
void serialize(Archive& archive, StartTimerRecord& it) {
  all_fields(archive, it, it.origin, it.due);
}

template <class Archive>
void serialize(Archive& archive, PartitionRecord& it) {
  all_fields(archive, it, it.index, it.count);
}

template <class Archive>
void serialize(Archive& archive, JobLockRecord& it) {
  all_fields(archive, it, it.worker, it.until);
}

template <class Archive>
void serialize(Archive& archive, SourceRecord& it) {
  all_fields(archive, it, it.name, it.finished);
}

template <class Record>
void put(Batch& batch, Table table, Key key, const Record& record) {
  batch.put(table, key, encode(record));
}

template <class Record>
Record read(std::string_view bytes) {
  return decode<Record>(bytes);
}

#define SIGNALBOX_RECORD(Record)                        \
  template void put(Batch&, Table, Key, const Record&); \
  template Record read(std::string_view);

SIGNALBOX_RECORD(Counters)
SIGNALBOX_RECORD(DeploymentRecord)
SIGNALBOX_RECORD(OutboxRecord)
SIGNALBOX_RECORD(BufferedRecord)
SIGNALBOX_RECORD(UnmatchedRecord)
SIGNALBOX_RECORD(ReceiptRecord)
SIGNALBOX_RECORD(ExpiryRecord)
SIGNALBOX_RECORD(CohortRecord)
SIGNALBOX_RECORD(SubscriptionRecord)
SIGNALBOX_RECORD(RunRecord)
SIGNALBOX_RECORD(QueuedRecord)
SIGNALBOX_RECORD(OutboundRecord)
SIGNALBOX_RECORD(HistoryRecord)
SIGNALBOX_RECORD(PassagesRecord)
SIGNALBOX_RECORD(StartTimerRecord)
SIGNALBOX_RECORD(PartitionRecord)
SIGNALBOX_RECORD(JobLockRecord)
SIGNALBOX_RECORD(SourceRecord)

}  // namespace signalbox::persistence
