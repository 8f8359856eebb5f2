#pragma once

#include "actors/books/timers.hpp"
#include "actors/routing/lobby.hpp"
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

/// The jobs of running instances, by topic: waiting for their next try, ready, handed out to a
/// handler, or locked by a worker.
class Jobs {
 public:
  struct Timeout {
    WaitId job{};
    std::uint32_t failures = 0;
    Duration after{};
  };

  /// Stop tokens fire on `callbacks`, since that runs users' code.
  Jobs(Workers& callbacks, Journal& journal, Lobby& lobby)
      : callbacks_{callbacks}, journal_{journal}, lobby_{lobby} {}

  using Lock = persistence::JobLockRecord;
  using Locks = std::map<WaitId, Lock>;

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

  /// Once the jobs are known.
  void restore_locks(persistence::Reader& reader);
  /// The last lock on each job that has had one, expired or not.
  [[nodiscard]] const Locks& locks() const { return locks_; }
  /// Calls `visit(WaitId, DefinitionId)` for the topic's ready jobs, in order, until it says false.
  template <class Visit>
  void for_each_ready(std::string_view topic, Visit visit) const {
    const auto found = topics_.find(topic);
    if (found == topics_.end()) return;
    for (const auto& [rank, job] : found->second.ready) {
      if (!visit(job, entries_.at(job).definition)) return;
    }
  }
  /// Keeps a ready job from others while its instance is looked at.
  void reserve(WaitId job);
  /// Ends that, and says whether the job is still as it was.
  bool release(WaitId job);
  [[nodiscard]] bool is_open(WaitId job) const { return entries_.contains(job); }
  /// Whether it is open, in a running instance, and neither reserved nor with a handler.
  [[nodiscard]] bool can_lock(WaitId job) const;
  void lock(WaitId job, Lock lock);
  void unlock(WaitId job);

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
    DefinitionId definition{};
    bool reserved = false;
    TimePoint deadline = never;  ///< The end of its pause, its try or its lock.
    std::shared_ptr<Attempt> attempt{};
  };

  void remove(WaitId job);
  void make_ready(WaitId job, Entry& entry);
  void hold(WaitId job, Lock lock);
  bool drop_lock(WaitId job);
  void set_deadline(WaitId job, Entry& entry, TimePoint deadline);
  void withdraw(const std::shared_ptr<Attempt>& attempt);

  Workers& callbacks_;
  Journal& journal_;
  Lobby& lobby_;
  Locks locks_;
  Topics topics_;
  std::vector<Topic*> served_;
  boost::unordered_flat_map<WaitId, Entry> entries_;
  Deadlines<WaitId> deadlines_;
  bool stopped_ = false;
};

}  // namespace signalbox::actors
