#pragma once

#include "model/limits.hpp"

#include <algorithm>
#include <cstddef>

namespace signalbox::model::expression {

/// Bounds the time and memory of one evaluation. A step is an operation, an item of a list, or
/// `Meter::bytes_per_unit` of text. Each function throws `limit_exceeded` when the steps run out.
class Budget {
 public:
  static constexpr std::size_t max_steps = 10'000'000;

  /// It has no more than the meter, which may be null, has left, and charges it in the end.
  explicit Budget(Meter* meter)
      : meter_{meter},
        granted_{meter != nullptr ? std::min(meter->left(), max_steps) : max_steps},
        left_{granted_} {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() {
    if (meter_ != nullptr) meter_->add(granted_ - left_);
  }

  void spend(std::size_t steps) {
    if (steps > left_) run_out();
    left_ -= steps;
  }
  void spend_on_text(std::size_t bytes) { spend(bytes / Meter::bytes_per_unit); }
  /// Pays for visiting or copying all of a value.
  void spend_on(const Value& value, std::size_t depth = 0);

 private:
  [[noreturn]] void run_out();

  Meter* meter_;
  std::size_t granted_;
  std::size_t left_;
};

}  // namespace signalbox::model::expression
