#pragma once

#include "client/properties.hpp"

#include <signalbox/value.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::kafka {

/// The topics that an inbound channel reads.
struct Selection {
  /// With no partitions listed, all of them.
  std::map<std::string, std::vector<std::int32_t>> named{};
  std::function<bool(const std::string& topic)> pattern{};
};

struct DeadLetterTopics {
  std::string suffix = "-dlt";
  bool create = true;
  int partitions = 1;
  int replicas = -1;
};

struct InboundRules {
  enum class Command : std::uint8_t { event, message, signal, record, process, case_model };

  Selection selection{};
  Command delivers = Command::event;
  bool key_is_correlation_key = false;
  /// Whether an event is only for the partition of its record's key.
  bool partition_by_key = false;
  std::string fixed_name{};
  /// The fields that get the record's topic, partition and offset.
  std::string topic_field{};
  std::string partition_field{};
  std::string offset_field{};
};

struct OutboundRules {
  std::string topic{};
  std::string key_field{};
  std::string fixed_key{};
  std::string partition_field{};
  std::vector<std::int32_t> round_robin{};
};

/// What a Flowable `.channel` file of the type `kafka` asks for, with its placeholders filled in.
struct ChannelFile {
  std::string key{};
  Translation client{};
  DeadLetterTopics dead_letters{};
  std::optional<InboundRules> inbound{};
  OutboundRules outbound{};
};

bool is_kafka_channel(const Variables& file);

/// Throws `invalid_argument`, naming the field.
ChannelFile read_channel_file(const Variables& file, const Settings& settings, bool partitioned);

}  // namespace signalbox::kafka
