#include "channels/tracks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::kafka {

Tracks stored_tracks(const Executor& engine, const std::string& feed) {
  const std::string prefix = fmt::format("kafka:{}:", feed);
  Tracks tracks;
  for (const Source& source : engine.execute(FindSources{}).items) {
    // A feed's name may hold colons, but a topic's cannot.
    if (!source.name.starts_with(prefix) || source.name.rfind(':') >= prefix.size()) continue;
    const std::string rest = source.name.substr(prefix.size());
    const auto slash = rest.find('/');
    const std::int64_t anchor = std::stoll(rest.substr(rest.find('@') + 1));
    tracks[{rest.substr(0, slash), std::stoi(rest.substr(slash + 1))}] = {
        source.name,
        anchor,
        std::max(anchor, static_cast<std::int64_t>(source.watermark)),
        {source.above.begin(), source.above.end()}};
  }
  return tracks;
}

std::string source_name(const std::string& feed, const Record& anchor) {
  const std::string content =
      fmt::format("{} {} {}", anchor.timestamp, anchor.key.value_or(""), anchor.body.value_or(""));
  return fmt::format("kafka:{}:{}@{}.{:x}", feed, to_string(anchor.place), anchor.offset,
                     fingerprint_of(content));
}

bool is_anchor_of(const Track& track, const std::string& feed, const Record& record) {
  const std::string name = source_name(feed, record);
  return track.source == name || track.source == name + '+';
}

std::int64_t end_of(const Track& track) {
  if (!track.finished.empty()) return static_cast<std::int64_t>(track.finished.back().last) + 1;
  return track.source.empty() ? track.next : std::max(track.next, track.anchor + 1);
}

void cut(const Executor& engine, Track& track, std::int64_t end) {
  track.next = std::min(track.next, end);
  if (track.source.empty()) return;
  // A source can only grow. So one of another name replaces it, in the same commit.
  const std::string old = track.source;
  track.source = old.ends_with('+') ? old.substr(0, old.size() - 1) : old + '+';
  const auto next = static_cast<std::uint64_t>(track.next);
  engine.execute(ForgetSource{old}, next == 0 ? Origin{} : Origin{track.source, next - 1, 0});
  const auto last = static_cast<std::uint64_t>(end - 1);
  std::erase_if(track.finished, [&](const Source::Range& range) { return range.first > last; });
  for (Source::Range& range : track.finished) {
    range.last = std::min(range.last, last);
    engine.execute(SkipOffsets{}, {track.source, range.last, range.first});
  }
}

std::int64_t end_of_log(Properties properties, const std::string& group, const Place& place) {
  properties["isolation.level"] = "read_uncommitted";
  return Consumer{std::move(properties), group}.extent(place).high;
}

std::map<Place, Consumer::Fetched> peek(Properties properties, const std::string& group,
                                        Offsets from, const std::stop_token& stop) {
  using Kind = Consumer::Fetched::Kind;
  std::map<Place, Consumer::Fetched> firsts;
  if (from.empty()) return firsts;
  properties["max.partition.fetch.bytes"] = "16384";
  properties["fetch.wait.max.ms"] = "10";
  Consumer consumer{std::move(properties), group};
  consumer.assign(from);
  auto progress = Steady::now();
  while (!from.empty()) {
    Consumer::Fetched fetched = consumer.next(std::chrono::milliseconds{100});
    if (fetched.kind == Kind::error) throw Trouble{fetched.error};
    if (from.erase(fetched.record.place) > 0) {
      progress = Steady::now();
      consumer.pause(fetched.record.place);
      firsts[fetched.record.place] = fetched;
    } else if (stop.stop_requested() || Steady::now() - progress > std::chrono::seconds{10}) {
      throw consumer.trouble("a broker to answer", RD_KAFKA_RESP_ERR__TIMED_OUT);
    }
  }
  return firsts;
}

/// librdkafka tells only where such a batch begins. But a fetch from any offset within it fails in
/// the same way, so a search finds its end.
std::int64_t end_of_corrupt_batch(const Properties& properties, const std::string& group,
                                  const Place& place, Client::Extent rest_of_log,
                                  const std::stop_token& stop) {
  const auto is_within = [&](std::int64_t offset) {
    const Consumer::Fetched first = peek(properties, group, {{place, offset}}, stop)[place];
    return first.kind == Consumer::Fetched::Kind::corrupt && first.record.offset == rest_of_log.low;
  };
  auto [low, high] = rest_of_log;
  while (low < high) {
    // Batches are short beside logs, so no probe goes further than twice what is known.
    const std::int64_t probe = low + std::min(low - rest_of_log.low, (high - low) / 2);
    if (is_within(probe)) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  return low;
}

}  // namespace signalbox::kafka
