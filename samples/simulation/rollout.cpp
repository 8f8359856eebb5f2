// A new version spares the loan officers most reviews. It is deployed under traffic, and takes
// first a tenth of the requests by its tag, then half, then all.

#include "../sample.hpp"

#include <signalbox/simulation.hpp>

using namespace std::chrono_literals;
namespace simulation = signalbox::simulation;

namespace {

void roll_out() {
  constexpr std::chrono::weeks week{1};
  const simulation::Parameters lending{
      .cases = 4000,
      .arrivals = simulation::exponential(10min),
      .pools = {{.id = "lending", .resources = {{.id = "officer", .amount = 3}}}},
      .work = {{"review", {{"officer", simulation::exponential(1600s)}}}},
      .forks = {{"sure", {{"sure-join", 0.6}, {"sure-review", 0.4}}}},
      .streams = {{.name = "loanRequested", .starts_case = true}},
      .timeline = {{.at = week,
                    .deploy = {signalbox::load_resource(models / "loan-2030.2.bpmn")},
                    .route = {{"2030.1", 0.9}, {"2030.2", 0.1}}},
                   {.at = 2 * week, .route = {{"2030.1", 0.5}, {"2030.2", 0.5}}},
                   {.at = 3 * week, .route = {{"2030.2", 1}}}},
  };
  const simulation::Summary run =
      simulation::simulate({signalbox::load_resource(models / "loan-2030.1.bpmn")}, lending);

  const simulation::ModelFigures& before = run.models.at("loan v1");
  const simulation::ModelFigures& after = run.models.at("loan v2");
  confirm(run.streams.at("loanRequested").started == 4000, "No request is lost in the rollout.");
  confirm(before.completed > 2000 && after.completed > 1400, "Both versions run side by side.");
  confirm(after.cycle_time.mean < before.cycle_time.mean / 2,
          "The new one takes under half as long.");
}

}  // namespace

int main() {
  return run_sample(roll_out);
}
