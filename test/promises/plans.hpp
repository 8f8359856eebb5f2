#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

// Random tests that shrink. A test takes all its choices from a plan, and any plan is a valid one.
// So RapidCheck can drop steps, and turn choices to the first and plainest, while the test fails.

namespace signalbox::test {

/// The choices of one step. When they run out, each further one is the first.
class Dice {
 public:
  std::array<std::uint8_t, 32> rolls{};

  std::size_t below(std::size_t limit) { return next_ < rolls.size() ? rolls[next_++] % limit : 0; }
  bool one_in(std::size_t odds) { return below(odds) == odds - 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices.empty() ? T{} : choices[below(choices.size())];
  }

 private:
  std::size_t next_ = 0;
};

struct Plan {
  std::uint64_t seed = 0;  ///< For the engine's scheduler.
  Dice setting{};          ///< For what is chosen before the first step.
  std::vector<Dice> steps{};
};

/// What happened, line by line. It is written only for a plan that has failed.
class Story {
 public:
  explicit Story(bool wanted) : wanted_{wanted} {}

  template <class Line>
  void tell(const Line& line) {
    if (wanted_) text_.append(line()).append("\n");
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  bool wanted_;
  std::string text_;
};

/// Whether `play` gets through all plans without throwing. If not, it prints the story of the
/// smallest that fails. RC_PARAMS="seed=1 max_success=1000" says which plans, and how many.
bool holds_for_all_plans(const std::string& claim,
                         const std::function<void(const Plan&, Story&)>& play);

}  // namespace signalbox::test
