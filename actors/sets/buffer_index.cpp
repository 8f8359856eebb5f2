#include "actors/sets/buffer_index.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

bool is_event(const Offer& offer) {
  return offer.search.mode == Search::Mode::asking;
}

/// An event, or a wait for one, is under its address and under each of its terms.
std::vector<std::uint64_t> event_keys(Term address, const Terms& terms) {
  std::vector<std::uint64_t> keys{address.key};
  for (const Term one : terms) keys.push_back(address.key ^ one.key);
  return keys;
}

std::vector<std::uint64_t> keys_of(const Offer& offer) {
  const Search& search = offer.search;
  if (is_event(offer)) return event_keys(search.address.term, search.terms);
  return {Shapes::key(search.address.term, search.terms)};
}

}  // namespace

void BufferIndex::add(Offer offer) {
  Search& search = offer.search;
  if (search.instance) search.terms.push_back(term(search.instance));
  if (!is_event(offer)) {
    asked_.add(search.address.term, search.terms);
    for (const Term one : search.terms) facets_.insert(one.facet);
  }
  for (const std::uint64_t key : keys_of(offer)) posted_.emplace(key, offer.id);
  const std::uint64_t id = offer.id;
  offers_.emplace(id, std::move(offer));
}

void BufferIndex::remove(std::uint64_t id) {
  const auto found = offers_.find(id);
  if (found == offers_.end()) return;
  const Offer& offer = found->second;
  if (!is_event(offer)) asked_.remove(offer.search.address.term, offer.search.terms);
  for (const std::uint64_t key : keys_of(offer)) posted_.erase({key, id});
  offers_.erase(found);
}

bool BufferIndex::asks_about(std::span<const std::uint32_t> facets) const {
  return std::ranges::any_of(facets, [this](auto facet) { return facets_.contains(facet); });
}

std::optional<std::uint64_t> BufferIndex::oldest_for(const WaitIndex::Entry& wait,
                                                     TimePoint now) const {
  return wait.asks() ? oldest_event(wait, now) : oldest_message(wait, now);
}

std::optional<std::uint64_t> BufferIndex::next(std::uint64_t key, std::uint64_t id) const {
  const auto found = posted_.lower_bound({key, id});
  if (found == posted_.end() || found->first != key) return std::nullopt;
  return found->second;
}

std::optional<std::uint64_t> BufferIndex::oldest_message(const WaitIndex::Entry& wait,
                                                         TimePoint now) const {
  if (!asked_.in_use(wait.address)) return std::nullopt;
  Terms offered = wait.terms;
  offered.insert(offered.end(), wait.holder->terms.begin(), wait.holder->terms.end());
  offered.push_back(term(wait.wait.instance));

  const auto fits = [&](const Offer& offer) {
    return offer.expires > now && offer.search.address.term == wait.address &&
           has_all(offer.search.terms, offered);
  };
  std::optional<std::uint64_t> oldest;
  for (const std::uint64_t key : asked_.keys(wait.address, offered)) {
    auto id = next(key, 0);
    while (id && !fits(offers_.at(*id))) id = next(key, *id + 1);
    if (id && (!oldest || *id < *oldest)) oldest = id;
  }
  return oldest;
}

// Intersects the lists of the wait's terms by leaping to the latest of their next ids.
std::optional<std::uint64_t> BufferIndex::oldest_event(const WaitIndex::Entry& wait,
                                                       TimePoint now) const {
  const auto keys = event_keys(wait.address, wait.terms);
  for (std::uint64_t id = 0;; ++id) {
    for (const std::uint64_t key : keys) {
      const auto found = next(key, id);
      if (!found) return std::nullopt;
      id = *found;
    }
    const Offer& offer = offers_.at(id);
    if (offer.expires > now && offer.search.address.term == wait.address &&
        has_all(wait.terms, offer.search.terms)) {
      return id;
    }
  }
}

}  // namespace signalbox::actors
