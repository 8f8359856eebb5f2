#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace signalbox::model {

/// The largest file that is read, in bytes.
inline constexpr std::size_t max_file_size = std::size_t{32} << 20U;

/// A fault at a line of a text, counted from 1; 0 if it concerns the whole text.
class TextFault : public std::runtime_error {
 public:
  TextFault(std::size_t line, const std::string& message) : runtime_error{message}, line_{line} {}

  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

/// Finds the lines of offsets, in linear time overall while they rise. A line ends with LF, CRLF
/// or CR.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_{text} {}

  std::size_t line_at(std::size_t offset);

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t line_ = 1;
};

/// Throws `TextFault` if a file of that size is past `max_file_size`.
void check_file_size(std::size_t size);

/// Throws `TextFault` at the first byte that is not UTF-8.
void check_utf8(std::string_view text);

/// The bytes as valid UTF-8 with no byte order mark. They are in the encoding that their first
/// bytes show, else in the `declared` one. Throws `TextFault`.
std::string to_utf8(std::string_view bytes, std::string_view declared = "UTF-8");

/// The text without the white space around it.
std::string_view trimmed(std::string_view text);

/// The start of a text in quotes, short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace signalbox::model
