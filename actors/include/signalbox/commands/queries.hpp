#pragma once

#include <signalbox/views.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

// Queries answer in the order of ids, oldest first unless asked. An empty string or id filters
// nothing: check one that comes from outside, or use a builder, which does.

namespace signalbox {

struct Paging {
  std::size_t first = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  bool count_only = false;
};

template <class Item>
struct Page {
  std::vector<Item> items{};  ///< Empty if only the count was asked for.
  std::size_t count = 0;      ///< How many are on this page.
};

/// Which instances a query looks in.
struct InstanceFilter {
  InstanceId instance{};
  std::string business_key{};
  std::optional<DefinitionKind> kind{};
  std::string definition_key{};
  DefinitionId definition{};
  std::string version_tag{};
  Variables variables_equal{};
  std::optional<bool> suspended{};
  InstanceId after{};  ///< Only instances that come after this one in the answer's order.
  bool newest_first = false;
};

struct WaitFilter {
  /// Unset: all but `child` and `sending`, which wait for the engine and not for the world.
  std::optional<WaitKind> kind{};
  std::string name{};
  std::string element{};
  WaitNumber number{};
};

struct FindInstances {
  using Result = Page<Instance>;
  enum class Among : std::uint8_t { unfinished, ended, all };

  InstanceFilter in{};
  Among among = Among::unfinished;  ///< Ended instances come from history.
  Paging paging{};
};

struct FindExecutions {
  using Result = Page<Execution>;
  InstanceFilter in{};
  std::string element{};
  std::optional<WaitFilter> waiting{};
  Paging paging{};
};

struct FindWaits {
  using Result = Page<Wait>;
  InstanceFilter in{};
  WaitFilter wait{};
  Paging paging{};
};

struct FindTasks {
  using Result = Page<Task>;
  InstanceFilter in{};
  WaitFilter wait{};
  std::optional<std::string> assignee{};  ///< The empty string finds unassigned tasks.
  /// These two find only unassigned tasks.
  std::string candidate_user{};
  std::string candidate_group{};
  std::optional<TimePoint> due_before{};
  std::optional<TimePoint> due_after{};
  std::optional<std::int32_t> min_priority{};
  Paging paging{};
};

struct FindIncidents {
  using Result = Page<Incident>;
  InstanceFilter in{};
  WaitFilter wait{};
  Paging paging{};
};

struct FindPlanItems {
  using Result = Page<PlanItem>;
  InstanceFilter in{};
  std::string element{};
  std::optional<PlanItemState> state{};
  bool actionable = false;  ///< Only those that a user can do something to.
  Paging paging{};
};

/// The path of an instance. It is recorded only under `History::activities`.
struct FindActivities {
  using Result = Page<Activity>;
  InstanceId instance{};
  Paging paging{};
};

struct FindDefinitions {
  using Result = Page<Definition>;
  DefinitionId definition{};
  std::optional<DefinitionKind> kind{};
  std::string key{};
  std::string version_tag{};
  bool latest = false;  ///< Of each key, only the newest that passes the other filters.
  Paging paging{};
};

struct FindDeployments {
  using Result = Page<Deployment>;
  DeploymentId deployment{};
  Paging paging{};
};

/// Of each key, the one that applies: the latest deployed.
struct FindEventDefinitions {
  using Result = Page<EventDefinition>;
  std::string key{};
  Paging paging{};
};

/// Of each key, the one that applies.
struct FindChannels {
  using Result = Page<Channel>;
  std::string key{};
  Paging paging{};
  bool with_secrets = false;  ///< Otherwise passwords and keys are blanked out.
};

/// Where the instances of a version stand: its elements that have any, in the model's order. The
/// cost does not depend on how many instances there are.
struct CountElements {
  using Result = Page<ElementCount>;
  DefinitionId definition{};
  Paging paging{};
};

struct FindStartSubscriptions {
  using Result = Page<StartSubscription>;
  DefinitionId definition{};
  std::string definition_key{};
  Variables correlation{};  ///< Exactly these values.
  Paging paging{};
};

/// Buffered messages and events, or the log of the last 1,000 that were unmatched or expired.
struct FindUndelivered {
  using Result = Page<Undelivered>;
  bool buffered = true;
  std::string name{};
  std::string business_key{};
  Paging paging{};
};

/// Events that the transport of an outbound channel has not taken yet.
struct FindOutboundEvents {
  using Result = Page<OutboundEvent>;
  std::string channel{};
  Paging paging{};
};

struct FindRuns {
  using Result = Page<Run>;
  std::string signal_id{};
  Paging paging{};
};

}  // namespace signalbox
