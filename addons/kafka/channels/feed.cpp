#include "channels/feed.hpp"

#include "channels/group_claim.hpp"
#include "channels/tracks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;
using Start = Translation::Start;
using Fetched = Consumer::Fetched;
using Kind = Fetched::Kind;

constexpr auto commit_interval = 1s;
constexpr auto discovery_interval = 3s;

/// A fetch that fails is not repeated until the group has been looked at again. Deleting a topic
/// deletes its commits, so no record of a successor is taken for one of the old topic.
Properties with_slow_refetch(Properties properties) {
  properties["fetch.error.backoff.ms"] = "1500";
  return properties;
}

/// One consumer's life.
class Session {
 public:
  /// `start` applies where neither the store nor the group has an offset.
  Session(const Feed::Plan& plan, Start& start, std::stop_token stop)
      : plan_{plan},
        engine_{plan.site.engine},
        start_{start},
        stop_{std::move(stop)},
        consumer_{with_slow_refetch(plan.client.native), plan.client.group},
        flight_{plan.client.in_flight} {}

  /// Returns on a stop, and when the topics have changed.
  void run() {
    consumer_.connect(stop_);
    places_ = discover();
    if (!places_.empty()) locate();
    // What appears from now on is new, and none of it may be passed over.
    start_ = Start::earliest;
    if (!places_.empty()) consumer_.assign(places_);

    auto commit_due = Steady::now() + commit_interval;
    auto discovery_due = Steady::now() + (places_.empty() ? 0s : discovery_interval);
    while (!stop_.stop_requested()) {
      if (!read_one()) return;
      const auto now = Steady::now();
      if (now < commit_due) continue;
      if (!renew_claim()) return;
      if (now >= discovery_due) {
        if (!std::ranges::equal(discover(), places_, {}, place_of, place_of)) return;
        discovery_due = now + (places_.empty() ? 0s : discovery_interval);
      }
      plan_.health->set_failure(missing_);
      commit_due = now + commit_interval;
    }
    flight_.land();
    if (!places_.empty()) commit("");
  }

 private:
  static constexpr auto place_of = &Offsets::value_type::first;

  /// The partitions that are this site's to read.
  Offsets discover() {
    const Selection& selection = plan_.selection;
    Offsets places;
    const auto add = [&](const std::string& topic, int count, std::span<const int> listed) {
      for (int partition = 0; partition < count; ++partition) {
        if (static_cast<std::uint32_t>(partition) % plan_.site.count != plan_.site.index) continue;
        if (listed.empty() || std::ranges::count(listed, partition) > 0) places[{topic, partition}];
      }
    };
    missing_.clear();
    for (const auto& [topic, listed] : selection.named) {
      const int count = consumer_.partition_count(topic);
      add(topic, count, listed);
      if (count == 0) {
        missing_ = fmt::format("expected the topic '{}', found none yet", topic);
      } else if (!listed.empty() && std::ranges::max(listed) >= count) {
        missing_ = fmt::format("expected the topic '{}' to have a partition {}, found only {}",
                               topic, std::ranges::max(listed), count);
      }
    }
    if (!selection.pattern) return places;
    for (const auto& [topic, count] : consumer_.all_topics()) {
      if (selection.pattern(topic)) add(topic, count, {});
    }
    return places;
  }

  /// Finds the offset from which to read each place.
  void locate() {
    const auto commits = own_commits();
    Tracks stored = stored_tracks(engine_, plan_.name);
    std::map<Place, Client::Extent> extents;
    Offsets anchors;
    for (const auto& [place, unknown] : places_) {
      const auto extent = extents[place] = consumer_.extent(place);
      if (auto track = stored.extract(place)) {
        const std::int64_t anchor = track.mapped().anchor;
        if (anchor >= extent.low && anchor < extent.high) anchors[place] = anchor;
        tracks_.insert(std::move(track));
      } else if (const auto commit = commits.find(place); commit != commits.end()) {
        tracks_[place].next = commit->second.offset;
      } else if (start_ == Start::none) {
        throw Trouble{
            fmt::format("expected the group to have an offset for {}, as "
                        "auto.offset.reset is none, found none",
                        to_string(place))};
      } else {
        tracks_[place].next = start_ == Start::latest ? extent.high : extent.low;
      }
    }
    auto found = peek(plan_.client.native, plan_.client.group, anchors, stop_);
    for (auto& [place, track] : tracks_) verify(place, track, extents[place], found[place]);
    // While the group refuses this, each new session would report the same gaps again.
    commit(claim());
    for (auto& [place, track] : tracks_) {
      pass(place, track, extents[place].low, "deleted before they were read");
      places_[place] = track.next;
    }
    commit_gaps();
  }

  /// Until a record is read only the group knows of a gap, and it must not pass one whose dead
  /// letter is not stored.
  void commit_gaps() {
    flight_.land();
    if (const auto failure = flight_.failure()) throw Trouble{*failure};
    commit(claim());
  }

  /// Forgets those offsets that are no longer this log's.
  void verify(const Place& place, Track& track, Client::Extent extent, const Fetched& first) {
    const std::int64_t reached = end_of(track);
    const std::int64_t end = reached <= extent.high
                                 ? extent.high
                                 : end_of_log(plan_.client.native, plan_.client.group, place);
    const bool made_again = !track.source.empty() &&
                            (track.anchor >= end ||
                             (first.kind == Kind::record && first.record.offset == track.anchor &&
                              !is_anchor_of(track, plan_.name, first.record)));
    if (!made_again && reached <= end) return;
    if (made_again) {
      // Until a record is read, only the group knows where to begin.
      consumer_.commit({{place, extent.low}}, claim());
      engine_.execute(ForgetSource{track.source});
      track = {.next = extent.low};
    } else {
      cut(engine_, track, end);
    }
    plan_.health->log(LogLevel::warning,
                      fmt::format("{} was {}; reading goes on at offset {}", to_string(place),
                                  made_again ? "deleted and made again" : "cut short", track.next));
  }

  /// Moves on to `offset`, and marks what lies before it and is not finished: with a dead letter
  /// if there is a `loss` to tell of, else as the gap that a transaction or compaction leaves.
  void pass(const Place& place, Track& track, std::int64_t offset, std::string_view loss = {}) {
    while (true) {
      const auto finished = track.finished.empty()
                                ? std::numeric_limits<std::int64_t>::max()
                                : static_cast<std::int64_t>(track.finished.front().first);
      if (const std::int64_t end = std::min(offset, finished); end > track.next) {
        mark_gap(place, track, end - 1, loss);
        track.next = end;
      }
      if (finished > offset) return;
      track.next = std::max(track.next, static_cast<std::int64_t>(track.finished.front().last) + 1);
      track.finished.pop_front();
    }
  }

  void mark_gap(const Place& place, const Track& track, std::int64_t last, std::string_view loss) {
    Ticket ticket = flight_.board(origin_of(track, last), {.place = place, .offset = track.next});
    if (!loss.empty()) {
      const std::string reason = fmt::format("expected the offsets {} to {} of {}, found them {}",
                                             track.next, last, to_string(place), loss);
      plan_.health->log(LogLevel::error, reason);
      plan_.taker->reject(std::move(ticket), reason);
    } else if (!track.source.empty()) {
      submit(engine_, SkipOffsets{}, std::move(ticket));
    }
  }

  /// From `track.next` to `last`. All that lies before the anchor is marked along with it.
  static Origin origin_of(const Track& track, std::int64_t last) {
    return {track.source, static_cast<std::uint64_t>(last),
            track.next == track.anchor ? 0 : static_cast<std::uint64_t>(track.next)};
  }

  /// False if the session must begin again.
  bool read_one() {
    if (!flight_.await_room()) throw Trouble{flight_.failure().value()};
    Fetched fetched = consumer_.next(0ms);
    if (fetched.kind == Kind::nothing) {
      wake_fetcher();
      fetched = consumer_.next(100ms);
    }
    const Place& place = fetched.record.place;
    switch (fetched.kind) {
      case Kind::nothing: break;
      case Kind::record: take(std::move(fetched.record)); break;
      case Kind::end: pass(place, tracks_.at(place), fetched.record.offset); break;
      case Kind::out_of_range: return false;
      case Kind::corrupt: pass_corrupt_batch(fetched); return false;
      case Kind::error: throw Trouble{fetched.error};
    }
    return true;
  }

  void pass_corrupt_batch(const Fetched& batch) {
    const Place& place = batch.record.place;
    Track& track = tracks_.at(place);
    const std::int64_t first = batch.record.offset;
    const std::int64_t end = end_of_corrupt_batch(plan_.client.native, plan_.client.group, place,
                                                  {first, consumer_.extent(place).high}, stop_);
    // It was damaged on its way here, and is fetched again.
    if (end == first) throw Trouble{batch.error};
    pass(place, track, first);
    pass(place, track, end, "in a batch that fails its checksum or cannot be decompressed");
    commit_gaps();
  }

  void take(Record record) {
    Track& track = tracks_.at(record.place);
    if (track.source.empty()) {
      track = {source_name(plan_.name, record), record.offset, record.offset};
    }
    pass(record.place, track, record.offset);
    if (record.offset < track.next) return;
    Origin origin = origin_of(track, record.offset);
    ++track.next;
    ++taken_since_waking_;
    plan_.taker->take(flight_.board(std::move(origin), std::move(record)), stop_);
  }

  /// Once librdkafka's queue has been full, it sleeps for up to a second however soon that is
  /// emptied. Any request to the same broker wakes it.
  void wake_fetcher() {
    if (std::exchange(taken_since_waking_, 0) == 0) return;
    const auto behind = std::ranges::find_if(tracks_, [this](const auto& track) {
      return consumer_.known_end(track.first) > track.second.next;
    });
    if (behind != tracks_.end()) consumer_.extent(behind->first);
  }

  [[nodiscard]] std::string claim() const { return group_claim(plan_.site.run); }

  /// Throws if another store reads for this group.
  std::map<Place, Consumer::Commit> own_commits() {
    auto commits = consumer_.committed(places_);
    for (const auto& [place, commit] : commits) {
      if (is_rival_claim(commit.note, plan_.site.run)) {
        throw Trouble{fmt::format(
            "expected to have the consumer group '{}' alone, found another "
            "store, or a copy of this one, reading for it: use partitions, or another groupId",
            plan_.client.group)};
      }
    }
    return commits;
  }

  /// False if a commit has vanished.
  bool renew_claim() {
    if (places_.empty()) return true;
    if (own_commits().size() < places_.size()) return false;
    commit(claim());
    return true;
  }

  /// The group's offsets trail the store's. They serve whoever watches the lag, or reads next.
  void commit(const std::string& note) {
    const Tracks stored = stored_tracks(engine_, plan_.name);
    Offsets offsets;
    std::int64_t lag = 0;
    for (const auto& [place, track] : tracks_) {
      std::int64_t offset = track.source.empty() ? track.next : track.anchor;
      if (const auto known = stored.find(place); known != stored.end()) offset = known->second.next;
      offsets[place] = offset;
      lag += std::max<std::int64_t>(0, consumer_.known_end(place) - offset);
    }
    plan_.health->lag = static_cast<std::uint64_t>(lag);
    consumer_.commit(offsets, note);
  }

  const Feed::Plan& plan_;
  Engine& engine_;
  Start& start_;
  std::stop_token stop_;
  Consumer consumer_;
  Flight flight_;
  Offsets places_;
  Tracks tracks_;
  std::string missing_;
  std::size_t taken_since_waking_ = 0;
};

}  // namespace

Feed::Feed(Plan plan)
    : thread_{[plan = std::move(plan)](const std::stop_token& stop) {
        Start start = plan.client.start;
        do {
          try {
            plan.taker->begin();
            Session{plan, start, stop}.run();
          } catch (const std::exception& trouble) {
            if (!stop.stop_requested()) plan.health->set_failure(trouble.what());
            rest(stop, 400ms);
          }
        } while (rest(stop, 100ms));
      }} {}

}  // namespace signalbox::kafka
