#include "driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <thread>
#include <utility>

namespace signalbox::bench {

void Driver::repeat(std::size_t times, Operation operation) {
  operation_ = std::move(operation);
  run(static_cast<std::int64_t>(times), std::nullopt);
}

double Driver::rate(Seconds time, const Operation& operation) {
  operation_ = operation;
  timed(std::min(time / 4, Seconds{1}));
  return timed(time);
}

double Driver::timed(Seconds time) {
  const auto began = std::chrono::steady_clock::now();
  run(std::numeric_limits<std::int64_t>::max(), time);
  return static_cast<double>(finished_) / Seconds{std::chrono::steady_clock::now() - began}.count();
}

void Driver::run(std::int64_t times, std::optional<Seconds> time) {
  turns_ = times;
  finished_ = 0;
  active_ = clients_;
  std::vector<std::jthread> threads;
  for (std::size_t client = 0; client < clients_; ++client) {
    if (blocking_) {
      threads.emplace_back([this] { serve(); });
    } else if (take_turn()) {
      operation_();
    } else {
      retire();
    }
  }

  std::unique_lock lock{mutex_};
  const auto all_retired = [this] { return active_ == 0; };
  // One turn is left over, so that even the shortest run does something.
  if (time && !retired_.wait_for(lock, *time, all_retired)) turns_ = 1;
  retired_.wait(lock, all_retired);
  if (failure_) std::rethrow_exception(failure_);
}

void Driver::serve() {
  try {
    while (take_turn()) operation_();
    retire();
  } catch (...) {
    fail();
  }
}

void Driver::finished() {
  finished_.fetch_add(1, std::memory_order_relaxed);
  if (blocking_) return;
  if (take_turn()) {
    operation_();
  } else {
    retire();
  }
}

void Driver::fail() {
  turns_ = 0;
  if (const std::scoped_lock lock{mutex_}; !failure_) failure_ = std::current_exception();
  retire();
}

void Driver::retire() {
  const std::scoped_lock lock{mutex_};
  if (--active_ == 0) retired_.notify_one();
}

std::int64_t Population::draw() {
  // An odd multiplier and a shifted exclusive-or each map 31 bits one to one.
  const std::uint32_t mixed = (++drawn_ * 0x9E3779B1U) & 0x7FFFFFFFU;
  return mixed ^ (mixed >> 15U);
}

void Population::add(Member member) {
  const std::scoped_lock lock{mutex_};
  members_.push_back(member);
}

Member Population::replace(Member newcomer) {
  const std::scoped_lock lock{mutex_};
  return std::exchange(target(), newcomer);
}

Member Population::pick() {
  const std::scoped_lock lock{mutex_};
  return target();
}

void Population::aim(bool random_target) {
  const std::scoped_lock lock{mutex_};
  random_target_ = random_target;
  std::ranges::sort(members_, {}, &Member::instance);
  oldest_ = 0;
}

Member& Population::target() {
  return members_[(random_target_ ? random_() : oldest_++) % members_.size()];
}

void verify(std::string_view what, std::size_t expected, std::size_t found) {
  if (found == expected) return;
  throw std::runtime_error{fmt::format("expected {} {}, found {}", expected, what, found)};
}

}  // namespace signalbox::bench
