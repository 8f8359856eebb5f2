#pragma once

#include "world.hpp"

#include <signalbox/commands/correlation.hpp>
#include <signalbox/executor.hpp>

#include <set>

namespace signalbox::simulation {

/// What a case's first instance gets, whether a command or a stream starts it.
Variables starting_variables(const Case& arrived, const Variables& globals);

/// Sends the streams' messages, signals and events, and finds out what becomes of each, and of
/// those that the models throw.
class Post {
 public:
  struct Letter {
    std::size_t stream = 0;
    CasePointer owner{};         ///< Null if it recurs.
    CorrelateMessage content{};  ///< Also of a signal or an event.
    TimePoint sent{};
    TimePoint arrives{};
    std::optional<std::size_t> leader{};  ///< Among those that are written together.
    bool lost = false;
    bool repeat = false;
  };

  explicit Post(World& world);

  /// Plans what the stream and its followers send, from `anchor` on.
  void write(std::size_t stream, const CasePointer& owner, TimePoint anchor);
  void recur(std::size_t stream);
  [[nodiscard]] const CasePointer& owner_of(std::uint64_t letter) const;
  void send(std::uint64_t letter, const Executor& engine);
  void expire(std::uint64_t letter);
  /// Whether the letter is in the engine's buffer.
  [[nodiscard]] bool keeps(std::uint64_t letter) const { return buffered_.contains(letter); }
  /// Those for cases, which the run waits for.
  [[nodiscard]] std::size_t under_way() const { return under_way_; }

  void hear_wait(Case& owner, std::string_view name, int change) const;
  void hear_throw(WaitKind kind, std::string_view name, const Case& thrower);
  void hear_start(WaitKind kind, std::string_view name);
  void hear_delivery(WaitKind kind, std::string_view name, const Variables& payload,
                     Case& receiver);
  /// The engine has come to rest, so what was thrown has reached all that it will.
  void settle_throws();

  /// Also settles what an interruption has left in the buffer.
  std::map<std::string, StreamFigures> figures();

 private:
  struct Throw {
    WaitKind kind = WaitKind::message;
    std::string name{};
    std::uint64_t case_id = 0;
    std::size_t receivers = 0;
    std::size_t starts = 0;
  };

  void draft(std::size_t stream, const CasePointer& owner, TimePoint anchor,
             std::optional<std::size_t> leader, std::vector<Letter>& drafts);
  CorrelateMessage compose(std::size_t stream, const Case* owner, std::uint32_t part);
  void dispatch(Letter letter);
  Receipt hand_over(const Letter& letter, const Executor& engine) const;
  void settle(std::uint64_t id, Estimate StreamFigures::* fate, std::string_view word,
              std::string_view detail = {});
  void record(const Letter& letter, std::string_view fate, std::string_view detail);
  void settle_unmatched(std::uint64_t id, std::string_view reason);
  Throw* thrown(WaitKind kind, std::string_view name);
  [[nodiscard]] bool is_the_one(const Letter& letter, WaitKind kind, std::string_view name,
                                const Variables& payload) const;

  World& world_;
  const std::vector<Stream>& streams_;
  std::vector<Chance> chances_;
  std::vector<StreamFigures> figures_;
  std::map<std::string, StreamFigures> thrown_figures_;
  std::map<std::uint64_t, Letter> letters_;
  std::set<std::uint64_t> buffered_;
  std::vector<Throw> throws_;
  const Letter* sending_ = nullptr;
  std::uint64_t serial_ = 0;
  std::size_t under_way_ = 0;
};

}  // namespace signalbox::simulation
