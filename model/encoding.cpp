#include "model/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <boost/nowide/utf/utf.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

namespace signalbox::model {
namespace {

using namespace std::string_view_literals;

/// First bytes that settle an encoding.
struct Signature {
  std::string_view start;
  std::string_view encoding;
  bool is_mark;  ///< A byte order mark, and so no part of the text.
};

constexpr auto signatures = std::to_array<Signature>({
    {"\xEF\xBB\xBF"sv, "UTF-8", true},
    {"\xFF\xFE\0\0"sv, "UTF-32LE", true},
    {"\0\0\xFE\xFF"sv, "UTF-32BE", true},
    {"\xFF\xFE"sv, "UTF-16LE", true},
    {"\xFE\xFF"sv, "UTF-16BE", true},
    {"<\0\0\0"sv, "UTF-32LE", false},
    {"\0\0\0<"sv, "UTF-32BE", false},
    {"<\0"sv, "UTF-16LE", false},
    {"\0<"sv, "UTF-16BE", false},
    {"{\0"sv, "UTF-16LE", false},
    {"\0{"sv, "UTF-16BE", false},
});

TextFault bad_byte(std::string_view text_before, std::string_view encoding, char byte) {
  return {LineCounter{text_before}.line_at(text_before.size()),
          fmt::format("expected text encoded in {}, found the invalid byte 0x{:02X}; save the file "
                      "as UTF-8",
                      encoding, static_cast<unsigned char>(byte))};
}

std::string convert(std::string_view bytes, std::string_view encoding) {
  iconv_t opened = iconv_open("UTF-8", std::string{encoding}.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw TextFault{
        1, fmt::format("expected a known encoding such as UTF-8, found {}", excerpt(encoding))};
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};
  std::string text;
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it.
  std::size_t in_left = bytes.size();
  while (in_left > 0) {
    std::array<char, 4096> chunk{};
    char* out = chunk.data();
    std::size_t out_left = chunk.size();
    const bool stuck = iconv(opened, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    text.append(chunk.data(), out);
    if (stuck) throw bad_byte(text, encoding, *in);
  }
  return text;
}

}  // namespace

std::size_t LineCounter::line_at(std::size_t offset) {
  if (offset < offset_) *this = LineCounter{text_};
  for (; offset_ < std::min(offset, text_.size()); ++offset_) {
    const char next = text_[offset_];
    if (next == '\n' || (next == '\r' && text_.substr(offset_, 2) != "\r\n")) ++line_;
  }
  return line_;
}

void check_file_size(std::size_t size) {
  if (size <= max_file_size) return;
  throw TextFault{0, fmt::format("expected a size within the limit of {} MiB, found {} bytes",
                                 max_file_size >> 20U, size)};
}

void check_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = next;
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) {
      throw bad_byte({text.begin(), start}, "UTF-8", *start);
    }
  }
}

std::string to_utf8(std::string_view bytes, std::string_view declared) {
  std::string_view encoding = declared;
  const auto* const signature = std::ranges::find_if(
      signatures, [&](const Signature& known) { return bytes.starts_with(known.start); });
  if (signature != signatures.end()) {
    encoding = signature->encoding;
    if (signature->is_mark) bytes.remove_prefix(signature->start.size());
  }
  if (encoding != "UTF-8") return convert(bytes, encoding);
  check_utf8(bytes);
  return std::string{bytes};
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string excerpt(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return fmt::format("\"{}\"", text);
  while (length > 0 && boost::nowide::utf::utf_traits<char>::is_trail(text[length])) --length;
  return fmt::format("\"{}...\"", text.substr(0, length));
}

}  // namespace signalbox::model
