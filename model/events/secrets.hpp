#pragma once

#include <signalbox/value.hpp>

#include <string>
#include <string_view>

namespace signalbox::model {

/// Whether a message must not quote this JSON, which need not be well-formed.
bool may_hold_secrets(std::string_view text);

/// A channel's settings, with `[hidden]` for each custom property that may hold a password or a
/// key.
Variables without_secrets(Variables settings);

/// The same for a `.channel` file that has deployed. One with no secrets keeps its bytes.
std::string channel_text_without_secrets(std::string bytes);

}  // namespace signalbox::model
