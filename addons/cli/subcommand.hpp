#pragma once

#include <CLI/CLI.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace signalbox::cli {

/// An exception that leaves a subcommand is printed, and counts as a `wrong_call`.
enum ExitStatus : std::uint8_t { success, failure, wrong_call };

/// One of these at namespace scope adds subcommands to the program, so that an add-on which is not
/// built leaves no trace in it.
struct Subcommands {
  using Define = void (*)(CLI::App& program);

  explicit Subcommands(Define define) { all().push_back(define); }

  static std::vector<Define>& all() {
    static std::vector<Define> defined;
    return defined;
  }
};

/// Returns the `Call` for the subcommand's options to fill in, which `run` then gets.
template <class Call>
Call& runs(CLI::App& command, ExitStatus (*run)(const Call&)) {
  auto call = std::make_shared<Call>();
  command.callback([call, run] {
    if (const ExitStatus status = run(*call); status != success) throw CLI::RuntimeError{status};
  });
  return *call;
}

}  // namespace signalbox::cli
