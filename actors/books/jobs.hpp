#pragma once

#include "actors/books/deadlines.hpp"
#include "actors/instances/announcer.hpp"
#include "actors/routing/journal.hpp"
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
  using Rank = std::pair<std::int64_t, WaitId>;

  struct Ready {
    Rank rank{};
    std::uint32_t failures = 0;
    DefinitionId definition{};

    [[nodiscard]] WaitId job() const { return rank.second; }
    friend auto operator<=>(const Ready&, const Ready&) = default;
  };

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
  /// The locks, expired or not, of the jobs that no one has unlocked, failed or taken since.
  [[nodiscard]] const Locks& locks() const { return locks_; }
  /// Calls `visit(Ready)` for the topic's ready jobs past `after`, in order, until it says false.
  template <class Visit>
  void for_each_ready(std::string_view topic, const std::optional<Rank>& after, Visit visit) const {
    const auto found = topics_.find(topic);
    if (found == topics_.end()) return;
    const std::set<Rank>& ready = found->second.ready;
    for (auto rank = after ? ready.upper_bound(*after) : ready.begin(); rank != ready.end();
         ++rank) {
      const Entry& entry = entries_.at(rank->second);
      if (!visit(Ready{*rank, entry.failures, entry.definition})) return;
    }
  }
  [[nodiscard]] bool is_ready(WaitId job) const;
  [[nodiscard]] bool is_open(WaitId job) const { return entries_.contains(job); }
  /// Whether it is open, in a running instance, and no handler has it.
  [[nodiscard]] bool can_lock(WaitId job) const;
  void lock(WaitId job, Lock lock);
  void unlock(WaitId job);

 private:
  struct Topic {
    std::shared_ptr<const JobHandler> handler{};
    TopicOptions options{};
    std::set<Rank> ready{};
    std::size_t open = 0;  ///< Its jobs, in any state.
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
