#pragma once

#include <signalbox/simulation/parameters.hpp>
#include <signalbox/simulation/summary.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

namespace signalbox::simulation {

struct Progress {
  std::uint64_t finished = 0;  ///< Cases, over all replications.
  std::uint64_t total = 0;
};

struct Settings {
  std::uint64_t seed = 1;
  unsigned replications = 1;
  unsigned threads = 0;  ///< 0 for as many as there are cores. The results do not depend on it.
  /// The folder for summary.json, report.html and the first replication's logs. Empty for none.
  std::filesystem::path out{};
  bool csv = true;  ///< log.csv and messages.csv
  bool xes = true;  ///< log.xes
  /// Called on the caller's thread, ten times a second. Once it returns false, the run stops and
  /// reports what it has done.
  std::function<bool(const Progress&)> go_on{};
};

/// Runs the models on an engine with a virtual clock. The same arguments give the same bytes.
/// Throws `invalid_model` and `invalid_argument` for what is wrong with the models and parameters,
/// and `storage` if the output cannot be written.
Summary simulate(const std::vector<Resource>& models, const Parameters& parameters,
                 const Settings& settings = {});

}  // namespace signalbox::simulation
