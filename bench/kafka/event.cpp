// Usage: signalbox-bench-kafka HOST:PORT [EVENTS [IN-FLIGHT]]
// The `event` workload from a topic: first from a backlog, and then while this program also
// produces it. An event counts once it is durable. Compare `signalbox-bench event`.

#include "client/client.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <fmt/core.h>

#include <latch>
#include <random>
#include <thread>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int customers = 10'000;

void subscribe(Engine& engine) {
  const std::filesystem::path models = SIGNALBOX_MODELS;
  engine.deploy({models / "customer-change.event", models / "on-change.bpmn"});
  std::latch subscribed{customers};
  for (int customer = 0; customer < customers; ++customer) {
    engine.execute_async(Subscribe{.definition_key = "onChange",
                                   .correlation = {{"customerId", fmt::format("C-{}", customer)}}},
                         [&](const Result<std::size_t>&) { subscribed.count_down(); });
  }
  subscribed.wait();
}

void produce(Client& producer, const std::string& topic, std::uint64_t count) {
  std::minstd_rand chance{1};
  for (std::uint64_t sent = 0; sent < count; ++sent) {
    const std::string customer = fmt::format("C-{}", chance() % customers);
    const Record record{
        {topic},
        customer,
        fmt::format(R"({{"customerId":"{}","changeType":"addressChange","sourceType":"CRM",)"
                    R"("data":"Hauptstr. 12"}})",
                    customer)};
    while (producer.produce(record) == RD_KAFKA_RESP_ERR__QUEUE_FULL) producer.poll(10ms);
    if (sent % 4096 == 0) producer.poll();
  }
  if (const auto code = rd_kafka_flush(producer.handle(), 60'000)) {
    throw producer.trouble("to fill the topic", code);
  }
}

/// Waits until so many records have taken effect and are on the disk.
void await(const Engine& engine, std::uint64_t count) {
  for (const auto deadline = Steady::now() + 5min; Steady::now() < deadline; rest({}, 5ms)) {
    std::uint64_t finished = 0;
    for (const Source& source : engine.execute(FindSources{}).items) {
      if (source.name.starts_with("kafka:")) finished += source.watermark;
    }
    if (finished >= count) return;
  }
  throw Trouble{"expected every event to take effect, found some missing"};
}

void measure(const Settings& settings, std::uint64_t count) {
  const TemporaryFolder folder{"."};
  const std::string topic = folder.path().filename();
  Engine engine{{.store = folder.path() / "store", .history = History::none}};
  subscribe(engine);
  engine.deploy_text("crm.channel",
                     fmt::format(R"({{"key": "{0}", "channelType": "inbound", "type": "kafka",
      "topics": ["{0}"], "channelEventKeyDetection": {{"fixedValue": "customerChange"}}}})",
                                 topic));
  Client producer{RD_KAFKA_PRODUCER,
                  for_producing({{"bootstrap.servers", settings.brokers}}, 1min)};
  producer.create({topic, 4, -1, {{"retention.ms", "600000"}}});
  produce(producer, topic, count);

  const auto report = [&](std::string_view name, auto work) {
    const auto began = Steady::now();
    work();
    const std::chrono::duration<double> time = Steady::now() - began;
    fmt::print("{:<8} {:>9.0f} events a second\n", name, static_cast<double>(count) / time.count());
  };
  std::optional<Connector> connector;
  report("backlog", [&] {
    connector.emplace(engine, settings);
    await(engine, count);
  });
  report("live", [&] {
    produce(producer, topic, count);
    await(engine, 2 * count);
  });
  engine.wait_idle();
  if (const auto ended = engine.metrics().population.ended; ended != 2 * count) {
    throw Trouble{fmt::format("expected {} instances to have run, found {}", 2 * count, ended)};
  }
}

}  // namespace
}  // namespace signalbox::kafka

int main(int argc, char** argv) {
  try {
    if (argc < 2 || argc > 4)
      throw std::invalid_argument{"expected HOST:PORT [EVENTS [IN-FLIGHT]]"};
    signalbox::kafka::Settings settings{argv[1]};
    if (argc == 4) settings.properties["max.poll.records"] = argv[3];
    signalbox::kafka::measure(settings, argc >= 3 ? std::stoull(argv[2]) : 2'000'000);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "signalbox-bench-kafka: {}\n", error.what());
    return 1;
  }
}
