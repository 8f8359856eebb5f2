// Kafka's part of `signalbox serve`.

#include <signalbox/kafka/partitions.hpp>

#include <serve.hpp>
#include <subcommand.hpp>

#include <unistd.h>
#include <boost/algorithm/string/trim.hpp>

#include <csignal>
#include <sstream>

namespace signalbox::cli {
namespace {

struct KafkaCall {
  std::string brokers;
  std::string properties_file;
  std::string placeholders_file;
  std::string partitions;
  kafka::Share share;
};

/// Java's escapes are JSON's, but a backslash before any other character is dropped. Nothing if the
/// text is malformed, for the parser's own message would quote what may be a password.
std::optional<std::string> unescaped(std::string_view text) try {
  std::string json;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    const std::string one(1, text[escaped ? ++at : at]);
    const std::string quoted = to_json(Value(one));
    const bool is_code = escaped && one.find_first_of("fnrtu") == 0;
    json += is_code ? '\\' + one : quoted.substr(1, quoted.size() - 2);
  }
  return to_text(parse_json('"' + json + '"'));
} catch (const Error&) {
  return std::nullopt;
}

/// A name ends at white space too.
bool add_entry(const std::string& entry, kafka::Properties& properties) {
  const auto split = entry.find_first_of("=: \t");
  if (split == std::string::npos || entry.find('\0') != std::string::npos) return false;
  std::string rest = boost::trim_copy(entry.substr(split));
  if (rest.find_first_of("=:") == 0) rest = boost::trim_copy(rest.substr(1));
  const auto value = unescaped(rest);
  if (value) properties[entry.substr(0, split)] = *value;
  return value.has_value();
}

/// A Java properties file in UTF-8, such as Kafka's own tools take.
kafka::Properties read_properties(const std::string& file) {
  kafka::Properties properties;
  if (file.empty()) return properties;
  const std::string bytes = load_resource(file).bytes;
  std::istringstream lines{bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0)};
  std::string entry;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    boost::trim(line);
    if (entry.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    entry += line;
    if ((entry.size() - entry.find_last_not_of('\\')) % 2 == 0) {
      entry.pop_back();
      continue;
    }
    if (!add_entry(entry, properties)) {
      throw std::runtime_error{file + ':' + std::to_string(number) +
                               ": expected name=value in UTF-8"};
    }
    entry.clear();
  }
  if (!entry.empty()) throw std::runtime_error{file + ": expected a line after the last backslash"};
  return properties;
}

Deploy deployment_of(const Serving& serving) {
  Deploy deploy;
  for (const auto& file : serving.models) deploy.resources.push_back(load_resource(file));
  return deploy;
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
  if (const Deploy deploy = deployment_of(serving); !deploy.resources.empty()) {
    checked.check(deploy);
    engine.execute(deploy);
  }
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
  const Deploy deploy = deployment_of(serving);
  const kafka::Partitions partitions{serving.engine, settings, std::move(share)};
  if (!deploy.resources.empty()) partitions.execute(deploy);
  serving.server.more_metrics = [&] { return kafka::to_metrics(partitions.status()); };
  serving.serve(partitions);
  if (halted) throw std::runtime_error{partitions.metrics().stopped};
}

void serve(const KafkaCall& call, const Serving& serving) {
  const kafka::Settings settings{call.brokers, read_properties(call.properties_file),
                                 read_properties(call.placeholders_file)};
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
        command.add_flag("--take-over", call->share.take_over,
                         "Accept a stale or empty store in place of one that is lost")}) {
    option->needs(partitions)->group(group);
  }
  return [call](const Serving& serving) { serve(*call, serving); };
}

const ServeHost kafka_host{define_kafka};

}  // namespace
}  // namespace signalbox::cli
