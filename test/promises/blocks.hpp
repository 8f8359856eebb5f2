#pragma once

#include "models.hpp"
#include "plans.hpp"

#include <bitset>

namespace signalbox::test {

/// A random process of nested blocks, as BPMN and as a naive token game.
///
/// An instance calls the host function `begin` when it starts, and `pass` when it leaves a block
/// that has no parts, or a call. It keeps the last result in the variable `trail`.
class Blocks {
 public:
  enum class Kind : std::uint8_t {
    message,
    signal,  ///< `ping_` and the business key.
    timer,
    job,
    post,   ///< Throws a message, which starts an echo.
    shout,  ///< Throws a signal, which starts an echo.
    call,
    sequence,
    parallel,
    race,     ///< An event-based gateway.
    guarded,  ///< The second part is a boundary event that interrupts the first.
    watched,  ///< The same, but it does not interrupt.
  };

  struct Block {
    Kind kind;
    std::size_t parent;
    std::string name{};  ///< Of a message or signal; or a timer's duration.
    std::size_t first = 0;
    std::size_t second = 0;
    std::size_t end = 0;  ///< The blocks from here on are not within it.
  };

  using Set = std::bitset<32>;

  /// Where an instance is.
  struct Marking {
    std::size_t top = 0;
    Set open{};
    Set half_done{};
    std::size_t posts = 0;
    bool finished = false;
  };

  /// What `begin` gets in place of a block.
  static constexpr std::size_t echo = 99;

  /// The process `root` starts by hand or on the message `open`, and hears `open` while it runs.
  explicit Blocks(Dice dice);

  [[nodiscard]] const Block& operator[](std::size_t at) const { return blocks_.at(at); }
  [[nodiscard]] std::size_t size() const { return blocks_.size(); }
  [[nodiscard]] Deploy deployment() const;
  [[nodiscard]] std::string outline(std::size_t at = 0) const;

  void enter(Marking& marking, std::size_t at) const;
  void leave(Marking& marking, std::size_t at) const;

 private:
  struct Ends {
    std::string entry;
    std::string exit;
  };

  std::size_t add(Kind kind, std::size_t parent, Dice& dice, int depth);
  Ends draw(std::size_t at, std::string& xml) const;
  Ends draw_sub_process(std::size_t at, std::string& xml) const;
  [[nodiscard]] std::string trigger(std::size_t at) const;
  [[nodiscard]] std::string body(std::size_t top) const;

  std::vector<Block> blocks_;
};

}  // namespace signalbox::test
