// `signalbox check`.

#include <signalbox/check.hpp>
#include <signalbox/error.hpp>
#include <signalbox/value.hpp>

#include <subcommand.hpp>

#include <fmt/core.h>

namespace signalbox::cli {
namespace {

struct CheckCall {
  std::vector<std::string> files;
  bool json = false;
};

/// A file that is too large, or cannot be read, is one more problem.
CheckReport check_files(const std::vector<std::string>& files) {
  std::vector<Resource> resources;
  std::vector<Problem> unread;
  for (const std::string& file : files) {
    try {
      resources.push_back({file, load_resource(file).bytes});
    } catch (const Error& error) {
      unread.push_back({.file = file, .message = std::string{error.message()}});
    }
  }
  CheckReport report = resources.empty() ? CheckReport{} : check(resources);
  report.problems.insert(report.problems.begin(), unread.begin(), unread.end());
  return report;
}

boost::json::array as_json(const std::vector<Problem>& problems) {
  boost::json::array list;
  for (const auto& [file, line, element, message] : problems) {
    list.push_back({{"file", file}, {"line", line}, {"element", element}, {"message", message}});
  }
  return list;
}

void print_json(const CheckReport& report) {
  boost::json::array definitions;
  for (const auto& [key, kind, file, skipped] : report.definitions) {
    definitions.push_back(
        {{"key", key}, {"kind", to_string(kind)}, {"file", file}, {"skipped", skipped}});
  }
  fmt::print("{}\n", to_json({{"definitions", definitions},
                              {"problems", as_json(report.problems)},
                              {"warnings", as_json(report.warnings)}}));
}

void print_text(const CheckReport& report) {
  for (const auto& [key, kind, file, skipped] : report.definitions) {
    fmt::print("{}: {} '{}'{}\n", file, to_string(kind), key,
               skipped ? " is not executable, and is skipped" : "");
  }
  for (const Problem& warning : report.warnings) fmt::print("warning: {}\n", to_string(warning));
  for (const Problem& problem : report.problems) fmt::print("{}\n", to_string(problem));
  const auto counted = [](std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  fmt::print("{}, {}\n", counted(report.problems.size(), "problem"),
             counted(report.warnings.size(), "warning"));
}

ExitStatus run(const CheckCall& call) {
  const CheckReport report = check_files(call.files);
  (call.json ? print_json : print_text)(report);
  return report.problems.empty() ? success : failure;
}

void define_check(CLI::App& program) {
  auto& command = *program.add_subcommand("check", "Say whether these files would deploy together");
  auto& call = runs<CheckCall>(command, run);
  command.add_option("files", call.files, "BPMN, CMMN, .event and .channel files")
      ->required()
      ->check(CLI::ExistingFile);
  command.add_flag("--json", call.json, "Print the report as JSON");
  command.footer(R"(Examples:
  signalbox check order.bpmn payment.event
  signalbox check --json models/*

The exit status is 1 if there is a problem. Warnings alone leave it 0.)");
}

const Subcommands check_command{define_check};

}  // namespace
}  // namespace signalbox::cli
