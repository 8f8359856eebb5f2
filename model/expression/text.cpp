#include "model/expression/text.hpp"

#include "model/expression/feel/type.hpp"
#include "model/refusal.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

namespace signalbox::model::expression {
namespace {

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

std::size_t offset_of(std::string_view text, std::size_t index) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && index-- == 0) return at;
  }
  return text.size();
}

const std::ctype<wchar_t>& unicode() {
  return std::use_facet<std::ctype<wchar_t>>(unicode_locale());
}

template <class Number>
bool read_all(std::string_view text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc{} && result.ptr == end;
}

}  // namespace

const std::locale& unicode_locale() {
  static const std::locale locale{"C.UTF-8"};
  return locale;
}

std::size_t character_count(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string_view characters(std::string_view text, std::size_t first, std::size_t count) {
  text.remove_prefix(offset_of(text, first));
  return text.substr(0, offset_of(text, count));
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (from > text.size()) return std::string_view::npos;
  if (part.empty()) return from;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  if (found == nullptr) return std::string_view::npos;
  return static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

std::string upper_case(std::string_view text) {
  std::wstring upper;
  for (const wchar_t c : widened(text)) {
    if (c == L'ß') {
      upper += L"SS";
    } else {
      upper += unicode().toupper(c);
    }
  }
  return narrowed(upper);
}

std::string lower_case(std::string_view text) {
  std::wstring wide = widened(text);
  unicode().tolower(wide.data(), wide.data() + wide.size());
  return narrowed(wide);
}

std::string property_of_getter(std::string_view method, bool of_flag) {
  const std::string_view prefix = of_flag && method.starts_with("is") ? "is" : "get";
  if (method.size() <= prefix.size() || !method.starts_with(prefix)) return std::string{method};
  std::string name{method.substr(prefix.size())};
  name.front() = std::tolower(name.front(), std::locale::classic());
  return name;
}

std::wstring widened(std::string_view text) {
  return boost::locale::conv::utf_to_utf<wchar_t>(text.data(), text.data() + text.size());
}

std::string narrowed(std::wstring_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

std::string to_base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string text{Encoder{bytes.data()}, Encoder{bytes.data() + bytes.size()}};
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

std::optional<std::string> from_base64(std::string_view text) {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  std::string padded{text.substr(0, text.find_last_not_of('=') + 1)};
  const std::size_t size = padded.size() * 3 / 4;
  padded.append((4 - padded.size() % 4) % 4, 'A');
  try {
    return std::string{Decoder{padded.data()}, Decoder{padded.data() + padded.size()}}.erase(size);
  } catch (const iterators::dataflow_exception&) {
    return std::nullopt;
  }
}

std::optional<Value> read_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (std::int64_t whole = 0; read_all(text, whole)) return Value(whole);
  if (double real = 0; read_all(text, real) && std::isfinite(real)) return Value(real);
  return std::nullopt;
}

std::string abridged(std::string_view text, std::size_t most) {
  const std::string_view start = characters(text, 0, most);
  return fmt::format("{}{}", start, start.size() < text.size() ? "..." : "");
}

Error mismatch(std::string_view expected, const Value& found) {
  constexpr std::size_t most_shown = 60;
  std::string shown = found.is_array() ? "a list" : "a map";
  if (feel::type_of(found) == feel::Type::string) {
    shown = abridged(to_json(Value(characters(found.get_string(), 0, most_shown))), most_shown);
  } else if (found.is_primitive()) {
    shown = abridged(to_json(feel::to_plain(found)), most_shown);
  }
  return refusal(ErrorCode::invalid_argument, "expected {}, found {}", expected, shown);
}

}  // namespace signalbox::model::expression
