#pragma once

#include "disk.hpp"
#include "outcome.hpp"

#include <signalbox/engine.hpp>

#include <mutex>
#include <set>
#include <stdexcept>

namespace signalbox::test {

class Client;

inline const TimePoint first_day{std::chrono::sys_days{std::chrono::year{2030} / 1 / 1}};

struct Step {
  enum class Kind : std::uint8_t {
    whole,      ///< One command. It happens wholly or not at all, and is never repeated.
    resumable,  ///< A crash may leave it half done, and it is then repeated.
    tool,       ///< Resumable, and its failure is not the engine's.
    move,       ///< A tool, after which the store is the backup.
  };

  std::string name;
  std::function<void(Client&)> act;
  Kind kind = Kind::whole;
  Duration takes{};
};

/// Steps, and what an uninterrupted run has come to before each of them and at the end.
struct Script {
  explicit Script(std::vector<Step> all_steps);

  std::vector<Step> steps;
  std::vector<Lines> outcomes;
};

/// Every kind of command on a few instances, with growth, a compaction and a move to a backup.
const Script& variety();
/// Broadcasts and a migration for more instances than one commit has room for.
const Script& crowd();
/// Little else than making a store, compacting it, and moving to a backup.
const Script& housekeeping();

/// What the engine has told a client.
struct Progress {
  std::size_t steps = 0;
  std::set<std::size_t> parts{};  ///< Of the next step.
};

struct BrokenPromise : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Plays a script on a store, as a service would that remembers its progress elsewhere.
class Client {
 public:
  /// Without a seed, the engine has its threads.
  Client(const Script& script, std::filesystem::path root, std::optional<std::uint64_t> seed,
         const Progress& progress = {});

  /// Opens the store, checks it against the progress so far, plays on to the end, and checks again.
  /// Throws `BrokenPromise`, or the engine's `Error`.
  void play(const Disk& disk);
  /// Plays it all, and returns the outcomes.
  std::vector<Lines> rehearse(const Disk& disk);

  [[nodiscard]] Progress progress_at(Moment moment) const;
  /// When the engine was first idle in the last `play`.
  [[nodiscard]] Moment recovered() const { return recovered_; }
  /// Where it will look for the store.
  [[nodiscard]] std::filesystem::path store() const;

  // For steps.
  Engine& engine() { return *engine_; }
  /// Sends them all at once. Any that was acknowledged before must be known as a duplicate.
  void burst(const std::vector<StartInstance>& starts);
  void compact();
  void move_to_backup();

 private:
  struct News {
    Moment moment = 0;
    std::size_t steps = 0;
    std::optional<std::size_t> part{};
  };

  void open(const std::filesystem::path& folder);
  void find_place();
  void take_step();
  void require_outcome();
  void require_refusals();
  void hear(std::size_t steps, std::optional<std::size_t> part = {});
  void hear_of_job();

  const Script& script_;
  std::filesystem::path root_;
  std::optional<std::uint64_t> seed_;
  const Disk* disk_ = nullptr;
  std::size_t next_ = 0;
  Moment recovered_ = 0;

  mutable std::mutex mutex_;
  std::vector<News> news_;
  std::size_t proved_by_a_job_ = 0;  ///< A handler runs only once its cause is durable.
  std::string complaint_;            ///< From a callback.
  std::optional<Engine> engine_;
};

}  // namespace signalbox::test
