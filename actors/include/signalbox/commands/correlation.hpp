#pragma once

#include <signalbox/views.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// In each of these, an empty string or id means "not given": check a key that comes from outside,
// or use a builder, which does.
//
// Commands with the same `ordering_key` take effect in the order submitted; it defaults to the
// business key, correlation key or instance.
//
// A repeat with the same `message_id` or `request_id` has no effect, and gets the first answer.
// An id counts together with the command's kind, name, business key, correlation key and instance.

namespace signalbox {

/// Starts the latest version of `definition_key`, its newest with `version_tag`, or `definition`.
struct StartInstance {
  using Result = Instance;
  DefinitionKind kind = DefinitionKind::process;
  std::string definition_key{};
  std::string version_tag{};
  DefinitionId definition{};
  std::string business_key{};
  Variables variables{};
  std::vector<std::string> start_before{};  ///< Element ids to begin at, instead of the start.
  std::string request_id{};
  std::string ordering_key{};
};

/// Reaches the one wait that passes every filter; else starts an instance; else is buffered.
/// Refusals: `no_match`, `ambiguous`.
struct CorrelateMessage {
  using Result = Receipt;
  enum class Reach : std::uint8_t { waits_or_start, waits_only, start_only };

  std::string name{};
  std::string business_key{};
  std::string correlation_key{};
  InstanceId instance{};
  std::string version_tag{};
  Variables variables_equal{};
  Variables local_variables_equal{};
  Variables variables{};
  Variables local_variables{};
  Reach reach = Reach::waits_or_start;
  /// Every match and the start event too. Then none is no refusal, unless it is `start_only`.
  bool all = false;
  std::optional<Duration> time_to_live{};
  std::string message_id{};
  std::string ordering_key{};
};

/// Reaches every wait and every start event of that name.
struct SendSignal {
  using Result = Receipt;
  std::string name{};
  Variables variables{};
  std::string request_id{};
  std::string ordering_key{};
};

/// Reaches every wait and start subscription whose correlation values it has.
struct ReceiveEvent {
  using Result = Receipt;
  /// The event's key and fields; or else the inbound channel that reads them from a raw body.
  std::string key{};
  Variables payload{};
  std::string channel{};
  std::string body{};
  Variables headers{};
  std::optional<Duration> time_to_live{};  ///< Unset: the channel's, if it has one.
  std::string request_id{};
  std::string ordering_key{};
  bool only_here = false;  ///< No other partition gets it, so what it starts, it starts here.
};

/// Streams a record to the run of a signal ID.
struct SendRecord {
  using Result = Receipt;
  std::string signal_id{};
  Variables variables{};
  std::string business_key{};
  std::string request_id{};
  std::string ordering_key{};
};

/// Streams a record, and waits for its first export as a synchronous call does. While it waits, it
/// holds up no other command. The result is not stored: a repeat gets only the receipt.
struct SendRecordAndWait {
  using Result = RecordResult;
  SendRecord record{};
  Duration wait = std::chrono::seconds{30};
};

/// Starts each process that has a conditional start event which holds for these variables.
struct EvaluateConditions {
  using Result = Receipt;
  Variables variables{};
  std::string business_key{};
  std::string request_id{};
};

/// A dry run of a `CorrelateMessage`, `SendSignal` or `ReceiveEvent`.
template <class Command>
struct Explain {
  using Result = Explanation;
  Command command{};
};

}  // namespace signalbox
