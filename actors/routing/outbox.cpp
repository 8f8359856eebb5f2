#include "actors/routing/outbox.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

bool is_throw(const model::Effect& effect) {
  return std::holds_alternative<model::ThrowMessage>(effect) ||
         std::holds_alternative<model::ThrowSignal>(effect) ||
         std::holds_alternative<model::ThrowEvent>(effect);
}

}  // namespace

// Calls one after another, as in a sequential loop, are no chain however many there are.
std::uint32_t depth_of(const model::Effect& effect, std::uint32_t cause_depth) {
  return cause_depth < 2 || is_throw(effect) ? cause_depth + 1 : cause_depth;
}

void Outbox::push_back(persistence::OutboxRecord record) {
  charge(record);
  entries_.push_back({std::move(record), empty() ? middle : entries_.back().place + 1});
}

void Outbox::push_front(persistence::OutboxRecord record) {
  charge(record);
  entries_.push_front({std::move(record), empty() ? middle : entries_.front().place - 1});
}

void Outbox::erase(Entry entry, Journal& journal) {
  if (entry->stored) journal.erase<persistence::OutboxRecord>({serial_, entry->place});
  entries_.erase(entry);
}

// Entries come in at either end, so those that are not stored yet are found there.
void Outbox::save(Journal& journal) {
  const auto save_from = [&](auto entry, const auto& last) {
    for (; entry != last && !entry->stored; ++entry) {
      if (serial_ == 0) serial_ = journal.new_serial();
      journal.put<persistence::OutboxRecord>({serial_, entry->place}, *entry);
      entry->stored = true;
    }
  };
  save_from(entries_.begin(), entries_.end());
  save_from(entries_.rbegin(), entries_.rend());
}

void Outbox::restore(persistence::Key key, persistence::OutboxRecord record) {
  serial_ = key.first;
  entries_.push_back({std::move(record), key.second, true});
}

void Outbox::charge(const persistence::OutboxRecord& record) {
  constexpr std::int64_t allowance = 16;
  constexpr std::int64_t dearest_throw = 200;
  const auto* effect = std::get_if<model::Effect>(&record.what);
  const bool thrown = effect != nullptr && is_throw(*effect);
  if (record.depth <= 1) {
    credit_ += allowance;
  } else {
    credit_ -= thrown ? std::min<std::int64_t>(record.depth, dearest_throw) : 1;
  }
}

}  // namespace signalbox::actors
