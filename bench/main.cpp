// signalbox-bench: reads the options, repeats each measure, and prints medians.

#include "heap.hpp"
#include "measures.hpp"

#include <signalbox/value.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>

namespace signalbox::bench {
namespace {

struct Call {
  std::vector<std::string> names;
  Settings settings;
  bool no_floor = false;
  bool json = false;

  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::count(names, name) > 0;
  }
};

/// From the least to the most, as a part of the median.
double spread(const std::vector<double>& samples) {
  const auto [least, most] = std::ranges::minmax(samples);
  return (most - least) / median(samples);
}

/// Prints a line of a table at once, unless JSON was asked for.
template <class... Fields>
void show(const Call& call, fmt::format_string<Fields...> format, Fields&&... fields) {
  if (call.json) return;
  fmt::print(format, std::forward<Fields>(fields)...);
  std::fflush(stdout);
}

std::vector<Workload> chosen_workloads(const Call& call) {
  std::vector<Workload> chosen;
  std::ranges::copy_if(workloads(), std::back_inserter(chosen), [&](const Workload& workload) {
    return call.names.empty() || call.has(workload.name);
  });
  if (chosen.empty()) return chosen;
  std::erase_if(chosen, [](const Workload& workload) { return workload.name == "floor"; });
  if (!call.no_floor) chosen.insert(chosen.begin(), {"floor", floor_rate});
  return chosen;
}

void run_workloads(const Call& call, boost::json::array& rows) {
  const std::vector<Workload> chosen = chosen_workloads(call);
  const Settings& settings = call.settings;
  if (chosen.empty()) return;
  show(call, "{} {}, {} standing, syncs on, median of {} x {} s\n{:<14}{:>14}{:>9}{:>10}\n",
       settings.clients, settings.blocking ? "blocking threads" : "calls in flight",
       settings.standing, settings.repeats, settings.time.count(), "workload", "operations/s",
       "spread", "of floor");

  // The repeats take turns, so that a busy spell of the machine costs every workload alike.
  std::vector<std::vector<double>> rates(chosen.size());
  for (std::size_t turn = 0; turn < settings.repeats * chosen.size(); ++turn) {
    const Workload& workload = chosen[turn % chosen.size()];
    auto& samples = rates[turn % chosen.size()];
    samples.push_back(measured(workload.name, [&] { return workload.rate(settings); }));
    if (samples.size() < settings.repeats) continue;

    const double of_floor = median(samples) / median(rates.front());
    const bool blocking = settings.blocking && workload.name != "floor";
    rows.push_back({{"workload", workload.name},
                    {"mode", blocking ? "blocking" : "async"},
                    {"clients", settings.clients},
                    {"standing", settings.standing},
                    {"rate", median(samples)},
                    {"spread", spread(samples)},
                    {"of_floor", call.no_floor ? Value{} : Value(of_floor)}});
    show(call, "{:<14}{:>14.0f}{:>8.0f}%{:>10}\n", workload.name, median(samples),
         100 * spread(samples), call.no_floor ? "" : fmt::format("{:.2f}", of_floor));
  }
}

/// A smaller measure also runs for less time.
Settings shrunk(Settings settings) {
  settings.time /= static_cast<double>(settings.shrink);
  return settings;
}

void run_scale(const Call& call, const Scale& scale, boost::json::array& rows) {
  const Settings settings = shrunk(call.settings);
  const auto seconds_at = [&](std::size_t size) {
    std::vector<double> samples(settings.repeats);
    std::ranges::generate(samples, [&] { return scale.time(settings, size).count(); });
    return median(samples);
  };
  const std::size_t small = scale.small / settings.shrink;
  const std::size_t large = scale.large / settings.shrink;
  const double quick = measured(scale.name, [&] { return seconds_at(small); });
  const double slow = measured(scale.name, [&] { return seconds_at(large); });
  rows.push_back({{"scale", scale.name},
                  {"sizes", {small, large}},
                  {"seconds", {quick, slow}},
                  {"ratio", slow / quick}});
  show(call, "{:<14}{:>8}: {:8.4f} s{:>10}: {:8.4f} s   ratio {:.1f}\n", scale.name, small, quick,
       large, slow, slow / quick);
}

void run_limits(const Call& call, boost::json::array& rows) {
  show(call, "{:<44}{:>9}{:>11}\n", "limit", "figure", "target");
  measure_limits(shrunk(call.settings), [&](const Limit& limit) {
    rows.push_back({{"limit", limit.name},
                    {"figure", limit.figure},
                    {"target", limit.target},
                    {"met", limit.met()},
                    {"basis", limit.basis}});
    show(call, "{:<44}{:>9.2f}   {} {:<7}{:<8}{}\n", limit.name, limit.figure,
         limit.bound == Limit::Bound::at_least ? ">=" : "<=", limit.target,
         limit.met() ? "met" : "MISSED", limit.basis);
  });
}

void run_wide(const Call& call, boost::json::array& rows) {
  const std::size_t small = std::max<std::size_t>(1'000 / call.settings.shrink, 1);
  const std::size_t large = 1'000'000 / call.settings.shrink;
  show(call, "microseconds for each among {} instances, among {}, and the ratio\n{:<34}", small,
       large, "operation");
  show(call, "{:>29}{:>29}{:>29}{:>29}\n", "the very first", "blocking", "async", "mailbox");
  measure_costs(shrunk(call.settings), small, large, [&](std::span<const Cost> costs) {
    show(call, "{:<34}", costs.front().operation);
    for (const Cost& cost : costs) {
      const double quick = 1e6 * cost.small.count();
      const double slow = 1e6 * cost.large.count();
      rows.push_back({{"operation", cost.operation},
                      {"interface", cost.interface},
                      {"sizes", {small, large}},
                      {"microseconds", {quick, slow}},
                      {"ratio", slow / quick}});
      show(call, "{:>11.1f}{:>10.1f}{:>7.1f}x", quick, slow, slow / quick);
    }
    show(call, "\n");
  });
}

void declare_options(CLI::App& app, Call& call) {
  Settings& settings = call.settings;
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.emplace_back(workload.name);
  for (const Scale& scale : scales()) names.emplace_back(scale.name);
  names.insert(names.end(), {"scale", "limits", "wide"});
  const std::map<std::string, History> levels{{"none", History::none},
                                              {"instances", History::instances},
                                              {"activities", History::activities}};
  const auto block = [&settings](std::size_t threads) {
    settings.clients = threads;
    settings.blocking = true;
  };
  const auto keep = [&settings, levels](const std::string& level) {
    settings.history = levels.at(level);
  };
  const auto run_for = [&settings](double seconds) { settings.time = Seconds{seconds}; };
  const CLI::Range count{1, 100'000'000, "COUNT"};

  app.add_option("names", call.names,
                 "By default all workloads; `scale` is all scale measures, `limits` the targets, "
                 "and `wide` every operation")
      ->check(CLI::IsMember(names));
  auto* in_flight =
      app.add_option("--in-flight", settings.clients, "Asynchronous calls at once (1024)")
          ->check(count);
  app.add_option_function<std::size_t>("--threads", block, "Block in this many threads instead")
      ->check(CLI::Range(1, 4096))
      ->excludes(in_flight);
  app.add_option("--standing", settings.standing, "Standing population (10000)")->check(count);
  app.add_flag("--random", settings.random_target, "Wake any standing instance, not the oldest");
  app.add_option_function<std::string>("--history", keep, "What the engine keeps (none)")
      ->check(CLI::IsMember(levels));
  app.add_option("--actor-threads", settings.actor_threads, "Threads that run actors (1)");
  app.add_option_function<double>("--seconds", run_for, "Of each run (3)")
      ->check(CLI::Range(0.001, 3600.0));
  app.add_option("--repeats", settings.repeats, "Runs of each measure (3)")->check(count);
  app.add_option("--shrink", settings.shrink,
                 "Divide the sizes of `scale`, `limits` and `wide` by this")
      ->check(CLI::Range(1, 1000));
  app.add_option("--folder", settings.folder, "Make the stores in this folder (.)")
      ->check(CLI::ExistingDirectory);
  app.add_flag("--no-floor", call.no_floor, "Leave out the floor, and the ratios to it");
  app.add_flag("--json", call.json, "Print a JSON list instead of a table");
}

int run(int argc, char** argv) {
  CLI::App app{"Measures Signalbox through its public API, with syncs on.", "signalbox-bench"};
  Call call;
  declare_options(app, call);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  boost::json::array rows;
  show(call, "allocator: {}\n", allocator_name());
  run_workloads(call, rows);
  for (const Scale& scale : scales()) {
    if (call.has("scale") || call.has(scale.name)) run_scale(call, scale, rows);
  }
  if (call.has("limits")) run_limits(call, rows);
  if (call.has("wide")) run_wide(call, rows);
  for (Value& row : rows) row.as_object()["allocator"] = allocator_name();
  if (call.json) fmt::print("{}\n", to_json(rows));
  return 0;
}

}  // namespace
}  // namespace signalbox::bench

int main(int argc, char** argv) {
  try {
    return signalbox::bench::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "signalbox-bench: {}\n", error.what());
    return 1;
  }
}
