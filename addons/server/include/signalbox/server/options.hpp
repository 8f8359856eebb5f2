#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace signalbox {

/// The defaults serve this machine alone, and need only a token: `token`, SIGNALBOX_TOKEN or
/// `token_file`. `Server` copies these, and throws `invalid_argument` if they are wrong or unsafe.
struct ServerOptions {
  /// An IP address. One that is not loopback needs a `certificate`, or `behind_tls_proxy`.
  std::string address = "127.0.0.1";
  std::uint16_t port = 8080;  ///< 0 for any that is free.

  /// What clients send, as a Bearer token or as the Basic password. If empty, it is the value of
  /// SIGNALBOX_TOKEN, or else what `token_file` holds.
  std::string token{};
  /// If it is missing, it is created with a random token, for its owner alone to read.
  std::filesystem::path token_file{};
  /// Names that clients may use for the server, besides `localhost` and its own address.
  std::vector<std::string> hosts{};

  std::filesystem::path certificate{};  ///< A PEM chain. With it, the server speaks only TLS.
  std::filesystem::path private_key{};  ///< PEM, with no passphrase.
  bool behind_tls_proxy = false;        ///< The host's word that something else provides TLS.

  std::size_t max_header_bytes = std::size_t{16} << 10U;  ///< Beyond this, a request gets 431.
  std::size_t max_body_bytes = std::size_t{32} << 20U;    ///< Beyond this, 413.
  /// Of all requests that are being read or answered. Beyond this, a request gets 503.
  std::size_t max_total_body_bytes = std::size_t{256} << 20U;
  /// Beyond this, an idle connection makes room, or else the new one gets 503.
  std::size_t max_connections = 512;
  /// For a request's headers to arrive, from its first byte or from connecting. Then, 408.
  std::chrono::milliseconds header_timeout = std::chrono::seconds{10};
  /// For a request's body to arrive, and for the client to take the response.
  std::chrono::milliseconds body_timeout = std::chrono::seconds{60};
  /// For the next request on a connection to begin.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds{75};
  /// How long stopping waits for requests that have begun.
  std::chrono::milliseconds stop_timeout = std::chrono::seconds{10};

  /// Prometheus text to append to /metrics. It runs on the server's thread, must be quick, and
  /// must not throw.
  std::function<std::string()> more_metrics{};
};

}  // namespace signalbox
