#pragma once

#include "channels/channels.hpp"
#include "partitions/deployment_log.hpp"

#include <memory>

namespace signalbox::kafka {

/// Carries the letters of one partition to the others and back, each to take effect once: what its
/// models throw, records that it read for others, and broadcasts. A letter waits in the sender's
/// store, and the receiver's store remembers up to which id it has had that sender's letters.
class Post {
 public:
  Post(Host& host, const Site& site, const Channels& channels, Exchange& exchange,
       DeploymentLog& deployments);

  void retry_if_stalled();
  /// The destructor does this too, and waits.
  void request_stop();
  [[nodiscard]] ChannelStatus status() const;

 private:
  const Site& site_;
  std::shared_ptr<Health> reading_;
  std::shared_ptr<Health> writing_;
  std::shared_ptr<Health> dead_;
  std::unique_ptr<Outlet> outlet_;
  std::unique_ptr<Outlet> dead_letters_;
  std::unique_ptr<Feed> feed_;
};

}  // namespace signalbox::kafka
