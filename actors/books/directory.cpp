#include "actors/books/directory.hpp"

#include "actors/sets/terms.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

constexpr std::size_t remembered_endings = 4096;

std::uint64_t key_of(std::string_view business_key) {
  return business_key.empty() ? 0 : term(Facet::business_key, business_key).key;
}

Directory::Ids sorted(const Postings<InstanceId>& postings, std::uint64_t key, std::size_t limit) {
  Directory::Ids ids;
  postings.for_each(key, [&](InstanceId id) {
    ids.push_back(id);
    return ids.size() < limit;
  });
  std::ranges::sort(ids);
  return ids;
}

/// Moves the id from one key to another, where 0 is nowhere.
void repost(Postings<InstanceId>& postings, InstanceId id, std::uint64_t from, std::uint64_t to) {
  if (from == to) return;
  if (from != 0) postings.remove(from, id);
  if (to != 0) postings.add(to, id);
}

}  // namespace

void Directory::update(Listing& listing, const model::Header& header) {
  const Listing before = std::exchange(listing, Listing::of(header));
  const bool was = static_cast<bool>(before.definition);
  const bool is = static_cast<bool>(listing.definition);
  repost(by_definition_, header.id, before.definition.value, listing.definition.value);
  repost(suspended_, header.id, before.suspended ? 1 : 0, listing.suspended ? 1 : 0);
  if (was && is) return;
  if (was) --size_;
  if (is) ++size_;

  const std::uint64_t key = key_of(header.business_key);
  repost(by_business_key_, header.id, was ? key : 0, is ? key : 0);
  repost(by_run_, header.id, was ? header.run : 0, is ? header.run : 0);
  if (is) {
    if (!header.unique_key.empty()) reserve(header.unique_key);
    return;
  }
  if (!header.unique_key.empty()) release(header.unique_key);
  if (ended_.size() < remembered_endings) ended_.emplace_back();
  ended_[ended_count_++ % remembered_endings] = {header.id, header.definition, header.state, key};
}

Directory::Ids Directory::with_business_key(std::string_view key, std::size_t limit) const {
  return sorted(by_business_key_, key_of(key), limit);
}

Directory::Ids Directory::of_definition(DefinitionId definition) const {
  return sorted(by_definition_, definition.value, all);
}

Directory::Ids Directory::of_run(std::uint64_t run) const {
  return sorted(by_run_, run, all);
}

Directory::Ids Directory::suspended(std::size_t limit) const {
  return sorted(suspended_, 1, limit);
}

std::size_t Directory::count(DefinitionId definition) const {
  return by_definition_.count(definition.value);
}

std::size_t Directory::count_of_run(std::uint64_t run) const {
  return by_run_.count(run);
}

std::optional<Directory::Ended> Directory::recently_ended(InstanceId id,
                                                          std::string_view key) const {
  if (!id && key.empty()) return std::nullopt;
  const std::uint64_t wanted = key_of(key);
  for (std::size_t age = 1; age <= ended_.size(); ++age) {
    const Ended& one = ended_[(ended_count_ - age) % remembered_endings];
    if (id ? one.instance == id : one.business_key == wanted) return one;
  }
  return std::nullopt;
}

}  // namespace signalbox::actors
