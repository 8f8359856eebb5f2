#include "model/spelling.hpp"

#include <fmt/core.h>
#include <boost/nowide/utf/utf.hpp>

namespace signalbox::model {
namespace {

namespace utf = boost::nowide::utf;

/// Takes the next character off the text. A byte that is not UTF-8 gives no valid code.
utf::code_point take_character(std::string_view& text) {
  const auto* next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  text.remove_prefix(utf::is_valid_codepoint(code) ? static_cast<std::size_t>(next - text.begin())
                                                   : 1);
  return code;
}

bool is_accent(utf::code_point code) {
  return code >= 0x300 && code <= 0x36F;
}

bool is_hidden(utf::code_point code) {
  if (code < ' ') return code != '\t' && code != '\n' && code != '\r';
  const bool is_space = code == 0xA0 || (code >= 0x2000 && code <= 0x200B) || code == 0x202F ||
                        code == 0x2060 || code == 0xFEFF;
  return (code >= 0x7F && code <= 0x9F) || code == 0xAD || is_space || is_accent(code);
}

bool is_ascii_letter(utf::code_point code) {
  return (code >= 'A' && code <= 'Z') || (code >= 'a' && code <= 'z');
}

}  // namespace

std::string spelled_out(std::string_view text) {
  std::string spelled;
  std::string_view plain = text;
  while (!text.empty()) {
    const std::size_t before = plain.size() - text.size();
    if (const utf::code_point code = take_character(text); is_hidden(code)) {
      spelled += fmt::format("{}<U+{:04X}>", plain.substr(0, before), code);
      plain = text;
    }
  }
  return spelled.append(plain);
}

std::size_t find_loose_accent(std::string_view text) {
  utf::code_point last = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t offset = text.size() - rest.size();
    const utf::code_point code = take_character(rest);
    if (is_accent(code) && is_ascii_letter(last)) return offset - 1;
    last = code;
  }
  return std::string_view::npos;
}

}  // namespace signalbox::model
