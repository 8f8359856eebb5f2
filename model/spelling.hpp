#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Names are compared byte by byte, so two that look the same may differ.

namespace signalbox::model {

/// The text with each character that cannot be seen for what it is written as `<U+00A0>`: controls
/// other than tab and line ends, unusual spaces, and accents that are characters of their own.
std::string spelled_out(std::string_view text);

/// Where the first letter is whose accent follows it as a character of its own, or `npos`.
std::size_t find_loose_accent(std::string_view text);

}  // namespace signalbox::model
