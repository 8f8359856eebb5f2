#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace signalbox::model::xml {

/// Why the text is not XPath 1.0; empty if it is.
std::optional<std::string> xpath_fault(const std::string& xpath);

/// The XPath's value as trimmed text, in a document that `parse` accepts: for a path, the text of
/// its first node, or nothing. Prefixes are compared as written.
std::string xpath_text(std::string_view bytes, const std::string& xpath);

}  // namespace signalbox::model::xml
