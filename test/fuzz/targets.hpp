#pragma once

#include <signalbox/error.hpp>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::fuzz {

/// Something to feed bytes to. It returns for any input: a crash or an exception is a finding.
struct Target {
  void (*feed)(std::string_view input);
  /// Inputs to start from, out of the project's own samples and tests.
  std::vector<std::string> (*seeds)();
  /// Changes an input with its format in mind. Without it, only bytes are changed.
  void (*mutate)(std::string& input, unsigned seed) = nullptr;
};

extern const Target juel;
extern const Target feel;
extern const Target times;
extern const Target cron;
extern const Target models;
extern const Target snapshots;

/// Reports a finding unless the claim holds.
inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error{claim};
}

/// Runs the action, and says whether it got by without a refusal.
template <class Action>
bool accepted(Action action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace signalbox::fuzz
