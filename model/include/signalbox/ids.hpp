#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>

namespace signalbox {

/// A number that names one kind of thing. Zero names nothing, and numbers are never reused.
template <class Tag, class Number = std::uint64_t>
struct Id {
  Number value = 0;

  constexpr Id() = default;
  constexpr explicit Id(Number number) : value{number} {}

  constexpr explicit operator bool() const { return value != 0; }
  friend constexpr auto operator<=>(Id, Id) = default;
  friend std::size_t hash_value(Id id) { return id.value; }
  friend std::string to_string(Id id) { return std::to_string(id.value); }
  friend std::ostream& operator<<(std::ostream& out, Id id) { return out << id.value; }
};

/// A process or case instance. It is also the instance's address.
using InstanceId = Id<struct InstanceTag>;
/// One version of a process or case.
using DefinitionId = Id<struct DefinitionTag, std::uint32_t>;
using DeploymentId = Id<struct DeploymentTag, std::uint32_t>;
using ScopeNumber = Id<struct ScopeTag>;
using WaitNumber = Id<struct WaitTag>;

/// A part of an instance, printed as `instance:number`.
template <class Number>
struct PartId {
  InstanceId instance{};
  Number number{};

  friend constexpr auto operator<=>(PartId, PartId) = default;
  friend std::size_t hash_value(PartId id) {
    return (id.instance.value * 0x9E3779B97F4A7C15U) ^ id.number.value;
  }
  friend std::string to_string(PartId id) {
    return to_string(id.instance) + ':' + to_string(id.number);
  }
  friend std::ostream& operator<<(std::ostream& out, PartId id) { return out << to_string(id); }
};

/// Something that an instance waits for. Tasks, jobs, timers and incidents are all waits.
using WaitId = PartId<WaitNumber>;
/// An active element of an instance: an activity, an event, a sub-process or a plan item.
using ExecutionId = PartId<ScopeNumber>;

}  // namespace signalbox

template <class Tag, class Number>
struct std::hash<signalbox::Id<Tag, Number>> {
  std::size_t operator()(signalbox::Id<Tag, Number> id) const { return hash_value(id); }
};

template <class Number>
struct std::hash<signalbox::PartId<Number>> {
  std::size_t operator()(signalbox::PartId<Number> id) const { return hash_value(id); }
};
