#pragma once

#include <signalbox/server/backend.hpp>
#include <signalbox/server/options.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace signalbox {

/// Serves an engine over HTTP, on a thread of its own: Camunda 7's REST API under /engine-rest,
/// Signalbox's own under /api, /health, /metrics and the console. Every request but
/// /health needs the token. Its members may be called from any thread, and only the constructor
/// throws. It uses only asynchronous calls, so the host goes on using the engine beside it.
class Server {
 public:
  /// Listens at once. `engine` is an `Engine`, or anything with its `execute_async` and `metrics`,
  /// and must outlive the server. Throws `invalid_argument` for options that are wrong or unsafe,
  /// and `invalid_state` if it cannot listen.
  template <class Target>
  Server(Target& engine, const ServerOptions& options)
      : Server{options, std::make_unique<server::BackendOf<Target>>(engine)} {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// The one that was taken, if `ServerOptions::port` was 0.
  [[nodiscard]] std::uint16_t port() const;
  /// Such as `http://127.0.0.1:8080`.
  [[nodiscard]] std::string url() const;
  /// What clients must send, whether it was given or generated.
  [[nodiscard]] const std::string& token() const;

  /// Accepts nothing more, ends long polls, and waits up to `stop_timeout` for the answers to
  /// requests that have begun. Afterwards the engine gets no command from it. The destructor does
  /// the same. Neither is for an engine's callback or `more_metrics`, which it would wait for.
  void stop();

 private:
  struct Parts;

  Server(const ServerOptions& options, std::unique_ptr<server::Backend> backend);

  std::unique_ptr<Parts> parts_;
};

}  // namespace signalbox
