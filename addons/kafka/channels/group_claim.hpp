#pragma once

#include <cstdint>
#include <string>

// The note on a consumer group's commits. It keeps other stores out of the group for some seconds,
// copies of the same store too, since each would miss the other's instances.

namespace signalbox::kafka {

/// Says that this `run` of a store, in this process, reads for the group now.
std::string group_claim(std::uint64_t run);

/// Whether the note is a recent claim of another run, whose process is not known to have ended.
bool is_rival_claim(const std::string& note, std::uint64_t run);

/// Differs between machines, and after a restart of one. Random if the system does not say.
const std::string& boot_id();

}  // namespace signalbox::kafka
