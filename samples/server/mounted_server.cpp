// A service that serves its own jobs in C++, and lets operators and other systems in over HTTP.
// It keeps its store in the current folder, and runs until its standard input ends.

#include <signalbox/engine.hpp>
#include <signalbox/server.hpp>

#include <iostream>
#include <limits>

int main() try {
  signalbox::Engine engine{{.store = "orders.store"}};
  signalbox::Server server{engine, {.port = 0, .token_file = "orders.store/token"}};

  engine.deploy({SIGNALBOX_MODELS "/order.bpmn"});
  engine.handle("charge-card", [](signalbox::Job job) { job.complete({{"paid", true}}); });
  engine.create_process_instance("order").business_key("A-17").set_variable("orderId", 17).start();
  engine.wait_idle();

  std::cout << "Serving " << server.url() << "\nPress Ctrl-D to stop.\n" << std::flush;
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
} catch (const signalbox::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
