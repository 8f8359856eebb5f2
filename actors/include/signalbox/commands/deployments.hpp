#pragma once

#include <signalbox/views.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace signalbox {

/// All the files or none. It changes nothing if they are the latest deployment of their keys.
/// Refusal: `invalid_model`, with every problem on a line of its own.
struct Deploy {
  using Result = Deployment;
  std::vector<Resource> resources{};
  /// Unset: as in `Options`. Files that are deployed already keep their setting.
  std::optional<bool> keep_start_subscriptions{};
  /// Labels, which are kept and mean nothing to the engine.
  std::string name{};
  std::string source{};
  bool once = false;  ///< Also change nothing if they are an older deployment.
};

/// Refusal: `invalid_state` while one of its definitions has instances or queued records.
struct Undeploy {
  using Result = Done;
  DeploymentId deployment{};
};

/// A deployed file. Refusal: `not_found`.
struct GetResource {
  using Result = Resource;
  DeploymentId deployment{};
  std::string name{};
  bool with_secrets = false;  ///< Otherwise a channel's passwords and keys are blanked out.
};

/// A suspended definition starts nothing. Its instances go on.
struct SuspendDefinition {
  using Result = Done;
  DefinitionId definition{};
  bool suspended = true;
};

/// Lets events with these values start the latest version. The result is 0 if it did so already.
struct Subscribe {
  using Result = std::size_t;
  DefinitionKind kind = DefinitionKind::process;
  std::string definition_key{};
  Variables correlation{};
  bool follow_latest = true;
};

// These two act on a version's subscription that has exactly the `correlation` values, and say how
// many they changed. With no values they take every subscription if `all` is set, and get
// `invalid_argument` if it is not.

struct MigrateSubscriptions {
  using Result = std::size_t;
  DefinitionId definition{};
  Variables correlation{};
  DefinitionId target{};  ///< Nothing for the latest version.
  bool all = false;
};

struct DeleteSubscriptions {
  using Result = std::size_t;
  DefinitionId definition{};
  Variables correlation{};
  bool all = false;
};

/// Starts, resumes, pauses or stops the run of a signal ID.
struct ControlRun {
  using Result = Run;
  std::string signal_id{};
  RunState state = RunState::running;
  /// The version of a new run. Nothing: that of the most recent run, else the latest.
  DefinitionId definition{};
};

}  // namespace signalbox
