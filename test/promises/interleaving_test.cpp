#include "told.hpp"
#include "wall_clock.hpp"
#include "witness.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <deque>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;
using Kind = Blocks::Kind;
using Player = Witness::Player;

std::string business_key(std::size_t key) {
  return "k" + std::to_string(key);
}

/// Plays a plan on a random model, with many commands in flight. An answer can send the next
/// commands, and a step can move the clock, so both come at any point of the engine's work.
class Scramble {
 public:
  Scramble(const Plan& plan, Story& story)
      : story_{story},
        blocks_{plan.setting},
        witness_{blocks_, story},
        steps_{plan.steps.begin(), plan.steps.end()},
        large_{plan.setting.rolls.back() % 4 == 3},
        engine_{{.history = History::none,
                 .functions = {{"begin", reporting(&Witness::begin)},
                               {"pass", reporting(&Witness::pass)}},
                 .throwaway = true,
                 .scheduler_seed = plan.seed}} {
    story_.tell([this] { return blocks_.outline(); });
    engine_.execute(blocks_.deployment());
    engine_.handle("work", [this](Job job) { work(std::move(job)); });
  }

  void play() {
    while (!steps_.empty()) {
      play_steps(1 + steps_.front().below(12));
      rest();
    }
    for (const auto& [id, player] : witness_.players()) {
      if (player.suspended) engine_.resume_async(id, [](const Result<Done>&) {});
    }
    rest();
    compare_waits();
    wind_down();
    std::vector<std::size_t> buffered;
    for (const Undelivered& one : engine_.create_buffered_message_query().list())
      buffered.push_back(one.variables.at("token").to_number<std::size_t>());
    witness_.judge(engine_.now(), buffered);
  }

 private:
  std::function<Value(std::span<const Value>)> reporting(
      Value (Witness::*report)(InstanceId, std::size_t, const Variables&)) {
    return [this, report](std::span<const Value> arguments) {
      if (steps_until_tick_ > 0 && --steps_until_tick_ == 0) tick(2s);
      return (witness_.*report)(InstanceId{std::stoull(to_text(arguments[0]))},
                                arguments[1].to_number<std::size_t>(), arguments[2].as_object());
    };
  }

  void play_steps(std::size_t count) {
    for (; count > 0 && !steps_.empty(); --count) {
      Dice dice = steps_.front();
      steps_.pop_front();
      play_step(dice);
    }
  }

  void play_step(Dice& dice) {
    const std::size_t choice = dice.below(32);
    const std::size_t key = dice.below(Witness::keys);
    const std::size_t sequels = dice.pick({0U, 0U, 1U, 3U});
    const auto order = dice.pick<std::string>({"", "", business_key(key), "apart"});
    if (choice < 6) {
      send_message(key, {.name = "open", .ordering_key = order}, false, sequels);
    } else if (choice < 19) {
      CorrelateMessage command{
          .name = dice.pick({"a", "b"}), .all = dice.one_in(5), .ordering_key = order};
      if (dice.one_in(2)) command.time_to_live = std::chrono::seconds{dice.pick({60, 1, 3})};
      if (dice.one_in(4)) command.message_id = "again";
      send_message(key, std::move(command), dice.one_in(3), sequels);
    } else if (choice < 22) {
      send_signal(key, order, sequels);
    } else if (choice < 23) {
      send({key, "", order.empty() ? business_key(key) : order},
           StartInstance{
               .definition_key = "root", .business_key = business_key(key), .ordering_key = order},
           sequels);
    } else if (choice < 25) {
      tick(std::chrono::seconds{1 + dice.below(3)});
    } else if (choice < 27) {
      steps_until_tick_ = 1 + dice.below(4);
    } else if (choice < 29) {
      complete_held_jobs();
    } else {
      interfere(dice, sequels);
    }
  }

  void send_message(std::size_t key, CorrelateMessage command, bool by_variable,
                    std::size_t sequels) {
    if (by_variable) {
      command.variables_equal["key"] = key;
    } else {
      command.business_key = business_key(key);
    }
    std::string lane = by_variable ? command.name + business_key(key) : command.business_key;
    if (!command.ordering_key.empty()) lane = command.ordering_key;
    const std::string id = command.message_id.empty() ? "" : command.name + command.business_key;
    send({key, command.name, lane, id}, command, sequels);
  }

  void send_signal(std::size_t key, const std::string& order, std::size_t sequels) {
    const std::string name = "ping_" + business_key(key);
    send({key, "ping", order.empty() ? name : order},
         SendSignal{.name = name, .ordering_key = order}, sequels);
  }

  template <class Command>
  void send(const Witness::Command& gist, Command command, std::size_t sequels) {
    const std::size_t token = witness_.sent(gist);
    command.variables = {{"token", token}, {"key", gist.key}};
    story_.tell([&] { return fmt::format("command {}: {}", token, told(command)); });
    if (large_ && gist.name == "open") add_ballast(command.variables);
    engine_.execute_async(std::move(command), [this, token, sequels](const auto& answer) {
      witness_.answered(token, as_receipt(answer));
      play_steps(sequels);
    });
  }

  static Result<Receipt> as_receipt(const Result<Receipt>& answer) { return answer; }
  static Result<Receipt> as_receipt(const Result<Instance>& answer) {
    if (!answer) return answer.error();
    return Receipt{.started = {{answer->id, answer->definition}}};
  }

  /// Cancels, suspends or resumes an instance that may have ended by then.
  void interfere(Dice& dice, std::size_t sequels) {
    const std::size_t act = dice.below(4);
    std::vector<InstanceId> candidates;
    for (const auto& [id, player] : witness_.players()) {
      if (witness_.alive(player) && (act > 1 || !player.caller) && (act < 3 || player.suspended))
        candidates.push_back(id);
    }
    const InstanceId id = dice.pick(candidates);
    if (!id) return;
    const auto answered = [this, id, act, sequels](const Result<Done>& answer) {
      witness_.expect(answer || answer.error().code() == ErrorCode::not_found, "no conflict");
      if (answer && act < 2) witness_.note(id, &Player::cancelled);
      play_steps(sequels);
    };
    story_.tell([&] {
      return std::array{"cancel ", "cancel ", "suspend ", "resume "}.at(act) + to_string(id);
    });
    witness_.note(id, act < 2 ? &Player::condemned : &Player::suspended);
    if (act < 2) {
      engine_.cancel_async(id, {}, answered);
    } else {
      engine_.execute_async(SuspendInstance{id, act == 2}, answered);
    }
  }

  void work(Job job) {
    const WaitId first =
        job_ids_.try_emplace({job.instance(), job.element()}, job.id()).first->second;
    witness_.expect(job.id() == first, "a job to keep its id");
    const std::size_t manner = job.instance().value % 4;
    if (manner == 0 && job.failures() == 0) throw std::runtime_error{"not this time"};
    held_.push_back(std::move(job));
    if (manner == 1 || steps_.empty()) complete_held_jobs();
  }

  void complete_held_jobs() {
    for (Job& job : std::exchange(held_, {})) {
      const WaitId id = job.id();
      const std::size_t token =
          witness_.sent({witness_.players().at(id.instance).key, "", to_string(id.instance)});
      story_.tell([&] { return fmt::format("command {}: complete job {}", token, to_string(id)); });
      job.complete_async({{"token", token}}, [this, token, id](const Result<Done>& answer) {
        witness_.answered(token, answer ? Result<Receipt>{Receipt{{id}}} : answer.error());
      });
    }
  }

  void tick(std::chrono::seconds by) {
    story_.tell([&] { return fmt::format("{} s pass", by.count()); });
    WallClock::move(by);
  }

  void rest() {
    engine_.wait_idle();
    story_.tell([] { return "the engine is idle"; });
    witness_.rest(engine_.now());
  }

  /// The blocks at which the token game has a living instance wait.
  [[nodiscard]] std::vector<std::pair<InstanceId, std::size_t>> open_blocks() const {
    std::vector<std::pair<InstanceId, std::size_t>> open;
    for (const auto& [id, player] : witness_.players()) {
      if (!witness_.alive(player)) continue;
      for (std::size_t at = 0; at < blocks_.size(); ++at) {
        if (player.marking.open[at]) open.emplace_back(id, at);
      }
    }
    return open;
  }

  void compare_waits() {
    Tokens found;
    for (const Wait& wait : engine_.create_wait_query().list())
      found.push_back(fmt::format("{} at {}", wait.id.instance.value, wait.element));
    Tokens expected;
    for (const auto& [id, at] : open_blocks()) {
      if (blocks_[at].kind != Kind::call)
        expected.push_back(fmt::format("{} at e{}", id.value, at));
    }
    story_.tell([&] {
      std::string text = "the engine's waits:";
      for (const std::string& wait : found) text += " " + wait + ",";
      return text;
    });
    witness_.expect(std::ranges::is_permutation(found, expected), "the waits of the token game");
    witness_.rest(engine_.now());
  }

  /// Gives each instance what it waits for, until none is left.
  void wind_down() {
    steps_until_tick_ = 0;
    for (std::size_t pass = 0; pass < 2 * blocks_.size() && !open_blocks().empty(); ++pass) {
      std::array<std::map<std::string, Kind>, Witness::keys> wanted;
      for (const auto& [id, at] : open_blocks())
        wanted.at(witness_.players().at(id).key)[blocks_[at].name] = blocks_[at].kind;
      for (std::size_t key = 0; key < wanted.size(); ++key) {
        for (const auto& [name, kind] : wanted.at(key)) {
          if (kind == Kind::signal) send_signal(key, {}, 0);
          if (kind == Kind::message && name != "open")
            send_message(key, {.name = name, .all = true}, false, 0);
        }
      }
      complete_held_jobs();
      tick(4s);
      rest();
    }
    witness_.expect(open_blocks().empty() && engine_.create_instance_query().count() == 0,
                    "every instance to come to its end");
  }

  const WallClock clock_{new_year};
  Story& story_;
  const Blocks blocks_;
  Witness witness_;
  std::deque<Dice> steps_;
  bool large_;
  std::size_t steps_until_tick_ = 0;
  std::map<std::pair<InstanceId, std::string>, WaitId> job_ids_;
  std::vector<Job> held_;
  Engine engine_;
};

}  // namespace

BOOST_AUTO_TEST_CASE(no_interleaving_loses_doubles_or_reorders_anything) {
  BOOST_TEST_REQUIRE(holds_for_all_plans(
      "interleavings", [](const Plan& plan, Story& story) { Scramble{plan, story}.play(); }));
  for (const char* fate : {"delivered", "started", "delivered from the buffer", "expired",
                           "duplicate", "no_match", "ambiguous", "not_found"}) {
    BOOST_TEST_MESSAGE(fate << ": " << Witness::fates()[fate]);
    BOOST_TEST(Witness::fates()[fate] > 0U, "some command's fate is: " << fate);
  }
}

}  // namespace signalbox::test
