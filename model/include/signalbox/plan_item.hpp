#pragma once

#include <signalbox/ids.hpp>
#include <signalbox/kinds.hpp>

#include <string>
#include <vector>

namespace signalbox {

/// An instance of a plan item in a running case.
struct PlanItem {
  ExecutionId id{};
  ExecutionId stage{};    ///< The stage or case plan that holds it.
  std::string item{};     ///< The id of the `planItem`.
  std::string element{};  ///< The id of the definition that it refers to.
  std::string type{};     ///< That definition's XML name, such as `humanTask`.
  std::string name{};
  PlanItemState state = PlanItemState::available;
  std::vector<PlanItemAction> actions{};  ///< What a user can do to it now.
};

}  // namespace signalbox
