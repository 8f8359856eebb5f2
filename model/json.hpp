#pragma once

#include <signalbox/value.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace signalbox::model {

/// How deeply arrays and objects may nest.
inline constexpr std::size_t max_json_depth = 128;

/// `parse_json` for a file that is in UTF-8 already. Throws `TextFault`.
Value read_json(std::string_view text);

/// Appends what `to_text` returns.
void append_text(std::string& out, const Value& value);

}  // namespace signalbox::model
