#pragma once

#include <signalbox/value.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::store {

/// The text itself, or quoted with escapes if a terminal might obey any of it.
std::string printable(std::string_view text);
/// JSON, with the control characters escaped that JSON itself lets pass.
std::string printable_json(const Value& value);

/// Prints rows as they come: as a table, or as a JSON list with a row on each line.
class Listing {
 public:
  /// A table shows the fields named in `columns`, and JSON all of them.
  Listing(std::vector<std::string_view> columns, bool json);

  /// Each row is an object.
  void add(std::span<const Value> rows);
  void finish();

 private:
  using Cells = std::vector<std::string>;

  void add_to_table(std::span<const Value> rows);
  void print(const Cells& cells) const;

  std::vector<std::string_view> columns_;
  bool json_;
  std::vector<std::size_t> widths_;  ///< They only grow.
  bool begun_ = false;
};

}  // namespace signalbox::store
