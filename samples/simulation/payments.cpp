// Customers pay when they please, and some do so before their order has been checked and waits for
// the payment. Without a time to live, those payments are lost and their orders cancelled.
// payments/without-ttl.json and with-ttl.json tell a longer version of this story.

#include "../sample.hpp"

#include <signalbox/simulation.hpp>

using namespace std::chrono_literals;
namespace simulation = signalbox::simulation;

namespace {

void pay_early() {
  const std::vector order{signalbox::load_resource(models / "order.bpmn")};
  simulation::Parameters shop{
      .cases = 2000,
      .arrivals = simulation::exponential(10min),
      .pools = {{.id = "shop", .resources = {{.id = "clerk", .amount = 1}}}},
      .work = {{"check", {{"clerk", simulation::normal(5min, 1min)}}}},
      .streams = {{.name = "paid", .delay = simulation::exponential(90min)}},
  };
  const simulation::Summary without = simulation::simulate(order, shop);
  shop.streams.front().time_to_live = 24h;
  const simulation::Summary with = simulation::simulate(order, shop);

  const auto cancelled = [](const simulation::Summary& run) {
    return run.models.at("order v1").elements.at("cancelled").completed.value;
  };
  const double early = without.streams.at("paid").unmatched;
  confirm(early > 100, "Over one payment in twenty comes before its order waits for it.");
  confirm(cancelled(without) == early, "Each of those orders is cancelled, though it was paid.");
  confirm(with.streams.at("paid").buffered == early, "With a time to live, those payments wait.");
  confirm(cancelled(with) == 0, "Then no order is cancelled.");
}

}  // namespace

int main() {
  return run_sample(pay_early);
}
