#pragma once

#include <signalbox/builders/builder.hpp>

#include <cstddef>
#include <vector>

// Builders that tie subscriptions and instances to versions. Each serves processes and cases.

namespace signalbox {

template <class Self, class Command>
class CorrelationValuesBuilder : public Builder<Self, Command> {
 public:
  using Builder<Self, Command>::Builder;

  template <class T>
  Self& add_correlation_parameter_value(std::string_view name, T&& value) {
    return this->put(this->command_.correlation, name, std::forward<T>(value));
  }
  Self& add_correlation_parameter_values(const Variables& values) {
    return this->select_all(this->command_.correlation, values, "a map of correlation values");
  }
};

/// Lets events with these correlation values, of which it needs one, start the latest version.
class SubscriptionBuilder : public CorrelationValuesBuilder<SubscriptionBuilder, Subscribe> {
 public:
  using CorrelationValuesBuilder::CorrelationValuesBuilder;

  SubscriptionBuilder& process_definition_key(std::string key) {
    return select(command_.definition_key, std::move(key), "a definition key");
  }
  SubscriptionBuilder& case_definition_key(std::string key) {
    return process_definition_key(std::move(key));
  }
  SubscriptionBuilder& do_not_update_to_latest_version_automatically() {
    return set(command_.follow_latest, false);
  }

  /// 1, or 0 if the same subscription was there already.
  std::size_t subscribe() { return executor_->execute(command_); }
  void subscribe_async(Callback<std::size_t> done) {
    executor_->execute_async(command_, std::move(done));
  }
};

/// Moves the subscription with exactly the given values or, with none given, all of a version's.
/// Each terminal call says how many it moved.
class SubscriptionModification
    : public CorrelationValuesBuilder<SubscriptionModification, MigrateSubscriptions> {
 public:
  using CorrelationValuesBuilder::CorrelationValuesBuilder;
  using Moved = Callback<std::size_t>;

  SubscriptionModification& process_definition_id(DefinitionId id) {
    return select(command_.definition, id, "a definition id");
  }
  SubscriptionModification& case_definition_id(DefinitionId id) {
    return process_definition_id(id);
  }

  std::size_t migrate_to_process_definition(DefinitionId id) { return executor_->execute(to(id)); }
  std::size_t migrate_to_case_definition(DefinitionId id) { return executor_->execute(to(id)); }
  std::size_t migrate_to_latest_process_definition() { return executor_->execute(to_latest()); }
  std::size_t migrate_to_latest_case_definition() { return executor_->execute(to_latest()); }

  void migrate_to_process_definition_async(DefinitionId id, Moved done) {
    executor_->execute_async(to(id), std::move(done));
  }
  void migrate_to_case_definition_async(DefinitionId id, Moved done) {
    executor_->execute_async(to(id), std::move(done));
  }
  void migrate_to_latest_process_definition_async(Moved done) {
    executor_->execute_async(to_latest(), std::move(done));
  }
  void migrate_to_latest_case_definition_async(Moved done) {
    executor_->execute_async(to_latest(), std::move(done));
  }

 private:
  const MigrateSubscriptions& to(DefinitionId id) {
    return select(command_.target, id, "a definition id").command_;
  }
  const MigrateSubscriptions& to_latest() { return set(command_.target, DefinitionId{}).command_; }
};

/// Deletes the subscription with exactly the given values or, with none given, all of a version's.
class SubscriptionDeletion
    : public CorrelationValuesBuilder<SubscriptionDeletion, DeleteSubscriptions> {
 public:
  using CorrelationValuesBuilder::CorrelationValuesBuilder;

  SubscriptionDeletion& process_definition_id(DefinitionId id) {
    return select(command_.definition, id, "a definition id");
  }
  SubscriptionDeletion& case_definition_id(DefinitionId id) { return process_definition_id(id); }

  /// Says how many it deleted.
  std::size_t delete_subscriptions() { return executor_->execute(command_); }
  void delete_subscriptions_async(Callback<std::size_t> done) {
    executor_->execute_async(command_, std::move(done));
  }
};

/// Moves instances to another version. One that cannot move stays, and is named in the result.
class MigrationBuilder : public Builder<MigrationBuilder, MigrateInstances> {
 public:
  using Builder::Builder;

  /// Only these, instead of all instances of the source version. An empty list moves none.
  MigrationBuilder& instance_ids(std::vector<InstanceId> ids) {
    return set(command_.instances, std::move(ids));
  }
  MigrationBuilder& map_element(const std::string& source, std::string target) {
    return set(command_.renamed[source], std::move(target));
  }

  Migration migrate() { return executor_->execute(dry(false)); }
  void migrate_async(Callback<Migration> done) {
    executor_->execute_async(dry(false), std::move(done));
  }
  /// What `migrate()` would do.
  Migration dry_run() { return executor_->execute(dry(true)); }
  void dry_run_async(Callback<Migration> done) {
    executor_->execute_async(dry(true), std::move(done));
  }

 private:
  const MigrateInstances& dry(bool only) { return set(command_.dry_run, only).command_; }
};

}  // namespace signalbox
