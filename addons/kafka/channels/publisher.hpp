#pragma once

#include "channels/channel_file.hpp"
#include "channels/flight.hpp"
#include "channels/outlet.hpp"

#include <memory>
#include <string>

// What leaves an engine for topics: the events of outbound channels, and dead letters.

namespace signalbox::kafka {

/// Publishes the events of an outbound channel. One that no broker will take goes to the
/// dead-letter topic. If that will not take it either, it stays in the store and holds up its
/// channel.
std::unique_ptr<Outlet> publish_events(const Site& site, const ChannelFile& channel,
                                       std::shared_ptr<Health> health);

/// Stores a record that `channel` could not use, in the same commit as its offset.
void store_dead_letter(const Executor& engine, const std::string& channel, Ticket ticket,
                       std::string_view reason);

/// Publishes what `store_dead_letter` has stored for a channel.
std::unique_ptr<Outlet> publish_dead_letters(const Site& site, const ChannelFile& channel,
                                             std::shared_ptr<Health> health);

}  // namespace signalbox::kafka
