#pragma once

#include "cases.hpp"
#include "post.hpp"
#include "workforce.hpp"

#include <signalbox/steering.hpp>

namespace signalbox::simulation {

/// Whether the world's time is within the failure's outage.
bool is_in_force(const JobFailure& failure, const World& world);

/// The simulation's ear inside the engine's steps. It chooses flows, keeps the statistics, and puts
/// on the agenda what will end each wait.
class Observer final : public Steering {
 public:
  Observer(World& world, Cases& cases, Workforce& workforce, Post& post)
      : world_{world}, cases_{cases}, workforce_{workforce}, post_{post} {}

  CasePointer cause;  ///< An instance that starts now belongs to this case, if to any.
  WaitId triggered;   ///< The wait that is being ended with no message.
  bool arrivals_over = false;
  bool set_instant_timer = false;  ///< One that was due when it was set may not have fired yet.
  std::int64_t expected = 0;       ///< Waits of counted cases that the agenda or a queue will end.
  std::uint64_t steps = 0;         ///< Grows when a counted case moves.
  std::vector<InstanceId> looping;
  std::vector<InstanceId> idle_cases;  ///< Instances of CMMN cases that may have run out of work.

  /// Stands for all listeners. Their jobs take no time, never fail and are in no figure or log.
  Slot listeners;

  /// Draws the variables that the element sets.
  Variables attributes_of(Slot& slot, Case& owner);
  void set_expected(WaitId id, Pending& wait, bool is_expected);

  void choose(const Place& fork, std::span<Branch> branches) override;
  bool holds(const Place& task) override;
  TimePoint reschedule(const Place& timer, TimePoint due) override;
  Variables supply(const Place& place, const Waiting& wait) override;
  void started(const Place& root, const Origin& origin) override;
  void occurred(const Place& place, const Waiting& wait, const Variables& variables,
                const Variables& local) override;
  void took(const Place& from, std::size_t branch, std::string_view flow) override;
  void left(const Place& place, bool completed) override;
  void closed(const Place& place, const Waiting& wait) override;
  void opened(const Place& place, const Waiting& wait) override;
  void changed(const Place& place, const Waiting& wait) override;
  void threw(const Place& root, WaitKind kind, std::string_view name) override;
  void ended(const Place& root, InstanceState outcome) override;

 private:
  Member& member_at(const Place& place);
  Slot& slot_at(const Place& place, Version& version);
  Slot& slot_at(const Place& place) { return slot_at(place, *member_at(place).version); }
  Slot& slot_of_wait(const Place& place) {
    return place.type == "listener" ? listeners : slot_at(place);
  }
  CasePointer case_for(const Origin& origin);
  void count_visit(const Place& place, Member& member, const Slot& slot);
  void note_loop(InstanceId id, Member& member, const Slot& slot);
  void track(const Place& place, const Waiting& wait, TimePoint opened);
  /// When the agenda or a queue is to end the wait, this sees to it and returns true.
  bool arrange_end(const Waiting& wait, Pending& pending);
  void occupy(InstanceId id, int change);
  [[nodiscard]] bool ends_by_itself(WaitKind kind) const;

  World& world_;
  Cases& cases_;
  Workforce& workforce_;
  Post& post_;
  std::uint64_t stamps_ = 0;
};

}  // namespace signalbox::simulation
