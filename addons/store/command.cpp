// `signalbox backup`, `verify`, `compact` and `inspect`.

#include "inspect.hpp"
#include "listing.hpp"

#include <signalbox/store.hpp>

#include <subcommand.hpp>

#include <fmt/core.h>

namespace signalbox::cli {
namespace {

using store::Inspection;

struct ToolCall {
  std::string store;
  std::string to;
  bool json = false;
};

ExitStatus run_backup(const ToolCall& call) {
  backup(call.store, call.to);
  return success;
}

ExitStatus run_verify(const ToolCall& call) {
  const StoreReport report = verify(call.store);
  if (call.json) {
    fmt::print("{}\n", store::printable_json({{"sound", report.sound()},
                                              {"problems", to_value(report.problems)},
                                              {"rows", to_value(report.rows)}}));
  } else {
    for (const auto& [table, rows] : report.rows) fmt::print("{:16}{:12}\n", table, rows);
    for (const std::string& problem : report.problems) {
      fmt::print("{}\n", store::printable(problem));
    }
    fmt::print("The store is {}.\n", report.sound() ? "sound" : "not sound");
  }
  return report.sound() ? success : failure;
}

ExitStatus run_compact(const ToolCall& call) {
  const auto [before, after] = compact(call.store);
  fmt::print("{:.1f} MB before, {:.1f} MB now\n", static_cast<double>(before) / 1e6,
             static_cast<double>(after) / 1e6);
  return success;
}

void add_store(CLI::App& command, auto& store) {
  command.add_option("store", store, "The folder of the store")
      ->required()
      ->check(CLI::ExistingDirectory);
}

void define_tools(CLI::App& program) {
  auto& copying = *program.add_subcommand("backup", "Copy a store, which may be in use");
  auto& copy = runs<ToolCall>(copying, run_backup);
  add_store(copying, copy.store);
  copying.add_option("to", copy.to, "A folder that is missing or empty")->required();
  copying.footer(
      "The copy is a store: to restore it, serve it or move it into place.\n\n"
      "Example:\n  signalbox backup orders.store orders-monday.store");

  auto& verifying = *program.add_subcommand("verify", "Look for damage in a store");
  auto& check = runs<ToolCall>(verifying, run_verify);
  add_store(verifying, check.store);
  verifying.add_flag("--json", check.json, "Print the report as JSON");
  verifying.footer(
      "The exit status is 1 if the store is not sound.\n\n"
      "Examples:\n  signalbox verify orders.store\n  signalbox verify orders.store --json");

  auto& compacting = *program.add_subcommand("compact", "Shrink a store that is not in use");
  add_store(compacting, runs<ToolCall>(compacting, run_compact).store);
  compacting.footer("Example:\n  signalbox compact orders.store");
}

/// CLI11 would read -1 as the largest number.
CLI::Option* add_number(CLI::App& command, const char* name, auto& number, const char* help) {
  return command.add_option(name, number, help)->check(CLI::NonNegativeNumber.description(""));
}

template <void (*List)(const Inspection&)>
std::pair<CLI::App&, Inspection&> add_list(CLI::App& inspect, const char* name, const char* help,
                                           const char* example) {
  CLI::App& command = *inspect.add_subcommand(name, help);
  command.footer(fmt::format("Example:\n  signalbox inspect {} orders.store {}", name, example));
  auto& call = runs<Inspection>(command, [](const Inspection& inspection) {
    List(inspection);
    return success;
  });
  add_store(command, call.store);
  command.add_flag("--json", call.json, "Print a JSON list, with more fields than the table");
  command.add_flag("--count", call.paging.count_only, "Print only how many there are");
  add_number(command, "--first", call.paging.first, "Skip this many rows");
  add_number(command, "--limit", call.paging.limit, "Print at most this many rows");
  command.add_option("--key", call.in.definition_key, "Only of this process or case");
  add_number(command, "--definition", call.in.definition.value, "Only of the version with this id");
  return {command, call};
}

void add_tag_filter(CLI::App& command, InstanceFilter& in) {
  command.add_option("--version-tag", in.version_tag, "Only of versions with this tag");
}

void add_instance_filters(CLI::App& command, InstanceFilter& in) {
  add_tag_filter(command, in);
  add_number(command, "--instance", in.instance.value, "Only of the instance with this id");
  command.add_option("--business-key", in.business_key, "Only of instances with this business key");
  command.add_flag_callback(
      "--suspended", [&in] { in.suspended = true; }, "Only of suspended instances");
  add_number(command, "--after", in.after.value, "Only of instances that come after this id");
  command.add_flag("--newest-first", in.newest_first, "Begin with the newest instance");
}

void add_wait_filters(CLI::App& command, Inspection& call) {
  add_instance_filters(command, call.in);
  command.add_option("--element", call.wait.element, "Only at the element with this id");
}

template <class Choice, class Target>
void add_choice(CLI::App& command, const char* name, Target& target,
                const std::map<std::string, Choice>& choices, const char* help) {
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  command.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices));
}

std::map<std::string, WaitKind> wait_kinds() {
  std::map<std::string, WaitKind> kinds;
  for (int number = 0; number <= static_cast<int>(WaitKind::sending); ++number) {
    kinds.emplace(to_string(static_cast<WaitKind>(number)), static_cast<WaitKind>(number));
  }
  return kinds;
}

void define_inspect(CLI::App& program) {
  using Among = FindInstances::Among;
  auto& inspect = *program.add_subcommand("inspect", "List what a store holds, even if in use");
  inspect.require_subcommand(1);
  inspect.footer(
      "Examples:\n  signalbox inspect waits orders.store --business-key A-17\n"
      "  signalbox inspect incidents orders.store --json");
  {
    auto [command, call] =
        add_list<store::list_definitions>(inspect, "definitions", "Deployed versions", "--latest");
    add_tag_filter(command, call.in);
    command.add_flag("--latest", call.latest, "Only the newest version of each key");
  }
  {
    auto [command, call] =
        add_list<store::list_instances>(inspect, "instances", "Process and case instances",
                                        "--key order --newest-first --limit 20");
    add_instance_filters(command, call.in);
    add_choice<Among>(
        command, "--among", call.among,
        {{"unfinished", Among::unfinished}, {"ended", Among::ended}, {"all", Among::all}},
        "Which to list; unfinished ones by default");
  }
  {
    auto [command, call] =
        add_list<store::list_waits>(inspect, "waits", "What instances wait for",
                                    "--kind message --name orderCancelled --count");
    add_wait_filters(command, call);
    add_choice(command, "--kind", call.wait.kind, wait_kinds(), "Only of this kind");
    command.add_option("--name", call.wait.name, "Only with this name, event key or topic");
  }
  add_list<store::list_subscriptions>(inspect, "subscriptions", "Manual start subscriptions",
                                      "--key order");
  auto [command, call] = add_list<store::list_incidents>(inspect, "incidents", "Failed elements",
                                                         "--element charge --json");
  add_wait_filters(command, call);
}

const Subcommands tool_commands{define_tools};
const Subcommands inspect_command{define_inspect};

}  // namespace
}  // namespace signalbox::cli
