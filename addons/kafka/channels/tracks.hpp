#pragma once

#include "client/client.hpp"

#include <signalbox/executor.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <string>

// Where a feed stands in each partition. The store knows it as the source
//
//   kafka:<feed>:<topic>/<partition>@<offset>.<fingerprint>
//
// The end of that name is the anchor: the first record that was read. librdkafka has no topic ids,
// so a different record at that offset is how a topic that was made again is told from the old one.
// A `+` after it comes and goes each time that the log is cut short.

namespace signalbox::kafka {

struct Track {
  std::string source{};  ///< Empty until there is an anchor.
  std::int64_t anchor = 0;
  std::int64_t next = 0;
  std::deque<Source::Range> finished{};  ///< Beyond `next`.
};

using Tracks = std::map<Place, Track>;

/// What the store remembers of a feed.
Tracks stored_tracks(const Executor& engine, const std::string& feed);

/// The name of the source whose anchor is this record.
std::string source_name(const std::string& feed, const Record& anchor);

bool is_anchor_of(const Track& track, const std::string& feed, const Record& record);

/// The offset after all that the track has seen.
std::int64_t end_of(const Track& track);

/// Forgets the offsets from `end` on, also in the store, since other records will get them.
void cut(const Executor& engine, Track& track, std::int64_t end);

/// The offset that the next record gets. A consumer's own extent ends at an open transaction.
std::int64_t end_of_log(Properties properties, const std::string& group, const Place& place);

/// What a new consumer first fetches of each place, from that offset on. Never an `error`.
std::map<Place, Consumer::Fetched> peek(Properties properties, const std::string& group,
                                        Offsets from, const std::stop_token& stop);

/// The offset after the corrupt batch with which `rest_of_log` begins, or its first offset if the
/// batch can be read after all.
std::int64_t end_of_corrupt_batch(const Properties& properties, const std::string& group,
                                  const Place& place, Client::Extent rest_of_log,
                                  const std::stop_token& stop);

}  // namespace signalbox::kafka
