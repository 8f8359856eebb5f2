// Java's format of `name=value` lines.

#include <signalbox/error.hpp>
#include <signalbox/kafka.hpp>
#include <signalbox/value.hpp>

#include <optional>
#include <sstream>

namespace signalbox::kafka {
namespace {

std::string trimmed(std::string text) {
  constexpr const char* blanks = " \t\f\r";
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

/// Java's escapes are JSON's, but a backslash before any other character is dropped. Nothing if the
/// text is malformed, for the parser's own message would quote what may be a password.
std::optional<std::string> unescaped(std::string_view text) try {
  std::string json;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    const std::string one(1, text[escaped ? ++at : at]);
    const std::string quoted = to_json(Value(one));
    const bool is_code = escaped && one.find_first_of("fnrtu") == 0;
    json += is_code ? '\\' + one : quoted.substr(1, quoted.size() - 2);
  }
  return to_text(parse_json('"' + json + '"'));
} catch (const Error&) {
  return std::nullopt;
}

/// A name ends at white space too.
bool add_entry(const std::string& entry, Properties& properties) {
  const auto split = entry.find_first_of("=: \t");
  if (split == std::string::npos || entry.find('\0') != std::string::npos) return false;
  std::string rest = trimmed(entry.substr(split));
  if (rest.find_first_of("=:") == 0) rest = trimmed(rest.substr(1));
  const auto value = unescaped(rest);
  if (value) properties[entry.substr(0, split)] = *value;
  return value.has_value();
}

}  // namespace

Properties read_properties(const Resource& file) {
  Properties properties;
  std::istringstream lines{text_of(file)};
  std::string entry;
  std::size_t number = 0;
  const auto expected = [&](const std::string& what) {
    return Error{
        ErrorCode::invalid_argument,
        to_string(Problem{.file = file.name, .line = number, .message = "expected " + what})};
  };
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = trimmed(std::move(line));
    if (entry.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    entry += line;
    if ((entry.size() - entry.find_last_not_of('\\')) % 2 == 0) {
      entry.pop_back();
      continue;
    }
    if (!add_entry(entry, properties)) throw expected("name=value");
    entry.clear();
  }
  if (!entry.empty()) throw expected("a line after the last backslash");
  return properties;
}

}  // namespace signalbox::kafka
