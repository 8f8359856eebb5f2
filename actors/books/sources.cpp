#include "actors/books/sources.hpp"

#include "actors/books/receipts.hpp"

#include <algorithm>
#include <iterator>

namespace signalbox::actors {

using persistence::SourceRecord;

Sources::Sources(persistence::Reader& reader, Journal& journal) : journal_{journal} {
  persistence::for_each<SourceRecord>(
      reader, [this](auto /*key*/, const auto& record) { entries_[record.name] = {record}; });
}

bool Sources::is_finished(const Origin& origin) const {
  const auto entry = entries_.find(origin.source);
  if (entry == entries_.end()) return false;
  const auto& runs = entry->second.record.finished;
  const auto above = runs.upper_bound(origin.offset);
  return above != runs.begin() && std::prev(above)->second >= origin.offset;
}

void Sources::finish(const Origin& origin) {
  const auto [place, is_new] = entries_.try_emplace(origin.source);
  Entry& entry = place->second;
  if (is_new) entry.record.name = origin.source;
  if (!std::exchange(entry.changed, true)) changed_.push_back(&entry);

  auto& runs = entry.record.finished;
  const std::uint64_t first = origin.from.value_or(origin.offset);
  auto above = runs.upper_bound(first);
  const bool joins = above != runs.begin() && std::prev(above)->second + 1 >= first;
  std::uint64_t& last = (joins ? std::prev(above) : runs.emplace_hint(above, first, first))->second;
  last = std::max(last, origin.offset);
  for (; above != runs.end() && above->first <= last + 1; above = runs.erase(above)) {
    last = std::max(last, above->second);
  }
}

void Sources::forget(const std::string& name) {
  save();
  if (entries_.erase(name) > 0) journal_.erase<SourceRecord>(stable_key({name}));
}

void Sources::save() {
  for (Entry* entry : changed_) {
    journal_.put(stable_key({entry->record.name}), entry->record);
    entry->changed = false;
  }
  changed_.clear();
}

std::vector<Source> Sources::all() const {
  std::vector<Source> sources;
  for (const auto& [name, entry] : entries_) {
    Source& source = sources.emplace_back(Source{name});
    for (const auto& [first, last] : entry.record.finished) {
      if (first == 0) {
        source.watermark = last + 1;
      } else {
        source.above.push_back({first, last});
      }
    }
  }
  return sources;
}

}  // namespace signalbox::actors
