#include "actors/books/jobs.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

persistence::Key key_of(WaitId job) {
  return {job.instance.value, job.number.value};
}

}  // namespace

void Jobs::apply(const JobChange& change) {
  if (const auto known = entries_.find(change.job); known != entries_.end()) {
    Entry& entry = known->second;
    const bool same_try = entry.failures == change.failures && entry.topic->first == change.topic;
    if (change.open && same_try) {
      const bool migrated = std::exchange(entry.definition, change.definition) != change.definition;
      if (migrated) lobby_.announce(change.topic);
      return;
    }
    remove(change.job);
  }
  if (!change.open) return;
  Entry& entry = entries_[change.job];
  // The complement sorts the highest priority first, and cannot overflow.
  entry = {topics_.try_emplace(change.topic).first, ~change.priority, change.failures,
           change.definition};
  ++entry.topic->second.open;
  if (change.due) {
    set_deadline(change.job, entry, *change.due);
  } else {
    make_ready(change.job, entry);
  }
}

void Jobs::serve(const std::string& topic, JobHandler handler, TopicOptions options) {
  if (stopped_) return;
  Topic& served = topics_[topic];
  if (!served.handler) served_.push_back(&served);
  served.handler = std::make_shared<const JobHandler>(std::move(handler));
  served.options = options;
}

void Jobs::stop() {
  stopped_ = true;
  served_.clear();
  for (const auto& [job, entry] : entries_) {
    if (entry.attempt) withdraw(entry.attempt);
  }
}

TopicOptions Jobs::options(std::string_view topic) const {
  const auto found = topics_.find(topic);
  return found == topics_.end() ? TopicOptions{} : found->second.options;
}

TimePoint Jobs::next() const {
  if (stopped_) return never;
  return std::ranges::any_of(served_, &Topic::can_hand_out) ? TimePoint::min() : deadlines_.next();
}

std::vector<Jobs::Timeout> Jobs::take_due(TimePoint now, std::size_t limit) {
  std::vector<Timeout> timeouts;
  for (std::size_t taken = 0; taken < limit && !stopped_; ++taken) {
    const auto job = deadlines_.take_due(now);
    if (!job) break;
    Entry& entry = entries_.at(*job);
    Topic& topic = entry.topic->second;
    entry.deadline = never;
    if (!entry.attempt) {
      make_ready(*job, entry);
      continue;
    }
    // The time that a try waits for a thread does not count against it.
    const TimePoint end = later(std::min(entry.attempt->began.load(), now), topic.options.timeout);
    if (end > now) {
      set_deadline(*job, entry, end);
    } else {
      withdraw(entry.attempt);
      timeouts.push_back({*job, entry.failures, topic.options.timeout});
    }
  }
  return timeouts;
}

std::vector<std::shared_ptr<Attempt>> Jobs::hand_out(TimePoint now, std::size_t limit) {
  std::vector<std::shared_ptr<Attempt>> attempts;
  for (Topic* topic : served_) {
    for (std::size_t count = 0; count < limit && topic->can_hand_out(); ++count) {
      const WaitId job = topic->ready.extract(topic->ready.begin()).value().second;
      Entry& entry = entries_.at(job);
      drop_lock(job);
      entry.attempt = std::make_shared<Attempt>(job, entry.failures, topic->handler);
      ++topic->in_flight;
      set_deadline(job, entry, later(now, topic->options.timeout));
      attempts.push_back(entry.attempt);
    }
  }
  return attempts;
}

void Jobs::restore_locks(persistence::Reader& reader) {
  persistence::for_each<Lock>(reader, [this](persistence::Key key, Lock lock) {
    const WaitId job{InstanceId{key.first}, WaitNumber{key.second}};
    if (can_lock(job)) hold(job, std::move(lock));
  });
}

bool Jobs::is_ready(WaitId job) const {
  const auto found = entries_.find(job);
  return found != entries_.end() &&
         found->second.topic->second.ready.contains({found->second.rank, job});
}

bool Jobs::can_lock(WaitId job) const {
  const auto found = entries_.find(job);
  return found != entries_.end() && !found->second.attempt;
}

void Jobs::lock(WaitId job, Lock lock) {
  journal_.put(key_of(job), lock);
  hold(job, std::move(lock));
}

void Jobs::unlock(WaitId job) {
  if (!drop_lock(job)) return;
  Entry& entry = entries_.at(job);
  deadlines_.remove(std::exchange(entry.deadline, never), job);
  make_ready(job, entry);
}

void Jobs::remove(WaitId job) {
  const Entry& entry = entries_.at(job);
  Topic& topic = entry.topic->second;
  deadlines_.remove(entry.deadline, job);
  topic.ready.erase({entry.rank, job});
  if (entry.attempt) {
    --topic.in_flight;
    withdraw(entry.attempt);
  }
  drop_lock(job);
  // A model may compute a new topic for each instance.
  if (--topic.open == 0 && !topic.handler) topics_.erase(entry.topic);
  entries_.erase(job);
}

void Jobs::make_ready(WaitId job, Entry& entry) {
  entry.topic->second.ready.emplace(entry.rank, job);
  if (!lobby_.empty()) lobby_.announce(entry.topic->first);
}

void Jobs::hold(WaitId job, Lock lock) {
  Entry& entry = entries_.at(job);
  entry.topic->second.ready.erase({entry.rank, job});
  deadlines_.remove(entry.deadline, job);
  set_deadline(job, entry, lock.until);
  locks_[job] = std::move(lock);
}

bool Jobs::drop_lock(WaitId job) {
  if (locks_.erase(job) == 0) return false;
  journal_.erase<Lock>(key_of(job));
  return true;
}

void Jobs::set_deadline(WaitId job, Entry& entry, TimePoint deadline) {
  entry.deadline = deadline;
  deadlines_.add(deadline, job);
}

void Jobs::withdraw(const std::shared_ptr<Attempt>& attempt) {
  if (attempt->withdrawn.exchange(true) || attempt->finished) return;
  callbacks_.post([stop = attempt->stop]() mutable { stop.request_stop(); });
}

}  // namespace signalbox::actors
