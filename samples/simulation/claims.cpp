// How many assessors does it take to settle nine claims in ten within three days? Each size of the
// team is run eight times, so that the answer is not one run's luck.

#include "../sample.hpp"

#include <signalbox/simulation.hpp>

namespace simulation = signalbox::simulation;

namespace {

void staff_claims() {
  const std::vector claim{signalbox::load_resource(models / "claim.cmmn")};
  simulation::Parameters office =
      simulation::read_parameters(signalbox::load_resource(models / "three-assessors.json"));
  office.cases = 500;
  std::uint32_t& assessors = office.pools.front().resources.back().amount;

  const simulation::Seconds promise = std::chrono::days{3};
  for (assessors = 2; assessors < 8; ++assessors) {
    const simulation::Summary run = simulation::simulate(claim, office, {.replications = 8});
    const simulation::Estimate most = run.cycle_time.p90;
    std::cout << assessors << " assessors: 90% within " << most.value / 3600 << " ± "
              << most.margin / 3600 << " hours\n";
    if (most.value + most.margin < promise.count()) break;
  }
  confirm(assessors == 4, "It takes four assessors to keep the promise.");
}

}  // namespace

int main() {
  return run_sample(staff_claims);
}
