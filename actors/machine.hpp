#pragma once

#include "actors/runtime/gate.hpp"
#include "actors/runtime/stage.hpp"
#include "actors/runtime/workers.hpp"

#include <signalbox/options.hpp>

#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>

namespace signalbox::actors {

/// The parts of an engine, put together, and taken apart in the right order.
class Machine {
 public:
  /// Returns when recovery is done.
  Machine(Options options, std::shared_ptr<Gate> gate);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Stage& stage() { return stage_; }

  /// Returns the next time at which something is due.
  TimePoint wait_idle();
  void advance(Duration by);
  void backup(const std::filesystem::path& folder);
  bool close(Workers::Deadline deadline);

 private:
  struct Running;

  TimePoint settle();
  TimePoint run_to_rest();
  bool run_one();
  bool run_one_but(std::uint64_t held_back);

  const Options options_;
  const std::shared_ptr<Gate> gate_;
  Stage stage_;
  Workers writer_thread_;
  Workers readers_;
  Workers handlers_;
  std::mt19937_64 chance_;
  std::uint64_t held_back_ = 0;  ///< A bit for each of the `Workers`, and one for the actors.
  std::unique_ptr<Running> running_;
  std::mutex advancing_;
  std::mutex closing_;
  std::shared_mutex using_store_;  ///< Closing waits for backups.
};

}  // namespace signalbox::actors
