#pragma once

#include <signalbox/commands/queries.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// For transports: taking each record of a log exactly once, and carrying events between engines.

namespace signalbox {

/// The place in a log from which a command comes. It is marked as finished in the commit of the
/// command's first effect, and from then on a command from that place gets `duplicate`. A command
/// that is refused marks nothing. One place must always give the same command.
///
/// Such a command is never refused as `overloaded`, which would let a later one overtake it. Its
/// source must bound what it has in flight.
struct Origin {
  std::string source{};  ///< Empty for none.
  std::uint64_t offset = 0;
  /// If the log has a gap before `offset`: where that begins. It is marked too.
  std::optional<std::uint64_t> from{};
};

/// Has no effect but to mark its `Origin`.
struct SkipOffsets {
  using Result = Done;
};

/// Forgets which offsets of a source are finished, as when its log has been made anew.
struct ForgetSource {
  using Result = Done;
  std::string source{};
};

struct Source {
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  std::string name{};
  std::uint64_t watermark = 0;  ///< The lowest offset that is not finished: read on from here.
  std::vector<Range> above{};   ///< What is finished beyond it.
};

struct FindSources {
  using Result = Page<Source>;
  std::string source{};
  Paging paging{};
};

/// Stores an event as it is for the transport of `channel`, which need not be deployed.
struct PublishEvent {
  using Result = Done;
  std::string channel{};
  std::string key{};
  std::string body{};
  Variables headers{};
};

/// The outbound channel of a partition's throws. An event with the header `partition` is for that
/// one, and any other for all but its sender. Its `key` is the thrown name.
inline constexpr std::string_view partition_channel = "signalbox:partitions";

/// Carries out a throw of another partition, from the `body` of its event. What that cannot reach
/// enters the log of unmatched messages.
struct RelayThrow {
  using Result = Done;
  std::string body{};
  std::string ordering_key{};  ///< Throws with the same key, or with none, keep their order.
};

}  // namespace signalbox
