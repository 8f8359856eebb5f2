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
/// While a store is being created, its format file has this name.
constexpr std::string_view unfinished_file = "format.new";
constexpr std::string_view readers_file = "lock.mdb";

void sync_folder(const fs::path& folder) {
  const Descriptor opened{folder, O_RDONLY | O_DIRECTORY};
  if (opened.number < 0 || ::fsync(opened.number) != 0) fail_to(folder, "sync the folder");
}

fs::path with_folder_made(const fs::path& folder, mode_t mode) {
  if (fs::exists(folder)) return folder;
  const fs::path whole = fs::absolute(folder);
  const fs::path parent = (whole.has_filename() ? whole : whole.parent_path()).parent_path();
  with_folder_made(parent, 0777);
  if (::mkdir(folder.c_str(), mode) != 0 && errno != EEXIST) fail_to(folder, "make the folder");
  sync_folder(parent);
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

void check_unused(const fs::path& folder) {
  const bool unfinished = fs::exists(folder / unfinished_file);
  for (const auto& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    const bool ours = name == unfinished_file || name == data_file || name == readers_file;
    // A freshly formatted volume has lost+found.
    if ((unfinished && ours) || name == "lost+found") continue;
    fail(folder, fmt::format("expected a store or an empty folder, found a folder that is not a "
                             "store and holds '{}'. Choose another path.",
                             name));
  }
}

void write_unfinished_format(const fs::path& folder) {
  const std::string text = fmt::format("{}{}\n", format_label, format_version);
  const Descriptor file{folder / unfinished_file, O_WRONLY | O_CREAT | O_TRUNC};
  if (file.number < 0 || ::write(file.number, text.data(), text.size()) != std::ssize(text) ||
      ::fsync(file.number) != 0) {
    fail_to(folder, "write the file 'format'");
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

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "signalbox-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_to(name, "make a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool holds_store(const fs::path& folder) {
  if (!fs::exists(folder)) return false;
  if (!fs::exists(folder / format_file)) {
    check_unused(folder);
    return false;
  }
  check_format(folder);
  return true;
}

void create_store(const fs::path& folder, const std::function<void()>& write_data) {
  write_unfinished_format(folder);
  sync_folder(folder);
  fs::remove(folder / data_file);
  write_data();
  sync_folder(folder);
  fs::rename(folder / unfinished_file, folder / format_file);
  sync_folder(folder);
}

}  // namespace signalbox::persistence
