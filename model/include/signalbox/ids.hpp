#pragma once

#include <signalbox/error.hpp>

#include <charconv>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

// Ids stay good across restarts. They compare and hash; `to_string` and `parse_id` take them to
// text and back.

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

/// Reads what `to_string` wrote, as in `parse_id<WaitId>("17:3")`. Throws `invalid_argument`.
template <class AnyId>
AnyId parse_id(std::string_view text) {
  const auto read = [](std::string_view digits, auto& into) {
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), into.value);
    return fault == std::errc{} && end == digits.end();
  };
  AnyId id;
  std::string example = "17";
  if constexpr (requires { id.number; }) {
    const std::size_t colon = text.find(':');
    if (colon != std::string_view::npos && read(text.substr(0, colon), id.instance) &&
        read(text.substr(colon + 1), id.number) && id.instance) {
      return id;
    }
    example += ":3";
  } else if (read(text, id) && id) {
    return id;
  }
  throw Error{ErrorCode::invalid_argument, "expected an id such as " + example + ", found \"" +
                                               std::string{text.substr(0, 60)} + '"'};
}

}  // namespace signalbox

template <class Tag, class Number>
struct std::hash<signalbox::Id<Tag, Number>> {
  std::size_t operator()(signalbox::Id<Tag, Number> id) const { return hash_value(id); }
};

template <class Number>
struct std::hash<signalbox::PartId<Number>> {
  std::size_t operator()(signalbox::PartId<Number> id) const { return hash_value(id); }
};
