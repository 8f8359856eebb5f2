#include "client/client.hpp"

#include <fmt/core.h>

namespace signalbox::kafka {
namespace {

std::optional<std::string> text_at(const void* bytes, std::size_t size) {
  if (bytes == nullptr) return std::nullopt;
  return std::string{static_cast<const char*>(bytes), size};
}

void read_content(const rd_kafka_message_t& message, Record& record) {
  record.key = text_at(message.key, message.key_len);
  record.body = text_at(message.payload, message.len);
  record.timestamp = rd_kafka_message_timestamp(&message, nullptr);
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return;
  for (std::size_t at = 0; at < rd_kafka_header_cnt(headers); ++at) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, at, &name, &value, &size);
    record.headers.push_back({name, text_at(value, size)});
  }
}

/// A codec or format that this librdkafka lacks is an `error`: it says nothing against the records.
Consumer::Fetched::Kind kind_of_fault(const rd_kafka_message_t& message) {
  using Kind = Consumer::Fetched::Kind;
  if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) return Kind::out_of_range;
  const bool is_corrupt = message.err == RD_KAFKA_RESP_ERR__BAD_MSG ||
                          message.err == RD_KAFKA_RESP_ERR__BAD_COMPRESSION;
  return is_corrupt && message.rkt != nullptr && message.offset >= 0 ? Kind::corrupt : Kind::error;
}

Properties for_consuming(Properties properties, const std::string& group) {
  properties["group.id"] = group;
  properties["enable.auto.commit"] = "false";
  properties["enable.auto.offset.store"] = "false";
  properties["auto.offset.reset"] = "error";
  properties["enable.partition.eof"] = "true";
  // Closing waits this long for a commit that no broker has taken. Brokers accept no less.
  properties["session.timeout.ms"] = "6000";
  properties.try_emplace("check.crcs", "true");
  return properties;
}

}  // namespace

Consumer::Consumer(Properties properties, const std::string& group)
    : Client{RD_KAFKA_CONSUMER, for_consuming(std::move(properties), group)} {}

void Consumer::assign(const Offsets& from) {
  if (const auto code = rd_kafka_assign(handle(), list_of(from).get())) {
    throw trouble("to begin reading", code);
  }
}

void Consumer::pause(const Place& place) {
  rd_kafka_pause_partitions(handle(), list_of({{place, 0}}).get());
}

Consumer::Fetched Consumer::next(std::chrono::milliseconds patience) {
  using Kind = Fetched::Kind;
  const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message{
      rd_kafka_consumer_poll(handle(), static_cast<int>(patience.count()))};
  Fetched fetched;
  if (!message) {
    poll();
    return fetched;
  }
  Record& record = fetched.record;
  if (message->rkt != nullptr)
    record.place = {rd_kafka_topic_name(message->rkt), message->partition};
  record.offset = message->offset;
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    fetched.kind = Kind::record;
    read_content(*message, record);
  } else if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    fetched.kind = Kind::end;
  } else {
    fetched.kind = kind_of_fault(*message);
    fetched.error = fmt::format("expected to read {}, found: {}", to_string(record.place),
                                rd_kafka_message_errstr(message.get()));
  }
  return fetched;
}

std::int64_t Consumer::known_end(const Place& place) {
  Extent extent;
  rd_kafka_get_watermark_offsets(handle(), place.topic.c_str(), place.partition, &extent.low,
                                 &extent.high);
  return extent.high;
}

std::int64_t Consumer::offset_at(const Place& place, std::chrono::system_clock::time_point time) {
  const auto since_1970 = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
  const PlaceList list = list_of({{place, since_1970.count()}});
  auto code = rd_kafka_offsets_for_times(handle(), list.get(), request_timeout_ms);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) code = list->elems->err;
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw trouble("the offsets of " + to_string(place), code);
  return list->elems->offset < 0 ? extent(place).high : list->elems->offset;
}

std::map<Place, Consumer::Commit> Consumer::committed(const Offsets& places) {
  const std::string_view expected = "the offsets of the consumer group";
  const PlaceList list = list_of(places);
  if (const auto code = rd_kafka_committed(handle(), list.get(), request_timeout_ms)) {
    throw trouble(expected, code);
  }
  std::map<Place, Commit> commits;
  for (const auto& entry : entries(*list)) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) throw trouble(expected, entry.err);
    if (entry.offset < 0) continue;
    commits[{entry.topic, entry.partition}] = {
        entry.offset, text_at(entry.metadata, entry.metadata_size).value_or("")};
  }
  return commits;
}

void Consumer::commit(const Offsets& offsets, const std::string& note) {
  const PlaceList list = list_of(offsets);
  for (auto& entry : entries(*list)) {
    entry.metadata = rd_kafka_mem_malloc(handle(), note.size());
    entry.metadata_size = note.copy(static_cast<char*>(entry.metadata), note.size());
  }
  // Unlike a synchronous commit, this can give up on a broker that is down.
  const Queue answers{rd_kafka_queue_new(handle())};
  auto code = rd_kafka_commit_queue(handle(), list.get(), answers.get(), nullptr, nullptr);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const Event answer{rd_kafka_queue_poll(answers.get(), request_timeout_ms)};
    code = answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
  }
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID) {
    throw Trouble{
        "expected to have the consumer group alone, found other members in it: stop "
        "them, or give the channel another groupId"};
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw trouble("to commit to the consumer group", code);
}

}  // namespace signalbox::kafka
