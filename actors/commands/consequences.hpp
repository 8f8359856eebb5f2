#pragma once

#include "actors/routing/errand.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// Carries out the errand's outbox, first in, first out, until it is empty. Appends to `delivered`
/// the waits that took the command's own broadcast. An instance that cannot be read becomes the
/// errand's refusal; nothing is thrown.
Routine<> follow_through(Context& context, Errand& errand,
                         std::vector<WaitId>* delivered = nullptr);

/// Gives a record to the live run of its signal ID, or to a new one. Returns its start, unless the
/// run is paused and has queued it.
std::optional<model::Tell> send_to_run(Context& context, std::string_view signal_id,
                                       model::Tell start);

}  // namespace signalbox::actors
