#pragma once

#include <signalbox/ids.hpp>
#include <signalbox/kinds.hpp>
#include <signalbox/value.hpp>

#include <string>

namespace signalbox::model {

/// A message, signal or event on its way: whom it is for, and what it carries. An empty filter
/// passes every wait.
struct Envelope {
  WaitKind kind = WaitKind::message;
  std::string name{};
  std::string business_key{};
  std::string correlation_key{};
  std::string version_tag{};
  InstanceId instance{};
  /// A message's variable filters, which a wait must all pass; or an event's correlation values,
  /// of which a wait names some.
  Variables filters{};
  Variables local_filters{};
  Variables variables{};
  Variables local_variables{};
};

}  // namespace signalbox::model
