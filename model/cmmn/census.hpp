#pragma once

#include "model/cmmn/case_plan.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace signalbox::model::cmmn {

/// Flowable's `planItemInstances` in an expression: all instances of a case's items, ended ones
/// too, which a chain of calls narrows and then counts or lists.
class Census {
 public:
  static constexpr std::string_view name = "planItemInstances";

  /// An ended instance has no scope, so the stages around it keep count.
  static void count_ended(State& state, const Scope& scope, const Item& item, bool completed);

  Census(const CasePlan& plan, const Scope& asker);

  /// The answer; or nothing if the call only narrows the census, so that the chain goes on.
  std::optional<Value> call(std::string_view member, std::span<const Value> arguments);

 private:
  struct Group {
    ElementIndex item = 0;
    std::string_view state{};
    std::int64_t size = 1;
  };
  using Label = std::string ElementLabel::*;

  void take(const Scope& stage);
  void keep(Label label, std::span<const Value> wanted);
  bool keep_by_state(std::string_view member);
  [[nodiscard]] Value list(Label label) const;

  const CasePlan& plan_;
  const Scope& asker_;
  std::vector<Group> groups_;
};

}  // namespace signalbox::model::cmmn
