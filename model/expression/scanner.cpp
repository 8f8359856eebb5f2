#include "model/expression/scanner.hpp"

#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::model::expression {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

bool is_word_character_at(std::string_view text, std::size_t at) {
  if (at >= text.size() || text.substr(at).starts_with(no_break_space)) return false;
  const auto c = static_cast<unsigned char>(text[at]);
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c >= 0x80 ||
         is_digit_at(text, at);
}

std::size_t after_digits(std::string_view text, std::size_t at) {
  while (is_digit_at(text, at)) ++at;
  return at;
}

std::size_t number_length(std::string_view text) {
  std::size_t end = after_digits(text, 0);
  if (text.substr(end).starts_with('.') && is_digit_at(text, end + 1)) {
    end = after_digits(text, end + 1);
  }
  if (end + 1 < text.size() && (text[end] == 'e' || text[end] == 'E')) {
    const std::size_t exponent = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
    if (is_digit_at(text, exponent)) end = after_digits(text, exponent);
  }
  return end;
}

std::size_t comment_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (!text.starts_with("/*")) return 0;
  const std::size_t end = text.find("*/", 2);
  return end == std::string_view::npos ? 0 : end + 2;
}

}  // namespace

std::size_t word_length(std::string_view text) {
  if (is_digit_at(text, 0)) return 0;
  std::size_t length = 0;
  while (is_word_character_at(text, length)) ++length;
  return length;
}

std::string_view Scanner::take(std::size_t count) {
  const std::string_view taken = rest().substr(0, count);
  position_ += taken.size();
  return taken;
}

std::string_view Scanner::ahead() {
  for (;;) {
    take(rest().find_first_not_of(" \t\r\n"));
    std::size_t skipped = comments_ == Comments::none ? 0 : comment_length(rest());
    if (rest().starts_with(no_break_space)) skipped = no_break_space.size();
    if (skipped == 0) return rest();
    take(skipped);
  }
}

bool Scanner::accept(std::string_view token) {
  const std::string_view text = ahead();
  if (!text.starts_with(token)) return false;
  if (is_word_character_at(token, 0) && is_word_character_at(text, token.size())) return false;
  take(token.size());
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("'{}'", token));
}

std::string_view Scanner::word() {
  return take(word_length(ahead()));
}

bool Scanner::at_number() {
  const std::string_view text = ahead();
  return is_digit_at(text, text.starts_with('.') ? 1 : 0);
}

Value Scanner::number() {
  const std::size_t length = number_length(ahead());
  std::optional<Value> number = read_number(rest().substr(0, length));
  if (!number) fail("a number that a double can hold");
  take(length);
  return std::move(*number);
}

void Scanner::fail(std::string_view expected) {
  const std::string_view next = ahead();
  if (next.empty()) throw refusal(ErrorCode::invalid_model, "expected {}, found the end", expected);
  throw refusal(ErrorCode::invalid_model, "expected {} at character {}, found '{}'", expected,
                character_count(text_.substr(0, position_)) + 1, abridged(next, 20));
}

}  // namespace signalbox::model::expression
