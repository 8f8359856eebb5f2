#pragma once

#include "driver.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <algorithm>
#include <initializer_list>

namespace signalbox::bench {

inline const std::filesystem::path models = SIGNALBOX_MODELS;

struct Model {
  const char* key;
  DefinitionKind kind = DefinitionKind::process;
};

/// An engine on a fresh store, and the means to load it.
struct Rig {
  Rig(const Settings& chosen, std::initializer_list<std::string_view> files);

  /// Those that the engine was opened with.
  [[nodiscard]] Options options() const;
  [[nodiscard]] StartBuilder start_of(Model model, std::int64_t number) const;
  /// Starts `Settings::standing` instances, and adds them to the population.
  void fill(Model model);
  /// Adds manual start subscriptions to `on-change.bpmn`, a customer each.
  void subscribe(std::size_t count);
  /// An operation: an event for one of these customers.
  void send_event();
  /// The last call of an operation.
  void complete(WaitId task);
  void verify_instances(std::size_t expected) {
    verify("instances to remain", expected, engine.create_instance_query().count());
  }

  Settings settings;
  TemporaryFolder folder;
  Population standing;
  Driver driver;
  Driver filler{1024, false};  ///< Builds the population, asynchronously in any mode.
  Engine engine;
};

/// The message that ends an order.
MessageBuilder payment_by_key(Rig& rig, Member order);
MessageBuilder payment_by_variable(Rig& rig, Member order);

/// Ways to end a standing instance, as the last call of an operation.
using Ending = void (*)(Rig&, Member);
void pay_by_key(Rig& rig, Member order);
void pay_by_variable(Rig& rig, Member order);
void throw_signal(Rig& rig, Member catcher);

/// Each operation starts an instance, which takes the place of a standing one, and ends that one.
double rate_of_replacing(Rig& filled, Model model, Ending end);

}  // namespace signalbox::bench
