#include "actors/sets/wait_index.hpp"

#include <algorithm>
#include <utility>

namespace signalbox::actors {
namespace {

std::uint64_t key_of(Term address, Term term) {
  return address.key ^ term.key;
}

void note_missing(const Terms& from, const Terms& in, std::vector<std::uint32_t>& facets) {
  for (std::size_t at = 0; at < from.size(); ++at) {
    // Variables keep their order, so the same place nearly always settles it.
    const bool kept = (at < in.size() && in[at] == from[at]) || has_all({&from[at], 1}, in);
    if (!kept) facets.push_back(from[at].facet);
  }
}

}  // namespace

WaitIndex::Entry* WaitIndex::Holder::find(WaitNumber number) {
  if (first_.wait.number == number) return &first_;
  return more_ && more_->contains(number) ? &more_->at(number) : nullptr;
}

WaitIndex::Entry& WaitIndex::Holder::add(WaitNumber number) {
  if (size() == 0) return first_;
  if (!more_) more_ = std::make_unique<std::map<WaitNumber, Entry>>();
  return (*more_)[number];
}

void WaitIndex::Holder::erase(WaitNumber number) {
  if (first_.wait.number == number) {
    first_ = {};
  } else {
    more_->erase(number);
  }
}

WaitIndex::WaitIndex()
    : indexed_{term(Facet::business_key, "").facet, term(Facet::correlation_key, "").facet} {}

const WaitIndex::Entry& WaitIndex::open(WaitId wait, Term address, Terms terms) {
  Holder& holder = holder_of(wait.instance);
  Entry* entry = holder.find(wait.number);
  if (entry != nullptr) {
    unpost(*entry);
  } else {
    entry = &holder.add(wait.number);
  }
  *entry = {wait, address, std::move(terms), &holder};
  post(*entry);
  return *entry;
}

void WaitIndex::close(WaitId wait) {
  const auto holder = holders_.find(wait.instance);
  if (holder == holders_.end()) return;
  const Entry* entry = holder->second->find(wait.number);
  if (entry == nullptr) return;
  unpost(*entry);
  holder->second->erase(wait.number);
  if (holder->second->size() == 0) holders_.erase(holder);
}

const WaitIndex::Holder& WaitIndex::describe(InstanceId instance, Terms terms,
                                             std::vector<std::uint32_t>& changed) {
  Holder& holder = holder_of(instance);
  if (holder.size() > 0) {
    note_missing(holder.terms, terms, changed);
    note_missing(terms, holder.terms, changed);
  }
  const bool moves = std::ranges::any_of(changed, [&](auto one) { return indexed_.contains(one); });
  if (moves) holder.for_each([this](const Entry& entry) { unpost(entry); });
  holder.terms = std::move(terms);
  if (moves) holder.for_each([this](const Entry& entry) { post(entry); });
  return holder;
}

WaitIndex::Holder& WaitIndex::holder_of(InstanceId instance) {
  auto& holder = holders_[instance];
  if (!holder) holder = std::make_unique<Holder>();
  return *holder;
}

template <class Visit>
void WaitIndex::for_each_key(const Entry& entry, Visit visit) const {
  visit(entry.address.key);
  if (entry.asks()) visit(Shapes::key(entry.address, entry.terms));
  for (const Terms* terms : {&entry.terms, &entry.holder->terms}) {
    for (const Term one : *terms) {
      if (indexed_.contains(one.facet)) visit(key_of(entry.address, one));
    }
  }
}

void WaitIndex::post(const Entry& entry) {
  if (entry.asks()) asked_.add(entry.address, entry.terms);
  for_each_key(entry, [&](std::uint64_t key) { postings_.add(key, &entry); });
}

void WaitIndex::unpost(const Entry& entry) {
  if (entry.asks()) asked_.remove(entry.address, entry.terms);
  for_each_key(entry, [&](std::uint64_t key) { postings_.remove(key, &entry); });
}

bool WaitIndex::is_indexed(std::uint32_t facet) {
  if (indexed_.insert(facet).second) {
    std::vector<InstanceId>& backlog = backlogs_[facet];
    backlog.reserve(holders_.size());
    for (const auto& [instance, holder] : holders_) backlog.push_back(instance);
    catch_up();
  }
  return !backlogs_.contains(facet);
}

bool WaitIndex::catch_up() {
  constexpr std::size_t slice = 2048;
  if (backlogs_.empty()) return true;
  const std::uint32_t facet = backlogs_.begin()->first;
  std::vector<InstanceId>& backlog = backlogs_.begin()->second;
  const auto post_under = [&](const Entry& entry, const Terms& terms) {
    for (const Term one : terms) {
      if (one.facet == facet) postings_.add(key_of(entry.address, one), &entry);
    }
  };
  for (std::size_t done = 0; done < slice && !backlog.empty(); ++done, backlog.pop_back()) {
    const auto holder = holders_.find(backlog.back());
    if (holder == holders_.end()) continue;
    holder->second->for_each([&](const Entry& entry) {
      post_under(entry, entry.terms);
      post_under(entry, entry.holder->terms);
    });
  }
  if (backlog.empty()) backlogs_.erase(facet);
  return backlogs_.empty();
}

void WaitIndex::find(Search& search) {
  search.found.clear();
  search.put_off = false;
  switch (search.mode) {
    case Search::Mode::having: find_having(search); break;
    case Search::Mode::asking: find_asking(search); break;
    case Search::Mode::count: count(search); break;
    case Search::Mode::nearest: find_nearest(search); return;
  }
  std::ranges::sort(search.found);
}

void WaitIndex::count(Search& search) {
  const Term address = search.address.term;
  search.put_off = !search.terms.empty() && !is_indexed(search.terms.front().facet);
  search.count =
      postings_.count(search.terms.empty() ? address.key : key_of(address, search.terms.front()));
}

void WaitIndex::find_having(Search& search) {
  const Term address = search.address.term;
  const auto consider = [&](const Entry* entry) {
    if (entry->address == address && has_all(search.terms, entry->terms, entry->holder->terms) &&
        (!search.instance || search.instance == entry->wait.instance)) {
      search.found.push_back(entry->wait);
    }
    return search.found.size() < search.limit;
  };

  // The shortest list that must hold every match. A short one spares building a further index.
  constexpr std::size_t short_list = 8;
  std::uint64_t key = address.key;
  std::size_t length = postings_.count(key);
  const Holder* only = nullptr;
  if (search.instance) {
    const auto holder = holders_.find(search.instance);
    if (holder == holders_.end()) return;
    if (holder->second->size() < length) {
      only = holder->second.get();
      length = only->size();
    }
  }
  for (const Term& one : search.terms) {
    if (length <= short_list) break;
    search.put_off = !is_indexed(one.facet);
    if (search.put_off) return;
    const std::size_t count = postings_.count(key_of(address, one));
    if (count >= length) continue;
    key = key_of(address, one);
    length = count;
    only = nullptr;
  }

  if (only == nullptr) {
    postings_.for_each(key, consider);
  } else {
    only->all_of([&](const Entry& entry) { return consider(&entry); });
  }
}

void WaitIndex::find_asking(Search& search) const {
  const Term address = search.address.term;
  for (const std::uint64_t key : asked_.keys(address, search.terms)) {
    postings_.for_each(key, [&](const Entry* entry) {
      if (entry->address == address && has_all(entry->terms, search.terms)) {
        search.found.push_back(entry->wait);
      }
      return true;
    });
  }
}

void WaitIndex::find_nearest(Search& search) const {
  constexpr std::size_t looks_per_list = 32;
  const Term address = search.address.term;
  std::vector<std::pair<std::size_t, WaitId>> by_misses;
  const auto look_at = [&](std::uint64_t key) {
    std::size_t looks = 0;
    postings_.for_each(key, [&](const Entry* entry) {
      const auto misses = std::ranges::count_if(search.terms, [&](const Term& one) {
        return !has_all({&one, 1}, entry->terms, entry->holder->terms);
      });
      by_misses.emplace_back(misses, entry->wait);
      return ++looks < looks_per_list;
    });
  };
  for (const Term one : search.terms) look_at(key_of(address, one));
  look_at(address.key);

  std::ranges::sort(by_misses);
  by_misses.erase(std::unique(by_misses.begin(), by_misses.end()), by_misses.end());
  by_misses.resize(std::min(by_misses.size(), search.limit));
  for (const auto& [misses, wait] : by_misses) search.found.push_back(wait);
}

}  // namespace signalbox::actors
