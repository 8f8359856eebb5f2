#include <signalbox/kinds.hpp>

#include <initializer_list>
#include <iterator>

namespace signalbox {
namespace {

template <class Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  return *std::next(names.begin(), static_cast<int>(value));
}

}  // namespace

std::string_view to_string(DefinitionKind kind) {
  return pick(kind, {"process", "case"});
}

std::string_view to_string(InstanceState state) {
  return pick(state, {"running", "suspended", "completed", "cancelled"});
}

std::string_view to_string(WaitKind kind) {
  return pick(kind, {"task", "job", "message", "signal", "event", "timer", "receive", "listener",
                     "enabled", "call", "incident", "child", "sending"});
}

std::string_view to_string(PlanItemState state) {
  return pick(state, {"unavailable", "available", "enabled", "disabled", "active", "suspended",
                      "failed", "completed", "terminated"});
}

std::string_view to_string(PlanItemAction action) {
  return pick(action, {"start", "enable", "disable", "complete", "terminate", "occur"});
}

}  // namespace signalbox
