#pragma once

#include "partitions/host.hpp"

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace signalbox::kafka {

/// A record of the owners topic.
struct Beat {
  /// The offset of its owner's claim. A claim names the offset that it expects to get, and counts
  /// only if it gets it: of two rivals one wins, and neither does if the owner beats in between.
  std::int64_t term = -1;
  bool is_claim = false;
  bool released = false;
  std::string host{};
  std::string folder{};  ///< Stands for the store's very folder, which no copy of files shares.
  /// The machine's boot and the disk, which not even a copy of a disk shares.
  std::string mount{};
  /// Passes from a store to its copies. It is new when a store takes over from a lost one.
  std::string lineage{};
  /// The store has reached this mark, so one that has not is stale.
  std::uint64_t mark = 0;
  std::int64_t sent = 0;  ///< On its owner's own clock.
};

/// The refusals of an owner that no broker confirms: before a command, and in place of its answer.
Error no_lease();
Error lease_lost_meanwhile();

/// Who runs each partition. An owner beats once a second, and marks its store as it does.
class Ownership {
 public:
  /// An owner that is silent for this long counts as gone.
  static constexpr std::chrono::seconds lease{5};

  explicit Ownership(Host& host);

  /// Takes the host's partitions, or throws `invalid_state`. Losing one later halts the host.
  void claim();
  /// Lets the next owner begin at once, and makes every earlier copy of the stores stale.
  void release();

  /// The term of the partition's owner, if it runs.
  [[nodiscard]] std::optional<std::int64_t> term_of(std::uint32_t partition) const;
  /// Whether no other process can have taken a partition of the host's yet. Only then may the host
  /// acknowledge or publish anything.
  [[nodiscard]] bool holds() const;
  [[nodiscard]] std::string lineage_of(std::uint32_t partition) const;

 private:
  struct Seen {
    Beat owner{};
    std::int64_t offset = -1;  ///< Of that beat.
    Steady::time_point heard{};
    std::int64_t next = 0;
  };

  void listen(std::chrono::milliseconds patience);
  void pass_corrupt_beat(const Record& beat);
  void renew_lease();
  void await_silence();
  [[nodiscard]] std::optional<std::string> doubt_of(std::uint32_t partition,
                                                    const Beat& claim) const;
  [[nodiscard]] Beat claim_for(std::uint32_t partition);
  void mark(std::uint32_t partition, Beat& beat, std::uint64_t mark);
  std::vector<Report> send(const std::stop_token& stop);
  void beat(const std::stop_token& stop);

  Host& host_;
  Consumer consumer_;
  Producer producer_;
  std::map<std::uint32_t, Beat> own_;  ///< The beating thread's.
  mutable std::mutex mutex_;
  std::vector<Seen> seen_;
  std::map<std::uint32_t, Beat> claims_;
  std::atomic<std::int64_t> lease_end_ = 0;
  std::jthread listener_;
  std::jthread beater_;
};

}  // namespace signalbox::kafka
