#pragma once

#include "model/expression/syntax.hpp"

#include <cstddef>
#include <string_view>

namespace signalbox::model::expression {

/// A place in an expression's text. Whatever looks for a token skips the space before it.
class Scanner {
 public:
  enum class Comments : std::uint8_t { none, as_in_c };

  /// A level of a parser's recursion, for as long as it lives.
  class Level {
   public:
    explicit Level(Scanner& scanner) : depth_{scanner.depth_} { check_nesting(++depth_); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

  Scanner(std::string_view text, Comments comments) : text_{text}, comments_{comments} {}

  /// What is left, space included.
  [[nodiscard]] std::string_view rest() const { return text_.substr(position_); }
  [[nodiscard]] std::size_t position() const { return position_; }
  void move_to(std::size_t position) { position_ = position; }
  std::string_view take(std::size_t count);

  /// What is left from the next token on.
  std::string_view ahead();
  /// Takes a symbol, or a whole word, if it comes next.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// Takes a word. Empty if none comes next.
  std::string_view word();
  bool at_number();
  /// Takes a number: an integer if it is written as one and fits 64 bits, else a double.
  Value number();

  /// Throws `invalid_model`.
  [[noreturn]] void fail(std::string_view expected);

 private:
  std::string_view text_;
  Comments comments_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

/// The length of the word with which the text starts.
std::size_t word_length(std::string_view text);

}  // namespace signalbox::model::expression
