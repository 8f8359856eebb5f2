#pragma once

#include "model/expression/budget.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace signalbox::model::expression {

/// A regular expression in Java's syntax. Each character that it looks at costs a step.
class Pattern {
 public:
  /// The flags are any of `imsx`. Throws `invalid_argument`.
  Pattern(std::string_view pattern, std::string_view flags, Budget& budget);

  [[nodiscard]] bool matches_all_of(std::string_view text) const;
  [[nodiscard]] bool occurs_in(std::string_view text) const;
  /// Replaces the first `most` matches. In the replacement, `$1` is the first group.
  [[nodiscard]] std::string replace(std::string_view text, std::string_view replacement,
                                    std::size_t most = std::string::npos) const;
  /// The texts between matches: at most `most`, of which the last holds the rest.
  [[nodiscard]] boost::json::array split(std::string_view text,
                                         std::size_t most = std::string::npos) const;
  [[nodiscard]] boost::json::array extract(std::string_view text) const;

  struct Compiled;

 private:
  std::shared_ptr<const Compiled> compiled_;
  Budget* budget_;
};

}  // namespace signalbox::model::expression
