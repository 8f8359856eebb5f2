#include "tape.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <random>
#include <set>
#include <span>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;
using Event = Tape::Event;
using Kind = Event::Kind;

constexpr std::size_t sector = 512;

/// For each event, whether a later one has made it durable.
std::vector<bool> durable(std::span<const Event> events, Syncs honoured) {
  std::vector<bool> flags(events.size());
  std::set<ino_t> synced;
  std::set<ino_t> spoiled;
  for (std::size_t at = events.size(); at-- > 0;) {
    const Event& event = events[at];
    const bool covered = synced.contains(event.file);
    switch (event.kind) {
      case Kind::sync:
        synced.insert(event.file);
        spoiled.erase(event.file);
        break;
      case Kind::failed_sync: spoiled.insert(event.file); break;
      case Kind::write_synced: flags[at - 1] = honoured.of_writes; break;
      case Kind::write:
        flags[at] = flags[at] || (covered && honoured.of_files && !spoiled.contains(event.file));
        break;
      case Kind::resize: flags[at] = covered && honoured.of_files; break;
      case Kind::name: flags[at] = covered && honoured.of_folders; break;
    }
  }
  return flags;
}

/// The files as they are after a crash.
class Remains {
 public:
  Remains(const Tape& tape, std::uint64_t seed)
      : names_{tape.first_names}, contents_{tape.first_contents}, chance_{seed} {}

  void apply(const Event& event, bool is_durable) {
    if (!is_durable && chance_() % 100 >= share_kept_) return;
    if (event.kind == Kind::write) write(event, !is_durable && chance_() % 3 == 0);
    if (event.kind == Kind::resize) contents_[event.file].resize(event.offset);
    if (event.kind != Kind::name) return;
    if (!event.from.empty()) names_.erase(event.from);
    if (!event.to.empty()) names_[event.to] = event.named;
  }

  /// LMDB writes it through a map, which no one syncs.
  void scramble_lock_files() {
    for (const auto& [name, entry] : names_) {
      if (!name.ends_with("lock.mdb")) continue;
      std::string& bytes = contents_[entry.file];
      std::ranges::fill(bytes, static_cast<char>(chance_()));
    }
  }

  void save(const fs::path& folder) {
    for (const auto& [name, entry] : names_) {
      const fs::path path = folder / name;
      if (name.empty() || !fs::is_directory(path.parent_path())) continue;
      if (entry.is_folder) {
        fs::create_directory(path);
      } else {
        std::ofstream{path, std::ios::binary} << contents_[entry.file];
      }
    }
  }

 private:
  void write(const Event& event, bool torn) {
    std::string& bytes = contents_[event.file];
    const std::size_t end = event.offset + event.bytes.size();
    for (std::size_t from = event.offset, to = 0; from < end; from = to) {
      to = torn ? std::min(end, (from / sector + 1) * sector) : end;
      if (torn && chance_() % 2 == 0) continue;
      bytes.resize(std::max(bytes.size(), to));
      event.bytes.copy(&bytes[from], to - from, from - event.offset);
    }
  }

  Tape::Names names_;
  std::map<ino_t, std::string> contents_;
  std::mt19937_64 chance_;
  unsigned share_kept_ = std::array{0U, 50U, 50U, 90U}.at(chance_() % 4);
};

}  // namespace

void Tape::restore(Moment moment, const fs::path& folder, std::optional<PowerLoss> loss) const {
  const auto past = std::span{events}.first(moment);
  const auto flags = loss ? durable(past, loss->honoured) : std::vector<bool>(moment, true);
  Remains remains{*this, loss ? loss->seed : 0};
  for (std::size_t at = 0; at < moment; ++at) remains.apply(past[at], flags[at]);
  if (loss) remains.scramble_lock_files();
  remains.save(folder);
}

}  // namespace signalbox::test
