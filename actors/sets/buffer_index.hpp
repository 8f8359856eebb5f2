#pragma once

#include "actors/sets/shapes.hpp"
#include "actors/sets/wait_index.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace signalbox::actors {

/// A buffered message or event, as far as matching knows it.
struct Offer {
  std::uint64_t id = 0;  ///< Lower is older.
  Search search{};       ///< For the waits that it would reach.
  TimePoint expires{};
};

/// The buffered messages and events of a set, for finding the oldest that a new wait can take.
class BufferIndex {
 public:
  void add(Offer offer);
  /// The offer need not be here.
  void remove(std::uint64_t id);

  [[nodiscard]] bool contains(std::uint64_t id) const { return offers_.contains(id); }
  [[nodiscard]] bool empty() const { return offers_.empty(); }
  /// Whether any buffered message has ever asked about one of these facets.
  [[nodiscard]] bool asks_about(std::span<const std::uint32_t> facets) const;
  [[nodiscard]] std::optional<std::uint64_t> oldest_for(const WaitIndex::Entry& wait,
                                                        TimePoint now) const;

 private:
  /// The oldest offer, from `id` on, under that key.
  [[nodiscard]] std::optional<std::uint64_t> next(std::uint64_t key, std::uint64_t id) const;
  [[nodiscard]] std::optional<std::uint64_t> oldest_message(const WaitIndex::Entry& wait,
                                                            TimePoint now) const;
  [[nodiscard]] std::optional<std::uint64_t> oldest_event(const WaitIndex::Entry& wait,
                                                          TimePoint now) const;

  boost::unordered_flat_map<std::uint64_t, Offer> offers_;
  /// Key and id. A message is under all that it asks for at once, an event under each term.
  std::set<std::pair<std::uint64_t, std::uint64_t>> posted_;
  Shapes asked_;
  boost::unordered_flat_set<std::uint32_t> facets_;
};

}  // namespace signalbox::actors
