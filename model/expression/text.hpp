#pragma once

#include "model/encoding.hpp"

#include <signalbox/error.hpp>
#include <signalbox/value.hpp>

#include <cstddef>
#include <locale>
#include <optional>
#include <string>
#include <string_view>

/// UTF-8 text as both languages see it: a character is a code point.
namespace signalbox::model::expression {

const std::locale& unicode_locale();

std::size_t character_count(std::string_view text);
/// At most `count` characters, from the one at index `first`.
std::string_view characters(std::string_view text, std::size_t first,
                            std::size_t count = std::string_view::npos);
/// As `string_view::find`, but never quadratic.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);
std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);
/// `getParent` as `parent`, and `isPaid` as `paid` if `of_flag`. Any other name stays as it is.
std::string property_of_getter(std::string_view method, bool of_flag = false);
std::wstring widened(std::string_view text);
std::string narrowed(std::wstring_view text);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// The number that the whole text spells: an integer if it is one that fits, else a finite double.
std::optional<Value> read_number(std::string_view text);

/// The start of a text that is too long to quote in a message.
std::string abridged(std::string_view text, std::size_t most);
/// "expected X, found Y", as `invalid_argument`.
[[nodiscard]] Error mismatch(std::string_view expected, const Value& found);

}  // namespace signalbox::model::expression
