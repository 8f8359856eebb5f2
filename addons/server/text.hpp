#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text from clients, and bytes as text.

namespace signalbox::server {

bool is_utf8(std::string_view text);
/// Its beginning in quotes, as valid UTF-8, for an error message.
std::string excerpt(std::string_view text);

std::string_view trimmed(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
/// Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string to_base64(std::string_view bytes);
/// Line breaks are skipped. Nothing if it is not base64.
std::optional<std::string> from_base64(std::string_view text);

/// Nothing unless all of `text` is a number that fits.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace signalbox::server
