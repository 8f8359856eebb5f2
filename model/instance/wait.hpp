#pragma once

#include "model/time/schedule.hpp"

#include <signalbox/ids.hpp>
#include <signalbox/kinds.hpp>
#include <signalbox/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace signalbox::model {

/// A place in `Definition::elements`. The process or case plan itself is 0.
using ElementIndex = std::uint32_t;

struct TaskDetails {
  std::string assignee{};
  std::vector<std::string> candidate_users{};
  std::vector<std::string> candidate_groups{};
  std::optional<TimePoint> due{};
  std::optional<TimePoint> follow_up{};
  std::int32_t priority = 50;
  std::string form_key{};
  std::string description{};
};

struct JobDetails {
  Variables headers{};                   ///< Task headers and injected fields.
  Variables transients{};                ///< Seen by this job, and kept by nothing else.
  std::optional<std::uint32_t> tries{};  ///< The model's; else the topic's.
  std::vector<Duration> pauses{};        ///< Before each retry; the last repeats.
  std::int64_t priority = 0;
  std::uint32_t failures = 0;
  std::string last_failure{};
};

struct SignalDetails {
  bool confined = false;  ///< Only a throw in its own instance reaches it.
};

struct CallDetails {
  InstanceId callee{};
};

struct SendingDetails {
  std::string business_key{};
  Variables variables{};
};

/// Something that an instance waits for.
struct Wait {
  WaitKind kind = WaitKind::task;
  ElementIndex element = 0;
  /// The evaluated message, signal or task name, event key, job topic, called key or signal ID.
  std::string name{};
  /// A message's correlation key, or an event's `correlation_key()`. Empty for none.
  std::string key{};
  /// When a timer fires, or when a failed job may run again.
  std::optional<TimePoint> due{};
  /// An incident keeps the details of the wait that it replaced.
  std::variant<std::monostate, TaskDetails, JobDetails, Schedule, SignalDetails, CallDetails,
               SendingDetails>
      details{};
  /// Of an incident: why.
  std::string failure{};
  /// Free for the language: what to do when this wait ends, or when this incident is retried.
  std::uint32_t purpose = 0;
  TimePoint opened{};
};

}  // namespace signalbox::model
