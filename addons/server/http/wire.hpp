#pragma once

#include "http/message.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

// HTTP/1.1 as bytes, with no sockets.

namespace signalbox::server {

/// Reads one request after another from the bytes of a connection.
class RequestReader {
 public:
  RequestReader(std::size_t max_header_bytes, std::size_t max_body_bytes);
  RequestReader(const RequestReader&) = delete;
  RequestReader& operator=(const RequestReader&) = delete;
  ~RequestReader();

  /// Forgets the last request.
  void reset();
  /// Each takes what it can use from the front of `bytes`, and says whether its part is complete.
  /// They throw `Refusal`.
  bool read_head(std::string& bytes, Request& request);
  bool read_body(std::string& bytes, Request& request);

  [[nodiscard]] bool is_head() const;
  [[nodiscard]] bool keeps_alive() const;
  [[nodiscard]] bool expects_continue() const;

 private:
  struct Parser;

  bool feed(std::string& bytes);

  std::size_t max_header_bytes_;
  std::size_t max_body_bytes_;
  std::unique_ptr<Parser> parser_;
};

/// The status line and headers, up to and with the empty line.
std::string head_of(const Response& response, bool keep_alive);

}  // namespace signalbox::server
