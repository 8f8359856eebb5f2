#pragma once

#include "world.hpp"

#include <signalbox/executor.hpp>

namespace signalbox::simulation {

/// The cases of a replication, from their arrival to their end or to where they are stuck.
class Cases {
 public:
  explicit Cases(World& world);

  /// With its attributes drawn.
  CasePointer make(TimePoint arrival);
  /// From now on the run waits for it, if it counts.
  void admit(Case& arrived);
  /// Ends the case if nothing is left of it, or if nothing can start it any more.
  void close_if_over(Case& one);
  /// Notes where the instance waits, and why.
  void note_stuck(InstanceId id, const Member& member, const Executor& engine);
  /// Ends all that are left, as stuck or, after an interruption, as unfinished.
  void close_the_rest(bool interrupted, const Executor& engine);
  void set_route(const std::map<std::string, double>& shares);

  [[nodiscard]] std::uint64_t open() const { return open_; }
  [[nodiscard]] std::uint64_t finished() const { return finished_; }
  /// All but the resources, streams and timeline.
  void report(Summary& summary) const;
  [[nodiscard]] const Histogram& cycle_times() const { return cycle_times_; }
  [[nodiscard]] const Series& under_way() const { return under_way_; }
  [[nodiscard]] TimePoint first_arrival() const {
    return first_arrival_.value_or(world_.plan.start);
  }

 private:
  void close(Case& one, Estimate CaseCounts::* outcome);
  void note(const Version& version, std::string_view element, std::string_view cause,
            std::string why);

  World& world_;
  Chance attributes_;
  Chance routing_;
  std::vector<std::string> tags_;
  std::vector<double> shares_;
  std::uint64_t made_ = 0;
  std::uint64_t open_ = 0;
  std::uint64_t finished_ = 0;
  std::optional<TimePoint> first_arrival_;
  CaseCounts counts_;
  Histogram cycle_times_;
  Mean waiting_, working_, cost_;
  Series under_way_;
  std::map<std::string, Stuck> stuck_;
};

}  // namespace signalbox::simulation
