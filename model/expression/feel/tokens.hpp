#pragma once

#include "model/expression/scanner.hpp"

#include <string>
#include <string_view>

namespace signalbox::model::expression::feel {

/// A scanner that knows FEEL's strings, and its names of several words.
class Tokens : public Scanner {
 public:
  explicit Tokens(std::string_view text) : Scanner{text, Comments::as_in_c} {}

  bool at(std::string_view token);
  /// Takes all the words of a phrase, or nothing.
  bool accept_phrase(std::string_view phrase);
  std::string string();
  /// The words up to a keyword, or any text in backticks.
  std::string name();
  /// A name after a dot.
  std::string property_name();
  /// A name of any number of words, or a string.
  std::string key();
  /// Takes `name:` before an argument. Empty if there is none.
  std::string label();
  /// Takes the name of a function and its opening parenthesis. Empty if there is none.
  std::string callee();
  std::string type_name();
  /// Takes the `[` of a filter, but not the one that closes `[1..5[`.
  bool accept_filter();

 private:
  std::string name_from(std::string_view first_word);
  std::string words();
  void unescape(std::string& text);
};

}  // namespace signalbox::model::expression::feel
