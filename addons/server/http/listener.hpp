#pragma once

#include "http/message.hpp"

#include <signalbox/server/options.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>

namespace signalbox::server {

struct Traffic {
  std::size_t connections = 0;
  std::array<std::uint64_t, 6> responses{};  ///< By the first digit of their status.
};

/// What gives requests their meaning. It is called on the listener's thread.
class Handler {
 public:
  virtual ~Handler() = default;

  /// The response to a request that is refused for its headers, whose body is then never read.
  [[nodiscard]] virtual std::optional<Response> screen(const Request& request) const = 0;
  virtual void handle(Request request, std::shared_ptr<Exchange> exchange,
                      const Traffic& traffic) = 0;
  /// The response to a request that could not be read, of which any part may be missing.
  [[nodiscard]] virtual Response explain(const Request& request, const Refusal& refusal) const = 0;
};

class Acceptor;

/// HTTP/1.1 on one thread, within the limits of `ServerOptions`.
class Listener {
 public:
  Listener(const ServerOptions& options, Handler& handler);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] const std::string& url() const { return url_; }
  /// Afterwards, the handler is not called again.
  void stop();

 private:
  std::unique_ptr<Acceptor> acceptor_;
  std::uint16_t port_;
  std::string url_;
  std::thread thread_;
};

/// Throws as a `Listener` would, but takes no connection.
void check_can_listen(const ServerOptions& options);

/// Throws `invalid_argument` for what is no IP address.
bool is_loopback(const std::string& address);

}  // namespace signalbox::server
