#include "channels/channel_file.hpp"

#include <signalbox/channel.hpp>
#include <signalbox/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <regex>
#include <set>

namespace signalbox::kafka {
namespace {

/// Flowable's, so that a channel with no `groupId` goes on where Flowable left off.
constexpr std::string_view default_group =
    "org.flowable.eventregistry.kafka.ChannelKafkaListenerEndpointContainer#";

std::optional<std::int32_t> small_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  std::int16_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

/// A file's fields, by JSON pointer. A null counts as absent.
class Fields {
 public:
  Fields(const Variables& file, const Properties& placeholders)
      : file_(file), placeholders_{placeholders} {}

  [[noreturn]] static void expected(const std::string& pointer, std::string_view what) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("{}: expected {}", pointer.substr(1), what)};
  }

  [[nodiscard]] const Value* find(const std::string& pointer) const {
    boost::json::error_code absent;
    const Value* value = file_.find_pointer(pointer, absent);
    return value == nullptr || value->is_null() ? nullptr : value;
  }

  /// Empty if it is absent.
  [[nodiscard]] std::string text(const std::string& pointer) const {
    const Value* value = find(pointer);
    if (value == nullptr) return {};
    if (value->is_structured()) expected(pointer, "text, found a list or an object");
    return filled_in(pointer, to_text(*value));
  }

  /// The pointers to a list's items.
  [[nodiscard]] std::vector<std::string> items(const std::string& pointer) const {
    const Value* value = find(pointer);
    if (value == nullptr) return {};
    if (!value->is_array()) expected(pointer, "a list");
    std::vector<std::string> pointers(value->get_array().size());
    for (std::size_t at = 0; at < pointers.size(); ++at) {
      pointers[at] = fmt::format("{}/{}", pointer, at);
    }
    return pointers;
  }

  /// The names of an object's members, but for those that are null or empty.
  [[nodiscard]] std::vector<std::string> members(const std::string& pointer) const {
    const Value* value = find(pointer);
    std::vector<std::string> names;
    if (value == nullptr || !value->is_object()) return names;
    for (const auto& member : value->get_object()) {
      if (!member.value().is_null() && member.value() != "") names.emplace_back(member.key());
    }
    return names;
  }

  /// The position of its text among the `choices`. If it is absent, that of the first.
  [[nodiscard]] std::size_t choice(const std::string& pointer,
                                   std::initializer_list<std::string_view> choices) const {
    const std::string written = text(pointer);
    const auto* found = written.empty() ? choices.begin() : std::ranges::find(choices, written);
    if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
    std::string listed;
    for (const std::string_view one : choices) listed.append(one).append(", ");
    expected(pointer, fmt::format("one of {}found \"{}\"", listed, written));
  }

  [[nodiscard]] int number(const std::string& pointer, int otherwise) const {
    const std::string written = text(pointer);
    if (written.empty()) return otherwise;
    if (const auto read = small_number(written); read > 0 || read == -1) return *read;
    expected(pointer, fmt::format("a number above 0, or -1, found \"{}\"", written));
  }

  [[nodiscard]] std::string topic(const std::string& pointer) const {
    const std::string name = text(pointer);
    const auto is_legal = [](unsigned char one) {
      return (one < 0x80 && std::isalnum(one) != 0) || one == '.' || one == '_' || one == '-';
    };
    if (!name.empty() && name.size() < 250 && std::ranges::all_of(name, is_legal)) return name;
    expected(pointer, fmt::format("a topic's name, of up to 249 letters, digits, '.', '_' and "
                                  "'-', found \"{:.260}\"",
                                  name));
  }

  [[nodiscard]] std::vector<std::int32_t> partitions(const std::string& pointer) const {
    const std::string list = text(pointer);
    try {
      return read_partitions(list);
    } catch (const Error& error) {
      throw Error{error.code(), fmt::format("{}: {}", pointer.substr(1), error.message())};
    }
  }

 private:
  /// Spring's `${name}` and `${name:default}`. What is filled in is not searched again.
  [[nodiscard]] std::string filled_in(const std::string& pointer, std::string text) const {
    if (text.find('}', text.find("#{")) != std::string::npos) {
      expected(pointer, "text or a ${placeholder}, found a Spring expression");
    }
    for (auto open = text.rfind("${"); open != std::string::npos;
         open = open == 0 ? std::string::npos : text.rfind("${", open - 1)) {
      const auto close = text.find('}', open);
      if (close == std::string::npos) continue;
      const std::string inside = text.substr(open + 2, close - open - 2);
      const auto colon = inside.find(':');
      const auto given = placeholders_.find(inside.substr(0, colon));
      if (given == placeholders_.end() && colon == std::string::npos) {
        expected(pointer, fmt::format("a value for the placeholder '{}', found none", inside));
      }
      text.replace(open, close + 1 - open,
                   given != placeholders_.end() ? given->second : inside.substr(colon + 1));
    }
    return text;
  }

  Value file_;
  const Properties& placeholders_;
};

/// To run without a Java bean would let through what it filters, or skip what it transforms.
void check_members(const Fields& fields, const std::string& pointer,
                   std::initializer_list<std::string_view> known, Translation& client) {
  for (const std::string& name : fields.members(pointer)) {
    if (std::ranges::find(known, name) != known.end()) continue;
    const std::string member = fmt::format("{}/{:.80}", pointer, name);
    if (name == "delegateExpression" || name.ends_with("DelegateExpression")) {
      Fields::expected(member, "none, since Java beans do not run here");
    }
    client.warnings.push_back(member.substr(1) + " has no effect here; see docs/kafka.md");
  }
}

void check_fields(const Fields& fields, bool outbound, Translation& client) {
  // clang-format off
  if (outbound) {
    check_members(fields, "", {
        "category", "channelType", "clientIdPrefix", "customProperties", "description", "extension",
        "key", "name", "partition", "recordKey", "serializerType", "topic", "type"}, client);
    check_members(fields, "/recordKey", {"eventField", "fixedValue"}, client);
    check_members(fields, "/partition", {"eventField", "roundRobin"}, client);
    return;
  }
  check_members(fields, "", {
      "category", "channelEventKeyDetection", "channelEventTenantIdDetection", "channelType",
      "clientIdPrefix", "concurrency", "customProperties", "description", "deserializerType",
      "extension", "groupId", "key", "name", "offsetOutputName", "partitionOutputName", "retry",
      "timeToLive", "topicOutputName", "topicPartitions", "topicPattern", "topics", "type"}, client);
  check_members(fields, "/retry", {
      "autoCreateTopics", "dltTopicSuffix", "numPartitions", "replicationFactor"}, client);
  // clang-format on
}

Translation read_client(const Fields& fields, const Settings& settings) {
  Properties custom;
  for (const std::string& entry : fields.items("/customProperties")) {
    const std::string name = fields.text(entry + "/name");
    if (name.empty()) Fields::expected(entry, "a name and a value");
    custom[name] = fields.text(entry + "/value");
  }
  if (const std::string id = fields.text("/clientIdPrefix"); !id.empty()) custom["client.id"] = id;
  if (const std::string id = fields.text("/groupId"); !id.empty()) custom["group.id"] = id;
  return translate(settings, custom);
}

std::function<bool(const std::string&)> read_pattern(const std::string& written,
                                                     const std::string& dead_letter_suffix) {
  if (written.size() > 1000) Fields::expected("/topicPattern", "at most 1000 characters");
  try {
    return [pattern = std::regex{written}, dead_letter_suffix](const std::string& topic) {
      return !topic.starts_with("__") && !topic.ends_with(dead_letter_suffix) &&
             std::regex_match(topic, pattern);
    };
  } catch (const std::regex_error& fault) {
    Fields::expected("/topicPattern",
                     fmt::format("a regular expression, found \"{}\": {}", written, fault.what()));
  }
}

Selection read_selection(const Fields& fields, const std::string& dead_letter_suffix) {
  const auto topics = fields.items("/topics");
  const auto places = fields.items("/topicPartitions");
  const std::string pattern = fields.text("/topicPattern");
  if (std::ranges::count(std::array{topics.empty(), places.empty(), pattern.empty()}, false) != 1) {
    Fields::expected("/topics", "exactly one of topics, topicPattern and topicPartitions");
  }
  Selection selection;
  if (!pattern.empty()) selection.pattern = read_pattern(pattern, dead_letter_suffix);
  for (const std::string& topic : topics) selection.named[fields.topic(topic)];
  for (const std::string& place : places) {
    auto& partitions = selection.named[fields.topic(place + "/topic")];
    for (const std::string& list : fields.items(place + "/partitions")) {
      std::ranges::copy(fields.partitions(list), std::back_inserter(partitions));
    }
    if (partitions.empty()) Fields::expected(place + "/partitions", "partitions, found none");
  }
  return selection;
}

DeadLetterTopics read_retry(const Fields& fields) {
  DeadLetterTopics topics;
  if (!fields.text("/retry/dltTopicSuffix").empty()) {
    topics.suffix = fields.topic("/retry/dltTopicSuffix");
  }
  topics.create = fields.choice("/retry/autoCreateTopics", {"true", "false"}) == 0;
  topics.partitions = fields.number("/retry/numPartitions", topics.partitions);
  topics.replicas = fields.number("/retry/replicationFactor", topics.replicas);
  return topics;
}

void read_extension(const Fields& fields, InboundRules& rules) {
  const std::string ours = "/extension/signalbox";
  const Value* extension = fields.find(ours);
  if (extension == nullptr) return;
  const auto is_known = [](const auto& member) {
    return member.key() == "delivers" || member.key() == "recordKey" ||
           member.key() == "partitionByKey";
  };
  if (!extension->is_object() || !std::ranges::all_of(extension->get_object(), is_known)) {
    Fields::expected(ours, "an object with only delivers, recordKey and partitionByKey");
  }
  rules.delivers = static_cast<InboundRules::Command>(fields.choice(
      ours + "/delivers", {"event", "message", "signal", "record", "process", "case"}));
  rules.key_is_correlation_key =
      fields.choice(ours + "/recordKey", {"businessKey", "correlationKey"}) == 1;
  rules.partition_by_key = fields.choice(ours + "/partitionByKey", {"false", "true"}) == 1;
  if (rules.key_is_correlation_key && rules.delivers != InboundRules::Command::message) {
    Fields::expected(ours + "/recordKey", "correlationKey only on a channel of messages");
  }
  if (rules.partition_by_key && rules.delivers == InboundRules::Command::signal) {
    Fields::expected(ours + "/partitionByKey", "none on signals, which go to all partitions");
  }
}

InboundRules read_inbound(const Fields& fields, const std::string& dead_letter_suffix) {
  InboundRules rules{.selection = read_selection(fields, dead_letter_suffix),
                     .topic_field = fields.text("/topicOutputName"),
                     .partition_field = fields.text("/partitionOutputName"),
                     .offset_field = fields.text("/offsetOutputName")};
  if (const Value* name = fields.find("/channelEventKeyDetection/fixedValue")) {
    rules.fixed_name = to_text(*name);
  }
  read_extension(fields, rules);
  return rules;
}

void check_time_to_live(const InboundRules& rules, bool partitioned) {
  using Command = InboundRules::Command;
  if (rules.delivers == Command::message) return;
  if (rules.delivers != Command::event) {
    Fields::expected("/timeToLive", "none, since only messages and events are buffered");
  }
  if (partitioned && !rules.partition_by_key) {
    Fields::expected("/timeToLive",
                     "none on events for all partitions, of which each would keep a copy: set "
                     "extension.signalbox.partitionByKey");
  }
}

OutboundRules read_outbound(const Fields& fields) {
  const Value* key = fields.find("/recordKey");
  OutboundRules rules{
      .topic = fields.topic("/topic"),
      .key_field = fields.text("/recordKey/eventField"),
      .fixed_key =
          fields.text(key != nullptr && key->is_object() ? "/recordKey/fixedValue" : "/recordKey"),
      .partition_field = fields.text("/partition/eventField")};
  if (rules.partition_field.empty() && fields.find("/partition") != nullptr) {
    rules.round_robin = fields.partitions("/partition/roundRobin");
  }
  return rules;
}

}  // namespace

std::vector<std::int32_t> read_partitions(std::string_view list) {
  std::set<std::int32_t> partitions;
  for (std::size_t start = 0; start <= list.size();) {
    const std::string_view range = list.substr(start, list.find(',', start) - start);
    const auto first = small_number(range.substr(0, range.find('-')));
    const auto last = small_number(range.substr(range.find('-') + 1));
    if (!first || last < first) {
      throw Error{ErrorCode::invalid_argument,
                  fmt::format("expected partitions such as 0-3,8, found \"{:.80}\"", list)};
    }
    for (std::int32_t one = *first; one <= *last; ++one) partitions.insert(one);
    start += range.size() + 1;
  }
  return {partitions.begin(), partitions.end()};
}

bool is_kafka_channel(const Variables& file) {
  const Value* type = file.if_contains("type");
  return type != nullptr && *type == "kafka";
}

ChannelFile read_channel_file(const Variables& file, const Settings& settings, bool partitioned) {
  const Fields fields{file, settings.placeholders};
  ChannelFile channel{.key = to_text(file.at("key")), .client = read_client(fields, settings)};
  const bool outbound = file.at("channelType") == "outbound";
  check_fields(fields, outbound, channel.client);
  if (outbound) {
    channel.outbound = read_outbound(fields);
    return channel;
  }
  if (channel.client.group.empty()) channel.client.group = std::string{default_group} + channel.key;
  channel.dead_letters = read_retry(fields);
  channel.inbound = read_inbound(fields, channel.dead_letters.suffix);
  if (ChannelReader{file}.time_to_live()) check_time_to_live(*channel.inbound, partitioned);
  return channel;
}

}  // namespace signalbox::kafka
