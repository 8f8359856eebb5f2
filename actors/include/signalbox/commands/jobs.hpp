#pragma once

#include <signalbox/commands/queries.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Jobs for workers outside the process, which pull them. A lock is stored, and keeps a job from
// other workers and from handlers. One that expires costs no try, and its worker may still finish
// the job until another takes it. Suspending an instance ends the locks on its jobs.

namespace signalbox {

/// Locks jobs that are ready: within a topic, the most urgent first, then the oldest. It takes no
/// further job once those that it has carry 32 MiB of variables.
struct LockJobs {
  using Result = std::vector<LockedJob>;

  struct Topic {
    std::string name{};
    Duration lock_for{};
    InstanceFilter in{};
    std::optional<std::vector<std::string>> variables{};  ///< Unset: all that the task sees.
    bool local_variables = false;                         ///< Only the task's own.
  };

  std::string worker{};
  std::vector<Topic> topics{};  ///< A name may repeat, with other filters.
  std::size_t limit = 1;
  /// How long to wait for a first job. A command that waits holds up no other, nor `wait_idle`,
  /// and is answered when the engine closes.
  Duration wait{};
  bool with_type_notes = false;  ///< See `type_note_prefix`.
};

/// Locks one job from now on. Refusal: `invalid_state` if someone else has it, or if it is to
/// `extend` a lock that this worker does not hold.
struct LockJob {
  using Result = Done;
  WaitId job{};
  std::string worker{};
  Duration lock_for{};
  bool extend = false;
};

/// Makes a locked job ready again. With a `worker`, only if that is who has it.
struct UnlockJob {
  using Result = Done;
  WaitId job{};
  std::string worker{};
};

// In these three, a `worker` must be the one that locked the job last, or they get `invalid_state`.

struct CompleteJob {
  using Result = Done;
  WaitId job{};
  Variables variables{};
  Variables local_variables{};
  std::string worker{};
};

/// Costs one try. With none left, the job becomes an incident.
struct FailJob {
  using Result = Done;
  WaitId job{};
  std::string message{};
  std::optional<std::uint32_t> retries{};  ///< How many are left now.
  std::optional<Duration> retry_after{};
  std::string worker{};
  Variables variables{};  ///< Set on the instance first.
  Variables local_variables{};
};

/// Throws a BPMN error from a job.
struct ThrowJobError {
  using Result = Done;
  WaitId job{};
  std::string code{};
  std::string message{};
  Variables variables{};
  std::string worker{};
};

/// Says how many tries a job has left, 1 or more. One that had become an incident runs again.
struct SetJobRetries {
  using Result = Done;
  WaitId job{};
  std::uint32_t retries = 1;
};

/// With `wait.kind` set to `incident`, it finds the jobs that have no try left.
struct FindJobs {
  using Result = Page<OpenJob>;
  InstanceFilter in{};
  WaitFilter wait{};
  std::optional<bool> locked{};
  std::string worker{};
  Paging paging{};
};

}  // namespace signalbox
