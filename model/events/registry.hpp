#pragma once

#include <signalbox/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::model {

struct EventField {
  enum class Type : std::uint8_t { string, integer, long_integer, real, boolean, json };

  std::string name{};
  Type type = Type::string;
  bool correlates = false;
  bool header = false;
  bool meta = false;
  bool full_payload = false;
};

/// A Flowable `.event` file.
struct EventDefinition {
  std::string key{};
  std::string name{};
  std::vector<EventField> fields{};

  [[nodiscard]] const EventField* field(std::string_view wanted) const;
  /// The declared fields that are present, each in its declared type. Throws `invalid_argument`,
  /// naming the field, if a conversion would lose something. A header or meta field is looked for
  /// in `headers` and then in `payload`; a full-payload field gets all of `payload`.
  [[nodiscard]] Variables typed(const Variables& payload, const Variables& headers) const;
  /// The correlation parameters among the fields of a typed payload.
  [[nodiscard]] Variables correlation(const Variables& payload) const;
};

/// An event as a transport carries it.
struct WireEvent {
  std::string body{};
  Variables headers{};
};

/// A raw event that an inbound channel has read, before its fields are typed.
struct DecodedEvent {
  std::string key{};
  Variables payload{};
};

/// A Flowable `.channel` file.
struct ChannelDefinition {
  enum class Format : std::uint8_t { json, xml };
  enum class Detection : std::uint8_t { fixed, field, json_pointer, xpath };

  std::string key{};
  std::string name{};
  bool inbound = true;
  Format format = Format::json;
  Detection detection = Detection::fixed;
  std::string detection_argument{};
  Variables settings{};  ///< The whole file, for the transport.
  /// How long an inbound event that matches nothing is buffered, unless its sender says.
  std::optional<Duration> time_to_live{};

  /// Throws `invalid_argument` for a malformed body, or one with no event key.
  [[nodiscard]] DecodedEvent decode(std::string_view body) const;
  /// Writes the declared fields of a typed payload, in the order of their declaration.
  [[nodiscard]] WireEvent encode(const EventDefinition& event, const Variables& payload) const;
};

}  // namespace signalbox::model
