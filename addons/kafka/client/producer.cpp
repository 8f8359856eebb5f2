#include "client/client.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

/// Whether sending the same record again is sure to fail again.
bool is_about_the_record(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
         code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
         code == RD_KAFKA_RESP_ERR_INVALID_RECORD || code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
}

std::string to_write_to(const Record& record) {
  return fmt::format("to write to the topic '{}'", record.place.topic);
}

}  // namespace

Properties for_producing(Properties properties, std::chrono::milliseconds timeout) {
  properties["enable.idempotence"] = "true";
  properties["partitioner"] = "murmur2_random";
  properties["message.timeout.ms"] = std::to_string(timeout.count());
  properties.try_emplace("message.max.bytes", std::to_string(max_record_size));
  properties.try_emplace("topic.metadata.propagation.max.ms", "5000");
  return properties;
}

Producer::Producer(Properties properties)
    : properties_{for_producing(std::move(properties), 0ms)} {}

Client& Producer::client() {
  if (!client_) client_.emplace(RD_KAFKA_PRODUCER, properties_);
  return *client_;
}

std::vector<Report> Producer::send(std::span<const Record> records, const std::stop_token& stop) {
  std::vector<Report> reports(records.size());
  try {
    for (std::size_t at = 0; at < records.size(); ++at) {
      auto code = client().produce(records[at], &reports[at]);
      if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
        await(std::span{reports}.first(at), stop);
        code = client().produce(records[at], &reports[at]);
      }
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR) continue;
      if (!is_about_the_record(code)) throw client().trouble(to_write_to(records[at]), code);
      reports[at] = {true, code};
    }
    await(reports, stop);
    for (std::size_t at = 0; at < records.size(); ++at) {
      const auto code = reports[at].error;
      if (code == RD_KAFKA_RESP_ERR_NO_ERROR || is_about_the_record(code)) continue;
      throw client().trouble(to_write_to(records[at]), code);
    }
  } catch (...) {
    disconnect();
    throw;
  }
  // A new client has fresh metadata, and no gap in its sequence numbers.
  if (std::ranges::any_of(reports, &Report::error)) disconnect();
  return reports;
}

std::int64_t Producer::send_one(const Record& record, const std::stop_token& stop) {
  const Report report = send({&record, 1}, stop).front();
  if (report.error == RD_KAFKA_RESP_ERR_NO_ERROR) return report.offset;
  throw Trouble{
      fmt::format("expected {}, found: {}", to_write_to(record), rd_kafka_err2str(report.error))};
}

/// A stop leaves a moment for what is under way, which would otherwise be sent twice.
void Producer::await(std::span<const Report> reports, const std::stop_token& stop) {
  const auto count_missing = [&] { return std::ranges::count(reports, false, &Report::arrived); };
  auto progress = Steady::now();
  for (auto missing = count_missing(); missing > 0;) {
    rd_kafka_flush(client().handle(), 100);
    if (const auto now_missing = count_missing(); now_missing < missing) {
      missing = now_missing;
      progress = Steady::now();
    } else if (Steady::now() - progress > (stop.stop_requested() ? 1s : 10s)) {
      throw client().trouble("a broker to take the records", RD_KAFKA_RESP_ERR__TIMED_OUT);
    }
  }
}

}  // namespace signalbox::kafka
