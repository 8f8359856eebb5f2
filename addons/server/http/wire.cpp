#include "http/wire.hpp"

#include "text.hpp"

#include <fmt/core.h>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

#include <optional>

namespace signalbox::server {

namespace http = boost::beast::http;

struct RequestReader::Parser {
  std::optional<http::request_parser<http::string_body>> current;
};

namespace {

std::string valid_text(std::string text) {
  if (is_utf8(text)) return text;
  throw Refusal{Status::bad_request, "expected a URL that encodes UTF-8, found other bytes"};
}

void read_target(std::string_view target, Request& request) {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) {
    throw Refusal{Status::bad_request,
                  fmt::format("expected a path and a query with special characters "
                              "percent-encoded, found {}",
                              excerpt(target))};
  }
  for (std::string segment : url->segments()) {
    if (!segment.empty()) request.path.push_back(valid_text(std::move(segment)));
  }
  for (auto parameter : url->params()) {
    if (parameter.key.empty()) continue;
    request.query.emplace_back(valid_text(std::move(parameter.key)),
                               valid_text(std::move(parameter.value)));
  }
}

std::string* place_of(http::field name, Request::Headers& headers) {
  switch (name) {
    case http::field::host: return &headers.host;
    case http::field::origin: return &headers.origin;
    case http::field::authorization: return &headers.authorization;
    case http::field::cookie: return &headers.cookie;
    case http::field::content_type: return &headers.content_type;
    default: return nullptr;
  }
}

/// A repeated header becomes a list, which no single host, origin or token equals.
void read_headers(const http::fields& fields, Request::Headers& headers) {
  for (const auto& field : fields) {
    if (std::string* place = place_of(field.name(), headers)) {
      place->append(place->empty() ? "" : "; ").append(field.value());
    }
  }
  headers.from_browser = fields[http::field::user_agent].starts_with("Mozilla/");
  if (const auto coding = fields[http::field::content_encoding];
      !coding.empty() && !boost::beast::iequals(coding, "identity")) {
    throw Refusal{
        Status::bad_request,
        "Content-Encoding: expected a body that is not compressed, found " + excerpt(coding)};
  }
}

}  // namespace

RequestReader::RequestReader(std::size_t max_header_bytes, std::size_t max_body_bytes)
    : max_header_bytes_{max_header_bytes},
      max_body_bytes_{max_body_bytes},
      parser_{std::make_unique<Parser>()} {
  reset();
}

RequestReader::~RequestReader() = default;

void RequestReader::reset() {
  auto& parser = parser_->current.emplace();
  parser.header_limit(static_cast<std::uint32_t>(max_header_bytes_));
  parser.body_limit(max_body_bytes_);
}

/// Says whether the parser took anything.
bool RequestReader::feed(std::string& bytes) {
  if (bytes.empty()) return false;
  boost::beast::error_code fault;
  const std::size_t used = parser_->current->put(boost::asio::buffer(bytes), fault);
  bytes.erase(0, used);
  // The parser itself sets no limit to a chunk's header or to trailers.
  const bool hoards = fault == http::error::need_more && bytes.size() > max_header_bytes_;
  if (hoards || fault == http::error::header_limit) {
    throw Refusal{
        Status::headers_too_large,
        fmt::format("expected headers of at most {} bytes, found more", max_header_bytes_)};
  }
  if (fault == http::error::body_limit) {
    throw Refusal{Status::content_too_large,
                  fmt::format("expected a body of at most {} bytes, found more", max_body_bytes_)};
  }
  if (fault && fault != http::error::need_more) {
    throw Refusal{Status::bad_request, "expected an HTTP/1.1 request, found: " + fault.message()};
  }
  return used > 0;
}

bool RequestReader::read_head(std::string& bytes, Request& request) {
  auto& parser = *parser_->current;
  while (!parser.is_header_done()) {
    if (!feed(bytes)) return false;
  }
  const auto& head = parser.get();
  request.method = is_head() ? "GET" : std::string{head.method_string()};
  request.has_body = !parser.is_done();
  read_target(head.target(), request);
  read_headers(head, request.headers);
  return true;
}

bool RequestReader::read_body(std::string& bytes, Request& request) {
  auto& parser = *parser_->current;
  while (!parser.is_done()) {
    if (!feed(bytes)) return false;
  }
  request.body = std::move(parser.get().body());
  return true;
}

bool RequestReader::is_head() const {
  return parser_->current->get().method() == http::verb::head;
}

bool RequestReader::keeps_alive() const {
  return parser_->current->is_done() && parser_->current->keep_alive();
}

bool RequestReader::expects_continue() const {
  return boost::beast::iequals(parser_->current->get()[http::field::expect], "100-continue");
}

std::string head_of(const Response& response, bool keep_alive) {
  const auto status = static_cast<unsigned>(response.status);
  std::string head;
  head.reserve(256);
  head += fmt::format("HTTP/1.1 {} {}\r\n", status,
                      std::string_view{http::obsolete_reason(http::int_to_status(status))});
  const auto add = [&head](std::string_view name, std::string_view value) {
    head.append(name).append(": ").append(value).append("\r\n");
  };
  add("Connection", keep_alive ? "keep-alive" : "close");
  if (response.status != Status::no_content) {
    add("Content-Type", response.content_type);
    add("Content-Length", std::to_string(response.body.size()));
    add("Cache-Control", response.immutable ? "private, max-age=31536000, immutable" : "no-store");
    add("X-Content-Type-Options", "nosniff");
  }
  if (response.status == Status::unavailable) add("Retry-After", "1");
  for (const auto& [name, value] : response.headers) add(name, value);
  return head.append("\r\n");
}

}  // namespace signalbox::server
