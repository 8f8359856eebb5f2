#pragma once

#include <signalbox/kafka.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace signalbox::kafka {

/// Client properties, sorted into those for librdkafka and those that are carried out here.
struct Translation {
  enum class Start : std::uint8_t { earliest, latest, none };

  Properties native{};
  std::string group{};
  Start start = Start::earliest;  ///< Where neither the store nor the group has an offset.
  std::size_t in_flight = 4096;
  std::vector<std::string> warnings{};
};

/// The host's own properties. Throws `invalid_argument`, naming the property and never its value.
Translation translate(const Settings& settings);

/// The same with a channel's `custom` properties laid over them. Whoever deploys a file cannot
/// load code with these, nor have the host's credentials sent to other brokers.
Translation translate(const Settings& settings, const Properties& custom);

}  // namespace signalbox::kafka
