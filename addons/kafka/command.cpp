// Kafka's part of `signalbox serve`.

#include <signalbox/kafka/partitions.hpp>

#include <serve.hpp>
#include <subcommand.hpp>

#include <unistd.h>

#include <csignal>

namespace signalbox::cli {
namespace {

constexpr auto examples = R"(Examples with Kafka:
  signalbox serve --store pay.store --kafka 127.0.0.1:9092 pay.bpmn pay.event pay.channel
  signalbox serve --store pay.store --kafka one:9093,two:9093 --kafka-properties client.properties
  signalbox serve --store stores --kafka 127.0.0.1:9092 --partition-count 6 --partitions 0-3
)";

struct KafkaCall {
  std::string brokers;
  std::string properties_file;
  std::string placeholders_file;
  std::string partitions;
  kafka::Share share;
};

kafka::Properties properties_in(const std::string& file) {
  return file.empty() ? kafka::Properties{}
                      : kafka::read_properties({file, load_resource(file).bytes});
}

/// An engine that refuses to deploy a Kafka channel which could not run.
struct CheckedEngine {
  Engine& engine;
  const kafka::Settings& settings;

  void check(const Deploy& deploy) const {
    if (settings.brokers.empty() && settings.properties.empty()) return;
    kafka::require_sound(kafka::check(deploy.resources, settings));
  }

  template <class Command>
  void execute_async(Command command, Callback<typename Command::Result> done) const {
    if constexpr (std::is_same_v<Command, Deploy>) {
      try {
        check(command);
      } catch (const Error& refusal) {
        return done(refusal);
      }
    }
    engine.execute_async(std::move(command), std::move(done));
  }

  [[nodiscard]] Metrics metrics() const { return engine.metrics(); }
};

void serve_channels(Serving serving, const kafka::Settings& settings) {
  Engine engine{serving.engine};
  const CheckedEngine checked{engine, settings};
  const Deploy deploy = serving.deployment();
  checked.check(deploy);
  Serving::deploy_if_changed(engine, deploy);
  const kafka::Connector connector{engine, settings};
  serving.server.more_metrics = [&] { return kafka::to_metrics(connector.status()); };
  serving.serve(checked);
}

void serve_partitions(Serving serving, const kafka::Settings& settings, kafka::Share share) {
  std::atomic<bool> halted = false;
  share.on_halt = [&](const std::string& /*why*/) {
    halted = true;
    ::kill(::getpid(), SIGTERM);
  };
  const Deploy deploy = serving.deployment();
  const kafka::Partitions partitions{serving.engine, settings, std::move(share)};
  Serving::deploy_if_changed(partitions, deploy);
  serving.server.more_metrics = [&] { return kafka::to_metrics(partitions.status()); };
  serving.serve(partitions);
  if (halted) throw std::runtime_error{partitions.metrics().stopped};
}

void serve(const KafkaCall& call, const Serving& serving) {
  const kafka::Settings settings{call.brokers, properties_in(call.properties_file),
                                 properties_in(call.placeholders_file)};
  if (call.partitions.empty()) return serve_channels(serving, settings);
  kafka::Share share = call.share;
  for (const std::int32_t partition : kafka::read_partitions(call.partitions)) {
    share.partitions.push_back(static_cast<std::uint32_t>(partition));
  }
  serve_partitions(serving, settings, std::move(share));
}

ServeHost::Run define_kafka(CLI::App& command) {
  const auto call = std::make_shared<KafkaCall>();
  const std::string group = "Kafka";
  command.add_option("--kafka", call->brokers, "Brokers, as HOST:PORT,HOST:PORT")->group(group);
  command
      .add_option("--kafka-properties", call->properties_file,
                  "A client.properties file, for TLS and SASL")
      ->check(CLI::ExistingFile)
      ->group(group);
  command
      .add_option("--placeholders", call->placeholders_file,
                  "A properties file with the ${values} of channel files")
      ->check(CLI::ExistingFile)
      ->group(group);
  auto* partitions = command.add_option("--partitions", call->partitions,
                                        "Run these, such as 0-3, each in STORE/partition-N");
  partitions->check([](const std::string& list) { return list.empty() ? "expected a list" : ""; })
      ->group(group);
  for (auto* option :
       {command
            .add_option("--partition-count", call->share.count,
                        "Of the whole application; needed when it is new")
            ->check(CLI::Range(1, 4096)),
        command.add_option("--application", call->share.application, "Begins its topics' names")
            ->capture_default_str(),
        command.add_flag(
            "--take-over", call->share.take_over,
            "For one start: run a store that may lack work, in place of one that is lost")}) {
    option->needs(partitions)->group(group);
  }
  // A callback's text comes before the command's own footer, and so straight after these options.
  command.footer([] { return std::string{examples}; });
  return [call](const Serving& serving) { serve(*call, serving); };
}

const ServeHost kafka_host{define_kafka};

}  // namespace
}  // namespace signalbox::cli
