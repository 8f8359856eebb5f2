// A tour of the API in one file, which needs only the installed library. Run it in models/.

#include <signalbox/engine.hpp>  // find_package(signalbox); link signalbox::signalbox

#include <iostream>

int main() try {
  // clang-format off
  signalbox::Engine engine{{.store = "orders.store"}};      // opens, or creates; recovers
  auto deployment = engine.deploy({"order.bpmn", "customer-change.event"});

  engine.handle("charge-card", [](signalbox::Job job) {     // on a worker pool; a Job can be moved
    job.complete({{"paid", true}});                         // away and finished later
  });

  auto order = engine.create_process_instance("order")      // create_case_instance alike
                   .business_key("A-17").set_variable("orderId", 17).start();

  signalbox::Receipt receipt = engine.create_message_correlation("orderCancelled")
                                   .process_instance_business_key("A-17")
                                   .process_instance_variable_equals("orderId", 17)
                                   .version_tag("2030.1")
                                   .set_variable("CANCEL_REASON", "too slow")
                                   .correlate();            // correlate_all, correlate_async, explain

  engine.create_process_instance("order").business_key("A-18").set_variable("orderId", 18).start();
  auto execution = engine.create_execution_query().process_instance_business_key("A-18")
                       .message_event_subscription_name("orderCancelled").single_result();
  engine.message_event_received("orderCancelled", execution->id, {{"CANCEL_REASON", "x"}});

  engine.create_signal_event("Signal_dynamic_17").send();
  engine.receive_event("customerChange", {{"changeType", "addressChange"}, {"sourceType", "CRM"}});

  auto old_id = engine.deploy({"customer-change.bpmn"}).definitions.front().id;
  engine.create_process_instance_start_event_subscription()  // create_case_instance_... alike
      .process_definition_key("customerChangeProcess")
      .add_correlation_parameter_value("changeType", "addressChange")
      .do_not_update_to_latest_version_automatically().subscribe();

  auto new_id = engine.deploy({"customer-change-v2.bpmn"}).definitions.front().id;
  engine.create_process_instance_start_event_subscription_modification()
      .process_definition_id(old_id).migrate_to_latest_process_definition();
  std::size_t deleted = engine.create_process_instance_start_event_subscription_deletion()
      .process_definition_id(new_id).delete_subscriptions();

  std::size_t running = engine.create_instance_query().count();
  // clang-format on

  const signalbox::Value reason = engine.variables(order.id).at("CANCEL_REASON");
  std::cout << "Order A-17 of '" << deployment.definitions.front().key
            << "' was cancelled: " << signalbox::to_text(reason)
            << ". Subscriptions deleted: " << deleted << ". Instances running: " << running
            << ".\n";
  return receipt.delivered.size() == 1 && deleted == 1 && running == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
