#pragma once

#include "models.hpp"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace signalbox::test {

/// The two processes that the reference knows. `flow` starts by hand, on the message `ask`, on the
/// signal `go` and by manual subscription; `once` starts once for each `change`. Both then pass:
///
///     0. message `ask`, or signal `ping_${order}`
///     1. message `pay` with `order` as its correlation key, or five minutes
///     2. event `change` of that order
///     3. message `pay`, with `order` copied to the local variable `line`
///
/// and write their log at the start and after each stage. Each edition is a new version.
Resource staged_process(const std::string& key, const std::string& tag, std::size_t edition);

/// What the manual says of correlation, as lists and loops: no index, no thread and no store. It
/// takes the engine's commands, and gives the same answers or throws the same refusals.
class Reference {
 public:
  static constexpr std::chrono::minutes id_window{10};

  struct Version {
    DefinitionId id{};
    std::string key{};
    std::string tag{};
    bool keeps_older_starts = true;
    bool suspended = false;
  };

  /// The engine chooses ids. These are for the next instances to start.
  void offer_ids(std::deque<InstanceId> ids) { ids_ = std::move(ids); }
  void deploy(Version version);
  void advance(Duration by);

  Instance execute(const StartInstance& command);
  Receipt execute(const CorrelateMessage& command);
  Receipt execute(const SendSignal& command);
  Receipt execute(const ReceiveEvent& command);
  Done execute(const SetVariables& command);
  Done execute(const SuspendInstance& command);
  Done execute(const CancelInstance& command);
  Done execute(const SuspendDefinition& command);
  std::size_t execute(const Subscribe& command);
  std::size_t execute(const MigrateSubscriptions& command);
  std::size_t execute(const DeleteSubscriptions& command);

  [[nodiscard]] TimePoint now() const { return now_; }
  [[nodiscard]] std::map<InstanceId, Tokens> logs() const;
  [[nodiscard]] Tokens buffered() const;

 private:
  struct Run {
    InstanceId id{};
    DefinitionId version{};
    std::string business_key{};
    Variables unique_for{};
    Variables variables{};
    InstanceState state = InstanceState::running;
    int stage = -1;
    Value order_at_stage{};  ///< Names and keys are evaluated when a wait opens.
    TimePoint entered{};
    Tokens log{};
  };
  struct Buffered {
    std::function<bool(const Run&)> matches;
    Variables variables;
    TimePoint expires;
  };
  struct Remembered {
    Receipt receipt;
    TimePoint expires;
  };
  struct Subscription {
    DefinitionId version;
    Variables values;
    bool follows;

    bool operator==(const Subscription&) const = default;
  };

  Version& version(DefinitionId id);
  Version* newest(std::string_view key, std::string_view tag = {});
  Version* started_by_message(std::string_view tag);
  Run& unfinished(InstanceId id);
  bool passes(const Run& run, const CorrelateMessage& message);
  std::vector<Run*> matching(const std::function<bool(const Run&)>& matches);

  Receipt once(const std::string& scope, const std::string& id,
               const std::function<Receipt()>& act);
  void start(Receipt& receipt, const Version* version, Run run);
  void deliver(Receipt& receipt, const std::vector<Run*>& runs, const Variables& variables);
  void keep(Receipt& receipt, std::optional<Duration> time_to_live, Buffered buffered);
  void move_on(Run& run, const Variables& variables) const;
  void hand_out_buffered();
  void settle();
  bool subscribe(const Subscription& fresh);

  TimePoint now_ = new_year;
  std::deque<InstanceId> ids_;
  std::vector<Version> versions_;
  std::deque<Run> runs_;
  std::vector<Buffered> buffer_;
  std::vector<Subscription> subscriptions_;
  std::map<std::string, Remembered> remembered_;
};

}  // namespace signalbox::test
