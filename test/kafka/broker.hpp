#pragma once

#include "channels/site.hpp"
#include "client/client.hpp"

#include <signalbox/temporary_folder.hpp>

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <set>

// The other side of the topics, on the broker that scripts/kafka runs for these tests.

namespace signalbox::kafka::test {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

inline const fs::path source = SIGNALBOX_SOURCE;
inline const fs::path broker_folder = SIGNALBOX_KAFKA_FOLDER;

inline std::string address(int listener = 0) {
  return fmt::format("127.0.0.1:{}", SIGNALBOX_KAFKA_PORT + listener);
}

/// A broker gives no word when something has not happened yet, so these tests must look again.
inline bool eventually(const std::function<bool()>& holds) {
  for (const auto deadline = Steady::now() + 90s; Steady::now() < deadline; rest({}, 20ms)) {
    if (holds()) return true;
  }
  return false;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no refusal";
}

inline void run_broker_script(std::string_view verb) {
  const std::string command =
      fmt::format("SIGNALBOX_KAFKA_PORT={} SIGNALBOX_KAFKA_FOLDER='{}' '{}/scripts/kafka' {}",
                  SIGNALBOX_KAFKA_PORT, broker_folder.string(), source.string(), verb);
  BOOST_REQUIRE(std::system(command.c_str()) == 0);
}

inline void signal_broker(int number) {
  ::kill(std::stoi(load_resource(broker_folder / "pid").bytes), number);
}

/// As a failing disk would, changes a byte in the broker's log of a topic's partition 0: the first
/// where `text` stands, or with none one near the end.
inline void damage(const std::string& topic, std::string_view text) {
  const fs::path log = broker_folder / "data" / (topic + "-0") / "00000000000000000000.log";
  std::string bytes = load_resource(log).bytes;
  const std::size_t at = text.empty() ? bytes.size() - 6 : bytes.find(text);
  std::fstream{log}.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(~bytes.at(at)));
}

inline void damage_last_batch(const std::string& topic) {
  damage(topic, {});
}

inline std::string header_of(const Record& record, std::string_view name) {
  const auto found = std::ranges::find(record.headers, name, &Header::name);
  return found == record.headers.end() ? "absent" : found->value.value_or("null");
}

inline Resource model(const fs::path& file) {
  return load_resource(source / file);
}

inline Resource inbound(const std::string& key, std::string_view members,
                        std::string_view name = "note") {
  return {key + ".channel", fmt::format(R"({{"key": "{}", "channelType": "inbound", "type": "kafka",
                          "channelEventKeyDetection": {{"fixedValue": "{}"}}, {}}})",
                                        key, name, members)};
}

inline Resource outbound(std::string_view members) {
  return {
      "out.channel",
      fmt::format(R"({{"key": "out", "channelType": "outbound", "type": "kafka", {}}})", members)};
}

/// Each event `note` on the inbound channel starts an instance, which sends it on to `out`.
inline Deploy echo(
    std::string_view in = R"("topics": ["${in}"], "groupId": "${in}")",
    std::string_view out = R"("topic": "${out}", "recordKey": {"eventField": "who"})") {
  return {{model("test/kafka/models/notes.bpmn"), model("test/kafka/models/note.event"),
           inbound("in", in), outbound(out)}};
}

/// Topics and a folder that no other test has.
struct Topics {
  TemporaryFolder folder{fs::temp_directory_path()};
  std::string name = fmt::format("t{:x}", random_number());
  std::string in = name + "-in";
  std::string out = name + "-out";
  Settings settings{.brokers = address(), .placeholders = {{"in", in}, {"out", out}}};
  Properties direct{{"bootstrap.servers", address()}, {"reconnect.backoff.max.ms", "200"}};
  Producer producer{direct};

  void create(const std::string& topic, int partitions = 1, Properties config = {}) {
    producer.disconnect();
    Consumer watcher{direct, name};
    watcher.create({topic, partitions, 1, std::move(config)});
    BOOST_REQUIRE(eventually([&] {
      try {
        return watcher.partition_count(topic) == partitions &&
               watcher.extent({topic, partitions - 1}).high == 0;
      } catch (const Trouble&) {
        return false;
      }
    }));
  }

  Event administer(const std::function<void(rd_kafka_t*, rd_kafka_queue_t*)>& request) {
    const Queue answers{rd_kafka_queue_new(producer.client().handle())};
    request(producer.client().handle(), answers.get());
    Event answer{rd_kafka_queue_poll(answers.get(), -1)};
    BOOST_REQUIRE(!rd_kafka_event_error(answer.get()));
    return answer;
  }

  std::string retention_of(const std::string& topic) {
    const Event answer = administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
      auto* subject = rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str());
      rd_kafka_DescribeConfigs(client, &subject, 1, nullptr, answers);
      rd_kafka_ConfigResource_destroy(subject);
    });
    std::size_t count = 0;
    const auto* described = *rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
    const auto** list = rd_kafka_ConfigResource_configs(described, &count);
    for (const auto* entry : std::span{list, count}) {
      if (rd_kafka_ConfigEntry_name(entry) != std::string_view{"retention.ms"}) continue;
      return rd_kafka_ConfigEntry_value(entry);
    }
    return "absent";
  }

  void make_again(const std::string& topic) {
    administer([&](rd_kafka_t* client, rd_kafka_queue_t* answers) {
      rd_kafka_DeleteTopic_t* doomed = rd_kafka_DeleteTopic_new(topic.c_str());
      rd_kafka_DeleteTopics(client, &doomed, 1, nullptr, answers);
      rd_kafka_DeleteTopic_destroy(doomed);
    });
    create(topic);
  }

  [[nodiscard]] Record note(int number, const std::string& who = "ann") const {
    return {{in}, who, fmt::format(R"({{"who": "{}", "n": {}}})", who, number)};
  }

  void send(const std::vector<Record>& records) {
    BOOST_REQUIRE(std::ranges::none_of(producer.send(records, {}), &Report::error));
  }

  /// Reads from the start, until `enough` says so of a record.
  void read_until(const std::string& topic, const std::function<bool(Record&)>& enough) const {
    Consumer consumer{direct, name};
    int count = 0;
    BOOST_REQUIRE(eventually([&] { return (count = consumer.partition_count(topic)) > 0; }));
    Offsets starts;
    for (int partition = 0; partition < count; ++partition) starts[{topic, partition}] = 0;
    consumer.assign(starts);
    for (auto deadline = Steady::now() + 90s; Steady::now() < deadline;) {
      Consumer::Fetched fetched = consumer.next(100ms);
      if (fetched.kind == Consumer::Fetched::Kind::record && enough(fetched.record)) return;
    }
    BOOST_FAIL("expected more records in " + topic);
  }

  /// The first so many records, as a receiver that drops repeats has them.
  [[nodiscard]] std::vector<Record> read(const std::string& topic, std::size_t count) const {
    std::vector<Record> records;
    std::set<std::string> ids;
    read_until(topic, [&](Record& record) {
      const std::string id = header_of(record, "signalbox-id");
      if (id == "absent" || ids.insert(id).second) records.push_back(std::move(record));
      return records.size() == count;
    });
    return records;
  }
};

inline std::int64_t number_in(const Record& record) {
  return parse_json(record.body.value()).at("n").as_int64();
}

inline std::size_t instances_of(const auto& application, const std::string& key) {
  return application
      .execute(FindInstances{.in = {.definition_key = key},
                             .among = FindInstances::Among::all,
                             .paging = {.count_only = true}})
      .count;
}

inline std::size_t tasks_at(const auto& application, const std::string& element) {
  return application.execute(FindTasks{.wait = {.element = element}}).count;
}

}  // namespace signalbox::kafka::test
