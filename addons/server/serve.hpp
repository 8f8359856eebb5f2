#pragma once

#include <signalbox/options.hpp>
#include <signalbox/server.hpp>

#include <filesystem>
#include <functional>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace signalbox::cli {

/// What `signalbox serve` was asked to do.
struct Serving {
  Options engine{};
  std::vector<std::filesystem::path> models{};
  ServerOptions server{};

  /// Serves `target` until SIGTERM or SIGINT, and returns when the server has stopped.
  template <class Target>
  void serve(Target& target) const {
    const Server running{target, server};
    announce_and_wait(running);
  }

 private:
  void announce_and_wait(const Server& running) const;
};

/// One of these at namespace scope takes over how `serve` opens its engines. `define` adds options
/// to the subcommand, and returns what runs in place of "open, deploy the models, serve".
struct ServeHost {
  using Run = std::function<void(const Serving&)>;
  using Define = Run (*)(CLI::App& serve);

  explicit ServeHost(Define define) { chosen() = define; }

  static Define& chosen() {
    static Define define = nullptr;
    return define;
  }
};

}  // namespace signalbox::cli
