#pragma once

#include <span>
#include <string>

namespace signalbox::fuzz {

/// Changes XML so that it most likely stays well-formed, as few changes of bytes do: drops or
/// renames something, or takes an element, attribute or value from one of the donors.
void mutate_markup(std::string& text, std::span<const std::string> donors, unsigned seed);

}  // namespace signalbox::fuzz
