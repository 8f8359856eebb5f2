#pragma once

#include <signalbox/executor.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace signalbox::test {

using Lines = std::vector<std::string>;

enum class Detail : std::uint8_t {
  /// What a crash must not change: no ids, which skip ahead, and no times but deadlines.
  lasting,
  exact,
};

/// All that queries tell of an engine, as sorted lines. The answers of the format's fixture are
/// written this way.
Lines outcome(const Executor& engine, Detail detail = Detail::lasting);

/// The first few lines that only one of them has, or nothing if they are the same.
std::string difference(Lines expected, Lines found);

}  // namespace signalbox::test
