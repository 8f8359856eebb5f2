#include "channels/channels.hpp"

#include "channels/publisher.hpp"

#include <fmt/core.h>

namespace signalbox::kafka {

Channels::Running Channels::start(const Channel& channel) const {
  const std::string subject = fmt::format("channel '{}'", channel.key);
  Running running{channel.settings, std::make_shared<Health>(site_.engine, subject),
                  std::make_shared<Health>(site_.engine, subject)};
  ChannelFile file;
  try {
    file = read_channel_file(channel.settings, site_.settings, site_.partitioned);
  } catch (const Error& error) {
    running.reading->set_failure(std::string{error.message()});
    return running;
  }
  for (const std::string& line : file.client.warnings)
    running.reading->log(LogLevel::warning, line);
  if (!file.inbound) {
    running.outlet = publish_events(site_, file, running.writing);
    return running;
  }
  running.outlet = publish_dead_letters(site_, file, running.writing);
  running.intake = std::make_shared<Intake>(site_, file, channel.settings, running.reading);
  running.feed = std::make_unique<Feed>(Feed::Plan{site_, file.key, file.inbound->selection,
                                                   file.client, running.intake, running.reading});
  return running;
}

void Channels::refresh() {
  std::map<std::string, Channel> deployed;
  for (Channel& channel : site_.engine.execute(FindChannels{.with_secrets = true}).items) {
    if (is_kafka_channel(channel.settings)) deployed[channel.key] = channel;
  }
  for (auto& [key, running] : running_) {
    const auto current = deployed.find(key);
    if (current == deployed.end() || current->second.settings != running.file) {
      running.feed.reset();
      running.outlet.reset();
    } else if (running.outlet) {
      running.outlet->retry_if_stalled();
    }
  }
  for (const auto& [key, channel] : deployed) {
    const auto old = running_.find(key);
    if (old != running_.end() && old->second.file == channel.settings) continue;
    Running fresh = start(channel);
    const std::scoped_lock lock{mutex_};
    running_[key] = std::move(fresh);
  }
  const std::scoped_lock lock{mutex_};
  std::erase_if(running_, [&](const auto& entry) { return !deployed.contains(entry.first); });
}

void Channels::request_stop() {
  for (auto& [key, running] : running_) {
    if (running.feed) running.feed->request_stop();
    if (running.outlet) running.outlet->request_stop();
  }
}

std::vector<ChannelStatus> Channels::status() const {
  const std::scoped_lock lock{mutex_};
  std::vector<ChannelStatus> all;
  for (const auto& [key, running] : running_) {
    const Health& reading = *running.reading;
    const Health& writing = *running.writing;
    const std::string failure = reading.failure();
    all.push_back({key, site_.index, reading.records + writing.records, writing.dead_letters,
                   reading.lag, failure.empty() ? writing.failure() : failure});
  }
  return all;
}

std::shared_ptr<Intake> Channels::intake(const std::string& channel) const {
  const std::scoped_lock lock{mutex_};
  const auto found = running_.find(channel);
  return found == running_.end() ? nullptr : found->second.intake;
}

}  // namespace signalbox::kafka
