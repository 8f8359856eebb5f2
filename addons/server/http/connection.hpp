#pragma once

#include "http/listener.hpp"
#include "http/wire.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_set>

namespace signalbox::server {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

class Connection;

/// What the connections of a listener share. A request that the engine answers late keeps it alive.
/// Apart from `stopping`, `gate` and `ended`, it is for the listener's thread alone.
struct Shared {
  Shared(ServerOptions limits, Handler& meaning) : options{std::move(limits)}, handler{meaning} {}

  ServerOptions options;
  Handler& handler;
  asio::io_context io{1};
  std::optional<asio::ssl::context> tls;
  std::unordered_set<std::shared_ptr<Connection>> connections;
  Traffic traffic;
  std::size_t body_bytes = 0;

  std::atomic<bool> stopping = false;
  std::mutex gate;
  bool ended = false;  ///< Nothing more may be posted to `io`. Guarded by `gate`.
};

/// One client's socket: it reads a request, waits for the response, writes it, and begins again.
class Connection {
 public:
  virtual ~Connection() = default;

  /// With a `refusal`, that is the answer to its first request.
  static void open(std::shared_ptr<Shared> shared, Socket socket, std::optional<Refusal> refusal);

  /// Gives up on a client that has taken too long.
  virtual void check_deadline(Clock::time_point now) = 0;
  /// Since when it has had no request, if it has none.
  [[nodiscard]] virtual std::optional<Clock::time_point> idle_since() const = 0;
  virtual void close() = 0;
};

/// As a URL has it.
std::string to_host(const asio::ip::address& address);

}  // namespace signalbox::server
