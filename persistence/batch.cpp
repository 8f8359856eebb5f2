#include "persistence/batch.hpp"

#include "persistence/checksum.hpp"

#include <xxhash.h>
#include <boost/endian/conversion.hpp>

#include <array>
#include <bit>

namespace signalbox::persistence {

std::string_view to_string(Table table) {
  static constexpr std::array<std::string_view, table_count + 1> names{
      "meta",           "deployments",   "snapshots",    "outbox",         "buffered",
      "receipts",       "subscriptions", "runs",         "queued_records", "outbound",
      "history",        "passages",      "start_timers", "unmatched",      "receipt_expiry",
      "history_expiry", "cohorts",       "job_locks",    "sources",        "journal"};
  return names.at(static_cast<std::size_t>(table));
}

Checksum checksum(Table table, Key key, std::string_view bytes) {
  const std::uint64_t seed = (key.first * 0x9E3779B97F4A7C15U) +
                             (key.second * 0xC2B2AE3D27D4EB4FU) + static_cast<std::uint64_t>(table);
  const auto hash =
      static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
  return std::bit_cast<Checksum>(boost::endian::native_to_little(hash));
}

void Batch::put(Table table, Key key, std::string_view bytes) {
  const Checksum sum = checksum(table, key, bytes);
  const std::size_t offset = arena_.size();
  arena_.reserve(offset + bytes.size() + sum.size());
  arena_.append(bytes).append(sum.data(), sum.size());
  changes_.push_back({Change::Kind::put, table, key, offset, arena_.size() - offset});
}

void Batch::erase(Table table, Key key) {
  changes_.push_back({Change::Kind::erase, table, key});
}

void Batch::erase_all(Table table, std::uint64_t first) {
  changes_.push_back({Change::Kind::erase_all, table, {first}});
}

void Batch::append(const Batch& later) {
  for (Change change : later.changes_) {
    change.offset += arena_.size();
    changes_.push_back(change);
  }
  arena_ += later.arena_;
}

void Batch::clear() {
  changes_.clear();
  arena_.clear();
}

}  // namespace signalbox::persistence
