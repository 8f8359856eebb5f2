#include "client/client.hpp"

#include <fmt/core.h>

#include <array>
#include <condition_variable>
#include <limits>

namespace signalbox::kafka {
namespace {

using Configuration = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Reason = std::array<char, 512>;

std::optional<std::string> set(rd_kafka_conf_t& configuration, const std::string& name,
                               const std::string& value) {
  Reason why{};
  const auto outcome =
      rd_kafka_conf_set(&configuration, name.c_str(), value.c_str(), why.data(), why.size());
  if (outcome == RD_KAFKA_CONF_OK) return std::nullopt;
  return why.data();
}

void fill_in_report(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* /*client*/) {
  if (auto* report = static_cast<Report*>(message->_private)) {
    *report = {true, message->err, message->offset};
  }
}

}  // namespace

bool rest(const std::stop_token& stop, Steady::duration time) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

std::optional<std::string> fault_of(const std::string& name, const std::string& value) {
  return set(*Configuration{rd_kafka_conf_new()}, name, value);
}

std::uint32_t partition_of(std::string_view key, std::uint32_t count) {
  return static_cast<std::uint32_t>(rd_kafka_msg_partitioner_murmur2(
      nullptr, key.data(), key.size(), static_cast<std::int32_t>(count), nullptr, nullptr));
}

std::uint32_t fingerprint_of(std::string_view bytes) {
  return partition_of(bytes, std::numeric_limits<std::int32_t>::max());
}

PlaceList list_of(const Offsets& offsets) {
  PlaceList list{rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size()))};
  for (const auto& [place, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), place.topic.c_str(), place.partition)->offset =
        offset;
  }
  return list;
}

Client::Client(rd_kafka_type_t type, const Properties& properties) {
  if (!properties.contains("bootstrap.servers")) {
    throw Trouble{
        "expected the address of a broker, found none: give it with --kafka, in "
        "Settings::brokers, or as the custom property bootstrap.servers"};
  }
  Configuration configuration{rd_kafka_conf_new()};
  for (const auto& [name, value] : properties) {
    if (const auto fault = set(*configuration, name, value)) throw Trouble{*fault};
  }
  rd_kafka_conf_set_opaque(configuration.get(), this);
  rd_kafka_conf_set_error_cb(configuration.get(), note_error);
  rd_kafka_conf_set_log_cb(configuration.get(),
                           [](const rd_kafka_t*, int, const char*, const char*) {});
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(configuration.get(), fill_in_report);
  Reason why{};
  handle_ = rd_kafka_new(type, configuration.get(), why.data(), why.size());
  if (handle_ == nullptr) throw Trouble{why.data()};
  std::ignore = configuration.release();
}

Client::~Client() {
  rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void Client::note_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* client) {
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;
  auto& self = *static_cast<Client*>(client);
  const std::string_view text{reason};
  const std::scoped_lock lock{self.mutex_};
  // The timing at its end would make each repeat look like news.
  self.last_error_ = text.substr(0, text.rfind(" (after "));
  if (text.find("mechanism SCRAM") != std::string_view::npos && rd_kafka_version() < 0x02060100) {
    self.last_error_ += "; Kafka 4 refuses even the right password from librdkafka before 2.6.1";
  }
}

Trouble Client::trouble(std::string_view expected, rd_kafka_resp_err_t code) {
  poll();
  const bool silent = code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TRANSPORT;
  const std::scoped_lock lock{mutex_};
  return Trouble{
      fmt::format("expected {}, found: {}", expected,
                  silent && !last_error_.empty() ? last_error_ : rd_kafka_err2str(code))};
}

void Client::poll(std::chrono::milliseconds patience) {
  rd_kafka_poll(handle_, static_cast<int>(patience.count()));
}

void Client::connect(const std::stop_token& stop) {
  constexpr int slice_ms = 100;
  for (int waited = 0; waited < request_timeout_ms && !stop.stop_requested(); waited += slice_ms) {
    if (rd_kafka_controllerid(handle_, slice_ms) >= 0) return;
  }
  throw trouble("a broker to answer", RD_KAFKA_RESP_ERR__TIMED_OUT);
}

std::map<std::string, int> Client::topics(rd_kafka_topic_t* only) {
  const rd_kafka_metadata_t* answer = nullptr;
  const int all = only == nullptr ? 1 : 0;
  if (const auto code = rd_kafka_metadata(handle_, all, only, &answer, request_timeout_ms)) {
    throw trouble("a broker to answer", code);
  }
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata{answer};
  std::map<std::string, int> counts;
  for (const auto& topic : std::span{answer->topics, static_cast<std::size_t>(answer->topic_cnt)}) {
    if (topic.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      counts[topic.topic] = topic.partition_cnt;
    } else if (only != nullptr && topic.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
      throw trouble(fmt::format("to see the topic '{}'", topic.topic), topic.err);
    }
  }
  return counts;
}

std::map<std::string, int> Client::all_topics() {
  return topics(nullptr);
}

int Client::partition_count(const std::string& topic) {
  const Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> named{
      rd_kafka_topic_new(handle_, topic.c_str(), nullptr)};
  if (!named) throw trouble("the name of a topic", rd_kafka_last_error());
  return topics(named.get())[topic];
}

Client::Extent Client::extent(const Place& place) {
  Extent extent;
  if (const auto code =
          rd_kafka_query_watermark_offsets(handle_, place.topic.c_str(), place.partition,
                                           &extent.low, &extent.high, request_timeout_ms)) {
    throw trouble("the offsets of " + to_string(place), code);
  }
  return extent;
}

template <class Request>
Event Client::administer(Request request) {
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options{
      rd_kafka_AdminOptions_new(handle_, RD_KAFKA_ADMIN_OP_ANY)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), request_timeout_ms, nullptr, 0);
  const Queue answers{rd_kafka_queue_new(handle_)};
  request(options.get(), answers.get());
  return Event{rd_kafka_queue_poll(answers.get(), -1)};
}

void Client::create(const NewTopic& topic) {
  Reason why{};
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wish{rd_kafka_NewTopic_new(
      topic.name.c_str(), topic.partitions, topic.replicas, why.data(), why.size())};
  if (!wish) throw Trouble{why.data()};
  for (const auto& [name, value] : topic.config) {
    rd_kafka_NewTopic_set_config(wish.get(), name.c_str(), value.c_str());
  }
  const Event answer = administer([&](rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* answers) {
    rd_kafka_NewTopic_t* list = wish.get();
    rd_kafka_CreateTopics(handle_, &list, 1, options, answers);
  });
  auto code = rd_kafka_event_error(answer.get());
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    std::size_t count = 0;
    code = rd_kafka_topic_result_error(*rd_kafka_CreateTopics_result_topics(
        rd_kafka_event_CreateTopics_result(answer.get()), &count));
  }
  switch (code) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
    case RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED: return;
    default: throw trouble(fmt::format("to create the topic '{}'", topic.name), code);
  }
}

void Client::delete_before(const Offsets& ends) {
  const std::string_view expected = "to delete records";
  const Owned<rd_kafka_DeleteRecords_t, rd_kafka_DeleteRecords_destroy> wish{
      rd_kafka_DeleteRecords_new(list_of(ends).get())};
  const Event answer = administer([&](rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* answers) {
    rd_kafka_DeleteRecords_t* list = wish.get();
    rd_kafka_DeleteRecords(handle_, &list, 1, options, answers);
  });
  if (const auto code = rd_kafka_event_error(answer.get())) throw trouble(expected, code);
  const auto* result = rd_kafka_event_DeleteRecords_result(answer.get());
  for (const auto& entry : entries(*rd_kafka_DeleteRecords_result_offsets(result))) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) throw trouble(expected, entry.err);
  }
}

rd_kafka_resp_err_t Client::produce(const Record& record, Report* report) {
  const auto bytes = [](const std::optional<std::string>& text) {
    return text ? std::span{const_cast<char*>(text->data()), text->size()} : std::span<char>{};
  };
  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{
      rd_kafka_headers_new(record.headers.size())};
  for (const Header& header : record.headers) {
    rd_kafka_header_add(headers.get(), header.name.data(), std::ssize(header.name),
                        bytes(header.value).data(), std::ssize(bytes(header.value)));
  }
  const std::span key = bytes(record.key);
  const std::span body = bytes(record.body);
  const auto code = rd_kafka_producev(
      handle_, RD_KAFKA_VTYPE_TOPIC, record.place.topic.c_str(), RD_KAFKA_VTYPE_PARTITION,
      record.place.partition, RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
      key.data(), key.size(), RD_KAFKA_VTYPE_VALUE, body.data(), body.size(),
      RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_OPAQUE, report, RD_KAFKA_VTYPE_END);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) std::ignore = headers.release();
  return code;
}

}  // namespace signalbox::kafka
