#pragma once

#include <signalbox/options.hpp>
#include <signalbox/server.hpp>

#include <algorithm>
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

  /// Reads the models.
  [[nodiscard]] Deploy deployment() const;

  /// Does nothing if the last start had the same files, so that a restart does not take back a
  /// version that was deployed over HTTP meanwhile.
  template <class Target>
  static void deploy_if_changed(Target& target, Deploy deploy) {
    if (deploy.resources.empty()) return;
    deploy.once = true;
    const Deployment known = target.execute(deploy);
    const auto is_of_a_later_start = [&](const Deployment& other) {
      return other.id > known.id && other.source == deploy.source;
    };
    if (std::ranges::none_of(target.execute(FindDeployments{}).items, is_of_a_later_start)) return;
    deploy.once = false;
    target.execute(deploy);
  }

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
