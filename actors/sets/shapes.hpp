#pragma once

#include "actors/sets/terms.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace signalbox::actors {

/// For things that ask for some terms, such as event waits and buffered messages: the combinations
/// of facets in use at each address. Who has terms probes only those, not every subset.
class Shapes {
 public:
  /// Where to post something that asks for exactly these terms.
  static std::uint64_t key(Term address, std::span<const Term> asked) {
    std::uint64_t sum = ~address.key;
    for (const Term one : asked) sum += one.key;
    return sum;
  }

  void add(Term address, std::span<const Term> asked) {
    auto& shapes = by_address_[address.key];
    Shape wanted = shape_of(asked);
    auto known = std::ranges::find(shapes, wanted.facets, &Shape::facets);
    if (known == shapes.end()) known = shapes.insert(known, std::move(wanted));
    ++known->uses;
  }

  void remove(Term address, std::span<const Term> asked) {
    auto& shapes = by_address_.at(address.key);
    const auto known = std::ranges::find(shapes, shape_of(asked).facets, &Shape::facets);
    if (--known->uses == 0) shapes.erase(known);
    if (shapes.empty()) by_address_.erase(address.key);
  }

  [[nodiscard]] bool in_use(Term address) const { return by_address_.contains(address.key); }

  /// Each key under which something may be that asks for no more than `offered`.
  [[nodiscard]] std::vector<std::uint64_t> keys(Term address, std::span<const Term> offered) const {
    std::vector<std::uint64_t> all;
    const auto shapes = by_address_.find(address.key);
    if (shapes == by_address_.end()) return all;
    for (const Shape& shape : shapes->second) {
      // A variable of one name can be in several scopes, so a facet can have several terms.
      std::vector<std::uint64_t> sums{key(address, {})};
      for (const std::uint32_t facet : shape.facets) sums = extended(sums, facet, offered);
      all.insert(all.end(), sums.begin(), sums.end());
    }
    return all;
  }

 private:
  struct Shape {
    std::vector<std::uint32_t> facets;
    std::size_t uses = 0;
  };

  static Shape shape_of(std::span<const Term> terms) {
    Shape shape;
    for (const Term one : terms) shape.facets.push_back(one.facet);
    std::ranges::sort(shape.facets);
    return shape;
  }

  static std::vector<std::uint64_t> extended(const std::vector<std::uint64_t>& sums,
                                             std::uint32_t facet, std::span<const Term> offered) {
    std::vector<std::uint64_t> longer;
    for (const Term one : offered) {
      if (one.facet != facet) continue;
      for (const std::uint64_t sum : sums) longer.push_back(sum + one.key);
    }
    return longer;
  }

  boost::unordered_flat_map<std::uint64_t, std::vector<Shape>> by_address_;
};

}  // namespace signalbox::actors
