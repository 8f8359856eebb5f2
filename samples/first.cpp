#include <signalbox/engine.hpp>

#include <iostream>

int main() {
  signalbox::Engine engine{{.store = "first.store"}};
  engine.deploy({"order.bpmn"});
  engine.handle("charge-card", [](signalbox::Job job) { job.complete({{"paid", true}}); });

  auto order = engine.create_process_instance("order").business_key("A-17");
  const signalbox::InstanceId id = order.set_variable("orderId", 17).start().id;
  engine.wait_idle();  // The card is charged. The order now waits on disk, for days if need be.

  engine.correlate_message("orderCancelled", "A-17", {{"reason", "too slow"}});
  std::cout << engine.variables(id) << '\n';  // {"orderId":17,"paid":true,"reason":"too slow"}
}
