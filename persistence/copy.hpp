#pragma once

#include "persistence/environment.hpp"

#include <filesystem>

namespace signalbox::persistence {

/// Makes a synced data file in `folder` of the rows that a held transaction sees. It has full pages
/// and an empty journal. A damaged row stops the copy.
void copy_tables(Environment& source, Transaction& held, const std::filesystem::path& folder);

}  // namespace signalbox::persistence
