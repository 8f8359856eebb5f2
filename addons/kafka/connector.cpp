#include <signalbox/kafka.hpp>

#include "channels/channels.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

namespace signalbox::kafka {
namespace {

/// Made up once, and kept in the store as the name of a source.
std::string identity_of(const Engine& engine) {
  const std::string prefix = "kafka-store:";
  for (const Source& source : engine.execute(FindSources{}).items) {
    if (source.name.starts_with(prefix)) return source.name.substr(prefix.size());
  }
  std::string identity = fmt::format("{:016x}", random_number());
  engine.execute(SkipOffsets{}, {prefix + identity});
  return identity;
}

void check_channel(const Resource& file, const Settings& settings, bool partitioned,
                   CheckReport& report) {
  Variables written;
  try {
    written = channel_settings(file);
  } catch (const Error&) {
    return;  // Deploying it says why, with the line.
  }
  try {
    if (is_kafka_channel(written)) {
      const Translation client = read_channel_file(written, settings, partitioned).client;
      for (const std::string& line : client.warnings) {
        report.warnings.push_back({.file = file.name, .message = line});
      }
    } else if (partitioned && ChannelReader{written}.time_to_live()) {
      throw Error{ErrorCode::invalid_argument,
                  "timeToLive: expected none, since each partition would keep a copy of the event"};
    }
  } catch (const Error& error) {
    report.problems.push_back({.file = file.name, .message = std::string{error.message()}});
  }
}

std::string as_label(std::string_view text) {
  std::string label;
  for (const char one : text) {
    if (one == '\\' || one == '"' || one == '\n') label += '\\';
    label += one == '\n' ? 'n' : one;
  }
  return label;
}

}  // namespace

struct Connector::Parts {
  Parts(Engine& engine, Settings given)
      : settings{std::move(given)}, site{engine, settings}, channels{site} {
    for (const std::string& line : translate(settings).warnings) {
      engine.log(LogLevel::warning, line);
    }
    site.identity = identity_of(engine);
    channels.refresh();
    watcher = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
  }

  void watch(const std::stop_token& stop) {
    Health health{site.engine, "Kafka channels"};
    while (rest(stop, refresh_interval)) {
      try {
        channels.refresh();
        health.set_failure("");
      } catch (const std::exception& trouble) {
        health.set_failure(trouble.what());
      }
    }
  }

  Settings settings;
  Site site;
  Channels channels;
  std::jthread watcher;
};

Connector::Connector(Engine& engine, Settings settings)
    : parts_{std::make_unique<Parts>(engine, std::move(settings))} {}

Connector::~Connector() = default;

std::vector<ChannelStatus> Connector::status() const {
  return parts_->channels.status();
}

CheckReport check(const std::vector<Resource>& files, const Settings& settings, bool partitioned) {
  CheckReport report;
  for (const Resource& file : files) {
    if (boost::iends_with(file.name, ".channel"))
      check_channel(file, settings, partitioned, report);
  }
  return report;
}

void require_sound(const CheckReport& report) {
  std::string lines;
  for (const Problem& problem : report.problems) {
    lines.append(lines.empty() ? "" : "\n").append(to_string(problem));
  }
  if (!lines.empty()) throw Error{ErrorCode::invalid_model, lines};
}

std::string to_metrics(std::span<const ChannelStatus> channels) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view help, auto value_of) {
    text += fmt::format("# HELP signalbox_kafka_{0} {1}\n# TYPE signalbox_kafka_{0} {2}\n", name,
                        help, name.ends_with("_total") ? "counter" : "gauge");
    for (const ChannelStatus& status : channels) {
      text +=
          fmt::format("signalbox_kafka_{}{{channel=\"{}\",partition=\"{}\"}} {}\n", name,
                      as_label(status.channel), status.partition, std::invoke(value_of, status));
    }
  };
  add("records_total", "Records read or delivered.", &ChannelStatus::records);
  add("dead_letters_total", "Dead letters delivered.", &ChannelStatus::dead_letters);
  add("lag", "Records that have yet to take effect.", &ChannelStatus::lag);
  add("failing", "Whether the channel is in trouble.",
      [](const ChannelStatus& status) { return status.failure.empty() ? 0 : 1; });
  return text;
}

}  // namespace signalbox::kafka
