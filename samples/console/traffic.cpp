#include "traffic.hpp"

#include "../sample.hpp"

#include <array>
#include <chrono>
#include <cstdlib>

namespace {

using signalbox::WaitKind;

/// How many are left waiting at an element, so that there is always something to look at.
struct Backlog {
  WaitKind kind;
  const char* definition;
  const char* element;
  std::size_t least;
};

constexpr std::array backlogs{
    Backlog{WaitKind::signal, "order", "packed", 140},
    Backlog{WaitKind::task, "order", "ship", 35},
    Backlog{WaitKind::incident, "order", "charge", 3},
    Backlog{WaitKind::message, "return", "arrival", 60},
    Backlog{WaitKind::task, "return", "examine", 17},
    Backlog{WaitKind::task, "return", "restock", 8},
    Backlog{WaitKind::task, "return", "negotiate", 5},
    Backlog{WaitKind::incident, "return", "refund", 2},
    Backlog{WaitKind::task, "loan", "checkIncome", 12},
    Backlog{WaitKind::task, "loan", "decide", 15},
    Backlog{WaitKind::task, "lead", "contact", 10},
    Backlog{WaitKind::task, "customerChangeProcess", "update", 6},
    Backlog{WaitKind::task, "customerReview", "reviewRisk", 4},
    Backlog{WaitKind::task, "insuranceClaim", "inspect", 14},
    Backlog{WaitKind::message, "invoice", "payment", 40},
};

void deploy_samples(signalbox::Engine& engine) {
  const std::filesystem::path own = models.parent_path() / "console";
  engine.deploy({models / "order.bpmn", own / "packing.bpmn", own / "return.bpmn"});
  engine.deploy({models / "invoice.bpmn"});
  engine.deploy({models / "loan-2030.1.bpmn"});
  engine.deploy({models / "loan-2030.2.bpmn"});
  engine.deploy({models / "lead.bpmn", models / "enrichment.bpmn"});
  engine.deploy({models / "insurance-claim.cmmn", models / "claim-payout.bpmn",
                 models / "claim-reported.event"});
  engine.deploy({models / "customer-change.event", models / "crm.channel",
                 models / "customer-change.bpmn", models / "customer-review.cmmn"});
  engine.create_process_instance_start_event_subscription()
      .process_definition_key("customerChangeProcess")
      .add_correlation_parameter_value("changeType", "addressChange")
      .subscribe();
  engine.create_case_instance_start_event_subscription()
      .case_definition_key("customerReview")
      .add_correlation_parameter_value("changeType", "budgetChange")
      .do_not_update_to_latest_version_automatically()
      .subscribe();
  engine.deploy({models / "customer-review-v2.cmmn"});
}

/// Its incidents can be mended in the console: change the variable `card`, and retry.
void use_card(signalbox::Job job) {
  if (job.variable("card") == "expired") {
    job.fail_async(
        "The card has expired. Set the variable 'card' to another, and retry.", [](const auto&) {},
        0);
  } else {
    job.complete_async({{"paid", true}}, [](const auto&) {});
  }
}

std::string key(const char* prefix, int number) {
  return prefix + std::to_string(number);
}

const char* card(bool expired) {
  return expired ? "expired" : "4000 0566";
}

}  // namespace

Traffic::Traffic(signalbox::Engine& engine) : engine_{engine} {
  deploy_samples(engine);
  engine.handle("charge-card", use_card);
  engine.handle("refund-card", use_card);
  engine.handle("transfer-money", [](signalbox::Job job) { job.complete({{"paid", 1500}}); });
  engine.handle("find-country", [](signalbox::Job job) { job.complete({{"country", "France"}}); });
}

void Traffic::add_orders(int count) {
  constexpr int wave = 4'000;
  for (int added = 1; added <= count; ++added) {
    ++orders_;
    engine_.create_process_instance("order")
        .business_key(key("A-", orders_))
        .set_variable("orderId", orders_)
        .set_variable("card", card(count == 1 && every(53)))
        .start_async([](const auto&) {});
    if (added % wave == 0) engine_.wait_idle();
  }
}

void Traffic::step() {
  ++step_;
  arrive();
  work();
}

void Traffic::arrive() {
  const auto send = [&](auto command) {
    engine_.execute_async(std::move(command), [](const auto&) {});
  };
  const auto start = [&](const char* process, const char* prefix, signalbox::Variables variables) {
    send(signalbox::StartInstance{.definition_key = process,
                                  .business_key = key(prefix, step_),
                                  .variables = std::move(variables)});
  };
  using Message = signalbox::CorrelateMessage;
  using Event = signalbox::ReceiveEvent;
  const auto change = [&](const char* type) {
    send(Event{"customerChange", {{"customerId", key("C-", step_)}, {"changeType", type}}});
  };

  add_orders(1);
  if (every(2)) start("return", "R-", {{"card", card(every(22))}, {"amount", 20 + (step_ % 90)}});
  if (every(3)) start("invoice", "I-", {{"amount", 100 + (step_ % 900)}});
  if (every(7)) start("lead", "N-", {{"city", "Lyon"}});
  if (every(5)) {
    send(Message{.name = "loanRequested",
                 .business_key = key("L-", step_),
                 .version_tag = every(20) ? "2030.1" : ""});
  }
  if (every(11)) change("addressChange");
  if (every(17)) change("budgetChange");
  if (every(13)) {
    send(Event{"claimReported", {{"claim", key("K-", step_)}, {"rooms", {"kitchen", "hall"}}}});
  }
  if (every(19)) send(Message{.name = "orderCancelled", .business_key = key("A-", orders_ - 9)});

  // A payment that comes before its invoice, and two mistakes.
  if (every(24)) {
    send(Message{.name = "paid",
                 .business_key = key("I-", step_ + 120),
                 .variables = {{"bank", "transfer"}},
                 .time_to_live = std::chrono::minutes{10}});
  }
  if (every(97)) send(Message{.name = "orderCanceled", .business_key = key("A-", orders_ - 9)});
  if (every(131)) change("nameChange");
}

void Traffic::work() {
  const auto tide = static_cast<std::size_t>(std::abs((step_ % 60) - 30));
  for (const auto& [kind, definition, element, least] : backlogs) {
    const std::size_t size = least + (least * tide / 100);
    const auto waits = engine_.create_wait_query()
                           .definition_key(definition)
                           .kind(kind)
                           .element(element)
                           .active()
                           .list_page(0, size + 2);
    try {
      for (std::size_t index = 0; index + size < waits.size(); ++index) settle(waits[index]);
    } catch (const signalbox::Error& error) {
      // An operator may have been quicker, or have suspended or undeployed what this needs.
      if (error.code() == signalbox::ErrorCode::storage) throw;
    }
  }
}

void Traffic::settle(const signalbox::Wait& wait) {
  if (wait.kind == WaitKind::task) {
    const signalbox::Variables verdict{{"intact", !every(8)}};
    engine_.complete_task(wait.id, wait.element == "examine" ? verdict : signalbox::Variables{});
  } else if (wait.kind == WaitKind::signal) {
    engine_.create_process_instance("packing")
        .set_variable("orderId", engine_.variables(wait.id.instance)["orderId"])
        .start();
  } else if (wait.kind == WaitKind::incident) {
    engine_.cancel(wait.id.instance, "The customer gave no other card.");
  } else {
    engine_.trigger(wait.id);
  }
}
