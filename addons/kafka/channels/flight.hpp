#pragma once

#include "client/record.hpp"

#include <signalbox/executor.hpp>

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace signalbox::kafka {

class Flight;

/// A record in flight, which is kept in case it becomes a dead letter.
struct Seat {
  Flight& flight;
  std::size_t weight;
  Origin origin;  ///< What its command must carry.
  Record record;
  std::shared_ptr<void> parent{};  ///< Let go of when it is done.
  std::shared_ptr<void> taker{};   ///< Kept alive for its callbacks.
};

struct Leave {
  void operator()(Seat* seat) const;
};

/// Dropping it says that its record is done with.
using Ticket = std::unique_ptr<Seat, Leave>;

/// The records that a reader has given to the engine and that are not durable yet.
class Flight {
 public:
  explicit Flight(std::size_t limit) : limit_{limit} {}
  Flight(const Flight&) = delete;
  Flight& operator=(const Flight&) = delete;
  ~Flight() { land(); }

  /// A record counts once more for each 16 KiB of it.
  Ticket board(Origin origin, Record record = {}) {
    const std::size_t weight = 1 + (record.body ? record.body->size() >> 14U : 0);
    Ticket ticket{new Seat{*this, weight, std::move(origin), std::move(record)}};
    const std::scoped_lock lock{mutex_};
    load_ += weight;
    return ticket;
  }

  /// This is the back-pressure: while it waits, nothing more is taken from the consumer. False if
  /// there is a failure.
  bool await_room() { return await(limit_, limit_ / 2); }
  void land() { await(1, 0); }

  /// Says that a record has neither taken effect nor become a dead letter, and must be read again.
  void fail(std::string why) {
    const std::scoped_lock lock{mutex_};
    failure_ = std::move(why);
  }

  [[nodiscard]] std::optional<std::string> failure() {
    const std::scoped_lock lock{mutex_};
    return failure_;
  }

 private:
  friend Leave;

  bool await(std::size_t from, std::size_t down_to) {
    freeing_.clear();
    std::unique_lock lock{mutex_};
    if (load_ >= from) {
      awaited_ = down_to;
      lighter_.wait(lock, [&] { return load_ <= down_to; });
      awaited_.reset();
    }
    freeing_.swap(left_);
    return !failure_;
  }

  std::size_t limit_;
  /// The reader frees the seats, since allocators are slow to free what another thread allocated.
  std::vector<std::unique_ptr<Seat>> freeing_;
  std::mutex mutex_;
  std::condition_variable lighter_;
  std::size_t load_ = 0;
  std::optional<std::size_t> awaited_;
  std::vector<std::unique_ptr<Seat>> left_;
  std::optional<std::string> failure_;
};

inline void Leave::operator()(Seat* seat) const {
  if (seat->parent) seat->parent.reset();
  Flight& flight = seat->flight;
  const std::scoped_lock lock{flight.mutex_};
  flight.load_ -= seat->weight;
  flight.left_.emplace_back(seat);
  if (flight.load_ <= flight.awaited_) flight.lighter_.notify_one();
}

/// Runs a command with the ticket's origin. Unless it takes effect, or has before, `refused` gets
/// the ticket back with the error.
template <class Command, class Refused>
void submit(const Executor& engine, Command command, Ticket ticket, Refused refused) {
  const Origin& origin = ticket->origin;
  engine.execute_async(
      std::move(command),
      [ticket = std::move(ticket),
       refused = std::move(refused)](const Result<typename Command::Result>& result) mutable {
        Ticket done = std::move(ticket);
        if (result || result.error().code() == ErrorCode::duplicate) return;
        refused(std::move(done), result.error());
      },
      origin);
}

/// The same for a command that nothing can stand in for.
template <class Command>
void submit(const Executor& engine, Command command, Ticket ticket) {
  submit(engine, std::move(command), std::move(ticket),
         [](const Ticket& failed, const Error& error) { failed->flight.fail(error.what()); });
}

}  // namespace signalbox::kafka
