#include "reference.hpp"

#include <algorithm>

namespace signalbox::test {
namespace {

constexpr std::chrono::minutes patience{5};
constexpr int stages = 4;

[[noreturn]] void refuse(ErrorCode code) {
  throw Error{code, "refused by the reference"};
}

bool has_all(const Variables& variables, const Variables& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& one) {
    return variables.contains(one.key()) && same_value(variables.at(one.key()), one.value());
  });
}

bool selects(const Variables& selection, const Variables& values) {
  return selection.empty() || selection == values;
}

bool reached_nothing(const Receipt& receipt) {
  return receipt.delivered.empty() && receipt.started.empty() && !receipt.buffered_until;
}

}  // namespace

void Reference::deploy(Version version) {
  const Version* previous = newest(version.key);
  for (Subscription& one : subscriptions_) {
    if (!one.follows || this->version(one.version).key != version.key) continue;
    if (one.version == previous->id || one.returned) one = {version.id, one.values, true};
  }
  versions_.push_back(std::move(version));
}

void Reference::advance(Duration by) {
  // Tests keep to whole minutes.
  for (const TimePoint end = now_ + by; now_ < end;) {
    now_ += std::chrono::minutes{1};
    settle();
  }
}

Instance Reference::execute(const StartInstance& command) {
  const Version* chosen = &deployed(command.definition_key, command.version_tag);
  const std::string scope = "start " + chosen->key + command.business_key;
  const Receipt receipt = once(scope, command.request_id, [&] {
    if (chosen->suspended) refuse(ErrorCode::invalid_state);
    Receipt fresh;
    start(fresh, chosen, {.business_key = command.business_key, .variables = command.variables});
    return fresh;
  });
  return {.id = receipt.started[0].instance,
          .definition = receipt.started[0].definition,
          .duplicate = receipt.duplicate};
}

Receipt Reference::execute(const CorrelateMessage& command) {
  using Reach = CorrelateMessage::Reach;
  const bool filtered = command.instance || !command.variables_equal.empty() ||
                        !command.local_variables_equal.empty();
  if (command.reach == Reach::start_only && (filtered || command.time_to_live))
    refuse(ErrorCode::invalid_argument);
  const std::string scope = fmt::format("{}/{}/{}/{}", command.name, command.business_key,
                                        command.correlation_key, command.instance.value);
  return once(scope, command.message_id, [&] {
    const auto matches = [this, command](const Run& run) { return passes(run, command); };
    const auto runs = command.reach == Reach::start_only ? std::vector<Run*>{} : matching(matches);
    if (runs.size() > 1 && !command.all) refuse(ErrorCode::ambiguous);
    Receipt receipt;
    deliver(receipt, runs, command.variables);
    if ((runs.empty() || command.all) && command.name == "ask" && !filtered &&
        command.reach != Reach::waits_only) {
      start(receipt, started_by_message(command.version_tag),
            {.business_key = command.business_key, .variables = command.variables});
    }
    keep(receipt, command.time_to_live, {matches, command.variables, {}});
    if (reached_nothing(receipt) && (!command.all || command.reach == Reach::start_only))
      refuse(ErrorCode::no_match);
    return receipt;
  });
}

Receipt Reference::execute(const SendSignal& command) {
  return once("signal " + command.name, command.request_id, [&] {
    Receipt receipt;
    const auto matches = [&](const Run& run) {
      return run.stage == 0 && command.name == "ping_" + to_text(run.order_at_stage);
    };
    deliver(receipt, matching(matches), command.variables);
    if (command.name == "go") start(receipt, newest("flow"), {.variables = command.variables});
    return receipt;
  });
}

Receipt Reference::execute(const ReceiveEvent& command) {
  Variables values = command.payload;
  values.erase("token");
  values["order"] = to_text(values["order"]);
  const Variables variables{{"token", command.payload.at("token")}, {"order", values["order"]}};
  const auto matches = [order = to_text(values["order"])](const Run& run) {
    return run.stage == 2 && to_text(run.order_at_stage) == order;
  };
  return once("event", command.request_id, [&] {
    const bool taken = std::ranges::any_of(runs_, [&](const Run& run) {
      return run.state < InstanceState::completed && run.unique_for == values;
    });
    Receipt receipt;
    deliver(receipt, matching(matches), variables);
    if (!taken) start(receipt, newest("once"), {.unique_for = values, .variables = variables});
    for (const Version& one : versions_) {
      const auto starts_it = [&](const Subscription& subscription) {
        return subscription.version == one.id && has_all(values, subscription.values);
      };
      if (std::ranges::any_of(subscriptions_, starts_it))
        start(receipt, &one, {.variables = variables});
    }
    keep(receipt, command.time_to_live, {matches, variables, {}});
    return receipt;
  });
}

Done Reference::execute(const SetVariables& command) {
  Run& run = unfinished(command.instance);
  if (run.state == InstanceState::suspended) refuse(ErrorCode::invalid_state);
  for (const auto& one : command.variables) run.variables[one.key()] = one.value();
  for (const std::string& name : command.remove) run.variables.erase(name);
  settle();
  return {};
}

Done Reference::execute(const SuspendInstance& command) {
  unfinished(command.instance).state =
      command.suspended ? InstanceState::suspended : InstanceState::running;
  settle();
  return {};
}

Done Reference::execute(const CancelInstance& command) {
  unfinished(command.instance).state = InstanceState::cancelled;
  return {};
}

Done Reference::execute(const SuspendDefinition& command) {
  version(command.definition).suspended = command.suspended;
  return {};
}

Done Reference::execute(const Undeploy& command) {
  const auto found = std::ranges::find(versions_, command.deployment, &Version::deployment);
  if (found == versions_.end()) refuse(ErrorCode::not_found);
  const Version& doomed = *found;
  for (const Run& run : runs_) {
    if (run.version == doomed.id && run.state < InstanceState::completed)
      refuse(ErrorCode::invalid_state);
  }
  DefinitionId before;
  for (const Version& one : versions_) {
    if (one.key == doomed.key && one.id < doomed.id) before = one.id;
  }
  for (Subscription& one : subscriptions_) {
    if (one.version == doomed.id && one.follows && before) one = {before, one.values, true, true};
  }
  execute(DeleteSubscriptions{doomed.id});
  versions_.erase(found);
  return {};
}

std::size_t Reference::execute(const Subscribe& command) {
  const DefinitionId latest = deployed(command.definition_key).id;
  return subscribe({latest, command.correlation, command.follow_latest}) ? 1 : 0;
}

std::size_t Reference::execute(const MigrateSubscriptions& command) {
  const Version& source = version(command.definition);
  const Version& target = command.target ? version(command.target) : deployed(source.key);
  if (target.key != source.key) refuse(ErrorCode::invalid_argument);
  if (target.id == source.id) return 0;
  const std::vector<Subscription> before = subscriptions_;
  const std::size_t moved = execute(DeleteSubscriptions{source.id, command.correlation});
  for (const Subscription& one : before) {
    if (one.version == source.id && selects(command.correlation, one.values))
      subscribe({target.id, one.values, one.follows});
  }
  return moved;
}

std::size_t Reference::execute(const DeleteSubscriptions& command) {
  const DefinitionId id = version(command.definition).id;
  return std::erase_if(subscriptions_, [&](const Subscription& one) {
    return one.version == id && selects(command.correlation, one.values);
  });
}

std::map<InstanceId, Tokens> Reference::logs() const {
  std::map<InstanceId, Tokens> logs;
  for (const Run& run : runs_) logs[run.id] = run.log;
  return logs;
}

Tokens Reference::buffered() const {
  Tokens tokens;
  for (const Buffered& one : buffer_) tokens.push_back(to_text(one.variables.at("token")));
  return tokens;
}

std::vector<StartSubscription> Reference::subscriptions() const {
  std::vector<StartSubscription> all;
  all.reserve(subscriptions_.size());
  for (const Subscription& one : subscriptions_) {
    all.push_back(
        {.definition = one.version, .correlation = one.values, .follows_latest = one.follows});
  }
  return all;
}

Reference::Version& Reference::version(DefinitionId id) {
  const auto found = std::ranges::find(versions_, id, &Version::id);
  if (found == versions_.end()) refuse(ErrorCode::not_found);
  return *found;
}

Reference::Version& Reference::deployed(std::string_view key, std::string_view tag) {
  Version* found = newest(key, tag);
  if (found == nullptr) refuse(ErrorCode::not_found);
  return *found;
}

Reference::Version* Reference::newest(std::string_view key, std::string_view tag) {
  Version* found = nullptr;
  for (Version& one : versions_) {
    if (one.key == key && (tag.empty() || one.tag == tag)) found = &one;
  }
  return found;
}

Reference::Version* Reference::started_by_message(std::string_view tag) {
  Version* found = newest("flow", tag);
  const auto retires_it = [&](const Version& one) {
    return one.key == "flow" && one.id > found->id && !one.keeps_older_starts;
  };
  return found == nullptr || std::ranges::any_of(versions_, retires_it) ? nullptr : found;
}

Reference::Run& Reference::unfinished(InstanceId id) {
  const auto run = std::ranges::find(runs_, id, &Run::id);
  if (run == runs_.end() || run->state >= InstanceState::completed) refuse(ErrorCode::not_found);
  return *run;
}

bool Reference::passes(const Run& run, const CorrelateMessage& message) {
  const auto fits = [](const std::string& wanted, const std::string& found) {
    return wanted.empty() || wanted == found;
  };
  Variables locals;
  if (run.stage == 3) locals["line"] = run.order_at_stage;
  return !run.is_case &&
         (message.name == "ask" ? run.stage == 0 : run.stage == 1 || run.stage == 3) &&
         (!message.instance || message.instance == run.id) &&
         fits(message.business_key, run.business_key) &&
         fits(message.correlation_key, run.stage == 1 ? to_text(run.order_at_stage) : "") &&
         fits(message.version_tag, version(run.version).tag) &&
         has_all(run.variables, message.variables_equal) &&
         has_all(locals, message.local_variables_equal);
}

std::vector<Reference::Run*> Reference::matching(const std::function<bool(const Run&)>& matches) {
  std::vector<Run*> found;
  for (Run& run : runs_) {
    if (run.state == InstanceState::running && matches(run)) found.push_back(&run);
  }
  return found;
}

/// Runs a command to its end, unless its id is remembered.
Receipt Reference::once(const std::string& scope, const std::string& id,
                        const std::function<Receipt()>& act) {
  const std::string key = scope + '#' + id;
  if (!id.empty() && remembered_.contains(key) && now_ < remembered_[key].expires) {
    remembered_[key].receipt.duplicate = true;
    return remembered_[key].receipt;
  }
  Receipt receipt = act();
  if (reached_nothing(receipt)) receipt.unmatched = "nothing matches";
  remembered_[key] = {receipt,
                      std::max<TimePoint>(now_ + id_window, receipt.buffered_until.value_or(now_))};
  settle();
  return receipt;
}

void Reference::start(Receipt& receipt, const Version* version, Run run) {
  if (version == nullptr || version->suspended) return;
  if (!ids_.empty()) {
    run.id = ids_.front();
    ids_.pop_front();
  }
  run.version = version->id;
  run.is_case = version->key == "claim";
  move_on(run, {});
  receipt.started.push_back({run.id, run.version});
  runs_.push_back(std::move(run));
}

void Reference::deliver(Receipt& receipt, const std::vector<Run*>& runs,
                        const Variables& variables) {
  for (Run* run : runs) {
    receipt.delivered.push_back({run->id});
    move_on(*run, variables);
  }
}

void Reference::keep(Receipt& receipt, std::optional<Duration> time_to_live, Buffered buffered) {
  if (!reached_nothing(receipt) || !time_to_live) return;
  receipt.buffered_until = buffered.expires = now_ + *time_to_live;
  buffer_.push_back(std::move(buffered));
}

void Reference::move_on(Run& run, const Variables& variables) const {
  for (const auto& one : variables) run.variables[one.key()] = one.value();
  run.log.push_back(to_text(run.variables.at("token")));
  run.order_at_stage = run.variables.at("order");
  run.entered = now_;
  run.stage += run.is_case && run.stage >= 0 ? 2 : 1;
  if (run.stage == stages) run.state = InstanceState::completed;
}

/// Each instance takes the oldest buffered message for it, if any. Where several waits open at once
/// the manual lets any be first: here, the instance that took the older message, else the older
/// one.
void Reference::hand_out_buffered() {
  std::vector<Run*> waiting = matching([](const Run&) { return true; });
  while (!waiting.empty()) {
    std::map<std::size_t, Run*> takers;
    for (Run* run : std::exchange(waiting, {})) {
      for (std::size_t at = 0; at < buffer_.size(); ++at) {
        if (buffer_[at].matches(*run) && takers.emplace(at, run).second) break;
      }
    }
    for (const auto& [at, run] : takers) {
      const auto taken = buffer_.begin() + static_cast<std::ptrdiff_t>(at - waiting.size());
      move_on(*run, taken->variables);
      buffer_.erase(taken);
      waiting.push_back(run);
    }
  }
}

void Reference::settle() {
  std::erase_if(buffer_, [this](const Buffered& one) { return one.expires <= now_; });
  hand_out_buffered();
  const auto is_late = [this](const Run& run) {
    return run.stage == 1 && run.entered + patience <= now_;
  };
  for (Run* run : matching(is_late)) move_on(*run, {});
  hand_out_buffered();
}

/// Whether it is new. If not, it only changes whether the old one follows.
bool Reference::subscribe(const Subscription& fresh) {
  const auto same = [&](const Subscription& one) {
    return one.version == fresh.version && one.values == fresh.values &&
           one.follows == fresh.follows;
  };
  if (std::ranges::any_of(subscriptions_, same)) return false;
  const bool is_new = execute(DeleteSubscriptions{fresh.version, fresh.values}) == 0;
  subscriptions_.push_back(fresh);
  return is_new;
}

}  // namespace signalbox::test
