#pragma once

#include "../disk/outcome.hpp"

#include <signalbox/options.hpp>

#include <filesystem>

namespace signalbox::test {

/// What the fixture was made with, and is opened with.
Options fixture_options(const std::filesystem::path& store);

/// What a read-only engine tells of it.
Lines stored_answers(const std::filesystem::path& store);

/// How its models' elements are numbered, what it holds, what recovery makes of that, and what is
/// left when all its instances have been run to their end. It changes the store.
Lines all_answers(const std::filesystem::path& store);

}  // namespace signalbox::test
