#pragma once

#include "persistence/folder.hpp"

#include <filesystem>

namespace signalbox::test {

/// A copy of the store of format 1.
struct Fixture {
  Fixture() { std::filesystem::copy(SIGNALBOX_FIXTURE, store); }

  persistence::TemporaryFolder scratch;
  std::filesystem::path store = scratch.path() / "orders.store";
};

}  // namespace signalbox::test
