#include "actors/books/jobs.hpp"

#include <algorithm>

namespace signalbox::actors {

void Jobs::apply(const JobChange& change) {
  if (const auto known = entries_.find(change.job); known != entries_.end()) {
    const Entry& entry = known->second;
    const bool same_try = entry.failures == change.failures && entry.topic->first == change.topic;
    if (change.open && same_try) return;
    remove(change.job);
  }
  if (!change.open) return;
  Entry& entry = entries_[change.job];
  // The complement sorts the highest priority first, and cannot overflow.
  entry = {topics_.try_emplace(change.topic).first, ~change.priority, change.failures};
  if (change.due) {
    set_deadline(change.job, entry, *change.due);
  } else {
    entry.topic->second.ready.emplace(entry.rank, change.job);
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
      topic.ready.emplace(entry.rank, *job);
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
      entry.attempt = std::make_shared<Attempt>(job, entry.failures, topic->handler);
      ++topic->in_flight;
      set_deadline(job, entry, later(now, topic->options.timeout));
      attempts.push_back(entry.attempt);
    }
  }
  return attempts;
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
  entries_.erase(job);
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
