#pragma once

#include "persistence/snapshot.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

// A row of a snapshot is a header and a list of edits. The base row builds the state from nothing,
// and each delta row carries on from the row before. Bytes are valid until the thread encodes
// again.

namespace signalbox::persistence {

std::string_view encode_whole(const model::State& state);

/// Empty if that takes more than `budget` bytes. The first `held` triggers are stored already.
std::optional<std::string_view> encode_changes(const model::State& state, std::size_t held,
                                               std::size_t budget);

void apply_edits(std::string_view row, Detail detail, model::State& state);

}  // namespace signalbox::persistence
