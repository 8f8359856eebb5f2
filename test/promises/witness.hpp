#pragma once

#include "blocks.hpp"

#include <map>
#include <optional>

namespace signalbox::test {

/// Is told of each command, answer and step of a run of `Blocks`, in the order that they happen,
/// and judges whether the engine kept its promises. It throws only from `rest` and `judge`, since
/// the engine would swallow it elsewhere.
class Witness {
 public:
  static constexpr std::size_t keys = 2;
  static constexpr std::array<std::string_view, 4> names{"a", "b", "ping", "open"};

  /// A command that carries its number as the variable `token`.
  struct Command {
    std::size_t key = 0;
    std::string name{};  ///< Of a message or signal.
    std::string lane{};  ///< What the manual says it keeps its order with.
    std::string id{};    ///< With all that counts together with it.
  };

  /// An instance, but not an echo.
  struct Player {
    std::size_t key = 0;
    Blocks::Marking marking{};
    InstanceId caller{};
    std::size_t trail = 0;
    bool by_message = false;
    bool suspended = false;  ///< A suspension has been sent, at some time.
    bool condemned = false;  ///< A cancellation has been sent.
    bool cancelled = false;  ///< A cancellation has been acknowledged.
  };

  Witness(const Blocks& blocks, Story& story);

  std::size_t sent(Command command);
  void answered(std::size_t token, const Result<Receipt>& answer);
  /// Sets one of a player's flags.
  void note(InstanceId instance, bool Player::* flag);
  Value begin(InstanceId instance, std::size_t block, const Variables& variables);
  Value pass(InstanceId instance, std::size_t block, const Variables& variables);
  void expect(bool holds, std::string_view what, std::optional<std::size_t> token = {});

  /// When the engine is idle.
  void rest(TimePoint now);
  /// At the end, with the tokens that are still buffered.
  void judge(TimePoint now, const std::vector<std::size_t>& buffered);

  [[nodiscard]] const std::map<InstanceId, Player>& players() const { return players_; }
  /// Whether it has not ended, once the engine is idle.
  [[nodiscard]] bool alive(const Player& player) const;
  /// How often each fate came up, in all runs.
  static std::map<std::string, std::size_t>& fates();

 private:
  using Moment = std::size_t;

  /// How many waits a search must find, and how many it may.
  struct Count {
    std::size_t least = 0;
    std::size_t most = 0;
  };
  struct Event {
    InstanceId instance{};
    std::optional<std::size_t> cause{};
    std::array<std::array<Count, names.size()>, keys> waits{};  ///< Afterwards.
    int echoes_owed = 0;
  };
  struct Entry {
    Command command;
    Moment sent;
    std::optional<Result<Receipt>> answer{};
    Moment answered = 0;
    Moment first_step = 0;  ///< Of those that it caused, in any instance.
    Moment last_step = 0;
    std::vector<InstanceId> heard_by{};

    [[nodiscard]] std::optional<TimePoint> buffered_until() const;
  };

  std::size_t hear(InstanceId instance, std::string_view name, const Variables& variables);
  Moment record(InstanceId instance, std::optional<std::size_t> cause);
  [[nodiscard]] bool undoubted(const Player& player) const;
  [[nodiscard]] bool awaited(const Player& player) const;
  [[nodiscard]] Count waits_for(const Command& command, Moment moment) const;
  std::string fate_of(std::size_t token, Moment turn, TimePoint now, bool kept);
  void judge_ids();

  const Blocks& blocks_;
  Story& story_;
  std::array<Blocks::Set, names.size()> listening_{};
  Blocks::Set instant_;
  std::vector<Event> events_{1};
  std::vector<Entry> entries_;
  std::map<InstanceId, Player> players_;
  std::size_t posts_heard_ = 0;
  std::string fault_;
};

}  // namespace signalbox::test
