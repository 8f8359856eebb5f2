#pragma once

#include <signalbox/check.hpp>
#include <signalbox/value.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace signalbox {

namespace model {
struct ChannelDefinition;
}

/// Reads bodies as an inbound channel does, for a transport that makes other commands than events
/// of them. It is safe to call from any thread.
class ChannelReader {
 public:
  struct Content {
    std::string name{};  ///< What `channelEventKeyDetection` found.
    Variables fields{};
  };

  /// `settings` is the JSON of a `.channel` file. Throws `invalid_model`.
  explicit ChannelReader(const Variables& settings);

  /// Throws `invalid_argument` for a malformed body, or one with no name.
  [[nodiscard]] Content read(std::string_view body) const;
  [[nodiscard]] std::optional<Duration> time_to_live() const;

 private:
  std::shared_ptr<const model::ChannelDefinition> channel_;
};

/// The JSON of a `.channel` file, in any encoding that deploys. Throws `invalid_model`.
Variables channel_settings(const Resource& file);

}  // namespace signalbox
