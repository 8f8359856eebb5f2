#include "model/deployment/definition.hpp"

#include "model/instance/step.hpp"
#include "model/refusal.hpp"

namespace signalbox::model {

void Definition::assigned(Step& /*step*/, const OpenWait& /*task*/) const {}

bool Definition::job_failed(Step& /*step*/, const OpenWait& /*job*/, const Fail& /*fail*/) const {
  return false;
}

void Definition::cancelling(Step& step) const {
  if (!step.environment.records_passages) return;
  for (const Scope* scope : State::subtree(step.state.root())) {
    if (scope->parent != nullptr)
      step.record(Passage::Kind::cancelled, scope->element, scope->number);
  }
}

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
