#pragma once

#include "actors/books/timers.hpp"
#include "actors/routing/errand.hpp"
#include "model/instance/trigger.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace signalbox::actors {

/// Where errands wait for the world: for a job of a topic, or for the result of a record. They
/// have left their lanes, and hold up nothing.
class Lobby {
 public:
  using Subject = std::variant<std::string, InstanceId>;

  /// An errand's interest in some subjects, for as long as this lives.
  class Ticket {
   public:
    /// Throws `overloaded` if the lobby is full, and `invalid_state` if it is closed.
    Ticket(Lobby& lobby, Errand& errand, std::vector<Subject> subjects, TimePoint deadline);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    /// Pauses unless there has been news since the last time, or the ticket has expired. The
    /// errand's outbox must be empty.
    Errand::Pause wait();

    bool expired = false;
    std::optional<model::Trigger> result;

   private:
    friend class Lobby;

    /// Once this has run, the destructor undoes whatever the public one gets done.
    Ticket(Lobby& lobby, Errand& errand, TimePoint deadline)
        : lobby_{lobby}, errand_{errand}, deadline_{deadline}, number_{++lobby.issued_} {}

    Lobby& lobby_;
    Errand& errand_;
    std::vector<Subject> subjects_;
    TimePoint deadline_;
    std::uint64_t number_;
    bool has_news_ = false;
    std::unique_ptr<Errand> seated_;
  };

  explicit Lobby(std::size_t seats) : seats_{seats} {}
  Lobby(const Lobby&) = delete;
  Lobby& operator=(const Lobby&) = delete;
  ~Lobby() = default;

  /// Keeps an errand that has paused in `Ticket::wait`.
  void seat(std::unique_ptr<Errand> errand);
  void announce(const Subject& subject, std::optional<model::Trigger> result = {});
  /// Expires every ticket, and issues no more.
  void close();
  /// Expires the tickets of blocking calls, and says whether any errand can now go on.
  bool expire_blocking();

  [[nodiscard]] bool empty() const { return tickets_.empty(); }
  [[nodiscard]] TimePoint next() const {
    return called_.empty() ? deadlines_.next() : TimePoint::min();
  }
  /// The errands that can go on.
  std::vector<std::unique_ptr<Errand>> take_due(TimePoint now);

 private:
  void call(Ticket& ticket);
  void expire(Ticket& ticket);

  std::size_t seats_;
  std::map<std::uint64_t, Ticket*> tickets_;
  std::map<const Errand*, Ticket*> by_errand_;
  std::set<std::pair<Subject, std::uint64_t>> interests_;
  Deadlines<std::uint64_t> deadlines_;
  std::vector<std::unique_ptr<Errand>> called_;
  std::uint64_t issued_ = 0;
  bool closed_ = false;
};

}  // namespace signalbox::actors
