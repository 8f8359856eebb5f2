#include "order_service.hpp"

#include <iostream>

using namespace std::chrono_literals;

namespace {

void print(signalbox::LogLevel level, std::string_view line) {
  std::clog << to_string(level) << ": " << line << '\n';
}

}  // namespace

OrderService::OrderService(const std::filesystem::path& models, const std::filesystem::path& store,
                           Warehouse& warehouse)
    : engine_{{.store = store, .log = print}} {
  engine_.deploy_once({models / "order-stable.bpmn"});
  engine_.deploy_once({models / "order-canary.bpmn"});
  engine_.deploy({models / "return.cmmn"});
  serve_jobs(warehouse);
}

void OrderService::serve_jobs(Warehouse& warehouse) {
  // With no pause between tries, `wait_idle()` covers them. A real service keeps the default.
  const signalbox::TopicOptions at_once{.back_off = 0ms};

  const auto reserve = [&warehouse](signalbox::Job job) {
    warehouse.reserve(to_string(job.id()), job.variable<int>("items"));
    job.complete();
  };
  const auto ship = [&warehouse](signalbox::Job job) {
    if (job.variable<std::string>("address").empty()) return job.fail("the order has no address");
    warehouse.ship(to_string(job.id()));
    job.complete();
  };
  engine_.handle("reserve-stock", reserve, at_once);
  engine_.handle("ship-parcel", ship, at_once);
  engine_.handle("send-thanks", [](signalbox::Job job) { job.complete({{"thanked", true}}); });
  engine_.handle("refund", [](signalbox::Job job) { job.complete({{"refunded", true}}); });
}

signalbox::Instance OrderService::place(const Order& order) {
  return engine_.create_process_instance("order")
      .version_tag(order.on_canary ? "canary" : "stable")
      .business_key(order.number)
      .request_id(order.number)
      .set_variable("items", order.items)
      .set_variable("address", order.address)
      .start();
}

signalbox::Receipt OrderService::pay(const std::string& number, int cents) {
  return engine_.create_message_correlation("paid")
      .process_instance_business_key(number)
      .message_id(number)
      .time_to_live(24h)
      .set_variable("cents", cents)
      .correlate();
}

void OrderService::correct_address(const std::string& number, const std::string& address) {
  const auto incident =
      engine_.create_incident_query().business_key(number).single_result().value();
  engine_.set_variables(incident.id.instance, {{"address", address}});
  engine_.retry_incident(incident.id);
}

signalbox::Instance OrderService::open_return(const std::string& number) {
  return engine_.create_case_instance("return").business_key(number).start();
}

void OrderService::record_inspection(const std::string& number, const std::string& clerk,
                                     bool damaged) {
  const auto task = engine_.create_task_query()
                        .business_key(number)
                        .task_candidate_group("support")
                        .single_result()
                        .value();
  engine_.claim(task.id, clerk);
  engine_.complete_task(task.id, {{"damaged", damaged}});
}
