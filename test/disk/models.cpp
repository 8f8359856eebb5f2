#include "models.hpp"

#include "../promises/kill_load.hpp"

namespace signalbox::test {
namespace {

std::string calling(const std::string& id, std::string_view key, std::string_view more = {}) {
  return element("callActivity", id,
                 extension(fmt::format(R"(<camunda:in source="token" target="token"/>{})", more)),
                 fmt::format(R"(calledElement="{}")", key));
}

std::string job(const std::string& id, std::string_view topic) {
  return element("serviceTask", id, {},
                 fmt::format(R"(camunda:type="external" camunda:topic="{}")", topic));
}

std::string sending_event(const std::string& id, std::string_view channel) {
  return element("serviceTask", id,
                 extension(fmt::format(R"(<flowable:eventType>change</flowable:eventType>{}
                   <flowable:eventInParameter source="${{token}}" target="token"/>
                   <flowable:eventInParameter source="${{token}}" target="order"/>)",
                                       channel)),
                 R"(flowable:type="send-event")");
}

/// Calls itself `depth` times over, which takes more rounds than a commit has.
Resource nest() {
  const std::string deeper = R"(<camunda:in sourceExpression="${depth - 1}" target="depth"/>)";
  return process("nest", message("bottom"),
                 element("startEvent", "start") +
                     element("exclusiveGateway", "choice", {}, R"(default="choice-wait")") +
                     calling("call", "nest", deeper) + catching("wait", on_message("bottom")) +
                     note("write") + path({"start", "choice", "wait", "write"}) +
                     path({"call", "write"}) +
                     R"(<sequenceFlow id="on" sourceRef="choice" targetRef="call">
                          <conditionExpression>${depth > 0}</conditionExpression></sequenceFlow>)");
}

/// One step of it has every kind of effect, behind more signals than a commit carries out.
Resource fan() {
  std::string content = element("startEvent", "start");
  std::vector<std::string> row{"start"};
  const auto add = [&](const std::string& id, const std::string& xml) {
    row.push_back(id);
    content += xml;
  };
  for (int count = 0; count < 12; ++count) {
    const std::string id = fmt::format("signal{}", count);
    add(id, element("intermediateThrowEvent", id, on_signal("news")));
  }
  add("inside", sending_event("inside", "<flowable:systemChannel/>"));
  add("outside", sending_event("outside", "<flowable:channelKey>audit</flowable:channelKey>"));
  add("record", element("task", "record", extension(R"(<signalbox:config type="bp-call-event">
        <signalbox:signalId>enrich</signalbox:signalId></signalbox:config>)")));
  add("fork", element("parallelGateway", "fork"));
  return process("fan", signal("news", "news") + message("thrown"),
                 content + path(row) + calling("call", "plain") +
                     element("intermediateThrowEvent", "throw", on_message("thrown")) +
                     note("write") + path({"fork", "call", "write"}) +
                     path({"fork", "throw", "write"}));
}

std::string reviewing(const std::string& task) {
  return element("userTask", task, "<documentation>Look closely</documentation>",
                 R"(camunda:candidateUsers="ann,bob" camunda:candidateGroups="clerks"
                    camunda:dueDate="2030-02-01T00:00:00Z" camunda:priority="7"
                    camunda:followUpDate="2030-01-15T00:00:00Z" camunda:formKey="form")") +
         element("boundaryEvent", "late", on_timer("PT90M"),
                 fmt::format(R"(attachedToRef="{}" cancelActivity="false")", task)) +
         note("remind", "'late'") + note("write", fmt::format("'{}'", task)) +
         path({"late", "remind"}) + path({task, "write"});
}

Resource review(const std::string& task) {
  return process("review", {},
                 element("startEvent", "start") + reviewing(task) + path({"start", task}));
}

/// A review beside two calls, one after the other.
Resource dossier(const std::string& task) {
  return process("dossier", {},
                 element("startEvent", "start") + element("parallelGateway", "fork") +
                     reviewing(task) + calling("first", "receiver") +
                     calling("second", "receiver") + path({"start", "fork", task}) +
                     path({"fork", "first", "second", "write"}));
}

Resource claim() {
  return {"claim.cmmn", R"(<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"
      xmlns:flowable="http://flowable.org/cmmn" targetNamespace="urn:example">
    <case id="claim"><casePlanModel id="plan">
      <planItem id="stageItem" definitionRef="stage"/>
      <planItem id="payItem" definitionRef="pay"><entryCriterion sentryRef="agreed"/></planItem>
      <planItem id="approveItem" definitionRef="approve"/>
      <planItem id="graceItem" definitionRef="grace"/>
      <sentry id="agreed">
        <planItemOnPart sourceRef="approveItem"><standardEvent>occur</standardEvent></planItemOnPart>
        <planItemOnPart sourceRef="stageItem"><standardEvent>complete</standardEvent></planItemOnPart>
      </sentry>
      <stage id="stage">
        <planItem id="assessItem" definitionRef="assess"/>
        <planItem id="visitItem" definitionRef="visit">
          <itemControl><requiredRule/><manualActivationRule/></itemControl>
        </planItem>
        <humanTask id="assess"/>
        <humanTask id="visit"/>
      </stage>
      <processTask id="pay" processRef="review"/>
      <userEventListener id="approve"/>
      <timerEventListener id="grace"><timerExpression>PT2H</timerExpression></timerEventListener>
    </casePlanModel></case></definitions>)"};
}

}  // namespace

Deploy first_models() {
  Deploy deploy = load_models();
  const std::string keyed = extension(R"(<zeebe:subscription correlationKey="=token"/>)");
  const std::string for_own_token =
      R"(<flowable:eventCorrelationParameter name="order" value="${token}"/>)";
  const std::string hourly =
      "<timerEventDefinition><timeCycle>R3/PT1H</timeCycle></timerEventDefinition>";
  deploy.resources.insert(
      deploy.resources.end(),
      {{"audit.channel",
        R"({"key": "audit", "channelType": "outbound", "serializerType": "json"})"},
       nest(),
       fan(),
       review("check"),
       dossier("check"),
       claim(),
       around("flaky", job("middle", "flaky")),
       around("remote", job("middle", "remote")),
       around("broken", note("middle", "missing")),
       around("receiver", element("receiveTask", "middle")),
       around("keyed", catching("middle", on_message("paid")), message("paid", keyed)),
       around("hearer", catching("middle", on_signal("own")), signal("own", "${token}")),
       around("awaiting", catching("middle", on_change(for_own_token))),
       process("alarm", {}, brief(element("startEvent", "start", hourly), "'tick'"))});
  return deploy;
}

Deploy second_models() {
  return {
      {process("listener", signal("news", "news"),
               element("task", "unused") + listening(on_signal("news"))),
       process("subscriber", {}, brief(start_on_change("start", "manualSubscription"), "'second'")),
       review("inspect"), dossier("inspect")}};
}

StartInstance start_of(const std::string& key, const std::string& business_key,
                       Variables variables) {
  variables["token"] = business_key;
  return {.kind = key == "claim" ? DefinitionKind::case_model : DefinitionKind::process,
          .definition_key = key,
          .business_key = business_key,
          .variables = std::move(variables),
          .request_id = business_key};
}

InstanceId instance_of(const Executor& engine, const std::string& business_key) {
  return engine.execute(FindInstances{{.business_key = business_key}}).items.at(0).id;
}

Wait wait_of(const Executor& engine, InstanceId instance, WaitKind kind) {
  return engine.execute(FindWaits{{instance}, {kind}}).items.at(0);
}

DefinitionId version_of(const Executor& engine, const std::string& key, std::size_t version) {
  return engine.execute(FindDefinitions{.key = key}).items.at(version - 1).id;
}

}  // namespace signalbox::test
