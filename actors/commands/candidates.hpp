#pragma once

#include "actors/books/directory.hpp"
#include "actors/routing/errand.hpp"
#include "actors/sets/wait_index.hpp"

#include <signalbox/commands/queries.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// What a query knows of the instances that it wants, beside their filter.
struct Leads {
  std::vector<Search> searches{};  ///< Each that is running answers one. There may be none.
  std::string_view element{};      ///< If given, each has an execution or a wait there.
};

/// Instances in a filter's order, among which are all that are wanted. Nothing stands for all.
using Candidates = std::optional<Directory::Ids>;

/// The fewest that the indexes can name. Where that is many, it has a lookup built for next time.
Routine<Candidates> candidates(Context& context, Errand& errand, const InstanceFilter& filter,
                               Leads& leads);

}  // namespace signalbox::actors
