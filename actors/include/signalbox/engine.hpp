#pragma once

#include <signalbox/builders/correlation.hpp>
#include <signalbox/builders/queries.hpp>
#include <signalbox/builders/versions.hpp>
#include <signalbox/job.hpp>
#include <signalbox/operations.hpp>
#include <signalbox/options.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

namespace actors {
class Machine;
}

/// A durable BPMN and CMMN engine on one store. It is safe to call from any thread.
///
/// A blocking call returns when the command and its consequences are on disk, or throws `Error`.
/// One that would deadlock throws `invalid_state`: any from a callback or from a host actor on the
/// engine's scheduler, and `wait_idle`, `advance` and `close` from a handler.
///
/// Each `create_` function returns a builder: see <signalbox/builders/builder.hpp>. The short
/// forms, such as `complete_task` and `cancel`, are in <signalbox/operations.hpp>.
class Engine : public Operations {
 public:
  /// Opens or creates the store, and finishes what a crash left undone. Throws `storage`, or
  /// `invalid_argument` for an option.
  explicit Engine(Options options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Deploys BPMN, CMMN, `.event` and `.channel` files together. It changes nothing if they are
  /// the latest deployment of their keys. Throws `not_found` for a file that cannot be read, and
  /// `invalid_model` with all their problems.
  Deployment deploy(const std::vector<std::filesystem::path>& files);
  void deploy_async(const std::vector<std::filesystem::path>& files, Callback<Deployment> done);
  /// Also changes nothing if they are an older deployment, so a service can name each of its live
  /// versions at each start. To go back to an older one, use `deploy`.
  Deployment deploy_once(const std::vector<std::filesystem::path>& files);
  void deploy_once_async(const std::vector<std::filesystem::path>& files,
                         Callback<Deployment> done);
  /// The ending of `name` says what kind of file the text is.
  Deployment deploy_text(std::string name, std::string text);
  void deploy_text_async(std::string name, std::string text, Callback<Deployment> done);

  // These three never block, and last until the engine closes. The engine keeps the function:
  // what it refers to must outlive the engine, or its `close()`.

  /// Serves a topic's jobs on the handler threads, in place of any handler that it had.
  /// Jobs wait until their topic has one.
  void handle(std::string topic, JobHandler handler, TopicOptions options = {});
  /// Gives an outbound channel's events to `transport`, at least once. They wait until then.
  void attach(std::string channel, Transport transport);
  /// Calls `listener`, as a callback, for what happens to instances from now on, once it is
  /// durable. Events are not stored: a crash can lose those not yet heard, so give work that
  /// must happen to a job.
  void on_instance_event(std::function<void(const InstanceEvent&)> listener);

  StartBuilder create_process_instance(std::string key) {
    return StartBuilder{*this, {DefinitionKind::process, std::move(key)}};
  }
  StartBuilder create_case_instance(std::string key) {
    return StartBuilder{*this, {DefinitionKind::case_model, std::move(key)}};
  }
  StartBuilder create_instance(DefinitionId id) { return StartBuilder{*this, {.definition = id}}; }
  MessageBuilder create_message_correlation(std::string name) {
    return MessageBuilder{*this, {std::move(name)}};
  }
  SignalBuilder create_signal_event(std::string name) {
    return SignalBuilder{*this, {std::move(name)}};
  }
  EventBuilder create_event(std::string key) { return EventBuilder{*this, {std::move(key)}}; }
  /// A raw JSON or XML body, for an inbound channel to read. This is how transports feed events.
  EventBuilder create_channel_event(std::string channel, std::string body) {
    return EventBuilder{*this, {.channel = std::move(channel), .body = std::move(body)}};
  }
  RecordBuilder create_record(std::string signal_id) {
    return RecordBuilder{*this, {std::move(signal_id)}};
  }
  MigrationBuilder create_migration(DefinitionId source, DefinitionId target) {
    return MigrationBuilder{*this, {source, target}};
  }

  SubscriptionBuilder create_process_instance_start_event_subscription() {
    return SubscriptionBuilder{*this};
  }
  SubscriptionBuilder create_case_instance_start_event_subscription() {
    return SubscriptionBuilder{*this, {DefinitionKind::case_model}};
  }
  SubscriptionModification create_process_instance_start_event_subscription_modification() {
    return SubscriptionModification{*this, {.all = true}};
  }
  SubscriptionModification create_case_instance_start_event_subscription_modification() {
    return create_process_instance_start_event_subscription_modification();
  }
  SubscriptionDeletion create_process_instance_start_event_subscription_deletion() {
    return SubscriptionDeletion{*this, {.all = true}};
  }
  SubscriptionDeletion create_case_instance_start_event_subscription_deletion() {
    return create_process_instance_start_event_subscription_deletion();
  }

  InstanceQuery create_instance_query() { return InstanceQuery{*this}; }
  ExecutionQuery create_execution_query() { return ExecutionQuery{*this}; }
  WaitQuery create_wait_query() { return WaitQuery{*this}; }
  TaskQuery create_task_query() { return TaskQuery{*this}; }
  IncidentQuery create_incident_query() { return IncidentQuery{*this}; }
  PlanItemQuery create_plan_item_query() { return PlanItemQuery{*this}; }
  ActivityQuery create_activity_query(InstanceId id) { return ActivityQuery{*this, {id}}; }
  DefinitionQuery create_definition_query() { return DefinitionQuery{*this}; }
  StartSubscriptionQuery create_start_subscription_query() { return StartSubscriptionQuery{*this}; }
  UndeliveredQuery create_buffered_message_query() { return UndeliveredQuery{*this}; }
  UndeliveredQuery create_unmatched_message_query() { return UndeliveredQuery{*this, {false}}; }
  OutboundEventQuery create_outbound_event_query(std::string channel) {
    return OutboundEventQuery{*this, {std::move(channel)}};
  }
  RunQuery create_run_query() { return RunQuery{*this}; }

  /// Copies the store, with all that has been acknowledged, into a folder that is missing or empty.
  /// Commands go on meanwhile. Throws `storage`.
  void backup(const std::filesystem::path& folder);

  /// Moves a manual clock forward. Timers fire in order, each at its own due time, and the engine
  /// is idle afterwards. Throws `invalid_state` without `Options::manual_clock`.
  void advance(Duration by);
  /// Returns when no command, callback or handler is running and no timer is due. It does not
  /// wait for a retry that is due later.
  void wait_idle();
  /// Waits as `wait_idle` does, and says when the next timer, retry, time-out or expiry is due.
  std::optional<TimePoint> next_due();

  /// Stops handing out jobs, joins handlers, refuses new commands, finishes those in flight and
  /// releases the store. The destructor does the same.
  void close();
  /// Gives up on handlers that have not returned by then, and says whether all had.
  bool close(std::chrono::steady_clock::time_point deadline);
  bool close(Duration patience);

 private:
  friend struct MailboxAccess;

  Engine(Options& options, std::shared_ptr<actors::Gate> gate);

  std::shared_ptr<actors::Machine> machine_;
};

}  // namespace signalbox
