#pragma once

#include <span>
#include <string_view>

namespace signalbox {

struct ConsoleFile {
  /// Such as `/index.html`. A name under `/assets/` changes whenever its body does.
  std::string_view path;
  std::string_view content_type;
  std::string_view body;
};

/// The files of the web console. If it was not built, there is one page that says how to build it.
/// They are constants of the program, and may be read from any thread.
std::span<const ConsoleFile> console_files();

}  // namespace signalbox
