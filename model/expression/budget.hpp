#pragma once

#include <signalbox/value.hpp>

#include <cstddef>

namespace signalbox::model::expression {

/// Bounds the time and memory of one evaluation. A step is an operation, an item of a list, or
/// `bytes_per_step` of text. Each function throws `limit_exceeded` when the steps run out.
class Budget {
 public:
  static constexpr std::size_t max_steps = 10'000'000;
  static constexpr std::size_t bytes_per_step = 8;

  void spend(std::size_t steps) {
    if (steps > left_) run_out();
    left_ -= steps;
  }
  void spend_on_text(std::size_t bytes) { spend(bytes / bytes_per_step); }
  /// Pays for visiting or copying all of a value.
  void spend_on(const Value& value, std::size_t depth = 0);

 private:
  [[noreturn]] static void run_out();

  std::size_t left_ = max_steps;
};

}  // namespace signalbox::model::expression
