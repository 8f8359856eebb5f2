#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace signalbox::test {

/// How many writes, syncs and changes to folders have been recorded.
using Moment = std::size_t;

/// Which calls make anything durable.
struct Syncs {
  bool of_files = true;
  bool of_folders = true;
  bool of_writes = true;  ///< To a file opened with O_DSYNC, as LMDB's header is.
};

/// Of what was not synced, each write is kept, dropped, or torn between sectors of 512 bytes, and
/// each change to a size or a folder is kept or dropped, whatever became of those before it.
struct PowerLoss {
  std::uint64_t seed = 0;
  Syncs honoured{};
};

struct Fault {
  enum class Written : std::uint8_t { nothing, half, all };

  std::size_t call = 0;  ///< Counts writes, syncs and changes of size.
  int error = 0;
  Written written = Written::nothing;  ///< By a write, before it fails.
  bool lasting = false;                ///< All later calls fail too.
};

/// Records what this process does to the files below a folder, by standing in for the C library's
/// `pwrite`, `fsync` and their kin. Only one may record at a time.
class Disk {
 public:
  /// What the folder holds now counts as durable.
  explicit Disk(const std::filesystem::path& root);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  void stop();
  /// What a failed sync should have written stays undecided for good, as on Linux.
  void set_fault(std::optional<Fault> fault);

  [[nodiscard]] Moment now() const;
  [[nodiscard]] std::size_t calls() const;
  /// Just after each of LMDB's synced commits.
  [[nodiscard]] std::vector<Moment> commits() const;
  /// Fills an empty folder with what a kill at that moment would have left, or a power loss.
  void restore(Moment moment, const std::filesystem::path& folder,
               std::optional<PowerLoss> loss = {}) const;

  struct Recorder;

 private:
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace signalbox::test
