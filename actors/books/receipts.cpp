#include "actors/books/receipts.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <string>

namespace signalbox::actors {
namespace {

using persistence::Key;
using persistence::ReceiptRecord;
using persistence::Table;

constexpr std::size_t rows_per_slice = 2048;
/// Sweeping waits this long for more rows to come due.
constexpr Duration slack = std::chrono::seconds{1};

TimePoint time_of(Key key) {
  return TimePoint{Duration{static_cast<Duration::rep>(key.first)}};
}

/// Erases a slice of the due rows of an expiry table, and calls `expire` with the row of each.
template <class Expire>
void take_due(persistence::Reader& reader, Journal& journal, Table table, TimePoint now,
              Expire expire) {
  std::size_t count = 0;
  reader.scan(table, {}, [&](Key key, std::string_view bytes) {
    if (time_of(key) > now) return false;
    expire(persistence::read<persistence::ExpiryRecord>(bytes).row);
    journal.batch.erase(table, key);
    return ++count < rows_per_slice;
  });
}

}  // namespace

Key stable_key(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) {
    joined.append(std::to_string(part.size())).append(":").append(part);
  }
  const auto hash = XXH3_128bits(joined.data(), joined.size());
  return {hash.high64, hash.low64};
}

std::optional<ReceiptRecord> Receipts::find(Key id) const {
  if (const auto fresh = fresh_.find(id); fresh != fresh_.end()) return fresh->second.record;
  persistence::Reader reader{store_};
  return persistence::find<ReceiptRecord>(reader, id);
}

void Receipts::remember(Key id, const ReceiptRecord& record) {
  const auto known = fresh_.find(id);
  if (known == fresh_.end() || known->second.record.expires != record.expires) {
    Retention::schedule(journal_.batch, Table::receipt_expiry, record.expires,
                        journal_.new_serial(), id);
  }
  journal_.put(id, record);
  fresh_[id] = {record, journal_.group};
  by_group_.emplace_back(journal_.group, id);
}

void Receipts::forget_up_to(std::uint64_t committed_group) {
  for (; !by_group_.empty() && by_group_.front().first <= committed_group; by_group_.pop_front()) {
    const auto fresh = fresh_.find(by_group_.front().second);
    if (fresh != fresh_.end() && fresh->second.group <= committed_group) fresh_.erase(fresh);
  }
}

Retention::Retention(persistence::Reader& reader, Journal& journal, const Receipts& receipts)
    : journal_{journal}, receipts_{receipts} {
  note_first_rows(reader);
}

void Retention::schedule(persistence::Batch& batch, Table expiries, TimePoint when,
                         std::uint64_t serial, Key row) {
  const auto milliseconds = std::max<Duration::rep>(when.time_since_epoch().count(), 0);
  persistence::put(batch, expiries, {static_cast<std::uint64_t>(milliseconds), serial},
                   persistence::ExpiryRecord{row});
}

TimePoint Retention::next(std::uint64_t committed_group) const {
  if (sweeping()) return committed_group >= swept_in_ ? TimePoint::min() : never;
  return earliest_ == never ? never : earliest_ + slack;
}

// A slice reads only what is committed. So once it is durable itself, the tables are asked what is
// left, which includes the rows that were on their way meanwhile.
void Retention::sweep(const persistence::Store& store, TimePoint now,
                      std::uint64_t committed_group) {
  if (next(committed_group) > now) return;
  const bool looks_again = std::exchange(swept_in_, 0) != 0;
  if (!looks_again) earliest_ = never;
  persistence::Reader reader{store};
  if (looks_again) {
    note_first_rows(reader);
    return;
  }
  take_due(reader, journal_, Table::history_expiry, now, [this](Key row) {
    journal_.erase<persistence::HistoryRecord>(row);
    journal_.batch.erase_all(Table::passages, row.first);
  });
  take_due(reader, journal_, Table::receipt_expiry, now, [&](Key row) {
    // The id may have been used anew since.
    if (receipts_.is_uncommitted(row)) return;
    const auto record = persistence::find<ReceiptRecord>(reader, row);
    if (record && record->expires <= now) journal_.erase<ReceiptRecord>(row);
  });
  swept_in_ = journal_.group;
}

void Retention::note_first_rows(persistence::Reader& reader) {
  for (const Table table : {Table::history_expiry, Table::receipt_expiry}) {
    if (const auto first = persistence::Scan{reader, table, {}}.next()) note(time_of(first->key));
  }
}

}  // namespace signalbox::actors
