#pragma once

#include "partitions/ownership.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace signalbox::kafka {

/// A command as bytes, and who waits for its result.
struct Call {
  static constexpr std::string_view kind = "call";

  std::string command{};
  std::string arguments{};
  std::uint32_t caller = 0;
  std::uint64_t number = 0;

  /// All that its answer needs.
  [[nodiscard]] Call address() const { return {{}, {}, caller, number}; }
};

inline Error closed() {
  return {ErrorCode::invalid_state, "the partitions are closed"};
}

/// Runs a call on one of the host's partitions, and gives its result as bytes.
void perform(Host& host, std::uint32_t partition, const Call& call, const Origin& origin,
             Callback<std::string> done);

/// What the partitions made of a call that none refused.
struct Answers {
  std::vector<std::string> results{};
  std::vector<std::uint32_t> silent{};  ///< Those that were not running, or stopped meanwhile.
};

/// Carries calls to partitions and answers back, at most once each, through the calls topic. Its
/// callbacks must not throw.
class Exchange {
 public:
  /// Before the host claims its partitions, so that no call to them is passed over.
  Exchange(Host& host, const Ownership& ownership);
  /// Lets the last answers out. The engines must be closed by now.
  ~Exchange();
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  void start();
  /// Takes no more calls, and ends those that wait.
  void stop();

  /// Refuses at once if one of the partitions is not running. `longer` adds to the time-out.
  void ask(std::span<const std::uint32_t> partitions, Call call, Duration longer,
           Callback<Answers> done);
  /// Numbers a call that reaches all partitions in another way, and awaits those that run. `sent`
  /// must follow. False if `done` has been refused instead.
  bool await_all(Call& call, Callback<Answers> done);
  void sent(const Call& call, const Result<Done>& outcome);
  void answer(std::uint32_t from, const Call& call, const Result<std::string>& result);

  /// Runs `task` on the exchange's thread in a quarter of a second or less, or on stopping.
  void soon(std::function<void()> task);

 private:
  struct Packet;
  struct Pending {
    Callback<Answers> done;
    Steady::time_point deadline{};
    /// With the term of each that only Kafka reaches.
    std::map<std::uint32_t, std::optional<std::int64_t>> awaited{};
    bool sending = false;
    Answers answers{};
    std::optional<Error> refusal{};
  };

  bool open(Call& call, Pending pending);
  template <class Change>
  void update(std::uint64_t number, Change change);
  void post(std::uint32_t partition, const Packet& packet);
  void receive(const Record& record);
  void sweep(bool stopping);

  Host& host_;
  const Ownership& ownership_;
  Consumer consumer_;
  Client producer_;
  std::mutex mutex_;
  bool stopped_ = false;
  std::uint64_t last_number_;
  std::map<std::uint64_t, Pending> pending_;
  std::vector<std::function<void()>> tasks_;
  std::jthread thread_;
};

}  // namespace signalbox::kafka
