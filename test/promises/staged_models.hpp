#pragma once

#include "models.hpp"

namespace signalbox::test {

/// A plan item that begins when another has that event, or with its stage.
inline std::string plan_item(std::string_view id, std::string_view after = {},
                             std::string_view on = {}) {
  if (after.empty()) return fmt::format(R"(<planItem id="{0}Item" definitionRef="{0}"/>)", id);
  return fmt::format(R"(<planItem id="{0}Item" definitionRef="{0}">
      <entryCriterion sentryRef="{0}Entry"/></planItem><sentry id="{0}Entry">
      <planItemOnPart sourceRef="{1}Item"><standardEvent>{2}</standardEvent></planItemOnPart>
      </sentry>)",
                     id, after, on);
}

inline Resource staged_case(std::size_t edition) {
  const auto write = [](std::string_view id) {
    return element("task", id, {}, R"(flowable:type="java" flowable:resultVariableName="log"
        flowable:expression="${caseInstance.getVariable('log') += ' ' += token}")");
  };
  const std::string later = plan_item("changed") + plan_item("n3", "changed", "occur") +
                            element("eventListener", "changed", on_change(same_order)) +
                            write("n3");
  const std::string plan =
      plan_item("n0") + plan_item("pinged") + plan_item("n1", "pinged", "occur") +
      plan_item("later", "n1", "complete") + write("n0") + write("n1") +
      element("eventListener", "pinged", {},
              R"(flowable:eventType="signal" flowable:signalRef="ping_${order}")") +
      element("stage", "later", later);
  return {"claim.cmmn",
          fmt::format(R"(<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"
              xmlns:flowable="http://flowable.org/cmmn" targetNamespace="urn:example">
              <case id="claim" name="edition {}">{}{}</case></definitions>)",
                      edition, on_change(start_rule("manualSubscription")),
                      element("casePlanModel", "plan", plan))};
}

/// The models that the reference knows. The process `flow` starts by hand, on the message `ask`, on
/// the signal `go` and by manual subscription; `once` starts once for each `change`. Both then
/// pass:
///
///     0. message `ask`, or signal `ping_${order}`
///     1. message `pay` with `order` as its correlation key, or five minutes
///     2. event `change` of that order
///     3. message `pay`, with `order` copied to the local variable `line`
///
/// and write their log at the start and after each stage. The case `claim` starts by hand and by
/// manual subscription, and has only the signal of stage 0, and stage 2. Each edition is a new
/// version.
inline Resource staged_model(const std::string& key, const std::string& tag, std::size_t edition) {
  if (key == "claim") return staged_case(edition);
  const std::string starts =
      key == "once"
          ? start_on_change("byEvent", "storeAsUniqueReferenceId")
          : start_on_change("byEvent", "manualSubscription") + element("startEvent", "byHand") +
                element("startEvent", "byMessage", on_message("ask")) +
                element("startEvent", "bySignal", on_signal("go")) + path({"byHand", "n0"}) +
                path({"byMessage", "n0"}) + path({"bySignal", "n0"});
  const std::string line = extension(R"(<camunda:inputOutput>
      <camunda:inputParameter name="line">${order}</camunda:inputParameter></camunda:inputOutput>)");
  return process(
      key,
      message("ask") + signal("go", "go") + signal("ping", "ping_${order}") + message("pay") +
          element("message", "payByKey",
                  extension(R"(<zeebe:subscription correlationKey="=order"/>)"), R"(name="pay")"),
      starts + note("n0") + note("n1") + note("n2") + note("n3") + note("n4") +
          element("eventBasedGateway", "g0") + catching("asked", on_message("ask")) +
          catching("pinged", on_signal("ping")) + element("eventBasedGateway", "g1") +
          catching("paid", on_message("payByKey")) + catching("late", on_timer("PT5M")) +
          catching("changed", on_change(same_order)) +
          catching("paidAgain", line + on_message("pay")) +
          path({"byEvent", "n0", "g0", "asked", "n1", "g1", "paid", "n2", "changed", "n3",
                "paidAgain", "n4"}) +
          path({"g0", "pinged", "n1"}) + path({"g1", "late", "n2"}),
      fmt::format(R"(name="edition {}" {})", edition,
                  tag.empty() ? "" : "camunda:versionTag='" + tag + "'"));
}

}  // namespace signalbox::test
