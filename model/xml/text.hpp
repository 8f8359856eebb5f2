#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace signalbox::model::xml {

/// A document's characters in UTF-8. Throws `TextFault` if it is too large, is not in the encoding
/// that it declares, or has a character that XML forbids.
std::string document_text(std::string_view bytes);

/// Appends text that starts at that line, with its references replaced. Throws `TextFault` for any
/// but the five predefined entities and character references.
void append_unescaped(std::string& out, std::string_view raw, std::size_t line);

/// Whether the text can name an element that has no prefix.
bool is_name(std::string_view text);

/// The text as the content of an element. Throws `invalid_argument` for a character that XML
/// forbids.
std::string escaped(std::string_view text);

}  // namespace signalbox::model::xml
