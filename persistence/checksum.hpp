#pragma once

#include "persistence/batch.hpp"

#include <array>
#include <string_view>

namespace signalbox::persistence {

using Checksum = std::array<char, 4>;

/// It covers the place of a row too, so that a sound value under the wrong key is caught.
Checksum checksum(Table table, Key key, std::string_view bytes);

}  // namespace signalbox::persistence
