// The signalbox program. Each add-on brings its own subcommands.

#include <subcommand.hpp>

#include <fmt/core.h>

#include <cstdio>

namespace signalbox::cli {
namespace {

int dispatch(int argc, char** argv) {
  CLI::App program{"Checks, tests, simulates and serves BPMN and CMMN models.", "signalbox"};
  program.set_version_flag("--version", "signalbox " SIGNALBOX_VERSION);
  program.require_subcommand(1);
  for (const auto define : Subcommands::all()) define(program);
  try {
    program.parse(argc, argv);
  } catch (const CLI::RuntimeError& outcome) {
    return outcome.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? success : wrong_call;
  }
  return success;
}

}  // namespace
}  // namespace signalbox::cli

int main(int argc, char** argv) {
  try {
    return signalbox::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "signalbox: {}\n", error.what());
    return signalbox::cli::wrong_call;
  }
}
