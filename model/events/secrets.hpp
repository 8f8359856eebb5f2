#pragma once

#include <signalbox/value.hpp>

#include <string>

namespace signalbox::model {

/// A channel's settings, with `[hidden]` for each custom property that may hold a password or a
/// key.
Variables without_secrets(Variables settings);

/// The same for a `.channel` file that has deployed. One with no secrets keeps its bytes.
std::string channel_text_without_secrets(std::string bytes);

}  // namespace signalbox::model
