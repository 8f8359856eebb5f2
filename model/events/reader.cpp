#include "model/events/reader.hpp"

#include "model/encoding.hpp"
#include "model/events/json_file.hpp"
#include "model/time/iso8601.hpp"
#include "model/xml/xpath.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace signalbox::model {
namespace {

using Type = EventField::Type;
using Format = ChannelDefinition::Format;
using Detection = ChannelDefinition::Detection;

Type read_type(JsonFile& file, const std::string& pointer) {
  constexpr auto types = std::to_array<std::pair<std::string_view, Type>>({
      {"", Type::string},
      {"string", Type::string},
      {"integer", Type::integer},
      {"long", Type::long_integer},
      {"double", Type::real},
      {"boolean", Type::boolean},
      {"json", Type::json},
  });
  const std::string written = file.text(pointer);
  for (const auto& [name, type] : types) {
    if (written == name) return type;
  }
  file.warning(pointer,
               fmt::format("expected string, integer, long, double, boolean or json, found "
                           "{}; the field is read as text",
                           excerpt(written)));
  return Type::string;
}

EventField read_field(JsonFile& file, const std::string& entry) {
  std::string name = file.required_text(entry + "/name");
  if (file.flag(entry + "/isFullPayload")) {
    return {.name = std::move(name), .type = Type::json, .full_payload = true};
  }
  return {.name = std::move(name),
          .type = read_type(file, entry + "/type"),
          .correlates = file.flag(entry + "/correlationParameter"),
          .header = file.flag(entry + "/header"),
          .meta = file.flag(entry + "/metaParameter")};
}

/// Older files list correlation parameters and headers apart; entries of one name are one field.
std::vector<EventField> read_fields(JsonFile& file) {
  std::vector<EventField> fields;
  std::unordered_map<std::string, std::size_t> index_by_name;
  for (const std::string list : {"/payload", "/correlationParameters", "/headers"}) {
    const std::size_t size = file.list_size(list);
    for (std::size_t index = 0; index < size; ++index) {
      const EventField entry = read_field(file, fmt::format("{}/{}", list, index));
      const auto [known, is_new] = index_by_name.try_emplace(entry.name, fields.size());
      EventField& field = is_new ? fields.emplace_back(entry) : fields[known->second];
      if (field.full_payload) continue;
      field.correlates = field.correlates || entry.correlates || list == "/correlationParameters";
      field.header = field.header || entry.header || list == "/headers";
    }
  }
  return fields;
}

void check_transport(JsonFile& file) {
  constexpr auto transports =
      std::to_array<std::string_view>({"", "jms", "rabbit", "kafka", "camel", "expression"});
  if (std::ranges::count(transports, file.text("/type")) == 0) {
    file.expected("/type", "jms, rabbit, kafka, camel or expression");
  }
}

Format read_format(JsonFile& file, const std::string& pointer) {
  const std::string written = file.text(pointer);
  if (written == "xml") return Format::xml;
  if (!written.empty() && written != "json") file.expected(pointer, "json or xml");
  return Format::json;
}

void check_detection(JsonFile& file, const std::string& pointer, const ChannelDefinition& channel) {
  if (channel.detection == Detection::json_pointer &&
      !channel.detection_argument.starts_with('/')) {
    file.expected(pointer, "a JSON pointer such as /type");
  }
  if (channel.detection != Detection::xpath) return;
  if (const auto fault = xml::xpath_fault(channel.detection_argument)) {
    file.expected(pointer, fmt::format("an XPath such as /event/type ({})", *fault));
  }
}

void read_detection(JsonFile& file, ChannelDefinition& channel) {
  struct Way {
    std::string_view name;
    Detection detection;
    std::optional<Format> only_for;
  };
  constexpr auto ways = std::to_array<Way>({
      {"fixedValue", Detection::fixed, std::nullopt},
      {"jsonField", Detection::field, Format::json},
      {"jsonPointerExpression", Detection::json_pointer, Format::json},
      {"xmlXPathExpression", Detection::xpath, Format::xml},
  });
  const std::string holder = "/channelEventKeyDetection";
  for (const Way& way : ways) {
    if (way.only_for.value_or(channel.format) != channel.format) continue;
    const std::string pointer = fmt::format("{}/{}", holder, way.name);
    channel.detection = way.detection;
    channel.detection_argument = file.text(pointer);
    if (channel.detection_argument.empty()) continue;
    check_detection(file, pointer, channel);
    return;
  }
  file.expected(holder, channel.format == Format::xml
                            ? "a fixedValue or xmlXPathExpression"
                            : "a fixedValue, jsonField or jsonPointerExpression");
}

/// Under `extension`, Flowable keeps it too.
std::optional<Duration> read_time_to_live(JsonFile& file) {
  for (const std::string pointer : {"/timeToLive", "/extension/timeToLive"}) {
    const Value* written = file.find(pointer);
    if (written == nullptr) continue;
    const auto period = read_period(to_text(*written));
    if (period && period->nominal() >= Duration::zero()) return period->nominal();
    file.expected(pointer, "an ISO 8601 duration such as PT15M");
  }
  return std::nullopt;
}

void read_inbound(JsonFile& file, ChannelDefinition& channel) {
  channel.format = read_format(file, "/deserializerType");
  read_detection(file, channel);
  channel.time_to_live = read_time_to_live(file);
  if (const std::string tenant = "/channelEventTenantIdDetection"; file.find(tenant) != nullptr) {
    file.warning(tenant, "an engine has no tenants, so events reach subscribers of any tenant");
  }
}

}  // namespace

std::optional<EventDefinition> read_event(const Resource& resource, CheckReport& report) {
  JsonFile file{resource, report};
  if (!file.sound()) return std::nullopt;
  EventDefinition event{
      .key = file.required_text("/key"), .name = file.text("/name"), .fields = read_fields(file)};
  if (!file.sound()) return std::nullopt;
  return event;
}

std::optional<ChannelDefinition> read_channel(const Resource& resource, CheckReport& report) {
  JsonFile file{resource, report};
  if (!file.sound()) return std::nullopt;
  ChannelDefinition channel{.key = file.required_text("/key"), .name = file.text("/name")};
  channel.settings = file.find("")->get_object();
  check_transport(file);
  const Value* direction = file.find("/channelType");
  channel.inbound = direction != nullptr && *direction == "inbound";
  if (channel.inbound) {
    read_inbound(file, channel);
  } else if (direction != nullptr && *direction == "outbound") {
    channel.format = read_format(file, "/serializerType");
  } else {
    file.expected("/channelType", "inbound or outbound");
  }
  if (!file.sound()) return std::nullopt;
  return channel;
}

}  // namespace signalbox::model
