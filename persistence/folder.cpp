#include "persistence/folder.hpp"

#include "persistence/failure.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <string>

namespace signalbox::persistence {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr std::string_view format_label = "signalbox store format ";
constexpr std::string_view format_file = "format";
// The names that the format file has until the folder is whole.
constexpr std::string_view format_in_creation = "format.new";
constexpr std::string_view format_in_backup = "format.backup";
constexpr std::string_view workshop_folder = "compacting";
constexpr std::string_view readers_file = "lock.mdb";

/// Any of them may be new, also from an earlier try that failed. One that is not writable, or is on
/// another file system, is not ours.
void sync_folders_above(const fs::path& folder) {
  const auto device_of = [](const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? status.st_dev : dev_t{};
  };
  for (fs::path above = fs::canonical(folder); above.has_relative_path();) {
    above = above.parent_path();
    if (device_of(above) != device_of(folder) || ::access(above.c_str(), R_OK | W_OK) != 0) return;
    sync_folder(above);
  }
}

fs::path with_folder_made(const fs::path& folder, mode_t mode) {
  if (fs::exists(folder)) return folder;
  const fs::path whole = fs::absolute(folder);
  with_folder_made((whole.has_filename() ? whole : whole.parent_path()).parent_path(), 0777);
  if (::mkdir(folder.c_str(), mode) != 0 && errno != EEXIST) fail_to(folder, "make the folder");
  return folder;
}

void check_format(const fs::path& folder) {
  std::array<char, 64> buffer{};
  const Descriptor file{folder / format_file, O_RDONLY};
  const ssize_t size = file.number < 0 ? -1 : ::read(file.number, buffer.data(), buffer.size());
  if (size < 0) fail_to(folder, "read the file 'format'");

  const std::string_view text{buffer.data(), static_cast<std::size_t>(size)};
  int version = 0;
  if (text.starts_with(format_label)) {
    std::from_chars(buffer.data() + format_label.size(), buffer.data() + size, version);
  }
  if (version > format_version) {
    fail(folder, fmt::format("expected format {}, found the newer format {}. Open it with the "
                             "version of Signalbox that wrote it.",
                             format_version, version));
  }
  if (version != format_version) {
    fail(folder, fmt::format("expected \"{}{}\" in the file 'format', found other text: the "
                             "folder is not a store, or that file is truncated",
                             format_label, format_version));
  }
}

/// It may hold what was left by a crash while the format file was called `unfinished`.
void check_unused(const fs::path& folder, std::string_view unfinished) {
  const bool begun = fs::exists(folder / unfinished);
  for (const auto& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    const bool ours = name == unfinished || name == data_file || name == readers_file;
    // A freshly formatted volume has lost+found.
    if ((begun && ours) || name == "lost+found") continue;
    fail(folder, fmt::format("expected a store or an empty folder, found a folder that is not a "
                             "store and holds '{}'. Choose another path.",
                             name));
  }
}

void write_format(const fs::path& folder, std::string_view name) {
  const std::string text = fmt::format("{}{}\n", format_label, format_version);
  const Descriptor file{folder / name, O_WRONLY | O_CREAT | O_TRUNC};
  if (file.number < 0 || ::write(file.number, text.data(), text.size()) != std::ssize(text) ||
      ::fsync(file.number) != 0) {
    fail_to(folder, "write the file 'format'");
  }
}

/// The format file is written first and gets its name last.
void fill(const fs::path& folder, std::string_view unfinished,
          const std::function<void()>& write_data) {
  sync_folders_above(folder);
  write_format(folder, unfinished);
  sync_folder(folder);
  fs::remove(folder / data_file);
  write_data();
  sync_folder(folder);
  fs::rename(folder / unfinished, folder / format_file);
  sync_folder(folder);
}

/// Else a compaction by root would lock the service out of its store.
void copy_owner_and_mode(const fs::path& folder, const fs::path& to) {
  struct stat old{};
  const Descriptor file{to, O_RDONLY};
  if (::stat((folder / data_file).c_str(), &old) != 0 || file.number < 0 ||
      ::fchown(file.number, old.st_uid, old.st_gid) != 0 ||
      ::fchmod(file.number, old.st_mode & ALLPERMS) != 0 || ::fsync(file.number) != 0) {
    fail_to(folder, "give the new data.mdb the owner of the old");
  }
}

}  // namespace

Descriptor::Descriptor(const fs::path& path, int flags)
    : number{::open(path.c_str(), flags | O_CLOEXEC, private_file)} {}

Descriptor::~Descriptor() {
  if (number >= 0) ::close(number);
}

WriterLock::WriterLock(const fs::path& folder)
    : folder_{with_folder_made(folder, 0700), O_RDONLY | O_DIRECTORY} {
  if (folder_.number < 0) fail_to(folder, "open it as a folder");
  if (::flock(folder_.number, LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) fail_to(folder, "lock the folder");
  fail(folder,
       "expected to be its only writer, found it locked: it is in use by another engine, in this "
       "or another process. Close that one first.");
}

// Closing alone would leave the lock with any child that the host has forked.
WriterLock::~WriterLock() {
  ::flock(folder_.number, LOCK_UN);
}

OpenerLock::OpenerLock(const fs::path& folder, Mode mode)
    : format_{folder / format_file, O_RDONLY} {
  if (format_.number < 0) fail_to(folder, "read the file 'format'");
  if (::flock(format_.number, (mode == Mode::alone ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) fail_to(folder, "lock the file 'format'");
  fail(folder, mode == Mode::alone
                   ? "expected to have it alone, found it in use by a reader. Close that first."
                   : "expected to read it, found that it is being compacted. Try again later.");
}

OpenerLock::~OpenerLock() {
  ::flock(format_.number, LOCK_UN);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "signalbox-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_to(name, "make a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void sync_folder(const fs::path& folder) {
  const Descriptor opened{folder, O_RDONLY | O_DIRECTORY};
  if (opened.number < 0 || ::fsync(opened.number) != 0) fail_to(folder, "sync the folder");
}

bool holds_store(const fs::path& folder) {
  if (!fs::exists(folder)) return false;
  if (fs::exists(folder / format_file)) {
    check_format(folder);
    return true;
  }
  if (fs::exists(folder / format_in_backup)) {
    fail(folder, "expected a store, found a backup that was not finished. Use another backup.");
  }
  check_unused(folder, format_in_creation);
  return false;
}

void require_store(const fs::path& folder) {
  if (!holds_store(folder)) fail(folder, "expected a store to read, found none");
}

void create_store(const fs::path& folder, const std::function<void()>& write_data) {
  fill(folder, format_in_creation, write_data);
}

void create_backup(const fs::path& folder, const std::function<void()>& write_data) {
  if (fs::exists(folder / format_file)) {
    fail(folder, "expected an empty folder for the backup, found a store. Choose another path.");
  }
  check_unused(folder, format_in_backup);
  try {
    fill(folder, format_in_backup, write_data);
  } catch (...) {
    // A full disk gets its room back. The rest stays, since a crash could undo its removal by half.
    std::error_code ignored;
    if (fs::exists(folder / format_in_backup, ignored)) fs::remove(folder / data_file, ignored);
    throw;
  }
}

void replace_data(const fs::path& folder, const std::function<void(const fs::path&)>& write_data) {
  const fs::path workshop = folder / workshop_folder;
  fs::remove_all(workshop);
  try {
    with_folder_made(workshop, 0700);
    write_data(workshop);
    copy_owner_and_mode(folder, workshop / data_file);
    fs::rename(workshop / data_file, folder / data_file);
    sync_folder(folder);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(workshop, ignored);
    throw;
  }
  fs::remove_all(workshop);
}

}  // namespace signalbox::persistence
