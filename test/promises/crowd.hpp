#pragma once

#include "../persistence/chance.hpp"
#include "models.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

namespace signalbox::test {

/// Waits for a message, its own signal or a minute, over and over. The timer leads to a job, during
/// which the instance hears nothing. `note` also starts it, and `memo` does not.
inline Resource inbox() {
  return process(
      "inbox", message("note") + message("memo") + signal("ping", "ping_${key}"),
      element("startEvent", "byHand") + element("startEvent", "byNote", on_message("note")) +
          note("write") + element("eventBasedGateway", "wait") +
          catching("onNote", on_message("note")) + catching("onMemo", on_message("memo")) +
          catching("onPing", on_signal("ping")) + catching("late", on_timer("PT1M")) +
          element("serviceTask", "chase") + path({"byHand", "write", "wait", "onNote", "write"}) +
          path({"byNote", "write"}) + path({"wait", "onMemo", "write"}) +
          path({"wait", "onPing", "write"}) + path({"wait", "late", "chase", "write"}));
}

/// Sends random commands to inboxes, from any number of threads, and keeps their answers in a
/// ledger that it can hold against the inboxes' own logs.
class Crowd {
 public:
  explicit Crowd(Options options) : engine_{std::move(options)} {
    engine_.execute(Deploy{{inbox()}});
    engine_.handle("chase", [this](Job job) { chase(std::move(job)); });
  }

  void act(Chance& chance, const std::string& token) {
    const Entry entry{token, fmt::format("k{}", chance.below(keys))};
    const Variables payload{{"token", token}, {"key", entry.key}};
    const auto choice = chance.below(40);
    if (choice < 2) {
      send(chance, entry,
           StartInstance{
               .definition_key = "inbox", .business_key = entry.key, .variables = payload});
    } else if (choice < 8) {
      send(chance, entry, SendSignal{"ping_" + entry.key, payload});
    } else if (choice < 14) {
      cancel_one(entry.key);
    } else if (choice < 15) {
      engine_.advance(std::chrono::seconds{chance.below(60)});
    } else {
      send(chance, entry, random_message(chance, entry.key, payload));
    }
  }

  /// Checks every answer, and says how often each fate came up.
  std::map<std::string, std::size_t> audit() {
    engine_.wait_idle();
    BOOST_TEST(engine_.create_incident_query().count() == 0U);
    BOOST_TEST(ledger_.size() == sent_.load());
    read_logs();
    for (const Undelivered& kept : engine_.create_buffered_message_query().list()) {
      still_buffered_.insert(to_text(kept.variables.at("token")));
      const std::string key = to_text(kept.variables.at("key"));
      BOOST_TEST(engine_.create_wait_query().business_key(key).name(kept.name).count() == 0U);
    }
    std::map<std::string, std::size_t> fates;
    for (const Entry& entry : ledger_) {
      BOOST_TEST_CONTEXT("token " << entry.token) {
        ++fates[fate_of(entry)];
      }
      heard_by_.erase(entry.token);
    }
    BOOST_TEST(heard_by_.empty(), "each token in a log was sent");
    check_unmatched_log(fates["expired"], fates["no_match"] + fates["unmatched"]);
    return fates;
  }

  /// The answers in the order they came, as text.
  [[nodiscard]] std::string transcript() const {
    std::string text;
    for (const Entry& entry : ledger_) {
      text += fmt::format("{} {}", entry.token, entry.refusal ? to_string(*entry.refusal) : "");
      for (const InstanceId id : entry.receivers) text += ' ' + to_string(id);
      text += '\n';
    }
    return text;
  }

 private:
  static constexpr std::uint64_t keys = 24;

  struct Entry {
    std::string token{};
    std::string key{};
    std::string fate{};  ///< As far as the answer tells.
    std::multiset<InstanceId> receivers{};
    std::optional<TimePoint> buffered_until{};
    std::optional<ErrorCode> refusal{};
  };

  static CorrelateMessage random_message(Chance& chance, const std::string& key,
                                         const Variables& payload) {
    CorrelateMessage command{.name = chance.one_in(2) ? "note" : "memo", .variables = payload};
    if (chance.one_in(2)) {
      command.business_key = key;
    } else {
      command.variables_equal["key"] = key;
    }
    if (chance.one_in(2)) command.time_to_live = std::chrono::seconds{1 + chance.below(90)};
    command.all = chance.one_in(8);
    return command;
  }

  template <class Command>
  void send(Chance& chance, Entry entry, Command command) {
    ++sent_;
    if (std::same_as<Command, SendSignal>) entry.fate = "unheard";
    auto answered = [this, entry](const Result<typename Command::Result>& result) mutable {
      if (result) {
        read_answer(entry, result.value());
      } else {
        entry.refusal = result.error().code();
      }
      enter(std::move(entry));
    };
    if (chance.one_in(3)) {
      answered(outcome_of(engine_, std::move(command)));
    } else {
      engine_.execute_async(std::move(command), std::move(answered));
    }
  }

  static void read_answer(Entry& entry, const Instance& instance) {
    entry.fate = "started by hand";
    entry.receivers.insert(instance.id);
  }

  static void read_answer(Entry& entry, const Receipt& receipt) {
    for (const WaitId wait : receipt.delivered) entry.receivers.insert(wait.instance);
    for (const Started& one : receipt.started) entry.receivers.insert(one.instance);
    entry.buffered_until = receipt.buffered_until;
    if (!entry.receivers.empty()) {
      entry.fate = receipt.started.empty() ? "delivered" : "started";
    } else if (entry.fate.empty() && !receipt.unmatched.empty()) {
      entry.fate = "unmatched";
    }
  }

  void chase(Job job) {
    ++sent_;
    Entry entry{"job" + to_string(job.id()), job.business_key(), "job done"};
    try {
      job.complete({{"token", entry.token}});
      entry.receivers.insert(job.instance());
    } catch (const Error& error) {
      entry.refusal = error.code();
    }
    enter(std::move(entry));
  }

  void cancel_one(const std::string& key) {
    for (const Instance& one : engine_.create_instance_query().business_key(key).list_page(0, 1)) {
      ++sent_;
      engine_.cancel_async(one.id, {}, [this, key, id = one.id](const Result<Done>& result) {
        Entry entry{"cancel" + to_string(id), key, "cancelled"};
        if (!result) entry.refusal = result.error().code();
        enter(std::move(entry));
      });
    }
  }

  void enter(Entry entry) {
    const std::scoped_lock lock{mutex_};
    ledger_.push_back(std::move(entry));
  }

  void read_logs() {
    for (const Instance& instance : engine_.create_instance_query().include_ended().list()) {
      key_of_[instance.id] = instance.business_key;
      for (const auto& token : log_of(engine_, instance.id)) heard_by_[token].insert(instance.id);
    }
    const auto cancelled = std::ranges::count_if(
        ledger_, [](const Entry& entry) { return entry.fate == "cancelled" && !entry.refusal; });
    BOOST_TEST(engine_.create_instance_query().ended().count() == std::size_t(cancelled));
  }

  std::string fate_of(const Entry& entry) {
    const auto& heard_by = heard_by_[entry.token];
    for (const InstanceId id : heard_by) BOOST_TEST(key_of_.at(id) == entry.key);
    if (entry.buffered_until) {
      const bool kept = still_buffered_.contains(entry.token);
      BOOST_TEST(heard_by.size() + (kept ? 1 : 0) <= 1U);
      if (!heard_by.empty()) return "delivered from the buffer";
      BOOST_TEST(kept == (engine_.now() < *entry.buffered_until));
      return kept ? "buffered" : "expired";
    }
    BOOST_TEST(heard_by == entry.receivers, boost::test_tools::per_element());
    if (!entry.refusal) {
      BOOST_TEST(!entry.fate.empty(), "the receipt says what happened");
      return entry.fate;
    }
    const bool lost_its_instance = entry.fate == "cancelled" || entry.fate == "job done";
    BOOST_TEST((lost_its_instance ? entry.refusal == ErrorCode::not_found
                                  : entry.refusal == ErrorCode::no_match ||
                                        entry.refusal == ErrorCode::ambiguous),
               "refused with " << to_string(*entry.refusal));
    return std::string{to_string(*entry.refusal)};
  }

  void check_unmatched_log(std::size_t expired, std::size_t unmatched) {
    const auto log = engine_.create_unmatched_message_query().list();
    BOOST_TEST_REQUIRE(log.size() < 1000U, "the log has dropped nothing");
    BOOST_TEST(log.size() == expired + unmatched);
    BOOST_TEST(std::size_t(std::ranges::count_if(log, [](const Undelivered& one) {
                 return one.expires.has_value();
               })) == expired);
  }

  std::mutex mutex_;
  std::vector<Entry> ledger_;
  std::atomic<std::size_t> sent_ = 0;
  std::map<std::string, std::multiset<InstanceId>> heard_by_;
  std::map<InstanceId, std::string> key_of_;
  std::set<std::string> still_buffered_;
  Engine engine_;
};

}  // namespace signalbox::test
