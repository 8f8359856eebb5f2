#include "persistence/pending.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace signalbox::persistence {
namespace {

constexpr std::size_t run_ratio = 4;

bool by_key_then_latest(const Word& left, const Word& right) {
  return left.key != right.key ? left.key < right.key : left.serial > right.serial;
}

}  // namespace

void Pending::add(std::vector<Word> words) {
  if (words.empty()) return;
  std::ranges::sort(words, by_key_then_latest);
  words.erase(std::ranges::unique(words, {}, &Word::key).begin(), words.end());

  while (!runs_.empty() && runs_.back()->size() <= run_ratio * words.size()) {
    Run merged;
    merged.reserve(words.size() + runs_.back()->size());
    // Of two words on one key, a union takes the one in its first range.
    std::ranges::set_union(words, *runs_.back(), std::back_inserter(merged), {}, &Word::key,
                           &Word::key);
    words = std::move(merged);
    runs_.pop_back();
  }
  runs_.push_back(std::make_shared<const Run>(std::move(words)));
}

void Pending::forget_before(std::uint64_t serial) {
  for (const auto& run : std::exchange(runs_, {})) {
    Run kept;
    std::ranges::copy_if(*run, std::back_inserter(kept),
                         [serial](const Word& word) { return word.serial >= serial; });
    add(std::move(kept));
  }
}

template <class Search>
std::optional<Word> Pending::lowest(Key key, Search search) const {
  std::optional<Word> best;
  for (const auto& run : runs_) {
    if (run->back().key < key) continue;
    const auto found = search(*run, key, {}, &Word::key);
    if (found != run->end() && (!best || found->key <= best->key)) best = *found;
  }
  return best;
}

std::optional<Word> Pending::first_from(Key key) const {
  return lowest(key, std::ranges::lower_bound);
}

std::optional<Word> Pending::first_after(Key key) const {
  return lowest(key, std::ranges::upper_bound);
}

std::optional<Word> Pending::overruling(Key key) const {
  const auto word = first_from(key);
  return word && word->key == key && word->kind != Word::Kind::withdrawn ? word : std::nullopt;
}

}  // namespace signalbox::persistence
