#pragma once

#include <signalbox/builders/builder.hpp>

namespace signalbox {

/// Refusals: `not_found` for an unknown key or tag, `invalid_state` for a suspended version.
class StartBuilder : public PayloadBuilder<StartBuilder, StartInstance> {
 public:
  using PayloadBuilder::PayloadBuilder;

  /// Need not be unique. An empty one is none.
  StartBuilder& business_key(std::string key) { return set(command_.business_key, std::move(key)); }
  /// The newest version with that tag, instead of the latest.
  StartBuilder& version_tag(std::string tag) {
    return select(command_.version_tag, std::move(tag), "a version tag");
  }
  /// Begins at this element instead of the start event. It can be given several times.
  StartBuilder& start_before(std::string element) {
    command_.start_before.push_back(std::move(element));
    return *this;
  }
  /// A repeat with this id starts nothing, and gets the first instance, marked `duplicate`.
  StartBuilder& request_id(std::string id) {
    return select(command_.request_id, std::move(id), "a request id");
  }

  Instance start() { return executor_->execute(command_); }
  void start_async(Callback<Instance> done) { executor_->execute_async(command_, std::move(done)); }
};

/// A message goes to the one wait that passes every filter; else it starts an instance; else it is
/// buffered, if it has a time to live. Refusals: `no_match`, `ambiguous`.
class MessageBuilder : public PayloadBuilder<MessageBuilder, CorrelateMessage> {
 public:
  using PayloadBuilder::PayloadBuilder;

  /// Also the business key of an instance that the message starts.
  MessageBuilder& process_instance_business_key(std::string key) {
    return select(command_.business_key, std::move(key), "a business key");
  }
  MessageBuilder& process_instance_id(InstanceId id) {
    return select(command_.instance, id, "an instance id");
  }
  /// The key that the model's `zeebe:subscription` evaluates to.
  MessageBuilder& correlation_key(std::string key) {
    return select(command_.correlation_key, std::move(key), "a correlation key");
  }
  MessageBuilder& version_tag(std::string tag) {
    return select(command_.version_tag, std::move(tag), "a version tag");
  }
  /// A variable of the instance, or of a scope around the wait. Numbers compare by value.
  template <class T>
  MessageBuilder& process_instance_variable_equals(std::string_view name, T&& value) {
    return put(command_.variables_equal, name, std::forward<T>(value));
  }
  MessageBuilder& process_instance_variables_equal(const Variables& variables) {
    return select_all(command_.variables_equal, variables, "a map of variables to compare");
  }
  /// A variable of the waiting element, or of a sub-process around it.
  template <class T>
  MessageBuilder& local_variable_equals(std::string_view name, T&& value) {
    return put(command_.local_variables_equal, name, std::forward<T>(value));
  }
  template <class T>
  MessageBuilder& set_variable_local(std::string_view name, T&& value) {
    return put(command_.local_variables, name, std::forward<T>(value));
  }
  /// If it matches nothing, keep it this long for a wait to open.
  MessageBuilder& time_to_live(Duration time) { return set(command_.time_to_live, time); }
  /// A repeat with this id has no effect, and gets the first receipt, marked `duplicate`.
  MessageBuilder& message_id(std::string id) {
    return select(command_.message_id, std::move(id), "a message id");
  }
  MessageBuilder& start_message_only() { return set(command_.reach, Reach::start_only); }
  MessageBuilder& executions_only() { return set(command_.reach, Reach::waits_only); }

  Receipt correlate() { return executor_->execute(for_all(false)); }
  void correlate_async(Callback<Receipt> done) {
    executor_->execute_async(for_all(false), std::move(done));
  }
  /// Reaches every match and the start event too. Reaching nothing is then no refusal.
  Receipt correlate_all() { return executor_->execute(for_all(true)); }
  void correlate_all_async(Callback<Receipt> done) {
    executor_->execute_async(for_all(true), std::move(done));
  }
  /// What `correlate()` would do, or why it would reach nothing.
  Explanation explain() { return executor_->execute(Explain<CorrelateMessage>{for_all(false)}); }
  void explain_async(Callback<Explanation> done) {
    executor_->execute_async(Explain<CorrelateMessage>{for_all(false)}, std::move(done));
  }

 private:
  using Reach = CorrelateMessage::Reach;

  const CorrelateMessage& for_all(bool all) { return set(command_.all, all).command_; }
};

/// A signal reaches every wait and start event of its name. Reaching nothing is no refusal.
class SignalBuilder : public PayloadBuilder<SignalBuilder, SendSignal> {
 public:
  using PayloadBuilder::PayloadBuilder;

  SignalBuilder& request_id(std::string id) {
    return select(command_.request_id, std::move(id), "a request id");
  }

  Receipt send() { return executor_->execute(command_); }
  void send_async(Callback<Receipt> done) { executor_->execute_async(command_, std::move(done)); }
  Explanation explain() { return executor_->execute(Explain<SendSignal>{command_}); }
  void explain_async(Callback<Explanation> done) {
    executor_->execute_async(Explain<SendSignal>{command_}, std::move(done));
  }
};

/// An event reaches every subscriber whose correlation values it has, if there is any.
/// Refusals: `not_found` for an unknown key or channel, `invalid_argument` for a bad field.
class EventBuilder : public Builder<EventBuilder, ReceiveEvent> {
 public:
  using Builder::Builder;

  template <class T>
  EventBuilder& set_field(std::string_view name, T&& value) {
    return put(command_.payload, name, std::forward<T>(value));
  }
  EventBuilder& set_fields(const Variables& fields) { return put_all(command_.payload, fields); }
  template <class T>
  EventBuilder& set_header(std::string_view name, T&& value) {
    return put(command_.headers, name, std::forward<T>(value));
  }
  /// If it matches nothing, keep it this long for a wait to open.
  EventBuilder& time_to_live(Duration time) { return set(command_.time_to_live, time); }
  EventBuilder& request_id(std::string id) {
    return select(command_.request_id, std::move(id), "a request id");
  }
  EventBuilder& ordering_key(std::string key) {
    return select(command_.ordering_key, std::move(key), "an ordering key");
  }

  Receipt send() { return executor_->execute(command_); }
  void send_async(Callback<Receipt> done) { executor_->execute_async(command_, std::move(done)); }
  Explanation explain() { return executor_->execute(Explain<ReceiveEvent>{command_}); }
  void explain_async(Callback<Explanation> done) {
    executor_->execute_async(Explain<ReceiveEvent>{command_}, std::move(done));
  }
};

/// A record runs as an instance of its own. Refusal: `not_found` for an unknown signal ID.
class RecordBuilder : public PayloadBuilder<RecordBuilder, SendRecord> {
 public:
  using PayloadBuilder::PayloadBuilder;

  RecordBuilder& business_key(std::string key) {
    return set(command_.business_key, std::move(key));
  }
  RecordBuilder& request_id(std::string id) {
    return select(command_.request_id, std::move(id), "a request id");
  }

  Receipt send() { return executor_->execute(command_); }
  void send_async(Callback<Receipt> done) { executor_->execute_async(command_, std::move(done)); }
  /// Also waits, for that long at most, for the record's first export.
  RecordResult send_and_wait(Duration wait) {
    return executor_->execute(SendRecordAndWait{command_, wait});
  }
  void send_and_wait_async(Duration wait, Callback<RecordResult> done) {
    executor_->execute_async(SendRecordAndWait{command_, wait}, std::move(done));
  }
};

}  // namespace signalbox
