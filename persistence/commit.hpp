#pragma once

#include "persistence/journal.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace signalbox::persistence {

struct Write {
  using Kind = Batch::Change::Kind;

  Key key{};
  std::string_view sealed{};
  std::uint32_t turn = 0;  ///< Its place in the commit.
  Kind kind = Kind::put;
  bool journalled = false;
};

/// For each table, in key order, with an `erase_all` before the rows that it covers.
using Writes = std::array<std::vector<Write>, table_count>;

/// Carries out a commit's writes, each in its table or in the journal. A commit that adds to the
/// journal also folds a slice of it.
void carry_out(Writes& writes, const Environment& environment, Transaction& transaction,
               JournalFollower& follower);

}  // namespace signalbox::persistence
