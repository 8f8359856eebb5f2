#include <signalbox/console.hpp>

#include <array>

namespace signalbox {

std::span<const ConsoleFile> console_files() {
  static constexpr std::array files{
#include "console_files.inc"
  };
  return files;
}

}  // namespace signalbox
