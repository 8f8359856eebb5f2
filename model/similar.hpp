#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace signalbox::model {

/// Whether one name could be a slip for the other: the edit distance, ignoring letter case, is
/// small for names of this length.
inline bool is_similar(std::string_view one, std::string_view other) {
  constexpr std::size_t longest = 200;
  if (one == other || one.empty() || std::max(one.size(), other.size()) > longest) return false;
  const std::size_t allowed = std::clamp<std::size_t>(one.size() / 3, 1, 3);
  if (std::max(one.size(), other.size()) - std::min(one.size(), other.size()) > allowed)
    return false;
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t swapped = diagonal + (lower(letter) == lower(other[at - 1]) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({swapped, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back() <= allowed;
}

}  // namespace signalbox::model
