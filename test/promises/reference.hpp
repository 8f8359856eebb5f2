#pragma once

#include "models.hpp"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace signalbox::test {

/// What the manual says of correlation, as lists and loops: no index, no thread and no store. It
/// takes the engine's commands, and gives the same answers or throws the same refusals. It knows
/// only the models of `staged_model`.
class Reference {
 public:
  static constexpr std::chrono::minutes id_window{10};

  struct Version {
    DefinitionId id{};
    DeploymentId deployment{};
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
  Done execute(const Undeploy& command);
  std::size_t execute(const Subscribe& command);
  std::size_t execute(const MigrateSubscriptions& command);
  std::size_t execute(const DeleteSubscriptions& command);

  [[nodiscard]] TimePoint now() const { return now_; }
  [[nodiscard]] std::map<InstanceId, Tokens> logs() const;
  [[nodiscard]] Tokens buffered() const;
  [[nodiscard]] std::vector<StartSubscription> subscriptions() const;

 private:
  struct Run {
    InstanceId id{};
    DefinitionId version{};
    std::string business_key{};
    Variables unique_for{};
    Variables variables{};
    InstanceState state = InstanceState::running;
    bool is_case = false;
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
    bool returned = false;  ///< From a version that was undeployed.
  };

  Version& version(DefinitionId id);
  Version* newest(std::string_view key, std::string_view tag = {});
  Version& deployed(std::string_view key, std::string_view tag = {});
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
