#pragma once

#include "partitions/exchange.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace signalbox::kafka {

/// The one order of deployments, start subscriptions and whatever else every partition must hold
/// alike. Each applies them one at a time, so each gives them the same ids.
class DeploymentLog {
 public:
  DeploymentLog(Host& host, Exchange& exchange);

  /// Applies all that the log holds by now. Throws `Trouble` if a store does not fit it.
  void catch_up();
  /// Applies the next entry, if one comes. `deployed` runs before anyone learns of a deployment.
  void follow(std::chrono::milliseconds patience, const std::function<void()>& deployed);

  /// Never blocks. The exchange hears how it went.
  void append(Call call);
  void stop() { writer_ = {}; }

  /// How much of the log may have shaped what the host's partitions do.
  [[nodiscard]] std::uint64_t begun() const { return begun_; }
  /// Waits until they have applied this much. False on a stop.
  bool await(std::uint64_t position, const std::stop_token& stop);

 private:
  void apply(const Record& record, const std::function<void()>& deployed);
  void write(const std::stop_token& stop);

  Host& host_;
  Exchange& exchange_;
  Consumer consumer_;
  std::string source_;
  std::atomic<std::uint64_t> begun_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t applied_ = 0;
  std::vector<Call> unwritten_;
  bool closed_ = false;
  std::jthread writer_;
};

}  // namespace signalbox::kafka
