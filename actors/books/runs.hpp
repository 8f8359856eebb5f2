#pragma once

#include "actors/routing/journal.hpp"
#include "model/deployment/catalog.hpp"

#include <signalbox/options.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::actors {

/// The most recent run of each signal ID, and the records that wait for those that are paused.
class Runs {
 public:
  struct Run {
    std::uint64_t id = 0;
    persistence::RunRecord record{};
    std::vector<model::Tell> queued{};
    std::size_t queued_bytes = 0;
  };
  using All = std::map<std::string, Run, std::less<>>;

  Runs(persistence::Reader& reader, Journal& journal, const Options& options);

  [[nodiscard]] const All& all() const { return runs_; }
  /// Null if there is none, or it is stopped.
  Run* live(std::string_view signal_id);
  /// The live run, or else a new one: of `definition`, or of the most recent run's version, or of
  /// the latest. Throws `not_found` or `invalid_argument`.
  Run& live_or_new(const model::Catalog& catalog, std::string_view signal_id,
                   DefinitionId definition = {});

  /// Makes the start that of a record of the run. Gives it back unless the run is paused, and has
  /// queued it. Throws `limit_exceeded` if the queue is full.
  std::optional<model::Tell> admit(Run& run, model::Tell start);
  void pause(Run& run);
  /// These return what was queued.
  std::vector<model::Tell> resume(Run& run);
  std::vector<model::Tell> stop(Run& run);

 private:
  Journal& journal_;
  const Options& options_;
  All runs_;
};

}  // namespace signalbox::actors
