// Orders wait in a threaded service, are reached by key and by signal, and survive a restart.

#include "sample.hpp"

#include <signalbox/engine.hpp>

#include <atomic>
#include <chrono>
#include <future>
#include <random>
#include <utility>
#include <vector>

namespace {

void take_orders(const std::filesystem::path& store) {
  signalbox::Engine engine{{.store = store}};
  engine.deploy({models / "order.bpmn"});
  engine.handle("charge-card", [](signalbox::Job job) { job.complete({{"paid", true}}); });

  std::vector<std::future<void>> requests;
  for (int order_id = 1; order_id <= 8; ++order_id) {
    requests.push_back(std::async(std::launch::async, [&engine, order_id] {
      engine.create_process_instance("order")
          .business_key("A-" + std::to_string(order_id))
          .set_variable("orderId", order_id)
          .start();
    }));
  }
  for (auto& request : requests) request.get();
  engine.wait_idle();
  confirm(engine.create_wait_query().element("packed").count() == 8,
          "Eight threads each took an order. All are paid, and wait to be packed.");

  engine.create_message_correlation("orderCancelled")
      .process_instance_business_key("A-3")
      .set_variable("CANCEL_REASON", "too slow")
      .correlate();
  confirm(engine.create_instance_query().business_key("A-3").count() == 0,
          "A message found order A-3 by its business key, and cancelled it.");

  engine.create_signal_event("Signal_dynamic_5").send();
  confirm(engine.create_task_query().single_result().value().business_key == "A-5",
          "Signal_dynamic_5 moved order A-5, and no other, on to shipping.");
}

void reopen(const std::filesystem::path& store) {
  signalbox::Engine engine{{.store = store}};
  confirm(engine.create_instance_query().count() == 7,
          "The engine was closed and opened again. Seven orders are still there:");
  for (const signalbox::Instance& order : engine.create_instance_query().list()) {
    std::cout << "  " << order.business_key;
    const char* joint = " waits for the ";
    for (const signalbox::Wait& wait : engine.create_wait_query().instance_id(order.id).list()) {
      std::cout << std::exchange(joint, " or the ") << to_string(wait.kind) << " '" << wait.name
                << "'";
    }
    std::cout << '\n';
  }

  std::cout << "A message that would miss can say why:\n  "
            << engine.create_message_correlation("orderCanceled")
                   .process_instance_business_key("A-7")
                   .explain()
                   .text
            << '\n';
}

void burst(const std::filesystem::path& store) {
  constexpr int invoices = 40'000;
  constexpr int wave = 4'000;
  std::atomic<int> acknowledged = 0;
  const auto count = [&](const auto& result) { acknowledged += result.has_value() ? 1 : 0; };

  signalbox::Engine engine{{.store = store, .history = signalbox::History::none}};
  engine.deploy({models / "invoice.bpmn"});
  const auto in_waves = [&](auto submit) {
    for (int number = 1; number <= invoices; ++number) {
      submit("I-" + std::to_string(number));
      if (number % wave == 0) engine.wait_idle();
    }
  };

  const auto began = std::chrono::steady_clock::now();
  in_waves([&](const std::string& key) {
    engine.create_process_instance("invoice").business_key(key).start_async(count);
  });
  in_waves([&](const std::string& key) { engine.correlate_message_async("paid", key, {}, count); });
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;

  confirm(acknowledged == 2 * invoices && engine.create_instance_query().count() == 0,
          "A burst: 40,000 invoices were started, and then each was paid by a message.");
  std::cout << "  " << static_cast<long>(invoices / took.count())
            << " invoices a second, each call synced to disk, with history off.\n";
}

}  // namespace

int main() {
  const auto folder = std::filesystem::temp_directory_path() /
                      ("signalbox-demo-" + std::to_string(std::random_device{}()));
  const int status = run_sample([&] {
    std::filesystem::create_directory(folder);
    take_orders(folder / "orders");
    reopen(folder / "orders");
    burst(folder / "invoices");
  });
  std::filesystem::remove_all(folder);
  return status;
}
