#include "actors/sets/subscription_set.hpp"

#include <algorithm>

namespace signalbox::actors {

void SubscriptionSet::match() {
  if (!put_off_.empty() && waits_.catch_up()) {
    trays.searches.insert(trays.searches.end(), put_off_.begin(), put_off_.end());
    put_off_.clear();
  }
  for (Search* search : trays.searches) {
    waits_.find(*search);
    if (search->put_off) put_off_.push_back(search);
  }
  trays.searches.clear();
}

void SubscriptionSet::update() {
  for (const std::uint64_t id : trays.withdrawn) buffer_.remove(id);
  // First, so that a new wait takes the oldest of all.
  for (const auto& [offer, cause] : trays.offers) buffer_.add(offer);
  for (WaitChange& change : trays.changes) apply(change);
  for (auto& [offer, cause] : trays.offers) look_for_wait(offer, cause);
  trays.withdrawn.clear();
  trays.changes.clear();
  trays.offers.clear();
  if (!promised_.empty()) promised_ = {};
}

void SubscriptionSet::apply(WaitChange& change) {
  if (change.kind == WaitChange::Kind::closed) {
    waits_.close(change.wait);
  } else if (change.kind == WaitChange::Kind::described) {
    std::vector<std::uint32_t> changed;
    const auto& holder = waits_.describe(change.wait.instance, std::move(change.terms), changed);
    if (!buffer_.asks_about(changed)) return;
    holder.for_each([&](const auto& entry) { look_in_buffer(entry, change.cause); });
  } else {
    look_in_buffer(waits_.open(change.wait, change.address.term, std::move(change.terms)),
                   change.cause);
  }
}

void SubscriptionSet::look_in_buffer(const WaitIndex::Entry& wait, Cause cause) {
  if (buffer_.empty() || promised_.contains(wait.wait)) return;
  if (const auto id = buffer_.oldest_for(wait, trays.now)) {
    buffer_.remove(*id);
    promised_.insert(wait.wait);
    trays.hits.push_back({*id, wait.wait, cause});
  }
}

void SubscriptionSet::look_for_wait(Offer& offer, Cause cause) {
  if (cause.errand == nullptr || !buffer_.contains(offer.id)) return;
  for (waits_.find(offer.search); offer.search.put_off; waits_.find(offer.search))
    waits_.catch_up();
  const auto& found = offer.search.found;
  const auto free = std::ranges::find_if(found, [&](WaitId id) { return !promised_.contains(id); });
  if (free == found.end()) return;
  buffer_.remove(offer.id);
  promised_.insert(*free);
  trays.hits.push_back({offer.id, *free, cause});
}

}  // namespace signalbox::actors
