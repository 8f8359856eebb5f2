#include <signalbox/channel.hpp>

#include "model/events/reader.hpp"

#include <signalbox/error.hpp>

namespace signalbox {
namespace {

model::ChannelDefinition sound_channel(const Resource& file) {
  CheckReport report;
  if (auto channel = model::read_channel(file, report)) return *std::move(channel);
  throw Error{ErrorCode::invalid_model, to_string(report.problems.front())};
}

}  // namespace

ChannelReader::ChannelReader(const Variables& settings)
    : channel_{std::make_shared<const model::ChannelDefinition>(
          sound_channel({"the channel", to_json(settings)}))} {}

ChannelReader::Content ChannelReader::read(std::string_view body) const {
  model::DecodedEvent decoded = channel_->decode(body);
  return {std::move(decoded.key), std::move(decoded.payload)};
}

std::optional<Duration> ChannelReader::time_to_live() const {
  return channel_->time_to_live;
}

Variables channel_settings(const Resource& file) {
  return sound_channel(file).settings;
}

}  // namespace signalbox
