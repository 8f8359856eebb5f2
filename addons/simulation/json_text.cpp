#include "json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace signalbox::simulation {
namespace {

constexpr std::size_t json_line_width = 100;

/// With one byte for each mark of punctuation, also if the file is in UTF-16.
std::string narrow_text(const Resource& file) {
  return file.bytes.find('\0') == std::string::npos ? file.bytes : text_of(file);
}

/// Where the token that begins at `at` ends. Any but a quoted text counts as one character.
std::size_t past_token(std::string_view text, std::size_t at) {
  if (text[at++] != '"') return at;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

std::size_t line_at(std::string_view text, std::size_t at) {
  return 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n'));
}

/// The parser keeps only the last member of a name. The text is well-formed.
void refuse_repeated_names(std::string_view text) {
  std::vector<std::set<std::string_view>> objects;
  std::size_t name = 0;
  for (std::size_t at = 0; at < text.size(); at = past_token(text, at)) {
    if (text[at] == '{') objects.emplace_back();
    if (text[at] == '}') objects.pop_back();
    if (text[at] == '"') name = at;
    if (text[at] != ':') continue;
    const std::string_view quoted = text.substr(name, past_token(text, name) - name);
    if (objects.back().insert(quoted).second) continue;
    throw Error{ErrorCode::invalid_argument,
                fmt::format("line {}: expected each name once in an object, found a second {}",
                            line_at(text, name), quoted)};
  }
}

void append_pretty(std::string& out, const Value& value, std::size_t indent);

template <class Parts>
void append_parts(std::string& out, const Parts& parts, std::string_view between,
                  std::size_t indent) {
  for (const auto& part : parts) {
    if (&part != &*parts.begin()) out += between;
    if constexpr (requires { part.key(); }) {
      out.append(to_json(Value(part.key()))).append(": ");
      append_pretty(out, part.value(), indent);
    } else {
      append_pretty(out, part, indent);
    }
  }
}

void append_pretty(std::string& out, const Value& value, std::size_t indent) {
  if (value.is_primitive()) {
    out += to_json(value);
    return;
  }
  const auto* list = value.if_array();
  const bool figures = list != nullptr && std::ranges::none_of(*list, [](const Value& item) {
                         return item.is_structured() || item.is_string();
                       });
  const bool flat = figures || indent + to_json(value).size() * 9 / 8 < json_line_width;
  const std::string inner = flat ? "" : '\n' + std::string(indent + 2, ' ');
  const std::string between = flat ? ", " : ',' + inner;
  out.append(list != nullptr ? "[" : "{").append(inner);
  if (list != nullptr) {
    append_parts(out, *list, between, flat ? 0 : indent + 2);
  } else {
    append_parts(out, value.get_object(), between, flat ? 0 : indent + 2);
  }
  if (!flat) out.append("\n").append(indent, ' ');
  out += list != nullptr ? ']' : '}';
}

}  // namespace

Spot Spot::operator/(std::string_view member) const {
  Spot inner = *this;
  inner.pointer_ += '/';
  for (const char letter : member) {
    if (letter == '~' || letter == '/') {
      inner.pointer_ += letter == '~' ? "~0" : "~1";
    } else {
      inner.pointer_ += letter;
    }
  }
  return inner;
}

std::string Spot::say(std::string_view message) const {
  const std::string file =
      file_->bytes.empty() ? "" : fmt::format("{}:{}: ", file_->name, line_of(*file_, pointer_));
  return fmt::format("{}{}{}{}", file, pointer_, pointer_.empty() ? "" : ": ", message);
}

void Spot::refuse(std::string_view expected, std::string_view found) const {
  throw Error{ErrorCode::invalid_argument,
              say(fmt::format("expected {}, found {}", expected, found))};
}

Value parse_file(const Resource& file) {
  try {
    Value parsed = parse_json(file.bytes);
    refuse_repeated_names(narrow_text(file));
    return parsed;
  } catch (const Error& error) {
    throw Error{error.code(), fmt::format("{}: {}", file.name, error.message())};
  }
}

std::optional<double> number_in(const Value& value) {
  if (value.is_number()) return value.to_number<double>();
  if (!value.is_string()) return std::nullopt;
  const std::string_view digits = value.get_string();
  double number = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
  if (fault != std::errc{} || end != digits.end() || std::isnan(number)) return std::nullopt;
  return number;
}

std::string pretty_json(const Value& value) {
  std::string text;
  append_pretty(text, value, 0);
  return text + '\n';
}

}  // namespace signalbox::simulation
