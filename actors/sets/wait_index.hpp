#pragma once

#include "actors/sets/postings.hpp"
#include "actors/sets/shapes.hpp"
#include "actors/sets/terms.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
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
    count,    ///< Only how many waits have the one term, or with none, the address.
  };

  Mode mode = Mode::having;
  Address address{};
  Terms terms{};
  InstanceId instance{};  ///< If given, only its waits.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::vector<WaitId> found{};  ///< Oldest instance first.
  std::size_t count = 0;
  bool put_off = false;  ///< It has no answer yet, since an index that it needs is being built.
};

/// The open waits of running instances, by address and by term.
///
/// Business and correlation keys are always indexed. Any other facet, such as a variable, is
/// indexed from the first search that uses it, a slice of the instances at a time.
class WaitIndex {
 public:
  class Holder;

  struct Entry {
    WaitId wait{};
    Term address{};
    Terms terms{};
    const Holder* holder = nullptr;

    /// Whether its terms are what it asks of an event.
    [[nodiscard]] bool asks() const { return is_for_events(address); }
  };

  /// An instance's terms, which all its message waits share, and its waits in this set. Most have
  /// one, which then costs no allocation.
  class Holder {
   public:
    Terms terms;

    [[nodiscard]] std::size_t size() const {
      return (first_.wait.number ? 1 : 0) + (more_ ? more_->size() : 0);
    }
    Entry* find(WaitNumber number);
    Entry& add(WaitNumber number);
    void erase(WaitNumber number);

    template <class Visit>
    void for_each(Visit visit) const {
      all_of([&](const Entry& entry) {
        visit(entry);
        return true;
      });
    }

    /// Oldest first, until `visit` returns false.
    template <class Visit>
    bool all_of(Visit visit) const {
      if (first_.wait.number && !visit(first_)) return false;
      return !more_ ||
             std::ranges::all_of(*more_, [&](const auto& one) { return visit(one.second); });
    }

   private:
    Entry first_;
    std::unique_ptr<std::map<WaitNumber, Entry>> more_;
  };

  WaitIndex();

  /// Adds the wait, or replaces the one with its id.
  const Entry& open(WaitId wait, Term address, Terms terms);
  void close(WaitId wait);
  /// Sets the instance's terms. Appends to `changed` the facets in which they differ from before.
  const Holder& describe(InstanceId instance, Terms terms, std::vector<std::uint32_t>& changed);

  void find(Search& search);
  /// Builds a slice of the indexes that searches were put off for. True once they are complete.
  bool catch_up();

 private:
  Holder& holder_of(InstanceId instance);
  void post(const Entry& entry);
  void unpost(const Entry& entry);
  template <class Visit>
  void for_each_key(const Entry& entry, Visit visit) const;
  /// Starts to index it if need be.
  bool is_indexed(std::uint32_t facet);

  void count(Search& search);
  void find_having(Search& search);
  void find_asking(Search& search) const;
  void find_nearest(Search& search) const;

  LargeMap<InstanceId, std::unique_ptr<Holder>, NeighbourHash> holders_;
  Postings<const Entry*> postings_;
  boost::unordered_flat_set<std::uint32_t> indexed_;
  /// For each of those, the instances that were there before it and are not yet posted under it.
  std::map<std::uint32_t, std::vector<InstanceId>> backlogs_;
  Shapes asked_;
};

}  // namespace signalbox::actors
