#pragma once

#include "json_text.hpp"
#include "outline.hpp"
#include "week.hpp"

#include <signalbox/simulation/parameters.hpp>

#include <map>
#include <string>
#include <vector>

namespace signalbox::simulation {

constexpr std::size_t nobody = std::numeric_limits<std::size_t>::max();

/// All that the parameters say about one element id.
struct Role {
  std::string element{};
  std::string name{};
  std::size_t index = 0;
  const Work* work = nullptr;
  std::vector<std::size_t> crews{};  ///< For each performer: a place in `Plan::crews`, or `nobody`.
  std::vector<const Fork*> forks{};  ///< Versions may differ in the flows that they have.
  const EventDelay* delay = nullptr;
  std::vector<const Attribute*> sets{};
  std::vector<const JobFailure*> failures{};
  std::vector<std::size_t> sends_when_reached{};  ///< Places in `Parameters::streams`.
  std::vector<std::size_t> sends_when_left{};
};

struct Crew {
  const Staff* staff = nullptr;
  std::string name{};
  std::string pool{};
  Week hours{};
  std::vector<std::size_t> roles{};  ///< The tasks that it can do.
};

/// Parameters that have been checked against the models, with their references resolved. All
/// replications share one.
struct Plan {
  /// Throws `invalid_argument` with the place of the first fault.
  Plan(const std::vector<Resource>& files, const Parameters& parameters);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const Parameters& given;
  Spot file{given.source};
  Bundle bundle;
  std::vector<Bundle> later_bundles;   ///< For each entry of the timeline.
  std::vector<const Outline*> models;  ///< Of all the bundles.
  const Outline* main = nullptr;
  std::vector<std::string> start_before;  ///< For a process that has only events to start it.
  bool starts_by_stream = false;
  bool has_start_timers = false;

  TimePoint start;
  Duration offset{};  ///< Of local time from UTC.
  Week arrival_hours;
  Duration foresight{};  ///< How long before its case a message can come.

  std::vector<Crew> crews;
  std::vector<Role> roles;
  std::map<std::string, std::size_t, std::less<>> role_of;
  std::map<std::string, const Rule*, std::less<>> branch_rules;
  std::vector<std::string> stream_ids;
  std::vector<std::vector<std::size_t>> followers;  ///< For each stream.
  std::vector<std::size_t> sends_on_arrival;
  std::vector<std::string> columns;  ///< The attributes, in the order of the log.
  std::vector<std::string> notes;
};

/// Replaces each `${name}` with the text of `look_up(name)`. One that is all of the text keeps its
/// type.
template <class LookUp>
Value fill_in(std::string_view text, LookUp look_up) {
  std::string filled;
  for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) break;
    Value value = look_up(text.substr(open + 2, close - open - 2));
    if (filled.empty() && open == 0 && close + 1 == text.size()) return value;
    filled.append(text.substr(0, open)).append(to_text(value));
    text.remove_prefix(close + 1);
  }
  return Value(filled.append(text));
}

}  // namespace signalbox::simulation
