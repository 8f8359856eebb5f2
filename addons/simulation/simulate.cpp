#include <signalbox/simulation.hpp>

#include "replication.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <thread>

namespace signalbox::simulation {
namespace {

namespace fs = std::filesystem;

/// Far apart, so that runs with seeds 1 and 2 share no replication.
std::uint64_t seed_of(const Settings& settings, std::size_t replication) {
  return settings.seed + (replication * 1'000'000'007);
}

void write_file(const fs::path& path, std::string text) {
  OutputFile file{path};
  file.text = std::move(text);
  file.flush();
}

/// What an earlier run left there would pass for this one's.
void prepare_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  for (const char* name : {"summary.json", "report.html", "log.csv", "log.xes", "messages.csv"}) {
    if (!failure) fs::remove(folder / name, failure);
  }
  if (failure) {
    throw Error{ErrorCode::storage,
                fmt::format("cannot write into {}: {}", folder.string(), failure.message())};
  }
}

void note_overload(Summary& summary) {
  constexpr double saturated = 0.95;
  for (const auto& [id, resource] : summary.resources) {
    if (!(resource.utilisation > saturated)) continue;
    summary.notes.push_back(
        fmt::format("{} is busy {:.0f}% of the time. Its queues may not have settled, and then the "
                    "times depend on the number of cases.",
                    resource.name, resource.utilisation * 100));
  }
}

class Replications {
 public:
  Replications(const Plan& plan, const Settings& settings)
      : plan_{plan}, settings_{settings}, results_(settings.replications) {}

  Summary run() {
    std::vector<std::future<void>> workers;
    try {
      while (workers.size() < threads_) {
        workers.push_back(std::async(std::launch::async, [this] { work(); }));
      }
      for (std::future<void>& worker : workers) await(worker);
    } catch (...) {
      control_.stop = true;
      throw;
    }
    return gather();
  }

 private:
  void work() {
    try {
      // The first runs even if it is stopped at once, so that there is something to report.
      for (std::size_t at = next_++; at < results_.size() && (at == 0 || !control_.stop);
           at = next_++) {
        const bool logged = at == 0 && !settings_.out.empty();
        results_[at] = replicate(
            plan_, seed_of(settings_, at),
            logged ? Logs{settings_.out, settings_.csv, settings_.xes, plan_.columns, plan_.offset}
                   : Logs{},
            control_);
        // The report charts the first that has ended, and that is the first of some thread.
        if (at >= threads_) results_[at]->charts = nullptr;
      }
    } catch (...) {
      control_.stop = true;
      throw;
    }
  }

  void await(std::future<void>& worker) {
    const std::uint64_t total = plan_.given.cases * settings_.replications;
    while (worker.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready) {
      if (settings_.go_on && !settings_.go_on({std::min(control_.finished.load(), total), total})) {
        control_.stop = true;
      }
    }
    worker.get();
  }

  /// Half a replication would bias the means of whole ones, so with none the first stands alone.
  Summary gather() {
    const bool any_whole = std::ranges::any_of(
        results_, [](const std::optional<Summary>& one) { return one && !one->interrupted; });
    std::vector<Summary> kept;
    std::vector<std::uint64_t> seeds;
    for (std::size_t at = 0; at < results_.size(); ++at) {
      if (!results_[at] || (results_[at]->interrupted && (any_whole || at > 0))) continue;
      kept.push_back(std::move(*results_[at]));
      seeds.push_back(seed_of(settings_, at));
    }
    Summary summary = combine(kept);
    summary.interrupted = !any_whole || kept.size() < results_.size();
    summary.seeds = std::move(seeds);
    return summary;
  }

  const Plan& plan_;
  const Settings& settings_;
  unsigned threads_ =
      std::clamp(settings_.threads != 0 ? settings_.threads : std::thread::hardware_concurrency(),
                 1U, settings_.replications);
  Control control_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<std::optional<Summary>> results_;
};

}  // namespace

Summary simulate(const std::vector<Resource>& models, const Parameters& parameters,
                 const Settings& settings) {
  if (settings.replications == 0) {
    throw Error{ErrorCode::invalid_argument, "expected 1 or more replications, found 0"};
  }
  const Plan plan{models, parameters};
  if (!settings.out.empty()) prepare_folder(settings.out);
  Summary summary = Replications{plan, settings}.run();
  summary.title = plan.main->name.empty() ? plan.main->key : plan.main->name;
  summary.parameters = fs::path{parameters.source.name}.filename();
  summary.start = format_time(plan.start);
  summary.notes.insert(summary.notes.begin(), plan.notes.begin(), plan.notes.end());
  note_overload(summary);
  if (settings.out.empty()) return summary;
  const Resource json{summary.parameters, summary_json(summary)};
  write_file(settings.out / "summary.json", json.bytes);
  write_file(settings.out / "report.html", report_html({json}));
  return summary;
}

}  // namespace signalbox::simulation
