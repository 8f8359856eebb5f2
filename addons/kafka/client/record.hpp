#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::kafka {

/// One partition of a topic.
struct Place {
  static constexpr std::int32_t by_key = -1;

  std::string topic{};
  std::int32_t partition = by_key;

  friend auto operator<=>(const Place&, const Place&) = default;
};

inline std::string to_string(const Place& place) {
  return place.topic + '/' + std::to_string(place.partition);
}

struct Header {
  std::string name{};
  std::optional<std::string> value{};
};

struct Record {
  Place place{};
  std::optional<std::string> key{};
  std::optional<std::string> body{};
  std::vector<Header> headers{};
  std::int64_t offset = -1;
  std::int64_t timestamp = 0;
};

/// The most that one record can hold, here and in the topics that Signalbox creates.
inline constexpr std::size_t max_record_size = std::size_t{80} << 20U;

}  // namespace signalbox::kafka
