#pragma once

#include "actors/routing/journal.hpp"
#include "actors/routing/outbox.hpp"

#include <signalbox/options.hpp>

#include <string_view>

// The engine's side of running as one partition of several.

namespace signalbox::actors {

struct Context;

/// Which partition the store is. Throws `storage` if the options say otherwise.
persistence::PartitionRecord partition_of(persistence::Reader& reader, const Options& options);
/// Writes that down, if this is the first opening of a partition's store.
void claim_partition(persistence::Reader& reader, const Options& options, Journal& journal);

inline bool owns(const Options& options, std::string_view key) {
  return !options.partition || options.partition->owner_of(key) == options.partition->index;
}

/// Adds to the outbox what other partitions must get of a step's consequence. Says whether this
/// partition has no more to do with it. What cannot be sent is an incident at a message's thrower,
/// and otherwise enters the log of unmatched messages.
bool forward(Context& context, const persistence::OutboxRecord& consequence, Outbox& outbox);

/// The throw that another partition has forwarded. Throws `invalid_argument`.
persistence::OutboxRecord read_forwarded(std::string_view body);

}  // namespace signalbox::actors
