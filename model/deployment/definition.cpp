#include "model/deployment/definition.hpp"

#include "model/refusal.hpp"

namespace signalbox::model {

void Definition::move_tokens(Step& /*step*/, MoveTokens& /*move*/) const {
  throw refusal(ErrorCode::invalid_argument, "expected a process to move tokens in, found {} '{}'",
                to_string(kind), key);
}

void Definition::act_on_item(Step& /*step*/, ActOnItem& /*act*/) const {
  throw refusal(ErrorCode::invalid_argument, "expected a case, found {} '{}'", to_string(kind),
                key);
}

std::vector<PlanItem> Definition::plan_items(const State& /*state*/) const {
  return {};
}

}  // namespace signalbox::model
