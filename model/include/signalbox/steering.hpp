#pragma once

#include <signalbox/ids.hpp>
#include <signalbox/kinds.hpp>
#include <signalbox/value.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace signalbox {

namespace model {
struct Scope;
}

/// Lets a test or a simulation choose the way through a model, and follow each step. Override what
/// you need, and set `Options::steering`.
///
/// The functions run inside steps, before those are durable, and on any of the engine's threads
/// unless `Options::scheduler_seed` is set. They must not call the engine, and must not keep their
/// arguments. What they throw refuses the command, or is an incident if the step has begun.
struct Steering {
  /// An element in an instance.
  struct Place {
    InstanceId instance{};
    DefinitionId definition{};
    std::string_view element{};
    std::string_view type{};  ///< Its XML name, such as `userTask`.
    std::uint32_t index = 0;  ///< A small number that stands for the element in its definition.
    TimePoint now{};
    const model::Scope* scope = nullptr;

    /// The variable as the element sees it, or null.
    [[nodiscard]] const Value* variable(std::string_view name) const;
  };

  struct Branch {
    std::string_view flow{};
    bool taken = false;
  };

  struct Waiting {
    WaitId id{};
    WaitKind kind = WaitKind::task;
    std::string_view name{};
    std::optional<TimePoint> due{};  ///< Of a timer, or of a job's next try.
    std::uint32_t failures = 0;      ///< Of a job.
    std::string_view incident{};     ///< What went wrong.
  };

  struct Origin {
    InstanceId caller{};             ///< The instance that waits for this one, if any.
    std::optional<WaitKind> kind{};  ///< The message, signal, event or timer that starts it.
    std::string_view name{};         ///< Of that message, signal or event.
  };

  virtual ~Steering() = default;

  /// A token leaves an element that has several flows and is no parallel or event-based gateway.
  /// Mark those to take, whatever their conditions say. With none marked, the model decides.
  virtual void choose(const Place& /*fork*/, std::span<Branch> /*branches*/) {}
  /// Whether a task that would end at once, such as a plain or script task, waits for
  /// `complete_task` after its work. It may be asked twice for one token.
  virtual bool holds(const Place& /*task*/) { return false; }
  /// When a timer that has just been set is to fire first.
  virtual TimePoint reschedule(const Place& /*timer*/, TimePoint due) { return due; }
  /// Variables to set when what a wait waited for has come, just after `occurred`. The rest of the
  /// step sees them. What has come is stored afterwards, and so wins over one of the same name.
  virtual Variables supply(const Place& /*place*/, const Waiting& /*wait*/) { return {}; }

  // A step is told in this order, with the choices above before `left`.

  virtual void started(const Place& /*root*/, const Origin& /*origin*/) {}
  /// What the wait waited for has come, with these variables and these local ones.
  virtual void occurred(const Place& /*place*/, const Waiting& /*wait*/,
                        const Variables& /*variables*/, const Variables& /*local*/) {}
  /// A token takes the `branch`th of the element's flows.
  virtual void took(const Place& /*from*/, std::size_t /*branch*/, std::string_view /*flow*/) {}
  /// An element has completed, or else was interrupted.
  virtual void left(const Place& /*place*/, bool /*completed*/) {}
  virtual void closed(const Place& /*place*/, const Waiting& /*wait*/) {}
  virtual void opened(const Place& /*place*/, const Waiting& /*wait*/) {}
  /// A wait goes on under its id: a job has failed, a timer repeats, an incident is retried.
  virtual void changed(const Place& /*place*/, const Waiting& /*wait*/) {}
  /// The step sends a `message`, `signal` or `event`, makes a `call` by signal ID, or starts a
  /// `child`.
  virtual void threw(const Place& /*root*/, WaitKind /*kind*/, std::string_view /*name*/) {}
  virtual void ended(const Place& /*root*/, InstanceState /*outcome*/) {}
};

}  // namespace signalbox
