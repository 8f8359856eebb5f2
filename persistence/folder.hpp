#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace signalbox::persistence {

inline constexpr std::string_view data_file = "data.mdb";
inline constexpr mode_t private_file = 0600;

/// An open file or folder. `number` is negative if it could not be opened.
struct Descriptor {
  Descriptor(const std::filesystem::path& path, int flags);
  explicit Descriptor(int opened) : number{opened} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  const int number;
};

/// The sole right to write in a store's folder, among all threads and processes. The system takes
/// it back from a process that dies.
class WriterLock {
 public:
  /// Makes the folder if it is missing.
  explicit WriterLock(const std::filesystem::path& folder);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

 private:
  Descriptor folder_;
};

/// Held by each read-only opener, and alone while the data file is replaced: the table of readers
/// in `lock.mdb` can serve only one data file at a time.
class OpenerLock {
 public:
  enum class Mode : std::uint8_t { shared, alone };

  OpenerLock(const std::filesystem::path& folder, Mode mode);
  OpenerLock(const OpenerLock&) = delete;
  OpenerLock& operator=(const OpenerLock&) = delete;
  ~OpenerLock();

 private:
  Descriptor format_;
};

/// A private folder in the system's temporary one, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Makes the names in it durable.
void sync_folder(const std::filesystem::path& folder);

/// True for a store of this version's format, and false for a folder in which one may be created.
/// Throws for anything else. It changes nothing.
bool holds_store(const std::filesystem::path& folder);
void require_store(const std::filesystem::path& folder);

/// Turns such a folder into a store, or after a crash leaves it one in which a store may be
/// created. `write_data` makes the data file and syncs it.
void create_store(const std::filesystem::path& folder, const std::function<void()>& write_data);

/// The same for a copy of a store. What a crash leaves of one is refused by all but another backup.
void create_backup(const std::filesystem::path& folder, const std::function<void()>& write_data);

/// Swaps the store's data file, in one step, for the one that `write_data` makes and syncs in the
/// folder that it is given.
void replace_data(const std::filesystem::path& folder,
                  const std::function<void(const std::filesystem::path&)>& write_data);

}  // namespace signalbox::persistence
