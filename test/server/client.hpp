#pragma once

#include <signalbox/engine.hpp>
#include <signalbox/server.hpp>

#include <map>
#include <string>
#include <string_view>

namespace signalbox::test {

inline constexpr std::string_view token = "a-token-for-the-tests";

struct Reply {
  int status = 0;  ///< 0 if the server closed the connection instead.
  std::map<std::string, std::string> headers{};
  std::string body{};

  [[nodiscard]] Value json() const { return parse_json(body); }
};

/// A request with the right Host and token, and any `headers`, each of which ends its line.
std::string request(std::string_view method, std::string_view target, std::string_view body = {},
                    std::string_view headers = {});

/// One connection, which sends any bytes.
class Client {
 public:
  explicit Client(const Server& server);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  void send(std::string_view bytes) const;
  Reply receive(bool with_body = true);
  Reply ask(std::string_view bytes) {
    send(bytes);
    return receive();
  }

 private:
  bool read_more();

  int socket_;
  std::string unread_;
};

inline ServerOptions test_options() {
  return {.port = 0, .token = std::string{token}};
}

}  // namespace signalbox::test
