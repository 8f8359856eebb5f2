#pragma once

#include <signalbox/check.hpp>
#include <signalbox/error.hpp>
#include <signalbox/ids.hpp>
#include <signalbox/kinds.hpp>
#include <signalbox/plan_item.hpp>
#include <signalbox/receipt.hpp>
#include <signalbox/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What commands and queries answer. Each is a copy, and does not change with the engine.

namespace signalbox {

/// One version of a process or case.
struct Definition {
  DefinitionId id{};
  DeploymentId deployment{};
  DefinitionKind kind = DefinitionKind::process;
  std::string key{};
  std::string name{};
  std::uint32_t version = 0;
  std::string version_tag{};
  std::string signal_id{};
  std::string file{};
  bool suspended = false;
  std::size_t instances = 0;  ///< Those that have not ended.
  std::size_t incidents = 0;
};

/// Files that were deployed together.
struct Deployment {
  DeploymentId id{};
  bool unchanged = false;                 ///< These bytes were deployed already, under this id.
  std::vector<Definition> definitions{};  ///< In the order of the files.
  std::vector<std::string> events{};
  std::vector<std::string> channels{};
  std::vector<std::string> skipped{};  ///< Keys of processes that are not executable.
  /// Probable mistakes, shared start messages, and subscriptions that could not follow.
  std::vector<Problem> warnings{};
  TimePoint time{};
  std::vector<std::string> files{};
  std::string name{};
  std::string source{};
};

struct EventDefinition {
  struct Field {
    std::string name{};
    std::string type{};  ///< `string`, `integer`, `long`, `double`, `boolean` or `json`.
    bool correlates = false;
    bool header = false;
  };

  std::string key{};
  std::string name{};
  DeploymentId deployment{};
  std::vector<Field> fields{};
};

struct Channel {
  std::string key{};
  std::string name{};
  DeploymentId deployment{};
  bool inbound = true;
  Variables settings{};  ///< The whole file.
};

/// How much of a version's instances is at one element, suspended ones included.
struct ElementCount {
  std::string element{};
  std::string type{};          ///< Its XML name, such as `userTask`.
  std::size_t executions = 0;  ///< Tokens at it or inside it, or plan items that have not ended.
  std::size_t waits = 0;       ///< Boundary events have waits and no executions.
  std::size_t incidents = 0;
};

/// A run of a process or case.
struct Instance {
  InstanceId id{};
  DefinitionId definition{};
  DefinitionKind kind = DefinitionKind::process;
  std::string definition_key{};
  std::uint32_t version = 0;
  std::string version_tag{};
  std::string business_key{};
  InstanceState state = InstanceState::running;
  InstanceId caller{};  ///< The instance that waits for it, if any.
  TimePoint started{};
  std::optional<TimePoint> ended{};
  bool duplicate = false;  ///< From a start whose request id was used before.
};

/// An active element.
struct Execution {
  ExecutionId id{};
  ExecutionId parent{};  ///< Nothing for the instance itself.
  DefinitionId definition{};
  std::string business_key{};
  std::string element{};
};

/// Something that an instance waits for. `id.instance` is that instance.
struct Wait {
  WaitId id{};
  ExecutionId execution{};
  DefinitionId definition{};
  std::string business_key{};
  WaitKind kind = WaitKind::task;
  std::string element{};
  /// The evaluated message, signal or task name, event key, job topic, called key or signal ID.
  std::string name{};
  std::string correlation_key{};  ///< Of a message.
  Variables correlation{};        ///< Of an event.
  InstanceId callee{};
  TimePoint opened{};
  std::optional<TimePoint> due{};  ///< Of a timer, a task, or a job's next try.
  bool suspended = false;
};

struct Task : Wait {
  std::string assignee{};
  std::vector<std::string> candidate_users{};
  std::vector<std::string> candidate_groups{};
  std::optional<TimePoint> follow_up{};
  std::int32_t priority = 0;
  std::string form_key{};
  std::string description{};
};

/// An element that a failure has stopped, until it is retried.
struct Incident : Wait {
  std::string message{};
};

/// A job, whose topic is its `name`.
struct OpenJob : Wait {
  std::int64_t priority = 0;
  std::uint32_t failures = 0;
  std::optional<std::uint32_t> retries{};  ///< Tries left, if the model or a failure has said.
  std::string last_failure{};
  Variables headers{};
  std::string worker{};  ///< Who locked it last.
  std::optional<TimePoint> locked_until{};
};

struct LockedJob : OpenJob {
  std::string definition_key{};
  std::string version_tag{};
  Variables variables{};
};

/// An instance's stay at an element, under `History::activities`.
struct Activity {
  std::string element{};
  std::string type{};
  TimePoint entered{};
  std::optional<TimePoint> left{};
  bool cancelled = false;
};

/// A manual start subscription.
struct StartSubscription {
  DefinitionId definition{};
  DefinitionKind kind = DefinitionKind::process;
  std::string definition_key{};
  std::string event{};
  Variables correlation{};
  bool follows_latest = true;
};

/// A message or event that is buffered, or is in the log of those that reached nothing.
struct Undelivered {
  WaitKind kind = WaitKind::message;
  std::string name{};
  std::string business_key{};
  std::string correlation_key{};
  InstanceId instance{};
  Variables filters{};    ///< Variable filters, or an event's correlation values.
  Variables variables{};  ///< The payload; the log does not keep it.
  TimePoint received{};
  std::optional<TimePoint> expires{};  ///< Set if it is, or was, buffered.
  std::string reason{};                ///< In the log: why it is there.
};

enum class RunState : std::uint8_t { running, paused, stopped };

/// The most recent run of a signal ID.
struct Run {
  std::string signal_id{};
  std::uint64_t id = 0;
  DefinitionId definition{};
  RunState state = RunState::running;
  std::size_t records = 0;  ///< Those that are running.
  std::size_t queued = 0;
};

/// With neither `variables` nor `failure`, the time ran out, and the record goes on.
struct RecordResult {
  Receipt receipt{};
  std::optional<Variables> variables{};  ///< What its first export gave.
  std::string failure{};  ///< It had an incident, was cancelled, or ended with no export.
};

/// Something that a message, signal or event almost reaches.
struct NearMiss {
  /// The likeliest cause comes first.
  enum class Reason : std::uint8_t {
    suspended,
    other_type,  ///< 17 against "17".
    other_tag,
    similar_name,
    not_waiting,
    already_ended,
    other_key,
    other_value,
    not_started,  ///< A start event that does not apply.
  };

  Reason reason = Reason::not_waiting;
  InstanceId instance{};  ///< Nothing if it is about a definition.
  std::string text{};
};

/// What a message, signal or event would do now.
struct Explanation {
  std::vector<WaitId> reaches{};
  std::vector<DefinitionId> starts{};
  bool buffers = false;
  std::optional<ErrorCode> refusal{};   ///< `no_match` or `ambiguous`, if the call would fail.
  std::vector<NearMiss> near_misses{};  ///< If it reaches no wait.
  std::string text{};                   ///< All of this, for people.
};

/// What moving instances to another version did, or would do.
struct Migration {
  struct Obstacle {
    InstanceId instance{};
    std::string reason{};
  };

  std::vector<InstanceId> moved{};
  std::vector<Obstacle> obstacles{};  ///< These instances stay as they were.
};

/// What `Engine::on_instance_event` tells.
struct InstanceEvent {
  enum class Kind : std::uint8_t { started, completed, cancelled, suspended, resumed, incident };

  Kind kind = Kind::started;
  Instance instance{};
  std::string element{};  ///< Of an incident.
  std::string message{};  ///< Of an incident.
  Variables variables{};  ///< Of an instance that has ended.
};

/// An event that a send-event task gave to an outbound channel.
struct OutboundEvent {
  std::uint64_t id = 0;  ///< The same each time that it is handed over.
  std::string channel{};
  std::string key{};
  Variables payload{};
  std::string body{};  ///< As the channel serializes it.
  Variables headers{};
  std::string last_failure{};  ///< What its channel's transport threw, if the last try failed.
};

}  // namespace signalbox
