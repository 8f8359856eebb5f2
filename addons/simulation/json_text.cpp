#include "json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace signalbox::simulation {
namespace {

constexpr std::size_t json_line_width = 100;

/// Each member and item comes after a `{`, `[` or `,` of its own. This counts those up to `target`.
bool count_openers(const Value& value, const Value* target, std::size_t& count) {
  if (&value == target) return true;
  const auto within = [&](const Value& part) { return count_openers(part, target, ++count); };
  if (const auto* list = value.if_array()) {
    count += list->empty() ? 1 : 0;
    return std::ranges::any_of(*list, within);
  }
  if (const auto* object = value.if_object()) {
    count += object->empty() ? 1 : 0;
    return std::ranges::any_of(*object, [&](const auto& member) { return within(member.value()); });
  }
  return false;
}

std::size_t line_after_openers(std::string text, std::size_t openers) {
  std::erase(text, '\0');  // UTF-16 then reads as ASCII, as far as its punctuation goes.
  std::size_t at = 0;
  for (bool quoted = false; at < text.size() && openers > 0; ++at) {
    const char letter = text[at];
    if (quoted && letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '{' || letter == '[' || letter == ',')) --openers;
  }
  text.resize(std::min(text.find_first_not_of(" \t\r\n", at), text.size()));
  return 1 + static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

/// Of the nearest value on the way to `pointer` that the file has.
std::size_t line_of(const Resource& file, std::string_view pointer) {
  const Value root = parse_json(file.bytes);
  boost::json::error_code missing;
  const Value* target = nullptr;
  while ((target = root.find_pointer(pointer, missing)) == nullptr) {
    pointer = pointer.substr(0, pointer.rfind('/'));
  }
  std::size_t openers = 0;
  count_openers(root, target, openers);
  return line_after_openers(file.bytes, openers);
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
    return parse_json(file.bytes);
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
