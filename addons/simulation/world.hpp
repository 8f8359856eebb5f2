#pragma once

#include "branching.hpp"
#include "chance.hpp"
#include "logs.hpp"
#include "plan.hpp"
#include "tallies.hpp"

#include <signalbox/ids.hpp>
#include <signalbox/views.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <memory>
#include <queue>
#include <tuple>

// The state of one replication, beside that of its engine.

namespace signalbox::simulation {

/// What will happen, in the order of time and then of planning.
class Agenda {
 public:
  enum class Kind : std::uint8_t {
    // `subject` is the stamp that `wait` had. With another stamp by then, the entry is void.
    finish,
    retry,
    trigger,
    repair,
    timer,
    // `subject` says which case, crew, letter, stream or change.
    foresee,
    arrive,
    shift,
    letter,
    expiry,
    recur,
    change,
  };

  struct Entry {
    TimePoint at{};
    std::uint64_t serial = 0;
    Kind kind = Kind::finish;
    std::uint64_t subject = 0;
    WaitId wait{};

    friend bool operator>(const Entry& left, const Entry& right) {
      return std::tie(left.at, left.serial) > std::tie(right.at, right.serial);
    }
  };

  void add(TimePoint at, Kind kind, std::uint64_t subject, WaitId wait = {}) {
    entries_.push({at, ++serial_, kind, subject, wait});
  }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] TimePoint next() const { return entries_.top().at; }
  Entry take() {
    const Entry entry = entries_.top();
    entries_.pop();
    return entry;
  }

 private:
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
  std::uint64_t serial_ = 0;
};

/// An arrival, and all the instances that come of it.
struct Case {
  std::uint64_t id = 0;
  TimePoint arrival{};
  Variables attributes{};
  std::string business_key{};
  std::string version_tag{};
  std::int64_t priority = std::numeric_limits<std::int64_t>::max();
  /// What a recurring source starts after the last arrival is not measured or waited for.
  bool counts = true;

  bool admitted = false;
  InstanceId first{};  ///< Nothing until it has begun.
  TimePoint began{};
  bool closed = false;
  bool cancelled = false;
  bool given_up = false;
  std::size_t instances = 0;
  std::size_t starts = 0;                 ///< Of instances that no other waits for.
  std::size_t letters = 0;                ///< On their way, or buffered.
  std::vector<std::uint64_t> buffered{};  ///< Oldest first.
  std::vector<InstanceId> idle{};         ///< CMMN cases that have nothing but letters to wait for.
  /// For each name that it has waited for, how many of its waits are open.
  std::vector<std::pair<std::string, int>> listening{};

  Duration waiting{};
  Duration working{};
  double cost = 0;
  std::vector<TaskRecord> trace{};
};

using CasePointer = std::shared_ptr<Case>;

/// A role's random numbers in one replication.
struct Dice {
  Chance durations, branches, attributes, failures;
};

/// An element of a version, and what has happened there.
struct Slot {
  const Part* part = nullptr;
  const Role* role = nullptr;  ///< Null if the parameters say nothing of it.
  Label label{};
  Dice dice{};
  std::optional<Odds> odds{};

  std::uint64_t completed = 0;
  std::uint64_t interrupted = 0;
  std::uint64_t failures = 0;
  Mean duration{};
  Mean waiting{};
  Mean working{};
  double cost = 0;
  std::vector<std::pair<std::string, std::uint64_t>> flows{};  ///< By branch.
};

struct Version {
  Definition definition;
  const Outline* outline = nullptr;
  Series running;
  std::map<std::string, Slot, std::less<>> slots{};
  std::vector<Slot*> by_index{};
  std::uint64_t started = 0;
  std::uint64_t completed = 0;
  Histogram cycle_times{};

  [[nodiscard]] std::string title() const {
    return definition.key + " v" + std::to_string(definition.version);
  }
};

/// A running instance.
struct Member {
  CasePointer owner{};
  Version* version = nullptr;
  TimePoint started{};
  TimePoint since{};                    ///< In this version.
  std::vector<std::uint32_t> visits{};  ///< By the element's index.
  std::int64_t occupations = 0;         ///< Its waits that something will end.
  const Slot* loops_at = nullptr;
};

/// An open wait.
struct Pending {
  enum class Stage : std::uint8_t { idle, queued, assigned };

  Slot* slot = nullptr;
  Case* owner = nullptr;
  WaitKind kind = WaitKind::task;
  TimePoint opened{};
  std::uint64_t stamp = 0;
  std::uint32_t failures = 0;
  bool expected = false;  ///< The agenda, or a queue, will end it.

  // Of a task or a job.
  Stage stage = Stage::idle;
  const Role* role = nullptr;
  TimePoint enabled{};
  TimePoint start{};
  std::size_t crew = nobody;
  std::uint32_t seat = 0;
};

struct World {
  const Plan& plan;
  std::uint64_t seed;
  Logs logs;
  TimePoint now = plan.start;
  TimePoint last_move = plan.start;
  Agenda agenda{};
  Variables globals{};
  std::map<DefinitionId, Version> versions{};
  boost::unordered_flat_map<InstanceId, Member> members{};
  boost::unordered_flat_map<WaitId, Pending> waits{};
  /// Cases that may be over once the engine has come to rest.
  std::vector<CasePointer> touched{};

  /// Null if the wait has ended or changed since it had that stamp.
  Pending* find(WaitId wait, std::uint64_t stamp) {
    const auto found = waits.find(wait);
    return found != waits.end() && found->second.stamp == stamp ? &found->second : nullptr;
  }

  /// `owner` may be null.
  [[nodiscard]] const Value* attribute(const Case* owner, std::string_view name) const {
    const Value* own = owner != nullptr ? owner->attributes.if_contains(name) : nullptr;
    return own != nullptr ? own : globals.if_contains(name);
  }

  /// Draws a new value: for all cases if the attribute is global, else for this one.
  const Value& draw(const Attribute& what, Case& owner, Chance& chance) {
    Value value = chance.value(what, owner.id, attribute(&owner, what.name));
    return (globals.contains(what.name) ? globals : owner.attributes)[what.name] = std::move(value);
  }
};

}  // namespace signalbox::simulation
