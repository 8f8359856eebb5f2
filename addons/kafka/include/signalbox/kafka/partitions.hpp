#pragma once

#include <signalbox/engine.hpp>
#include <signalbox/kafka.hpp>

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

// An application on several machines; docs/kafka-partitions.md is the manual.

namespace signalbox::kafka {

class Application;

/// What one process runs of a partitioned application.
struct Share {
  /// The application's topics begin with it.
  std::string application = "signalbox";
  /// Of the whole application, for good. With 0, its topics say; a new one has just `partitions`.
  std::uint32_t count = 0;
  std::vector<std::uint32_t> partitions{};  ///< Those to run here, from 0.
  /// Accepts a store that may lack acknowledged work, in place of one that is lost: a backup, an
  /// empty folder, or a copy of a store that was not released. Set it for that one start only.
  bool take_over = false;
  /// Hears, once and on a thread of the add-on, why the partitions have stopped by themselves.
  std::function<void(const std::string& why)> on_halt{};
};

/// Runs some partitions of an application, each an engine with its Kafka channels, and takes
/// commands for the whole application. It is safe to call from any thread.
class Partitions {
 public:
  /// Each store is the folder `partition-N` in `engine.store`. Returns when the partitions are
  /// claimed and have every deployment. Throws `invalid_state` if another process runs one, a store
  /// may be stale, the count has changed, or no broker answers; `invalid_argument` for a share or
  /// property that is refused; and what an `Engine` throws.
  Partitions(const Options& engine, Settings kafka, Share share);
  Partitions(const Partitions&) = delete;
  Partitions& operator=(const Partitions&) = delete;
  /// Releases the partitions, after which their stores can be moved. Not from a callback.
  ~Partitions();

  /// As an engine's, with two more refusals: `overloaded` if a partition that the command needs is
  /// not running or no broker confirms that this process owns its own, and `storage` if either
  /// came about meanwhile, so that the outcome is unknown. The callback must not block, and a
  /// refusal may run it on the caller's thread.
  template <class Command>
  void execute_async(Command command, Callback<typename Command::Result> done) const;

  /// The same, but it waits and throws `Error`. Not from a callback.
  template <class Command>
  typename Command::Result execute(Command command) const {
    using Answer = Result<typename Command::Result>;
    std::promise<Answer> promise;
    std::future<Answer> answer = promise.get_future();
    execute_async(std::move(command), [promise = std::move(promise)](Answer given) mutable {
      promise.set_value(std::move(given));
    });
    return answer.get().value();
  }

  /// This process's engines, for handlers, listeners and transports. Commands go to `execute`:
  /// an engine neither routes them nor knows whether another process has taken its place.
  [[nodiscard]] std::vector<Engine*> engines() const;
  /// Those engines together. `stopped` also says if no broker confirms their owner, which can pass.
  [[nodiscard]] Metrics metrics() const;
  [[nodiscard]] std::vector<ChannelStatus> status() const;

 private:
  std::unique_ptr<Application> application_;
};

}  // namespace signalbox::kafka
