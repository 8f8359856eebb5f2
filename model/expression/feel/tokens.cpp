#include "model/expression/feel/tokens.hpp"

#include "model/expression/feel/feel.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace signalbox::model::expression::feel {
namespace {

/// The words that may follow an operand.
bool is_keyword(std::string_view word) {
  static constexpr auto keywords = std::to_array<std::string_view>(
      {"and", "or", "in", "then", "else", "return", "satisfies", "between", "instance"});
  return std::ranges::find(keywords, word) != keywords.end();
}

/// The code that an escape such as `u00e9` spells with that many digits; 0 if it is none.
unsigned code_of(std::string_view escape, std::size_t digits) {
  if (escape.size() <= digits) return 0;
  unsigned code = 0;
  const char* const end = escape.data() + 1 + digits;
  return std::from_chars(escape.data() + 1, end, code, 16).ptr == end ? code : 0;
}

}  // namespace

bool Tokens::at(std::string_view token) {
  const std::size_t start = position();
  const bool found = accept(token);
  move_to(start);
  return found;
}

bool Tokens::accept_phrase(std::string_view phrase) {
  const std::size_t start = position();
  while (!phrase.empty()) {
    if (accept(take_until(phrase, " "))) continue;
    move_to(start);
    return false;
  }
  return true;
}

std::string Tokens::string() {
  expect("\"");
  std::string text;
  while (!rest().starts_with('"')) {
    if (rest().empty()) fail("a closing quote");
    const char next = take(1)[0];
    if (next == '\\') {
      unescape(text);
    } else {
      text += next;
    }
  }
  take(1);
  return text;
}

void Tokens::unescape(std::string& text) {
  constexpr std::string_view letters = "\"'\\nrtbf";
  constexpr std::string_view meanings = "\"'\\\n\r\t\b\f";
  const char letter = rest().empty() ? '\0' : rest()[0];
  const std::size_t digits = letter == 'U' ? 6 : 4;
  unsigned code = letter == 'u' || letter == 'U' ? code_of(rest(), digits) : 0;
  if (code != 0) {
    take(1 + digits);
    if (code >> 10U == 0x36 && rest().starts_with("\\u")) {  // A surrogate pair.
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (code_of(take(6).substr(1), 4) & 0x3FFU);
    }
    text += narrowed(std::wstring(1, static_cast<wchar_t>(code)));
  } else if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
    take(1);
    text += meanings[known];
  } else {
    text += '\\';  // For regular expressions, as in "\d".
  }
}

std::string Tokens::name() {
  if (accept("`")) {
    std::string quoted{take(rest().find('`'))};
    expect("`");
    if (quoted.empty()) fail("a name between the backticks");
    return quoted;
  }
  const std::string_view next = ahead().substr(0, word_length(ahead()));
  if (next.empty() || is_keyword(next)) fail("a name or a value");
  return name_from(word());
}

std::string Tokens::name_from(std::string_view first_word) {
  std::string phrase{first_word};
  for (;;) {
    // `a AND b` is a mistake, not a name.
    const std::string next = lower_case(ahead().substr(0, word_length(ahead())));
    if (next.empty() || is_keyword(next)) return phrase;
    phrase.append(" ").append(word());
  }
}

std::string Tokens::property_name() {
  return word_length(ahead()) > 0 ? name_from(word()) : name();
}

std::string Tokens::words() {
  constexpr int most = 12;
  std::string phrase;
  for (int count = 0; count < most && word_length(ahead()) > 0; ++count) {
    phrase.append(phrase.empty() ? "" : " ").append(word());
  }
  return phrase;
}

std::string Tokens::key() {
  if (at("\"")) return string();
  if (word_length(ahead()) == 0) return name();
  std::string phrase = words();
  while (!rest().empty() && rest().find_first_of("-+*/.'") == 0) {
    phrase += take(1);
    while (!rest().empty() && rest()[0] >= '0' && rest()[0] <= '9') phrase += take(1);
    phrase += words();
  }
  return phrase;
}

std::string Tokens::label() {
  const std::size_t start = position();
  std::string phrase = at("`") ? name() : words();
  if (!phrase.empty() && accept(":")) return phrase;
  move_to(start);
  return {};
}

std::string Tokens::callee() {
  const std::size_t start = position();
  std::string phrase = words();
  if (!phrase.empty() && accept("(")) {
    std::string_view left = phrase;
    bool has_keyword = false;
    while (!left.empty() && !has_keyword) has_keyword = is_keyword(take_until(left, " "));
    if (!has_keyword || is_function_name(phrase)) return phrase;
  }
  move_to(start);
  return {};
}

std::string Tokens::type_name() {
  if (accept("Any")) return "Any";
  // From the end, so that `date and time` is tried before `date`.
  for (auto type = static_cast<int>(Type::month_duration); type >= 0; --type) {
    const std::string_view phrase = name_of(static_cast<Type>(type));
    if (accept_phrase(phrase)) return std::string{phrase};
  }
  fail("a type such as number, string or list");
}

bool Tokens::accept_filter() {
  const std::size_t start = position();
  if (!accept("[")) return false;
  const std::string_view next = ahead();
  const bool closes_range = next.empty() ||
                            std::string_view{")]},"}.find(next[0]) != std::string_view::npos ||
                            is_keyword(next.substr(0, word_length(next)));
  if (closes_range) move_to(start);
  return !closes_range;
}

}  // namespace signalbox::model::expression::feel
