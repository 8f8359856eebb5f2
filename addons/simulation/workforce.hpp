#pragma once

#include "world.hpp"

#include <deque>

namespace signalbox::simulation {

/// Who does which task, and when. Tasks are served by their case's priority and then first come,
/// first served, and work is never put aside for a more urgent task.
class Workforce {
 public:
  struct Team {
    struct Idle {
      TimePoint since{};
      std::uint32_t seat = 0;
    };

    const Crew* crew = nullptr;
    Series busy;
    std::deque<Idle> idle{};  ///< The longest first.
    std::map<std::uint32_t, Label> names{};
    bool expects_shift = false;
    std::uint64_t tasks = 0;
    Duration worked{};
  };

  explicit Workforce(World& world);

  /// The task can be done from now on. The agenda will say when it is finished.
  void request(WaitId id, Pending& task);
  /// Finds performers or queues for what has been requested. Tasks that came at once go in a random
  /// order, so that the order of the model's file favours none.
  void dispatch();
  /// Books what the task has waited and taken until now. It stays its performer's.
  void account(Pending& task, TimePoint now);
  /// The performer of a task that has been accounted for is free for the next.
  void release(std::size_t crew, std::uint32_t seat);
  void begin_shift(std::size_t crew);
  const Label* name_of(const Pending& task);

  [[nodiscard]] const std::vector<Team>& teams() const { return teams_; }
  /// By role, for those whose tasks have had to wait.
  [[nodiscard]] const std::map<std::size_t, Series>& queue_lengths() const { return lengths_; }

 private:
  struct Ticket {
    std::int64_t priority = 0;
    std::uint64_t turn = 0;
    std::uint64_t stamp = 0;
    WaitId wait{};

    friend auto operator<=>(const Ticket&, const Ticket&) = default;
  };
  using Queue = std::priority_queue<Ticket, std::vector<Ticket>, std::greater<>>;

  bool can_take_work(std::size_t crew);
  void place(WaitId id, Pending& task);
  void assign(WaitId id, Pending& task, std::size_t performer);
  void serve(std::size_t crew);

  World& world_;
  Chance order_;
  std::vector<std::pair<WaitId, std::uint64_t>> requested_;  ///< With their stamps.
  std::vector<Team> teams_;
  std::vector<Queue> queues_;  ///< By role.
  std::map<std::size_t, Series> lengths_;
  std::uint64_t turns_ = 0;
};

}  // namespace signalbox::simulation
