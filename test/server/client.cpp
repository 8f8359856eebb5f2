#include "client.hpp"

#include <fmt/core.h>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <sstream>

namespace signalbox::test {

std::string request(std::string_view method, std::string_view target, std::string_view body,
                    std::string_view headers) {
  return fmt::format(
      "{} {} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n"
      "{}\r\n{}",
      method, target, token, body.size(), headers, body);
}

Client::Client(const Server& server) : socket_{socket(AF_INET, SOCK_STREAM, 0)} {
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(socket_);
    throw std::runtime_error{"cannot connect"};
  }
}

Client::~Client() {
  close(socket_);
}

void Client::send(std::string_view bytes) const {
  ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool Client::read_more() {
  std::array<char, 65'536> chunk{};
  const ssize_t size = recv(socket_, chunk.data(), chunk.size(), 0);
  if (size > 0) unread_.append(chunk.data(), size);
  return size > 0;
}

Reply Client::receive(bool with_body) {
  while (unread_.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return {};
  }
  const std::size_t head_size = unread_.find("\r\n\r\n") + 4;
  std::istringstream head{unread_.substr(0, head_size)};
  Reply reply;
  std::string word;
  head >> word >> reply.status;
  std::getline(head, word);
  while (std::getline(head >> std::ws, word, ':')) {
    std::getline(head >> std::ws, reply.headers[word], '\r');
  }
  const bool has_body = with_body && reply.headers.contains("Content-Length");
  const std::size_t size = has_body ? std::stoul(reply.headers["Content-Length"]) : 0;
  while (unread_.size() < head_size + size) {
    if (!read_more()) return {};
  }
  reply.body = unread_.substr(head_size, size);
  unread_.erase(0, head_size + size);
  return reply;
}

}  // namespace signalbox::test
