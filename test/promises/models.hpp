#pragma once

#include <signalbox/engine.hpp>

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// Small BPMN models whose instances keep a log of what reached them. Each command of a test carries
// a variable `token` of its own, so a log shows what was lost, doubled or out of order.

namespace signalbox::test {

inline const TimePoint new_year{std::chrono::sys_days{std::chrono::year{2030} / 1 / 1}};

inline std::string element(std::string_view tag, std::string_view id, std::string_view content = {},
                           std::string_view attributes = {}) {
  return fmt::format(R"(<{0} id="{1}" {3}>{2}</{0}>)", tag, id, content, attributes);
}

/// Sequence flows from each of these elements to the next.
inline std::string path(const std::vector<std::string>& ids) {
  std::string flows;
  for (std::size_t at = 1; at < ids.size(); ++at) {
    flows += fmt::format(R"(<sequenceFlow id="{0}-{1}" sourceRef="{0}" targetRef="{1}"/>)",
                         ids[at - 1], ids[at]);
  }
  return flows;
}

/// A task that adds to the log.
inline std::string note(std::string_view id, std::string_view what = "token") {
  return element(
      "scriptTask", id,
      fmt::format("<script>${{execution.getVariable('log') += ' ' += {}}}</script>", what),
      R"(scriptFormat="juel" camunda:resultVariable="log")");
}

inline std::string catching(std::string_view id, std::string_view trigger) {
  return element("intermediateCatchEvent", id, trigger);
}

inline std::string extension(std::string_view content) {
  return fmt::format("<extensionElements>{}</extensionElements>", content);
}

inline std::string on_message(std::string_view id) {
  return fmt::format(R"(<messageEventDefinition messageRef="{}"/>)", id);
}

inline std::string on_signal(std::string_view id) {
  return fmt::format(R"(<signalEventDefinition signalRef="{}"/>)", id);
}

inline std::string on_timer(std::string_view duration) {
  return fmt::format("<timerEventDefinition><timeDuration>{}</timeDuration></timerEventDefinition>",
                     duration);
}

/// The trigger for `change_event()`, which sets `token` and `order`.
inline std::string on_change(std::string_view more = {}) {
  return extension(fmt::format(R"(<flowable:eventType>change</flowable:eventType>
      <flowable:eventOutParameter source="token" target="token"/>
      <flowable:eventOutParameter source="order" target="order"/>{})",
                               more));
}

/// For `on_change`.
constexpr std::string_view same_order =
    R"(<flowable:eventCorrelationParameter name="order" value="${order}"/>)";

inline std::string start_rule(std::string_view rule) {
  return fmt::format("<{0}>{1}</{0}>", "flowable:startEventCorrelationConfiguration", rule);
}

/// With no rule, it always starts.
inline std::string start_on_change(std::string_view id, std::string_view rule) {
  return element("startEvent", id, on_change(rule.empty() ? "" : start_rule(rule)));
}

inline Resource change_event() {
  return {"change.event", R"({"key": "change", "payload": [
      {"name": "order", "type": "string", "correlationParameter": true},
      {"name": "region", "type": "string", "correlationParameter": true},
      {"name": "token", "type": "string"}]})"};
}

inline std::string message(std::string_view name, std::string_view content = {}) {
  return element("message", name, content, fmt::format(R"(name="{}")", name));
}

inline std::string signal(std::string_view id, std::string_view name) {
  return element("signal", id, {}, fmt::format(R"(name="{}")", name));
}

/// A file with one process, after the messages and signals that it refers to.
inline Resource process(const std::string& key, std::string_view declarations,
                        std::string_view content, std::string_view attributes = {}) {
  return {key + ".bpmn",
          fmt::format(R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
              xmlns:camunda="http://camunda.org/schema/1.0/bpmn"
              xmlns:flowable="http://flowable.org/bpmn"
              xmlns:zeebe="http://camunda.org/schema/zeebe/1.0"
              xmlns:signalbox="urn:signalbox:1" targetNamespace="urn:example">{}{}</definitions>)",
                      declarations, element("process", key, content, attributes))};
}

/// A blocking call, with its refusal as a value.
template <class Command>
Result<typename Command::Result> outcome_of(Engine& engine, Command command) {
  try {
    return engine.execute(std::move(command));
  } catch (const Error& error) {
    return error;
  }
}

/// Makes an instance so large that it is stored by deltas, and stays awake between its steps.
inline void add_ballast(Variables& variables) {
  variables["ballast"] = std::string(3000, '.');
}

/// A number from the environment, by which scripts/soak makes a test longer.
inline std::size_t setting(const char* name, std::size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : otherwise;
}

using Tokens = std::vector<std::string>;

/// The tokens that have reached an instance, in order.
inline Tokens log_of(Engine& engine, InstanceId instance) {
  const Variables variables = engine.variables(instance);
  std::istringstream log{variables.contains("log") ? to_text(variables.at("log")) : ""};
  Tokens tokens;
  for (std::string token; log >> token;) tokens.push_back(token);
  return tokens;
}

}  // namespace signalbox::test
