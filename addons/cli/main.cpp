// The signalbox program. Each add-on brings its own subcommands.

#include <subcommand.hpp>

#include <fmt/core.h>

#include <cstdio>

namespace signalbox::cli {
namespace {

constexpr auto footer = R"(Examples:
  signalbox check order.bpmn                        Would this model deploy?
  signalbox play test/orders                        Test it with scenario files
  signalbox simulate order.bpmn --out run           Find its queues and cycle times
  signalbox serve --store orders.store order.bpmn   Run it, with the REST API and the console
  signalbox inspect waits orders.store              See what its instances wait for
  signalbox backup orders.store /backups/monday     Copy the store while it runs

`signalbox SUBCOMMAND --help` has the options of each.
The exit status is 0 for success, 1 if a check or a test failed, and 2 for any other error.)";

/// CLI11 would say only that a subcommand is required.
std::string explain(const CLI::App* program, const CLI::Error& error) {
  if (!program->get_subcommands().empty()) return CLI::FailureMessage::simple(program, error);
  const std::vector<std::string> words = program->remaining();
  if (words.empty()) return program->help();
  return fmt::format("signalbox: expected a subcommand that --help lists, found '{}'\n",
                     words.front());
}

int dispatch(int argc, char** argv) {
  CLI::App program{"Checks, tests, simulates and serves BPMN and CMMN models.", "signalbox"};
  program.set_version_flag("--version", "signalbox " SIGNALBOX_VERSION);
  program.require_subcommand(1);
  for (const auto define : Subcommands::all()) define(program);
  // Only now, or each subcommand would inherit it.
  program.footer(footer);
  program.failure_message(explain);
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
