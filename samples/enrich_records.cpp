// A main process has its records enriched by another process, which it calls by signal ID.

#include "sample.hpp"

#include <signalbox/engine.hpp>

namespace {

void story() {
  signalbox::Engine engine{{.throwaway = true}};
  engine.deploy({models / "lead.bpmn", models / "enrichment.bpmn"});
  engine.handle("find-country", [](signalbox::Job job) {
    job.complete({{"country", job.variable("city") == "Bonn" ? "Germany" : "France"}});
  });

  const auto lead = engine.create_process_instance("lead").set_variable("city", "Bonn").start();
  engine.wait_idle();
  confirm(engine.variables(lead.id).at("country") == "Germany",
          "The lead waited for the enrichment's export, and has its country.");

  engine.pause_run("enrich");
  const auto held = engine.create_process_instance("lead").set_variable("city", "Lyon").start();
  const signalbox::Receipt receipt = engine.send_record("enrich", {{"city", "Nice"}});
  const signalbox::Run run = engine.create_run_query().signal_id("enrich").single_result().value();
  confirm(receipt.queued && run.queued == 2,
          "A paused run queues its records: a caller's, and one from the host.");

  engine.resume_run("enrich");
  engine.wait_idle();
  confirm(engine.variables(held.id).at("country") == "France" &&
              engine.create_task_query().task_definition_key("contact").count() == 2,
          "Resumed, it works them off, and the caller goes on.");
}

}  // namespace

int main() {
  return run_sample(story);
}
