#include "http/multipart.hpp"

#include "http/message.hpp"
#include "text.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace signalbox::server {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t max_parts = 1'000;
constexpr std::size_t max_part_header_bytes = 8'192;
constexpr std::size_t max_boundary_bytes = 200;

[[noreturn]] void refuse(const std::string& message) {
  throw Refusal{Status::bad_request, message};
}

/// The value of `name` in a header such as `form-data; name="a"; filename=b`.
std::optional<std::string> parameter(std::string_view header, std::string_view name) {
  std::istringstream in{std::string{header}};
  std::string key;
  std::getline(in, key, ';');
  while (std::getline(in, key, '=')) {
    std::string value;
    std::string rest;
    if (in.peek() == '"') in >> std::quoted(value);
    std::getline(in, rest, ';');
    if (equal_ignoring_case(trimmed(key), name)) return value.append(trimmed(rest));
  }
  return std::nullopt;
}

Part read_part(std::string_view text) {
  const std::size_t gap = text.substr(0, max_part_header_bytes).find("\r\n\r\n");
  if (gap == nowhere) refuse("expected each part to have headers and an empty line, found none");
  if (!is_utf8(text.substr(0, gap)))
    refuse("expected a part's headers in UTF-8, found other bytes");
  Part part{.bytes = text.substr(gap + 4)};
  for (const std::string_view line : split(text.substr(0, gap), '\n')) {
    const std::string_view name = line.substr(0, line.find(':'));
    const std::string_view value = trimmed(line.substr(std::min(name.size() + 1, line.size())));
    if (equal_ignoring_case(name, "Content-Type")) part.content_type = value;
    if (!equal_ignoring_case(name, "Content-Disposition")) continue;
    part.name = parameter(value, "name").value_or("");
    part.filename = parameter(value, "filename");
  }
  return part;
}

}  // namespace

std::vector<Part> read_multipart(std::string_view content_type, std::string_view body) {
  const std::string boundary = parameter(content_type, "boundary").value_or("");
  const auto media_type = trimmed(content_type.substr(0, content_type.find(';')));
  if (!equal_ignoring_case(media_type, "multipart/form-data") || boundary.empty() ||
      boundary.size() > max_boundary_bytes) {
    refuse("Content-Type: expected multipart/form-data with a boundary, found " +
           excerpt(content_type));
  }
  const std::string delimiter = "\r\n--" + boundary;
  const std::string_view opening = std::string_view{delimiter}.substr(2);
  const std::size_t first = body.find(opening);
  if (first == nowhere) refuse("expected the boundary " + excerpt(boundary) + ", found none");
  body.remove_prefix(first + opening.size());

  std::vector<Part> parts;
  while (!body.starts_with("--")) {
    const std::size_t end = body.find(delimiter);
    if (end == nowhere) refuse("expected a closing boundary, found the end of the body");
    if (parts.size() == max_parts) {
      refuse("expected at most " + std::to_string(max_parts) + " parts, found more");
    }
    parts.push_back(read_part(body.substr(0, end)));
    body.remove_prefix(end + delimiter.size());
  }
  return parts;
}

}  // namespace signalbox::server
