#include "reference.hpp"

#include "plans.hpp"
#include "staged_models.hpp"
#include "told.hpp"

#include <signalbox/temporary_folder.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>

namespace signalbox::test {
namespace {

// What two answers must share, as text. The reference knows neither wait numbers nor wording.

std::string gist(const Receipt& receipt) {
  std::string text = receipt.duplicate ? "again " : "";
  for (const WaitId wait : receipt.delivered)
    text += fmt::format("delivered({}) ", wait.instance.value);
  for (const Started& one : receipt.started)
    text += fmt::format("started({} of {}) ", one.instance.value, one.definition.value);
  if (receipt.buffered_until)
    text += fmt::format("buffered({}) ", format_time(*receipt.buffered_until));
  return receipt.unmatched.empty() ? text : text + "unmatched";
}

Receipt as_receipt(const Instance& instance) {
  return {.started = {{instance.id, instance.definition}}, .duplicate = instance.duplicate};
}

std::string gist(const Instance& instance) {
  return gist(as_receipt(instance));
}

std::string gist(std::size_t count) {
  return std::to_string(count);
}

std::string gist(Done /*done*/) {
  return "done";
}

std::string gist(const Tokens& tokens) {
  std::string text;
  for (const std::string& token : tokens) text += token + ' ';
  return text;
}

std::string gist(const std::vector<StartSubscription>& subscriptions) {
  Tokens all;
  for (const StartSubscription& one : subscriptions) {
    all.push_back(fmt::format("{}{}{}", one.definition.value, one.follows_latest ? "+" : "",
                              to_text(one.correlation)));
  }
  std::ranges::sort(all);
  return gist(all);
}

template <class T>
std::string gist(const Result<T>& result) {
  return result ? gist(result.value()) : std::string{to_string(result.error().code())};
}

void expect_same(std::string_view what, const std::string& expected, const std::string& found) {
  if (found == expected) return;
  throw std::runtime_error{fmt::format("{}: expected '{}', found '{}'", what, expected, found)};
}

/// One history, played on the engine and on the reference side by side.
class Duel {
 public:
  Duel(const Plan& plan, Story& story) : story_{story}, seed_{plan.seed}, dice_{plan.setting} {
    reopen();
    engine_->execute(Deploy{{change_event()}});
    deploy("flow");
    if (dice_.one_in(2)) deploy("once");
    if (dice_.one_in(2)) deploy("claim");
    for (const Dice& step : plan.steps) play(step);
    compare_lists();
    compare_logs();
  }

 private:
  void play(const Dice& step) {
    dice_ = step;
    token_ = std::to_string(++turn_);
    const auto choice = dice_.below(128);
    if (choice < 12) {
      start_by_hand();
    } else if (choice < 56) {
      both(random_message());
    } else if (choice < 66) {
      both(
          SendSignal{dice_.one_in(4) ? "go" : "ping_" + to_text(order()), payload(), request_id()});
    } else if (choice < 80) {
      Variables fields = payload();
      if (dice_.one_in(2)) fields["region"] = region();
      both(ReceiveEvent{.key = "change",
                        .payload = fields,
                        .time_to_live = time_to_live(),
                        .request_id = request_id()});
    } else if (choice < 96) {
      operate_on_instance();
    } else if (choice < 107) {
      operate_on_versions();
    } else if (choice < 117) {
      operate_on_subscriptions();
    } else if (choice < 123) {
      const std::chrono::minutes by{1 + dice_.below(6)};
      story_.tell([&] { return fmt::format("{} minutes pass", by.count()); });
      engine_->advance(by);
      reference_.advance(by);
    } else if (choice < 126) {
      compare_lists();
    } else {
      reopen();
    }
  }

  template <class Command>
  void both(const Command& command) {
    using Answer = typename Command::Result;
    const Result<Answer> found = outcome_of(*engine_, command);
    story_.tell([&] { return fmt::format("{}: {} -> {}", token_, told(command), gist(found)); });
    // A resumed instance may have a timer that is overdue.
    if constexpr (std::same_as<Command, SuspendInstance>) engine_->wait_idle();
    if constexpr (std::same_as<Answer, Receipt>) {
      if (found) note_starts(found.value());
    } else if constexpr (std::same_as<Answer, Instance>) {
      if (found) note_starts(as_receipt(found.value()));
    }
    std::string expected;
    try {
      expected = gist(reference_.execute(command));
    } catch (const Error& error) {
      expected = to_string(error.code());
    }
    expect_same("the answer", expected, gist(found));
  }

  void note_starts(const Receipt& receipt) {
    if (receipt.duplicate) return;
    std::deque<InstanceId> ids;
    for (const Started& one : receipt.started) {
      if (!instances_.empty() && one.instance <= instances_.back())
        throw std::runtime_error{"expected ids to rise"};
      instances_.push_back(one.instance);
      ids.push_back(one.instance);
    }
    reference_.offer_ids(std::move(ids));
  }

  void compare_lists() {
    Tokens buffered;
    for (const Undelivered& one : engine_->create_buffered_message_query().list())
      buffered.push_back(to_text(one.variables.at("token")));
    expect_same("the buffer", gist(reference_.buffered()), gist(buffered));
    expect_same("the subscriptions", gist(reference_.subscriptions()),
                gist(engine_->create_start_subscription_query().list()));
  }

  void compare_logs() {
    const auto logs = reference_.logs();
    expect_same("the number of instances", gist(logs.size()),
                gist(engine_->create_instance_query().include_ended().count()));
    for (const auto& [id, log] : logs)
      expect_same("the log of instance " + to_string(id), gist(log), gist(log_of(*engine_, id)));
  }

  void reopen() {
    story_.tell([] { return "the engine opens"; });
    engine_.reset();
    engine_ = std::make_unique<Engine>(Options{.store = folder_.path() / "store",
                                               .id_window = Reference::id_window,
                                               .manual_clock = reference_.now(),
                                               .scheduler_seed = seed_});
  }

  void deploy(const std::string& key) {
    Reference::Version version{.key = key, .keeps_older_starts = !dice_.one_in(5)};
    if (key != "claim") version.tag = dice_.pick({"", "x", "y"});
    const Deployment deployment = engine_->execute(
        Deploy{{staged_model(key, version.tag, versions_.size())}, version.keeps_older_starts});
    version.id = deployment.definitions.at(0).id;
    version.deployment = deployment.id;
    story_.tell([&] {
      return fmt::format("deployment {} makes version {} of {}, tagged '{}'{}", deployment.id.value,
                         version.id.value, key, version.tag,
                         version.keeps_older_starts ? "" : ", and retires older starts");
    });
    versions_.push_back(version);
    if (key != "once") subscribable_.push_back(version.id);
    reference_.deploy(std::move(version));
  }

  void start_by_hand() {
    const bool is_case = dice_.one_in(4);
    both(StartInstance{.kind = kind(is_case),
                       .definition_key = is_case ? "claim" : "flow",
                       .version_tag = tag(),
                       .business_key = business_key(),
                       .variables = payload(),
                       .request_id = request_id()});
  }

  CorrelateMessage random_message() {
    using Reach = CorrelateMessage::Reach;
    CorrelateMessage command{.name = dice_.pick({"ask", "pay"}),
                             .version_tag = tag(),
                             .variables = payload(),
                             .all = dice_.one_in(6),
                             .time_to_live = time_to_live(),
                             .message_id = request_id()};
    if (dice_.one_in(2)) command.business_key = business_key();
    if (dice_.one_in(6)) command.correlation_key = to_text(order());
    if (dice_.one_in(6)) command.instance = instance();
    if (dice_.one_in(4)) command.variables_equal["order"] = order();
    if (dice_.one_in(8)) command.variables_equal["flag"] = flag();
    if (dice_.one_in(10)) command.local_variables_equal["line"] = order();
    if (dice_.one_in(6)) command.reach = dice_.pick({Reach::waits_only, Reach::start_only});
    return command;
  }

  void operate_on_instance() {
    const InstanceId id = instance();
    if (!id) return;
    switch (dice_.below(9)) {
      case 0: both(SetVariables{.instance = id, .variables = {{"order", order()}}}); break;
      case 1: both(SetVariables{.instance = id, .variables = {{"flag", flag()}}}); break;
      case 2: both(SetVariables{.instance = id, .remove = {"flag"}}); break;
      case 3: both(CancelInstance{id}); break;
      case 4: {
        SetVariables command{id};
        add_ballast(command.variables);
        both(command);
        break;
      }
      case 5:
      case 6:
        both(SuspendInstance{id});
        suspended_.push_back(id);
        break;
      default: both(SuspendInstance{suspended_.empty() ? id : dice_.pick(suspended_), false});
    }
  }

  void operate_on_versions() {
    switch (dice_.below(8)) {
      case 0: both(SuspendDefinition{dice_.pick(versions_).id, dice_.one_in(2)}); break;
      case 1: both(Undeploy{dice_.pick(versions_).deployment}); break;
      case 2:
      case 3:
        if (versions_.size() > 1) both(Undeploy{versions_.back().deployment});
        break;
      default: deploy(dice_.pick({"flow", "flow", "claim", "once"}));
    }
  }

  void operate_on_subscriptions() {
    const Variables selection = dice_.one_in(2) ? values() : Variables{};
    const DefinitionId version = dice_.pick(subscribable_);
    const bool is_case = dice_.one_in(3);
    switch (dice_.below(6)) {
      case 3: both(MigrateSubscriptions{version, selection, {}, true}); break;
      case 4:
        both(MigrateSubscriptions{version, selection, dice_.pick(subscribable_), true});
        break;
      case 5: both(DeleteSubscriptions{version, selection, true}); break;
      default:
        both(Subscribe{kind(is_case), is_case ? "claim" : "flow", values(), !dice_.one_in(3)});
    }
  }

  static DefinitionKind kind(bool is_case) {
    return is_case ? DefinitionKind::case_model : DefinitionKind::process;
  }

  // Each of these has few values, so that commands meet. Some differ only in type.

  Value order() { return dice_.pick<Value>({1, "1", 2, 2.0}); }
  Value flag() { return dice_.pick<Value>({true, nullptr, ""}); }
  std::string region() { return dice_.pick({"north", "south"}); }
  std::string tag() { return dice_.one_in(5) ? dice_.pick({"x", "y"}) : ""; }
  std::string business_key() { return dice_.pick({"k0", "k1", "k2"}); }
  std::string request_id() { return dice_.pick({"", "", "", "", "a", "b"}); }
  Variables payload() { return {{"token", token_}, {"order", order()}}; }
  /// One of the latest, which may well have ended.
  InstanceId instance() {
    if (instances_.empty()) return {};
    return *(instances_.rbegin() +
             static_cast<std::ptrdiff_t>(dice_.below(std::min<std::size_t>(instances_.size(), 6))));
  }
  std::optional<Duration> time_to_live() {
    if (!dice_.one_in(2)) return std::nullopt;
    return std::chrono::minutes{1 + dice_.below(15)};
  }
  Variables values() {
    Variables chosen;
    if (!dice_.one_in(2)) chosen["order"] = to_text(order());
    if (chosen.empty() || dice_.one_in(3)) chosen["region"] = region();
    return chosen;
  }

  Story& story_;
  std::uint64_t seed_;
  Dice dice_;
  TemporaryFolder folder_{"/dev/shm"};  ///< A sync costs nothing there.
  std::unique_ptr<Engine> engine_;
  Reference reference_;
  std::size_t turn_ = 0;
  std::string token_;
  std::vector<InstanceId> instances_;
  std::vector<InstanceId> suspended_;
  std::vector<Reference::Version> versions_;  ///< The undeployed too.
  std::vector<DefinitionId> subscribable_;
};

}  // namespace

BOOST_AUTO_TEST_CASE(the_engine_agrees_with_a_naive_reference) {
  BOOST_TEST(holds_for_all_plans(
      "histories", [](const Plan& plan, Story& story) { const Duel duel{plan, story}; }));
}

}  // namespace signalbox::test
