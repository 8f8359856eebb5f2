#include "disk.hpp"

#include "persistence/folder.hpp"
#include "tape.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <span>
#include <utility>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using Kind = Tape::Event::Kind;
using persistence::Descriptor;

std::atomic<Disk::Recorder*> recording = nullptr;

/// The function that the one of this name stands in for.
template <auto& Function>
auto& real(const char* name) {
  static const auto found = reinterpret_cast<decltype(&Function)>(::dlsym(RTLD_NEXT, name));
  return *found;
}

ino_t file_of(int descriptor) {
  struct stat status{};
  const bool on_disk =
      ::fstat(descriptor, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
  return on_disk ? status.st_ino : 0;
}

int failure(int error) {
  errno = error;
  return -1;
}

}  // namespace

struct Disk::Recorder {
  /// The recorder, if the descriptor is of one of its files.
  static Recorder* of(int descriptor) {
    Recorder* self = recording;
    if (self == nullptr || file_of(descriptor) == 0) return nullptr;
    const std::scoped_lock lock{self->mutex};
    self->note_names();
    return self->held.contains(file_of(descriptor)) ? self : nullptr;
  }

  Tape::Names list() {
    Tape::Names found;
    const auto add = [&](const fs::path& path, const std::string& name) {
      struct stat status{};
      ::stat(path.c_str(), &status);
      held.try_emplace(status.st_ino, path, O_PATH);
      found[name] = {status.st_ino, S_ISDIR(status.st_mode)};
    };
    add(root, "");
    for (const auto& entry : fs::recursive_directory_iterator{root}) {
      add(entry.path(), entry.path().native().substr(root.native().size() + 1));
    }
    return found;
  }

  /// Creations, renames and removals are learned by looking, whichever call made them.
  void note_names() {
    const Tape::Names current = list();
    const auto note = [&](const std::string& from, const std::string& to, Tape::Entry named) {
      const auto folder = current.find(fs::path{to.empty() ? from : to}.parent_path());
      if (folder == current.end()) return;
      tape.events.push_back({Kind::name, folder->second.file, 0, {}, from, to, named});
    };
    for (const auto& [name, entry] : current) {
      const auto was =
          std::ranges::find(names, entry.file, [](const auto& known) { return known.second.file; });
      if (was == names.end() || was->first != name) {
        note(was == names.end() ? "" : was->first, name, entry);
      }
      if (was != names.end()) names.erase(was);
    }
    for (const auto& [name, entry] : names) {
      if (!current.contains(name)) note(name, "", entry);
    }
    names = current;
  }

  bool call_fails() {
    const std::size_t call = calls++;
    return fault && (call == fault->call || (fault->lasting && call > fault->call));
  }

  ssize_t write(int descriptor, std::string_view bytes, off_t offset) {
    const std::scoped_lock lock{mutex};
    const bool fails = call_fails();
    const auto written = fails ? std::exchange(fault->written, {}) : Fault::Written::all;
    if (written == Fault::Written::nothing) return failure(fault->error);
    if (written == Fault::Written::half) bytes.remove_suffix(bytes.size() / 2);

    // The real disk need not sync.
    const Descriptor plain{"/proc/self/fd/" + std::to_string(descriptor), O_WRONLY};
    const ssize_t size = real<::pwrite>("pwrite")(plain.number, bytes.data(), bytes.size(), offset);
    if (size != std::ssize(bytes)) return size;
    const ino_t file = file_of(descriptor);
    tape.events.push_back(
        {Kind::write, file, static_cast<std::size_t>(offset), std::string{bytes}});
    if (fails) return written == Fault::Written::half ? size : failure(fault->error);
    if ((::fcntl(descriptor, F_GETFL) & O_DSYNC) != 0) {
      tape.events.push_back({Kind::write_synced, file});
    }
    return size;
  }

  ssize_t write_on(int descriptor, std::string_view bytes) {
    const ssize_t size = write(descriptor, bytes, ::lseek(descriptor, 0, SEEK_CUR));
    if (size > 0) ::lseek(descriptor, size, SEEK_CUR);
    return size;
  }

  int resize(int descriptor, off_t size) {
    const std::scoped_lock lock{mutex};
    if (call_fails()) return failure(fault->error);
    tape.events.push_back({Kind::resize, file_of(descriptor), static_cast<std::size_t>(size)});
    return real<::ftruncate>("ftruncate")(descriptor, size);
  }

  int sync(int descriptor) {
    const std::scoped_lock lock{mutex};
    const bool fails = call_fails();
    tape.events.push_back({fails ? Kind::failed_sync : Kind::sync, file_of(descriptor)});
    return fails ? failure(fault->error) : 0;
  }

  fs::path root;
  std::mutex mutex;
  Tape tape;
  Tape::Names names;
  std::map<ino_t, Descriptor> held;  ///< Open, so that their numbers are not used again.
  std::optional<Fault> fault;
  std::size_t calls = 0;
};

Disk::Disk(const fs::path& root) : recorder_{std::make_unique<Recorder>()} {
  recorder_->root = root;
  Tape& tape = recorder_->tape;
  tape.first_names = recorder_->names = recorder_->list();
  for (const auto& [name, entry] : tape.first_names) {
    if (entry.is_folder) continue;
    std::string& bytes = tape.first_contents[entry.file];
    bytes.resize(fs::file_size(root / name));
    std::ifstream{root / name, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
  }
  recording = recorder_.get();
}

Disk::~Disk() {
  if (recording == recorder_.get()) recording = nullptr;
}

void Disk::stop() {
  recording = nullptr;
  recorder_->note_names();
}

void Disk::set_fault(std::optional<Fault> fault) {
  const std::scoped_lock lock{recorder_->mutex};
  recorder_->fault = fault;
}

Moment Disk::now() const {
  const std::scoped_lock lock{recorder_->mutex};
  return recorder_->tape.events.size();
}

std::size_t Disk::calls() const {
  const std::scoped_lock lock{recorder_->mutex};
  return recorder_->calls;
}

std::vector<Moment> Disk::commits() const {
  std::vector<Moment> moments;
  const auto& events = recorder_->tape.events;
  for (Moment moment = 1; moment <= events.size(); ++moment) {
    if (events[moment - 1].kind == Kind::write_synced) moments.push_back(moment);
  }
  return moments;
}

void Disk::restore(Moment moment, const fs::path& folder, std::optional<PowerLoss> loss) const {
  recorder_->tape.restore(moment, folder, loss);
}

}  // namespace signalbox::test

using signalbox::test::real;
using Recorder = signalbox::test::Disk::Recorder;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  Recorder* disk = Recorder::of(file);
  if (disk == nullptr) return real<::pwrite>("pwrite")(file, bytes, size, offset);
  return disk->write(file, {static_cast<const char*>(bytes), size}, offset);
}

ssize_t write(int file, const void* bytes, size_t size) {
  Recorder* disk = Recorder::of(file);
  if (disk == nullptr) return real<::write>("write")(file, bytes, size);
  return disk->write_on(file, {static_cast<const char*>(bytes), size});
}

ssize_t writev(int file, const iovec* parts, int count) {
  Recorder* disk = Recorder::of(file);
  if (disk == nullptr) return real<::writev>("writev")(file, parts, count);
  std::string bytes;
  for (const iovec& part : std::span{parts, parts + count}) {
    bytes.append(static_cast<const char*>(part.iov_base), part.iov_len);
  }
  return disk->write_on(file, bytes);
}

int ftruncate(int file, off_t size) noexcept {
  Recorder* disk = Recorder::of(file);
  return disk != nullptr ? disk->resize(file, size) : real<::ftruncate>("ftruncate")(file, size);
}

// No test outlives the real disk's cache, so nothing is ever really synced.
int fsync(int file) {
  Recorder* disk = Recorder::of(file);
  return disk != nullptr ? disk->sync(file) : 0;
}

int fdatasync(int file) {
  return fsync(file);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return pwrite(file, bytes, size, offset);
}

int ftruncate64(int file, off64_t size) noexcept {
  return ftruncate(file, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
