#pragma once

#include "disk.hpp"

#include <sys/types.h>

#include <map>
#include <string>

namespace signalbox::test {

/// All that has been done below a folder, in order.
struct Tape {
  struct Entry {
    ino_t file = 0;
    bool is_folder = false;
  };
  /// By path from the root, which is itself the empty path.
  using Names = std::map<std::string, Entry>;

  struct Event {
    enum class Kind : std::uint8_t {
      write,
      write_synced,  ///< The write before it, and nothing else.
      resize,
      sync,
      failed_sync,
      name,
    };

    Kind kind = Kind::write;
    ino_t file = 0;          ///< For a `name`, the folder whose sync makes it durable.
    std::size_t offset = 0;  ///< Or the new size.
    std::string bytes{};
    // A creation has no `from`, and a removal no `to`.
    std::string from{};
    std::string to{};
    Entry named{};
  };

  /// See `Disk::restore`.
  void restore(Moment moment, const std::filesystem::path& folder,
               std::optional<PowerLoss> loss) const;

  Names first_names;
  std::map<ino_t, std::string> first_contents;
  std::vector<Event> events;
};

}  // namespace signalbox::test
