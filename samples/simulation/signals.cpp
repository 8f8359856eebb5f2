// The warehouse signals that a parcel is packed. With one name for all, each signal sends every
// waiting order on. With the order's number in the name, it reaches only its own.

#include "../sample.hpp"

#include <signalbox/simulation.hpp>

using namespace std::chrono_literals;
namespace simulation = signalbox::simulation;

namespace {

simulation::StreamFigures signal_packing(const std::string& model, const std::string& signal) {
  const simulation::Parameters warehouse{
      .cases = 2000,
      .arrivals = simulation::exponential(10min),
      .case_attributes = {{.name = "orderId", .type = simulation::Attribute::Type::sequence}},
      .streams = {{.id = "warehouse",
                   .kind = signalbox::WaitKind::signal,
                   .name = signal,
                   .reached = "packed",
                   .delay = simulation::uniform(30min, 2h)}},
  };
  return simulation::simulate({signalbox::load_resource(models / model)}, warehouse)
      .streams.at("warehouse");
}

void compare_signals() {
  const simulation::StreamFigures global = signal_packing("global.bpmn", "packed");
  confirm(global.strays > 1800, "A global signal sends most orders on before they are packed.");
  const simulation::StreamFigures dynamic = signal_packing("dynamic.bpmn", "packed_${orderId}");
  confirm(dynamic.delivered == 2000 && dynamic.strays == 0, "A dynamic one reaches only its own.");
}

}  // namespace

int main() {
  return run_sample(compare_signals);
}
