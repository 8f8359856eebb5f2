#pragma once

#include "json_text.hpp"

#include <signalbox/simulation/parameters.hpp>

#include <vector>

// Checks of single values. Each refuses with the value's place.

namespace signalbox::simulation {

void check_probability(double probability, const Spot& at);
void check_sum(double probabilities, const Spot& at);
void check_time(Seconds time, const Spot& at);
void check_duration(const Distribution& distribution, const Spot& at);
void check_attributes(const std::vector<Attribute>& attributes, const Spot& at);
void check_hours(const std::vector<Period>& periods, const Spot& at);
void check_rule(const Rule& rule, const Spot& at);
/// All of a stream that does not depend on the models.
void check_stream(const Stream& stream, const Spot& at);

/// Calls `visit(item, its place)` for each item of a list.
template <class Item, class Visit>
void for_each_at(const std::vector<Item>& items, const Spot& at, Visit visit) {
  for (std::size_t index = 0; index < items.size(); ++index) visit(items[index], at / index);
}

}  // namespace signalbox::simulation
