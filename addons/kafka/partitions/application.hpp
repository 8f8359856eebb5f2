#pragma once

#include "partitions/post.hpp"

#include <atomic>
#include <list>
#include <optional>
#include <thread>

namespace signalbox::kafka {

/// All that runs in one process of a partitioned application.
class Application {
 public:
  Application(const Options& options, Settings settings, Share share);
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() { close(); }

  Host host;
  Ownership ownership;
  Exchange exchange;
  DeploymentLog deployments;

  /// Throws `invalid_state` once it has halted or is closing, and `overloaded` while another
  /// process may have taken its partitions.
  void check_running() const;
  [[nodiscard]] bool is_running() const {
    return !closing_ && host.halted().empty() && ownership.holds();
  }
  /// One of the host's partitions, or of all, each in its turn.
  std::uint32_t next_own();
  std::uint32_t next_of_all() { return turn_++ % host.share.count; }

  /// Stores a call as a letter to all partitions. Those that are silent get it later.
  void broadcast(Call call, Callback<Answers> done);
  /// The same through the deployments topic.
  void tell_all_in_order(Call call, Callback<Answers> done);
  /// Checks its channels, and settles what each process's own options would otherwise decide.
  void prepare(Deploy& deploy) const;

  [[nodiscard]] std::vector<ChannelStatus> status() const;

 private:
  struct Member {
    explicit Member(Site given) : site{std::move(given)} {}

    Site site;
    Channels channels{site};
    std::optional<Post> post{};
  };

  void start();
  void keep(const std::stop_token& stop);
  void trim_letters(const std::stop_token& stop);
  void refresh();
  void request_stop();
  void close();

  bool keeps_start_subscriptions_;
  std::atomic<std::uint32_t> own_turn_ = 0;
  std::atomic<std::uint32_t> turn_ = 0;
  std::atomic<bool> closing_ = false;
  std::list<Member> members_;
  std::jthread keeper_;
  std::jthread trimmer_;
};

}  // namespace signalbox::kafka
