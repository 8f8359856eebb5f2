#pragma once

#include "models.hpp"

#include <map>
#include <variant>

// The load of the kill test: numbered commands of every kind, each with its number as its token and
// its request id, and the places where that token must turn up.

namespace signalbox::test {

/// More than one commit's worth of a broadcast.
constexpr std::size_t audience = 2200;
constexpr std::size_t desks = 4;
constexpr std::size_t commands_per_life = 170;

/// A process that writes its log, goes through the element `middle`, and writes it again.
inline Resource around(const std::string& key, const std::string& middle,
                       std::string_view declarations = {}) {
  return process(key, declarations,
                 element("startEvent", "start") + note("before") + middle + note("after") +
                     path({"start", "before", "middle", "after"}));
}

/// A process that writes its log once, after the element `start`.
inline std::string brief(const std::string& start, std::string_view what = "token") {
  return start + note("write", what) + path({"start", "write"});
}

inline std::string listening(std::string_view trigger) {
  return element("startEvent", "start") + catching("wait", trigger) + note("write") +
         path({"start", "wait", "write", "wait"});
}

inline Deploy load_models() {
  const std::string by_hand = element("startEvent", "start");
  const std::string call_by_signal_id = extension(R"(<signalbox:config type="bp-call-event">
      <signalbox:signalId>enrich</signalbox:signalId>
      <signalbox:synchronous>true</signalbox:synchronous></signalbox:config>)");
  const std::string exporting =
      extension(R"(<signalbox:export send-to-external-connector="true"/>)");
  return {{
      change_event(),
      process("plain", {}, brief(by_hand)),
      process("desk", message("memo"), listening(on_message("memo"))),
      process("listener", signal("news", "news"), listening(on_signal("news"))),
      around("latecomer", catching("middle", on_message("early")), message("early")),
      around("caller", element("callActivity", "middle",
                               extension(R"(<camunda:in source="token" target="token"/>)"),
                               R"(calledElement="plain")")),
      around("thrower", element("intermediateThrowEvent", "middle", on_message("thrown")),
             message("thrown")),
      process("catcher", message("thrown"),
              brief(element("startEvent", "start", on_message("thrown")), "businessKey")),
      around("worker", element("serviceTask", "middle", {},
                               R"(camunda:type="external" camunda:topic="work")")),
      process("watcher", {}, brief(start_on_change("start", ""))),
      process("subscriber", {}, brief(start_on_change("start", "manualSubscription"))),
      around("requester", element("task", "middle", call_by_signal_id)),
      process("responder", {},
              brief(by_hand) + element("endEvent", "end", exporting) + path({"write", "end"}),
              R"(signalbox:signalId="enrich")"),
  }};
}

/// How often a token is in the logs of each process, or in the list of subscriptions.
using Trace = std::map<std::string, std::size_t>;

struct Order {
  /// Nothing for the completion of a job, which is up to its handler.
  std::variant<std::monostate, StartInstance, CorrelateMessage, SendSignal, ReceiveEvent, Subscribe,
               SendRecord>
      command;
  Trace trace;
};

inline Order order(std::size_t number) {
  const std::string id = std::to_string(number);
  const Variables payload{{"token", id}};
  const auto start = [&](const char* key) {
    return StartInstance{
        .definition_key = key, .business_key = id, .variables = payload, .request_id = id};
  };
  const auto message_to = [&](const char* name, std::string key, std::optional<Duration> life) {
    return CorrelateMessage{.name = name,
                            .business_key = std::move(key),
                            .variables = payload,
                            .time_to_live = life,
                            .message_id = id};
  };
  const auto event = [&](const std::string& about) {
    return ReceiveEvent{
        .key = "change", .payload = {{"order", about}, {"token", id}}, .request_id = id};
  };
  constexpr std::size_t kinds = 17;
  switch (number % kinds) {
    case 0: return {start("plain"), {{"plain", 1}}};
    case 1:
      return {message_to("early", std::to_string(number + 3), std::chrono::hours{1}),
              {{"latecomer", 1}}};
    case 2: return {start("caller"), {{"caller", 2}, {"plain", 1}}};
    case 3: return {start("thrower"), {{"thrower", 2}, {"catcher", 1}}};
    case 4: return {start("latecomer"), {{"latecomer", 1}}};
    case 5: return {start("worker"), {{"worker", 1}}};
    case 6: return {std::monostate{}, {{"worker", 1}}};
    case 7: return {event("of no subscriber"), {{"watcher", 1}}};
    case 8:
      return {Subscribe{.definition_key = "subscriber", .correlation = {{"order", id}}},
              {{"subscriptions", 1}}};
    case 9:
      // For a subscription of the life before, if there was one.
      if (number < commands_per_life) break;
      return {event(std::to_string(number - 1 - commands_per_life)),
              {{"watcher", 1}, {"subscriber", 1}}};
    case 10:
      return {SendRecord{.signal_id = "enrich", .variables = payload, .request_id = id},
              {{"responder", 1}}};
    // The log goes to the responder, comes back longer, and is written again.
    case 11: return {start("requester"), {{"requester", 3}, {"responder", 2}}};
    case 12:
      if (number / kinds % 4 != 0) break;
      return {SendSignal{"news", payload, id}, {{"listener", audience}}};
    default: break;
  }
  return {message_to("memo", fmt::format("desk {}", number % desks), {}), {{"desk", 1}}};
}

}  // namespace signalbox::test
