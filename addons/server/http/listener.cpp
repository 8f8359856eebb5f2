#include "http/connection.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <algorithm>
#include <vector>

namespace signalbox::server {
namespace {

using Fault = boost::system::error_code;
using Tcp = asio::ip::tcp;
using ListeningSocket = asio::basic_socket_acceptor<Tcp, asio::io_context::executor_type>;

/// One timer watches all deadlines, so that a request costs no timer of its own.
constexpr auto sweep_interval = std::chrono::milliseconds{100};
constexpr auto sweep_interval_when_stopping = std::chrono::milliseconds{2};
/// Connections beyond the limit that may stay until they have been told so.
constexpr std::size_t max_turned_away = 64;
/// A connection that was used a moment ago is about to be used again.
constexpr auto min_idle_to_evict = std::chrono::seconds{2};

asio::ip::address to_address(const std::string& text) {
  Fault fault;
  auto address = asio::ip::make_address(text, fault);
  if (!fault) return address;
  throw Error{
      ErrorCode::invalid_argument,
      fmt::format("expected an IP address to listen on, such as 127.0.0.1, found '{}'", text)};
}

asio::ssl::context tls_context(const ServerOptions& options) try {
  asio::ssl::context context{asio::ssl::context::tls_server};
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // Otherwise OpenSSL asks for a passphrase on the terminal.
  context.set_password_callback([](std::size_t, auto) { return std::string{}; });
  context.use_certificate_chain_file(options.certificate);
  context.use_private_key_file(
      options.private_key.empty() ? options.certificate : options.private_key,
      asio::ssl::context::pem);
  // OpenSSL has compared the two only if they are of one algorithm.
  if (SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("expected the key of the certificate in '{}', found another",
                            options.certificate.string())};
  }
  return context;
} catch (const boost::system::system_error& fault) {
  throw Error{ErrorCode::invalid_argument,
              fmt::format("expected a PEM certificate in '{}' and its key in '{}', found: {}",
                          options.certificate.string(), options.private_key.string(),
                          fault.code().message())};
}

[[noreturn]] void refuse_address(const ServerOptions& options, Fault fault) {
  throw Error{ErrorCode::invalid_state,
              fmt::format("expected to listen on {}:{}, found: {}",
                          to_host(to_address(options.address)), options.port, fault.message())};
}

void take_address(ListeningSocket& socket, const ServerOptions& options) try {
  const Tcp::endpoint endpoint{to_address(options.address), options.port};
  socket.open(endpoint.protocol());
  socket.set_option(asio::socket_base::reuse_address{true});
  socket.bind(endpoint);
} catch (const boost::system::system_error& fault) {
  refuse_address(options, fault.code());
}

}  // namespace

/// Lets connections in, watches their deadlines, and sees them out.
class Acceptor {
 public:
  Acceptor(const ServerOptions& options, Handler& handler)
      : shared_{std::make_shared<Shared>(options, handler)},
        socket_{shared_->io.get_executor()},
        timer_{shared_->io} {
    if (!options.certificate.empty()) shared_->tls = tls_context(options);
    take_address(socket_, options);
    Fault fault;
    std::ignore = socket_.listen(asio::socket_base::max_listen_connections, fault);
    if (fault) refuse_address(options, fault);
  }

  [[nodiscard]] Tcp::endpoint endpoint() const { return socket_.local_endpoint(); }

  void run() {
    sweep();
    while (!shared_->io.stopped()) {
      try {
        shared_->io.run();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Memory ran out for one connection, which its deadline closes. The others go on.
      }
    }
  }

  void stop() {
    asio::post(shared_->io, [this] {
      shared_->stopping = true;
      give_up_at_ = Clock::now() + shared_->options.stop_timeout;
      socket_.close();
      timer_.cancel();
    });
  }

 private:
  /// After a fault, such as a lack of descriptors, it rests until the next sweep.
  void accept() {
    if (shared_->stopping || std::exchange(accepting_, true)) return;
    socket_.async_accept([this](Fault fault, Socket client) {
      accepting_ = false;
      if (fault || shared_->stopping) return;
      accept();
      admit(std::move(client));
    });
  }

  void admit(Socket client) {
    const std::size_t limit = shared_->options.max_connections;
    if (shared_->connections.size() < limit || evict_one()) {
      Connection::open(shared_, std::move(client), {});
    } else if (shared_->connections.size() < limit + max_turned_away) {
      const std::string why = fmt::format("all {} connections are in use; try again", limit);
      Connection::open(shared_, std::move(client), Refusal{Status::unavailable, why});
    }
  }

  bool evict_one() {
    const auto idle_since = [](const auto& connection) {
      return connection->idle_since().value_or(Clock::time_point::max());
    };
    const auto oldest = std::ranges::min_element(shared_->connections, {}, idle_since);
    if (oldest == shared_->connections.end()) return false;
    if (idle_since(*oldest) > Clock::now() - min_idle_to_evict) return false;
    shared_->connections.extract(oldest).value()->close();
    return true;
  }

  void sweep() {
    const auto now = Clock::now();
    const bool stopping = shared_->stopping;
    const std::vector connections(shared_->connections.begin(), shared_->connections.end());
    for (const auto& connection : connections) {
      const bool unwanted = stopping && (connection->idle_since() || now >= give_up_at_);
      unwanted ? connection->close() : connection->check_deadline(now);
    }
    if (stopping && shared_->connections.empty()) {
      const std::lock_guard lock{shared_->gate};
      shared_->ended = true;
      return;
    }
    accept();
    timer_.expires_after(stopping ? sweep_interval_when_stopping : sweep_interval);
    timer_.async_wait([this](Fault /*cancelled*/) { sweep(); });
  }

  std::shared_ptr<Shared> shared_;
  ListeningSocket socket_;
  asio::steady_timer timer_;
  bool accepting_ = false;
  Clock::time_point give_up_at_;
};

Listener::Listener(const ServerOptions& options, Handler& handler)
    : acceptor_{std::make_unique<Acceptor>(options, handler)},
      port_{acceptor_->endpoint().port()},
      url_{fmt::format("{}://{}:{}", options.certificate.empty() ? "http" : "https",
                       to_host(acceptor_->endpoint().address()), port_)},
      thread_{&Acceptor::run, acceptor_.get()} {}

Listener::~Listener() {
  stop();
}

void Listener::stop() {
  if (!thread_.joinable()) return;
  acceptor_->stop();
  thread_.join();
}

void check_can_listen(const ServerOptions& options) {
  if (!options.certificate.empty()) tls_context(options);
  asio::io_context io;
  ListeningSocket socket{io.get_executor()};
  take_address(socket, options);
}

bool is_loopback(const std::string& address) {
  return to_address(address).is_loopback();
}

}  // namespace signalbox::server
