#pragma once

#include "actors/books/timers.hpp"
#include "actors/runtime/workers.hpp"

#include <signalbox/job.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

namespace signalbox::actors {

/// One try at a job, shared between the router and the thread that works on it.
struct Attempt {
  WaitId job{};
  std::uint32_t failures = 0;
  std::shared_ptr<const JobHandler> handler{};
  std::stop_source stop{};
  std::atomic<TimePoint> began = never;  ///< When its handler was called.
  std::atomic<bool> finished = false;    ///< Its outcome has been submitted.
  std::atomic<bool> withdrawn = false;   ///< The engine no longer counts on it.
};

/// The jobs of running instances, by topic: waiting for their next try, ready, or handed out.
class Jobs {
 public:
  struct Timeout {
    WaitId job{};
    std::uint32_t failures = 0;
    Duration after{};
  };

  /// Stop tokens fire on `callbacks`, since that runs users' code.
  explicit Jobs(Workers& callbacks) : callbacks_{callbacks} {}

  void apply(const JobChange& change);
  void serve(const std::string& topic, JobHandler handler, TopicOptions options);
  /// Hands out nothing more, and asks the handlers that run to stop.
  void stop();

  [[nodiscard]] TopicOptions options(std::string_view topic) const;
  /// The distant past if a job can be handed out now.
  [[nodiscard]] TimePoint next() const;
  /// Makes jobs ready whose pause is over, and returns up to `limit` whose try has timed out.
  std::vector<Timeout> take_due(TimePoint now, std::size_t limit);
  /// Ready jobs whose topic has a handler with room: the most urgent first, then the oldest.
  std::vector<std::shared_ptr<Attempt>> hand_out(TimePoint now, std::size_t limit);

 private:
  using Rank = std::pair<std::int64_t, WaitId>;

  struct Topic {
    std::shared_ptr<const JobHandler> handler{};
    TopicOptions options{};
    std::set<Rank> ready{};
    std::size_t in_flight = 0;

    [[nodiscard]] bool can_hand_out() const {
      return !ready.empty() && in_flight < options.max_in_flight;
    }
  };
  using Topics = std::map<std::string, Topic, std::less<>>;

  struct Entry {
    Topics::iterator topic{};
    std::int64_t rank = 0;
    std::uint32_t failures = 0;
    TimePoint deadline = never;  ///< The end of its pause, or of its try.
    std::shared_ptr<Attempt> attempt{};
  };

  void remove(WaitId job);
  void set_deadline(WaitId job, Entry& entry, TimePoint deadline);
  void withdraw(const std::shared_ptr<Attempt>& attempt);

  Workers& callbacks_;
  Topics topics_;
  std::vector<Topic*> served_;
  boost::unordered_flat_map<WaitId, Entry> entries_;
  Deadlines<WaitId> deadlines_;
  bool stopped_ = false;
};

}  // namespace signalbox::actors
