#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::server {

struct Part {
  std::string name{};
  std::optional<std::string> filename{};
  std::string content_type{};
  std::string_view bytes{};  ///< Within the body.
};

/// The parts of a `multipart/form-data` body (RFC 7578). Throws `Refusal`.
std::vector<Part> read_multipart(std::string_view content_type, std::string_view body);

}  // namespace signalbox::server
