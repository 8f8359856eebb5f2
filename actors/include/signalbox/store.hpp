#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

// Tools for a store's folder. None needs an engine, and any thread may call them.

namespace signalbox {

/// Copies the last commit into a folder that is missing or empty, while any process goes on
/// writing. The copy is a store, and is on the disk when this returns. Throws `storage`.
void backup(const std::filesystem::path& store, const std::filesystem::path& to);

struct StoreReport {
  [[nodiscard]] bool sound() const { return problems.empty(); }

  /// The first hundred or so. Damaged pages and checksums hide any problems of meaning.
  std::vector<std::string> problems{};
  /// By table. Empty if pages or checksums are damaged.
  std::map<std::string, std::uint64_t> rows{};
};

/// Reads the whole store, which may be in use, and says what is wrong with it. Damage never throws
/// or crashes: the pages are first read by a child process, made by `fork`.
StoreReport verify(const std::filesystem::path& store);

/// The room that a store took on the disk, and takes now.
struct Compaction {
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
};

/// Gives a store's free room back to the file system. It needs room for a copy meanwhile, and a
/// crash leaves the store whole. Throws `storage`, as it does while anyone has the store open.
Compaction compact(const std::filesystem::path& store);

}  // namespace signalbox
