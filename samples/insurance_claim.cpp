// An insurance claim as a case: an event starts it, a task repeats for each damaged room, a timer
// notices a delay, and a process pays out.

#include "sample.hpp"

#include <signalbox/engine.hpp>

#include <chrono>
#include <cstdint>

namespace {

void transfer_money(signalbox::Job job) {
  std::int64_t total = 0;
  for (const auto& finding : job.variable("findings").as_array()) {
    total += finding.at("damage").as_int64();
  }
  job.complete({{"paid", total}});
}

void story() {
  signalbox::Engine engine{{.throwaway = true, .manual_clock = signalbox::TimePoint{}}};
  engine.deploy({models / "insurance-claim.cmmn", models / "claim-payout.bpmn",
                 models / "claim-reported.event"});
  engine.handle("transfer-money", transfer_money);
  const auto finish = [&](const std::string& name, const signalbox::Variables& result) {
    engine.complete_task(engine.create_task_query().task_name(name).list().at(0).id, result);
  };

  const signalbox::Variables report{{"claim", "C-17"}, {"rooms", {"kitchen", "hall", "cellar"}}};
  const signalbox::InstanceId claim =
      engine.receive_event("claimReported", report).started.at(0).instance;
  confirm(engine.create_task_query().count() == 3, "The report opens a task for each room.");
  confirm(engine.receive_event("claimReported", report).started.empty(),
          "A second report of the same claim starts nothing.");

  finish("Inspect the kitchen", {{"damage", 1200}});
  finish("Inspect the hall", {{"damage", 0}});
  engine.advance(std::chrono::days{7});
  const auto apology =
      engine.create_plan_item_query().case_instance_id(claim).element("apologise").list().at(0);
  confirm(apology.state == signalbox::PlanItemState::active, "After a week, an apology is due.");
  engine.act_on_plan_item(apology.id, signalbox::PlanItemAction::complete);

  finish("Inspect the cellar", {{"damage", 300}});
  engine.wait_idle();
  confirm(engine.variables(claim).at("paid") == 1500, "The process has paid for all the damage.");
  confirm(engine.create_instance_query().count() == 0, "The claim is settled.");
}

}  // namespace

int main() {
  return run_sample(story);
}
