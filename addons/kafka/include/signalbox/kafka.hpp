#pragma once

#include <signalbox/check.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Flowable's Kafka `.channel` files on one engine; docs/kafka.md is the manual. The free functions
// are safe to call from any thread, and need no broker.

namespace signalbox {
class Engine;
}

namespace signalbox::kafka {

using Properties = std::map<std::string, std::string, std::less<>>;

/// Reads a Java properties file, such as the `client.properties` that Kafka's own tools take.
/// Throws `invalid_argument` with the line of a fault but not its text, which may be a password,
/// and `invalid_model` for an encoding that cannot be read.
Properties read_properties(const Resource& file);

struct Settings {
  /// `host:port`, or several with commas between them.
  std::string brokers{};
  /// For every client, by the names of the Java client or of librdkafka.
  Properties properties{};
  /// What `${name}` stands for in channel files. Whoever can deploy can read these.
  Properties placeholders{};
};

/// How a channel fares. The counts begin when it is deployed or its engine is opened.
struct ChannelStatus {
  std::string channel{};
  std::uint32_t partition = 0;  ///< Of a partitioned application.
  std::uint64_t records = 0;    ///< Read or delivered.
  std::uint64_t dead_letters = 0;
  std::uint64_t lag = 0;  ///< Records in its topics that have yet to take effect.
  std::string failure{};  ///< Why it stands still, if it does.
};

/// Runs an engine's Kafka channels, those deployed later too, on threads of its own. It rides out
/// a broker that is down, and reports trouble to `Options::log` and in `status()`.
class Connector {
 public:
  /// The engine must outlive it, and have no other connector. Waits for no broker. Throws
  /// `invalid_argument` for a property that is refused, and what the engine refuses a write with.
  Connector(Engine& engine, Settings settings);
  Connector(const Connector&) = delete;
  Connector& operator=(const Connector&) = delete;
  /// Waits for the records in flight. Events that are not yet delivered stay in the store. Not
  /// from one of the engine's callbacks.
  ~Connector();

  /// By the channel's key. It is safe to call from any thread, and never waits for a broker.
  [[nodiscard]] std::vector<ChannelStatus> status() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

/// Finds what would keep the Kafka channels among these files from running. What else is wrong
/// with them is for `signalbox::check`.
CheckReport check(const std::vector<Resource>& files, const Settings& settings,
                  bool partitioned = false);
/// Throws `invalid_model` with the report's problems, if it has any.
void require_sound(const CheckReport& report);

/// The partition to which Kafka's Java producer sends a record with this key, in a topic of `count`
/// partitions, which must be above 0.
std::uint32_t partition_of(std::string_view key, std::uint32_t count);

/// Reads a list such as `0-3,8`. Throws `invalid_argument`.
std::vector<std::int32_t> read_partitions(std::string_view list);

/// In Prometheus's text format.
std::string to_metrics(std::span<const ChannelStatus> channels);

}  // namespace signalbox::kafka
