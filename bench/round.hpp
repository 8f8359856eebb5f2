#pragma once

#include "rig.hpp"

#include <signalbox/mailbox.hpp>

#include <caf/scoped_actor.hpp>

#include <latch>

namespace signalbox::bench {

/// Blocking calls go one at a time. Through the other two, a whole round is under way at once.
enum class Interface : std::uint8_t { blocking, async, mailbox };

/// One operation, done `count` times among standing instances of `dossier`. Only `time` is timed:
/// the rest finds or makes what the operation needs, and `tidy` restores the population.
class Round {
  /// The command that a `Make` gives for one of the `Items`.
  template <class Items, class Make>
  using Made = std::invoke_result_t<Make, const typename Items::value_type&>;

 public:
  using Members = std::vector<Member>;

  Round(Rig& filled, Interface interface, std::size_t count)
      : rig{filled}, engine{filled.engine}, interface_{interface}, count_{count} {}

  /// Numbers that no instance has.
  Members unused() {
    return generate([this] { return Member{rig.standing.draw()}; });
  }
  /// Standing instances, to be left able to go on standing.
  Members picked() {
    return generate([this] { return rig.standing.pick(); });
  }
  /// Standing instances to use up. New ones take their places.
  Members taken() {
    Members members = start({"dossier"});
    for (Member& member : members) member = rig.standing.replace(member);
    return spare(std::move(members));
  }
  /// New instances, for this round only.
  Members fresh(Model model) { return spare(start(model)); }

  std::vector<Wait> waits(const Members& members, WaitKind kind) {
    std::vector<Wait> found;
    for (const auto& page :
         prepare(members, [kind](Member member) { return FindWaits{{member.instance}, {kind}}; })) {
      found.push_back(page->items.at(0));
    }
    return found;
  }

  /// Sends the command that `make` gives for each item, and throws if one is refused.
  template <class Items, class Make>
  std::vector<Result<typename Made<Items, Make>::Result>> prepare(const Items& items, Make make) {
    auto answers = send(commands(items, make), Interface::async).first;
    for (auto& answer : answers) answer.value();
    return answers;
  }

  /// The same through the round's interface. Each must have an effect, or else be refused so.
  template <class Items, class Make>
  Seconds time(const Items& items, Make make, std::optional<ErrorCode> refusal = {}) {
    const auto [answers, time] = send(commands(items, make), interface_);
    const auto as_expected = [&](const auto& answer) {
      return refusal ? !answer && answer.error().code() == refusal : fruitful(answer.value());
    };
    verify("fitting answers", count_, std::ranges::count_if(answers, as_expected));
    return time;
  }

  /// The same command each time.
  template <class Command>
  Seconds time(const Command& command) {
    return time(unused(), [&](Member) { return command; });
  }

  /// Cancels those of the round's instances that are still there.
  void tidy() {
    send(commands(spare_, [](Member spare) { return CancelInstance{spare.instance}; }),
         Interface::async);
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  Rig& rig;
  Engine& engine;

 private:
  Members generate(const std::function<Member()>& next) const {
    Members members(count_);
    std::ranges::generate(members, next);
    return members;
  }

  Members start(Model model) {
    Members members;
    for (const auto& instance : prepare(unused(), [&](Member member) {
           return rig.start_of(model, member.number).command();
         })) {
      members.push_back({std::stoll(instance->business_key.substr(1)), instance->id});
    }
    return members;
  }

  Members spare(Members members) {
    spare_.insert(spare_.end(), members.begin(), members.end());
    return members;
  }

  template <class Items, class Make>
  static std::vector<Made<Items, Make>> commands(const Items& items, Make make) {
    std::vector<Made<Items, Make>> made;
    std::ranges::transform(items, std::back_inserter(made), make);
    return made;
  }

  /// The answers, in any order, and the time until the last.
  template <class Command, class Answer = Result<typename Command::Result>>
  std::pair<std::vector<Answer>, Seconds> send(std::vector<Command> all, Interface interface) {
    std::vector<Answer> answers;
    answers.reserve(all.size());
    std::latch pending{std::ssize(all)};
    const auto keep = [&](Answer& answer) {
      answers.push_back(std::move(answer));
      pending.count_down();
    };
    const caf::actor address = mailbox(engine);
    const caf::scoped_actor self{address->home_system()};

    const Seconds time = time_of([&] {
      for (Command& command : all) {
        if (interface == Interface::mailbox) {
          self->send(address, std::move(command));
        } else if (interface == Interface::async) {
          engine.execute_async(std::move(command), [&keep](Answer answer) { keep(answer); });
        } else {
          Answer answer = execute(std::move(command));
          keep(answer);
        }
      }
      while (interface == Interface::mailbox && answers.size() < all.size()) self->receive(keep);
      pending.wait();
    });
    engine.wait_idle();
    return {std::move(answers), time};
  }

  template <class Command>
  Result<typename Command::Result> execute(Command command) {
    try {
      return engine.execute(std::move(command));
    } catch (const Error& error) {
      return error;
    }
  }

  bool fruitful(const Instance& instance) {
    spare_.push_back({.instance = instance.id});
    return static_cast<bool>(instance.id);
  }
  template <class Item>
  static bool fruitful(const Page<Item>& page) {
    return page.count > 0;
  }
  static bool fruitful(const Receipt& receipt) {
    return !receipt.delivered.empty() || !receipt.started.empty() || receipt.buffered_until;
  }
  static bool fruitful(const Deployment& deployment) { return !deployment.unchanged; }
  static bool fruitful(const Migration& migration) { return !migration.moved.empty(); }
  static bool fruitful(const Explanation& explanation) { return !explanation.text.empty(); }
  static bool fruitful(const Variables& variables) { return !variables.empty(); }
  static bool fruitful(std::size_t changed) { return changed > 0; }
  static bool fruitful(Done /*done*/) { return true; }

  Interface interface_;
  std::size_t count_;
  Members spare_;
};

}  // namespace signalbox::bench
