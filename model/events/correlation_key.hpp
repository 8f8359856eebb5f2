#pragma once

#include <signalbox/value.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::model {

/// A text that is equal for two sets of parameters exactly if they have the same names, and their
/// values are equal as text. Null is not the empty string. Empty for no parameters.
///
/// Stores keep these keys. Each name and value is `<length>:<text>`, or `-` for null, in the order
/// of the names.
std::string correlation_key(const Variables& values);

/// Replaces `out` with the key of the values that have those names. False if one is absent.
bool correlation_key(const Variables& values, std::span<const std::string> sorted_names,
                     std::string& out);

/// The names in a key, sorted.
std::vector<std::string> parameter_names(std::string_view key);

/// The parameters in a key, each as text or null.
Variables parameters(std::string_view key);

}  // namespace signalbox::model
