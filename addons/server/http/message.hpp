#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::server {

enum class Status : std::uint16_t {
  ok = 200,
  no_content = 204,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  request_timeout = 408,
  conflict = 409,
  content_too_large = 413,
  headers_too_large = 431,
  internal_error = 500,
  unavailable = 503,
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Request {
  /// Those that the server looks at. One that is missing is empty.
  struct Headers {
    std::string host{};
    std::string origin{};
    std::string authorization{};
    std::string cookie{};
    std::string content_type{};
    bool from_browser = false;
  };

  std::string method{};             ///< `HEAD` arrives as `GET`.
  std::vector<std::string> path{};  ///< Its segments, decoded, as valid UTF-8.
  Pairs query{};                    ///< The same.
  Headers headers{};
  std::string local_address{};  ///< Where it arrived, as a URL would have it.
  bool has_body = false;
  std::string body{};
};

inline std::string joined_path(const std::vector<std::string>& segments) {
  std::string path;
  for (const std::string& segment : segments) path.append("/").append(segment);
  return path;
}

struct Response {
  Status status = Status::ok;
  std::string content_type{};
  std::string body{};
  Pairs headers{};  ///< Values hold no line breaks.
  bool immutable = false;
};

/// A refusal that is the server's own, and not the engine's.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& message)
      : std::runtime_error{message}, status_{status} {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// The way back to the client of one request. It can be used from any thread.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// To be called once.
  virtual void respond(Response response) = 0;
  [[nodiscard]] virtual bool client_has_gone() = 0;
  [[nodiscard]] virtual bool server_is_stopping() const = 0;
};

}  // namespace signalbox::server
