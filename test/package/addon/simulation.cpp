#include <signalbox/simulation.hpp>

int main() {
  const auto summary = signalbox::simulation::simulate({signalbox::load_resource("order.bpmn")},
                                                       {.process = "order", .cases = 10});
  return summary.cases.arrived.value == 10 ? 0 : 1;
}
