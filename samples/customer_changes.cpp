// Customer changes start a process and a case, through subscriptions that move to new versions.

#include "sample.hpp"

#include <signalbox/engine.hpp>

namespace {

void story() {
  signalbox::Engine engine{{.throwaway = true}};
  engine.deploy({models / "customer-change.event", models / "crm.channel"});
  const auto process_v1 = engine.deploy({models / "customer-change.bpmn"}).definitions.front().id;
  const auto case_v1 = engine.deploy({models / "customer-review.cmmn"}).definitions.front().id;

  // Says which version a change of that type starts, if any.
  const auto started_by = [&](const std::string& change) {
    signalbox::Receipt receipt = engine.receive_event(
        "customerChange", {{"customerId", "C-9"}, {"changeType", change}, {"sourceType", "CRM"}});
    return receipt.started.empty() ? signalbox::DefinitionId{} : receipt.started.front().definition;
  };
  confirm(!started_by("addressChange"), "With no subscription, a change starts nothing.");

  engine.create_process_instance_start_event_subscription()
      .process_definition_key("customerChangeProcess")
      .add_correlation_parameter_value("changeType", "addressChange")
      .add_correlation_parameter_value("sourceType", "CRM")
      .subscribe();
  engine.create_case_instance_start_event_subscription()
      .case_definition_key("customerReview")
      .add_correlation_parameter_value("changeType", "budgetChange")
      .do_not_update_to_latest_version_automatically()
      .subscribe();
  confirm(started_by("addressChange") == process_v1, "An address change starts the process.");
  confirm(started_by("budgetChange") == case_v1, "A budget change starts the case.");

  const auto process_v2 =
      engine.deploy({models / "customer-change-v2.bpmn"}).definitions.front().id;
  const auto case_v2 = engine.deploy({models / "customer-review-v2.cmmn"}).definitions.front().id;
  confirm(started_by("addressChange") == process_v2, "The process's subscription follows to v2.");
  confirm(started_by("budgetChange") == case_v1, "The case's subscription stays on v1.");

  const std::size_t moved = engine.create_case_instance_start_event_subscription_modification()
                                .case_definition_id(case_v1)
                                .migrate_to_latest_case_definition();
  confirm(moved == 1 && started_by("budgetChange") == case_v2, "Once migrated, it starts v2.");

  const std::string body = R"({"type": "customerChange", "changeType": "budgetChange"})";
  const signalbox::Receipt raw = engine.create_channel_event("crm", body).send();
  confirm(raw.started.size() == 1, "So does raw JSON that comes in through a channel.");

  engine.create_case_instance_start_event_subscription_deletion()
      .case_definition_id(case_v2)
      .delete_subscriptions();
  confirm(!started_by("budgetChange"), "Once deleted, it starts nothing.");
}

}  // namespace

int main() {
  return run_sample(story);
}
