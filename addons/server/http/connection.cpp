#include "http/connection.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

#include <poll.h>

#include <array>

namespace signalbox::server {
namespace {

using Fault = boost::system::error_code;

/// Closing a socket with unread bytes resets it, and the client may then lose the response.
constexpr auto linger_time = std::chrono::seconds{2};

class OpenConnection final : public Connection,
                             public Exchange,
                             public std::enable_shared_from_this<OpenConnection> {
 public:
  OpenConnection(std::shared_ptr<Shared> shared, Socket socket, std::optional<Refusal> refusal)
      : shared_{std::move(shared)},
        socket_{std::move(socket)},
        refusal_{std::move(refusal)},
        reader_{shared_->options.max_header_bytes, shared_->options.max_body_bytes} {}

  void start() {
    Fault ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay{true}, ignored);
    local_address_ = to_host(socket_.local_endpoint(ignored).address());
    enter(Phase::idle, shared_->options.header_timeout);
    if (!shared_->tls) return receive();
    tls_.emplace(socket_, *shared_->tls);
    tls_->async_handshake(asio::ssl::stream_base::server, [self = shared_from_this()](Fault fault) {
      fault ? self->close() : self->receive();
    });
  }

  void check_deadline(Clock::time_point now) override {
    if (phase_ == Phase::working || now < since_ + patience_) return;
    if (phase_ != Phase::head && phase_ != Phase::body) return close();
    refuse({Status::request_timeout, "expected the rest of the request within " +
                                         std::to_string(patience_.count()) + " ms, found none"});
  }

  [[nodiscard]] std::optional<Clock::time_point> idle_since() const override {
    return phase_ == Phase::idle ? std::optional{since_} : std::nullopt;
  }

  /// The descriptor stays open while a handler may still ask about it.
  void close() override {
    if (phase_ == Phase::closed) return;
    phase_ = Phase::closed;
    release_body();
    Fault ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_both, ignored);
    std::ignore = socket_.cancel(ignored);
    shared_->connections.erase(shared_from_this());
  }

  void respond(Response response) override {
    const std::lock_guard lock{shared_->gate};
    if (shared_->ended) return;
    asio::post(shared_->io, [self = shared_from_this(), response = std::move(response)]() mutable {
      if (self->phase_ == Phase::working) self->send(std::move(response));
    });
  }

  bool client_has_gone() override {
    pollfd watched{socket_.native_handle(), POLLRDHUP, 0};
    return poll(&watched, 1, 0) > 0;
  }

  [[nodiscard]] bool server_is_stopping() const override { return shared_->stopping; }

 private:
  enum class Phase : std::uint8_t { idle, head, body, working, writing, lingering, closed };

  void enter(Phase phase, std::chrono::milliseconds patience) {
    phase_ = phase;
    since_ = Clock::now();
    patience_ = patience;
  }

  void receive() {
    if (std::exchange(receiving_, true)) return;
    auto done = [self = shared_from_this()](Fault fault, std::size_t size) {
      self->receiving_ = false;
      fault ? self->close() : self->received({self->chunk_.data(), size});
    };
    if (tls_) return tls_->async_read_some(asio::buffer(chunk_), std::move(done));
    socket_.async_read_some(asio::buffer(chunk_), std::move(done));
  }

  void received(std::string_view bytes) {
    if (phase_ == Phase::lingering) return receive();
    if (phase_ == Phase::writing || phase_ == Phase::closed) return;
    unread_ += bytes;
    read_on();
  }

  void read_on() try {
    if (phase_ == Phase::idle) enter(Phase::head, shared_->options.header_timeout);
    if (phase_ == Phase::head) {
      if (!reader_.read_head(unread_, request_)) return receive();
      request_.local_address = local_address_;
      if (refusal_) return refuse(*refusal_);
      if (auto response = shared_->handler.screen(request_)) return send(std::move(*response));
      enter(Phase::body, shared_->options.body_timeout);
      if (request_.has_body && unread_.empty() && reader_.expects_continue()) return invite_body();
    }
    if (!read_body()) return receive();
    phase_ = Phase::working;
    shared_->traffic.connections = shared_->connections.size();
    shared_->handler.handle(std::exchange(request_, {}), shared_from_this(), shared_->traffic);
  } catch (const Refusal& refusal) {
    refuse(refusal);
  }

  bool read_body() {
    const std::size_t before = unread_.size();
    const bool complete = reader_.read_body(unread_, request_);
    body_bytes_ += before - unread_.size();
    shared_->body_bytes += before - unread_.size();
    if (body_bytes_ > 0 && shared_->body_bytes > shared_->options.max_total_body_bytes) {
      throw Refusal{Status::unavailable, "the server has no room for this body now; try again"};
    }
    return complete;
  }

  void release_body() { shared_->body_bytes -= std::exchange(body_bytes_, 0); }

  void invite_body() {
    enter(Phase::writing, shared_->options.body_timeout);
    write("HTTP/1.1 100 Continue\r\n\r\n", {}, &OpenConnection::await_body);
  }

  void await_body() {
    phase_ = Phase::body;
    receive();
  }

  void refuse(const Refusal& refusal) {
    must_close_ = true;
    send(shared_->handler.explain(request_, refusal));
  }

  void send(Response response) {
    release_body();
    ++shared_->traffic.responses.at(static_cast<std::size_t>(response.status) / 100);
    const bool keep = !must_close_ && reader_.keeps_alive() && !shared_->stopping;
    std::string head = head_of(response, keep);
    enter(Phase::writing, shared_->options.body_timeout);
    write(std::move(head), reader_.is_head() ? std::string{} : std::move(response.body),
          keep ? &OpenConnection::await_request : &OpenConnection::linger);
  }

  void write(std::string head, std::string body, void (OpenConnection::*next)()) {
    head_ = std::move(head);
    body_ = std::move(body);
    const std::array buffers{asio::buffer(std::as_const(head_)),
                             asio::buffer(std::as_const(body_))};
    auto done = [self = shared_from_this(), next](Fault fault, std::size_t /*size*/) {
      std::string{}.swap(self->body_);
      fault || self->phase_ == Phase::closed ? self->close() : (*self.*next)();
    };
    if (tls_) return asio::async_write(*tls_, buffers, std::move(done));
    asio::async_write(socket_, buffers, std::move(done));
  }

  void await_request() {
    reader_.reset();
    request_ = {};
    enter(Phase::idle, shared_->options.idle_timeout);
    unread_.empty() ? receive() : read_on();
  }

  void linger() {
    enter(Phase::lingering, linger_time);
    Fault ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    receive();
  }

  std::shared_ptr<Shared> shared_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  std::string local_address_;
  std::optional<Refusal> refusal_;

  Phase phase_ = Phase::idle;
  Clock::time_point since_;
  std::chrono::milliseconds patience_{};
  bool receiving_ = false;
  bool must_close_ = false;

  std::array<char, 16'384> chunk_{};
  std::string unread_;
  RequestReader reader_;
  Request request_;
  std::size_t body_bytes_ = 0;  ///< Its part of `Shared::body_bytes`.
  std::string head_;
  std::string body_;
};

}  // namespace

void Connection::open(std::shared_ptr<Shared> shared, Socket socket,
                      std::optional<Refusal> refusal) {
  auto& connections = shared->connections;
  auto connection =
      std::make_shared<OpenConnection>(std::move(shared), std::move(socket), std::move(refusal));
  connections.insert(connection);
  connection->start();
}

std::string to_host(const asio::ip::address& address) {
  if (address.is_v4()) return address.to_string();
  if (!address.to_v6().is_v4_mapped()) return '[' + address.to_string() + ']';
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string();
}

}  // namespace signalbox::server
