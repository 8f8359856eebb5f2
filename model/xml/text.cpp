#include "model/xml/text.hpp"

#include "model/encoding.hpp"
#include "model/refusal.hpp"

#include <boost/nowide/utf/utf.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

namespace signalbox::model::xml {
namespace {

namespace utf = boost::nowide::utf;
constexpr auto npos = std::string_view::npos;

constexpr auto entities = std::to_array<std::pair<std::string_view, char>>(
    {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}});

bool is_forbidden(std::uint32_t code) {
  return code < ' ' && code != '\t' && code != '\n' && code != '\r';
}

/// The encoding named by a declaration that reads as ASCII.
std::string declared_encoding(std::string_view bytes) {
  bytes = trimmed(bytes);
  const std::string_view declaration =
      bytes.starts_with("<?xml") ? bytes.substr(0, bytes.find("?>")) : "";
  const auto open = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (open == npos) return "UTF-8";
  std::string name{declaration.substr(open + 1)};
  name.resize(std::min(name.find_first_of("\"'/"), name.size()));
  for (char& letter : name) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  // Text that reads as ASCII is not UTF-16, though programs that write to a string say so.
  return name.empty() || name.starts_with("UTF-16") ? "UTF-8" : name;
}

/// The character of `&amp;`, `&#38;` or `&#x26;`.
std::optional<std::uint32_t> referenced(std::string_view reference) {
  for (const auto& [entity, character] : entities) {
    if (reference == entity) return static_cast<std::uint32_t>(character);
  }
  if (!reference.starts_with("&#") || !reference.ends_with(';')) return std::nullopt;
  const bool hex = reference[2] == 'x';
  const std::string_view digits = reference.substr(hex ? 3 : 2);
  std::uint32_t code = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), code, hex ? 16 : 10);
  if (fault != std::errc{} || *end != ';') return std::nullopt;
  if (is_forbidden(code) || !utf::is_valid_codepoint(code)) return std::nullopt;
  return code;
}

}  // namespace

std::string document_text(std::string_view bytes) {
  check_file_size(bytes.size());
  std::string text = to_utf8(bytes, declared_encoding(bytes));
  const auto bad =
      std::ranges::find_if(text, [](unsigned char byte) { return is_forbidden(byte); });
  if (bad != text.end()) {
    throw TextFault{LineCounter{text}.line_at(static_cast<std::size_t>(bad - text.begin())),
                    fmt::format("expected XML text, found the control character 0x{:02X}",
                                static_cast<int>(*bad))};
  }
  return text;
}

void append_unescaped(std::string& out, std::string_view raw, std::size_t line) {
  std::size_t done = 0;
  for (auto start = raw.find('&'); start != npos; start = raw.find('&', done)) {
    out += raw.substr(done, start - done);
    const auto end = std::min(raw.find_first_of("; \t\n", start), raw.size() - 1);
    const std::string_view reference = raw.substr(start, end + 1 - start);
    const auto code = referenced(reference);
    if (!code) {
      throw TextFault{line + LineCounter{raw}.line_at(start) - 1,
                      fmt::format("expected a predefined entity such as &amp; or a character "
                                  "reference, found {}; a DTD's entities are never expanded",
                                  excerpt(trimmed(reference)))};
    }
    utf::utf_traits<char>::encode(*code, std::back_inserter(out));
    done = end + 1;
  }
  out += raw.substr(done);
}

bool is_name(std::string_view text) {
  const auto is_letter = [](unsigned char byte) {
    return std::isalpha(byte) != 0 || byte == '_' || byte >= 0x80;
  };
  const auto may_follow = [&](unsigned char byte) {
    return is_letter(byte) || std::isdigit(byte) != 0 || byte == '-' || byte == '.';
  };
  return !text.empty() && is_letter(text.front()) && std::ranges::all_of(text, may_follow);
}

std::string escaped(std::string_view text) {
  std::string out;
  for (const char next : text) {
    if (is_forbidden(static_cast<unsigned char>(next))) {
      throw refusal(ErrorCode::invalid_argument,
                    "expected text that XML can carry, found the control character 0x{:02X}",
                    static_cast<int>(next));
    }
    const auto* const entity =
        std::ranges::find(entities, next, [](auto pair) { return pair.second; });
    if (entity != entities.end()) {
      out += entity->first;
    } else if (next == '\r') {
      out += "&#13;";
    } else {
      out += next;
    }
  }
  return out;
}

}  // namespace signalbox::model::xml
