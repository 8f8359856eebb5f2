#pragma once

#include "driver.hpp"

#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <algorithm>
#include <initializer_list>

namespace signalbox::bench {

inline const std::filesystem::path models = SIGNALBOX_MODELS;

/// An engine on a fresh store, and the means to load it.
struct Rig {
  Rig(const Settings& chosen, std::initializer_list<std::string_view> files);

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

}  // namespace signalbox::bench
