#pragma once

#include "actors/sets/postings.hpp"
#include "actors/sets/shapes.hpp"
#include "actors/sets/terms.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <vector>

namespace signalbox::actors {

/// A question to the set that keeps an address, and its answer.
struct Search {
  enum class Mode : std::uint8_t {
    having,   ///< Waits that have all the terms: messages, signals and queries.
    asking,   ///< Waits that ask for none but these terms: events.
    nearest,  ///< A few waits that have the most of the terms, found in bounded time.
  };

  Mode mode = Mode::having;
  Address address{};
  Terms terms{};
  InstanceId instance{};  ///< If given, only its waits.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::vector<WaitId> found{};  ///< Oldest instance first.
};

/// The open waits of running instances, by address and by term.
///
/// Business and correlation keys are always indexed. Any other facet, such as a variable, is
/// indexed from the first search that uses it.
class WaitIndex {
 public:
  struct Holder;

  struct Entry {
    WaitId wait{};
    bool asks = false;  ///< Its terms are what it asks of an event.
    Term address{};
    Terms terms{};
    const Holder* holder = nullptr;
  };

  /// An instance's terms, which all its message waits share, and its waits in this set.
  struct Holder {
    Terms terms{};
    std::map<WaitNumber, Entry> entries{};
  };

  WaitIndex();

  /// Adds the wait, or replaces the one with its id.
  const Entry& open(WaitId wait, bool asks, Term address, Terms terms);
  void close(WaitId wait);
  /// Sets the instance's terms. Appends to `changed` the facets in which they differ from before.
  const Holder& describe(InstanceId instance, Terms terms, std::vector<std::uint32_t>& changed);

  void find(Search& search);

 private:
  Holder& holder_of(InstanceId instance);
  void post(const Entry& entry);
  void unpost(const Entry& entry);
  template <class Visit>
  void for_each_key(const Entry& entry, Visit visit) const;
  void index_facet(std::uint32_t facet);

  void find_having(Search& search);
  void find_asking(Search& search) const;
  void find_nearest(Search& search) const;

  boost::unordered_flat_map<InstanceId, std::unique_ptr<Holder>> holders_;
  Postings<const Entry*> postings_;
  boost::unordered_flat_set<std::uint32_t> indexed_;
  Shapes asked_;
};

}  // namespace signalbox::actors
