#include "reference.hpp"

#include "../persistence/chance.hpp"

#include <signalbox/temporary_folder.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cstdlib>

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

template <class T>
std::string gist(const Result<T>& result) {
  return result ? gist(result.value()) : std::string{to_string(result.error().code())};
}

std::string joined(const Tokens& tokens) {
  std::string text;
  for (const std::string& token : tokens) text += token + ' ';
  return text;
}

/// One seeded history, played on the engine and on the reference side by side.
class Duel {
 public:
  explicit Duel(std::uint64_t seed) : chance_{seed} {
    reopen();
    engine_->execute(Deploy{{change_event()}});
    deploy("flow");
    deploy("once");
  }

  void play(std::size_t turn) {
    token_ = std::to_string(turn);
    const auto choice = chance_.below(100);
    if (choice < 42) {
      both(random_message());
    } else if (choice < 50) {
      both(StartInstance{.definition_key = "flow",
                         .version_tag = tag(),
                         .business_key = business_key(),
                         .variables = payload(),
                         .request_id = request_id()});
    } else if (choice < 55) {
      both(SendSignal{chance_.one_in(4) ? "go" : "ping_" + to_text(order()), payload(),
                      request_id()});
    } else if (choice < 65) {
      Variables fields = payload();
      if (chance_.one_in(2)) fields["region"] = region();
      both(ReceiveEvent{.key = "change",
                        .payload = fields,
                        .time_to_live = time_to_live(),
                        .request_id = request_id()});
    } else if (choice < 82) {
      operate_on_instance();
    } else if (choice < 92) {
      operate_on_versions();
    } else if (choice < 97) {
      const std::chrono::minutes by{1 + chance_.below(4)};
      engine_->advance(by);
      reference_.advance(by);
    } else {
      reopen();
    }
    compare_buffers();
  }

  void compare_logs() {
    const auto logs = reference_.logs();
    BOOST_TEST(engine_->create_instance_query().include_ended().count() == logs.size());
    for (const auto& [id, log] : logs) {
      BOOST_TEST_INFO("the log of instance " << id);
      BOOST_TEST(joined(log_of(*engine_, id)) == joined(log));
    }
  }

 private:
  template <class Command>
  void both(const Command& command) {
    using Answer = typename Command::Result;
    const Result<Answer> found = outcome_of(*engine_, command);
    engine_->wait_idle();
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
    BOOST_TEST_MESSAGE(token_ << ": " << boost::core::demangle(typeid(Command).name()) << ": "
                              << expected);
    if (gist(found) != expected) compare_logs();
    BOOST_TEST_REQUIRE(gist(found) == expected);
  }

  void note_starts(const Receipt& receipt) {
    if (receipt.duplicate) return;
    std::deque<InstanceId> ids;
    for (const Started& one : receipt.started) {
      BOOST_TEST_REQUIRE(one.instance > instances_.back(), "ids only rise");
      instances_.push_back(one.instance);
      ids.push_back(one.instance);
    }
    reference_.offer_ids(std::move(ids));
  }

  void compare_buffers() {
    Tokens buffered;
    for (const Undelivered& one : engine_->create_buffered_message_query().list())
      buffered.push_back(to_text(one.variables.at("token")));
    BOOST_TEST_REQUIRE(joined(buffered) == joined(reference_.buffered()));
  }

  void reopen() {
    engine_.reset();
    engine_ = std::make_unique<Engine>(Options{.store = folder_.path() / "store",
                                               .id_window = Reference::id_window,
                                               .manual_clock = reference_.now(),
                                               .scheduler_seed = chance_.number()});
  }

  void deploy(const std::string& key) {
    Reference::Version version{{}, key, pick<std::string>({"", "x", "y"}), !chance_.one_in(5)};
    const Deploy command{{staged_process(key, version.tag, versions_.size())},
                         version.keeps_older_starts};
    version.id = engine_->execute(command).definitions.at(0).id;
    versions_.push_back(version.id);
    if (key == "flow") flows_.push_back(version.id);
    reference_.deploy(std::move(version));
  }

  CorrelateMessage random_message() {
    using Reach = CorrelateMessage::Reach;
    CorrelateMessage command{.name = pick<std::string>({"ask", "pay"}),
                             .version_tag = tag(),
                             .variables = payload(),
                             .all = chance_.one_in(6),
                             .time_to_live = time_to_live(),
                             .message_id = request_id()};
    if (chance_.one_in(2)) command.business_key = business_key();
    if (chance_.one_in(6)) command.correlation_key = to_text(order());
    if (chance_.one_in(6)) command.instance = instance();
    if (chance_.one_in(4)) command.variables_equal["order"] = order();
    if (chance_.one_in(8)) command.variables_equal["flag"] = flag();
    if (chance_.one_in(10)) command.local_variables_equal["line"] = order();
    if (chance_.one_in(6)) command.reach = pick<Reach>({Reach::waits_only, Reach::start_only});
    return command;
  }

  void operate_on_instance() {
    const InstanceId id = instance();
    if (!id) return;
    switch (chance_.below(8)) {
      case 0: both(SetVariables{.instance = id, .variables = {{"order", order()}}}); break;
      case 1:
      case 2: both(SetVariables{.instance = id, .variables = {{"flag", flag()}}}); break;
      case 3: both(SetVariables{.instance = id, .remove = {"flag"}}); break;
      case 4: both(CancelInstance{id}); break;
      case 5:
        both(SuspendInstance{id});
        suspended_.push_back(id);
        break;
      default: both(SuspendInstance{suspended_.empty() ? id : pick(suspended_), false});
    }
  }

  void operate_on_versions() {
    const Variables selection = chance_.one_in(2) ? values() : Variables{};
    switch (chance_.below(8)) {
      case 0:
      case 1: deploy(pick<std::string>({"flow", "flow", "once"})); break;
      case 2: both(SuspendDefinition{pick(versions_), chance_.one_in(2)}); break;
      case 3:
        both(MigrateSubscriptions{pick(flows_), selection,
                                  chance_.one_in(2) ? pick(flows_) : DefinitionId{}});
        break;
      case 4: both(DeleteSubscriptions{pick(flows_), selection}); break;
      default:
        both(Subscribe{
            .definition_key = "flow", .correlation = values(), .follow_latest = chance_.one_in(2)});
    }
  }

  // Each of these has few values, so that commands meet. Some differ only in type.

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices.at(chance_.below(choices.size()));
  }
  Value order() { return pick<Value>({1, "1", 2, 2.0, 3}); }
  Value flag() { return pick<Value>({true, nullptr, ""}); }
  std::string region() { return pick<std::string>({"north", "south"}); }
  std::string tag() { return chance_.one_in(5) ? pick<std::string>({"x", "y"}) : ""; }
  std::string business_key() { return fmt::format("k{}", chance_.below(5)); }
  std::string request_id() { return chance_.one_in(3) ? pick<std::string>({"a", "b"}) : ""; }
  Variables payload() { return {{"token", token_}, {"order", order()}}; }
  /// One of the latest, which may well have ended.
  InstanceId instance() {
    return instances_.at(instances_.size() - 1 -
                         chance_.below(std::min<std::size_t>(instances_.size(), 8)));
  }
  std::optional<Duration> time_to_live() {
    if (chance_.one_in(2)) return std::nullopt;
    return std::chrono::minutes{1 + chance_.below(15)};
  }
  Variables values() {
    Variables chosen;
    if (chance_.one_in(2)) chosen["order"] = to_text(order());
    if (chosen.empty() || chance_.one_in(3)) chosen["region"] = region();
    return chosen;
  }

  Chance chance_;
  TemporaryFolder folder_{std::filesystem::temp_directory_path()};
  std::unique_ptr<Engine> engine_;
  Reference reference_;
  std::string token_;
  std::vector<InstanceId> instances_{InstanceId{}};
  std::vector<InstanceId> suspended_;
  std::vector<DefinitionId> versions_;
  std::vector<DefinitionId> flows_;
};

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

// SIGNALBOX_SEEDS says how many histories to play, from SIGNALBOX_FIRST_SEED on.
// With --log_level=message, each answer is printed.
BOOST_AUTO_TEST_CASE(the_engine_agrees_with_a_naive_reference) {
  const std::uint64_t first = setting("SIGNALBOX_FIRST_SEED", 1);
  const std::uint64_t end = first + setting("SIGNALBOX_SEEDS", 25);
  for (std::uint64_t seed = first; seed < end; ++seed) {
    BOOST_TEST_CONTEXT("SIGNALBOX_FIRST_SEED=" << seed) {
      Duel duel{seed};
      for (std::size_t turn = 0; turn < 250; ++turn) {
        BOOST_TEST_CONTEXT("turn " << turn) {
          duel.play(turn);
        }
      }
      duel.compare_logs();
    }
  }
}

}  // namespace signalbox::test
