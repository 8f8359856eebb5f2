#pragma once

#include "persistence/batch.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace signalbox::persistence {

/// What the journal says about one key, and in which of its rows.
struct Word {
  /// After `withdrawn`, the table is right again.
  enum class Kind : std::uint8_t { put, erase, withdrawn };

  Key key{};
  std::uint64_t serial : 56 = 0;
  Kind kind : 8 = Kind::put;
};

/// The latest word on each journalled key of one table. A copy is cheap, and never sees a change
/// to the original.
class Pending {
 public:
  /// They must be later than all that it holds.
  void add(std::vector<Word> words);
  void forget_before(std::uint64_t serial);

  /// The word that overrules the table, so never a withdrawal.
  [[nodiscard]] std::optional<Word> overruling(Key key) const;
  [[nodiscard]] std::optional<Word> first_from(Key key) const;
  [[nodiscard]] std::optional<Word> first_after(Key key) const;
  [[nodiscard]] bool empty() const { return runs_.empty(); }

 private:
  /// In key order, with each key once.
  using Run = std::vector<Word>;

  template <class Search>
  std::optional<Word> lowest(Key key, Search search) const;

  /// Oldest first. Each is several times as long as the next, so there are few.
  std::vector<std::shared_ptr<const Run>> runs_;
};

}  // namespace signalbox::persistence
