#include "model/deployment/reading.hpp"

#include <boost/test/unit_test.hpp>

#include <array>
#include <string>
#include <string_view>

namespace signalbox::model {
namespace {

/// `content` begins at line 2.
Reading read_file(std::string_view content) {
  const Resource file{"model.bpmn",
                      R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" )"
                      R"(xmlns:c="http://camunda.org/schema/1.0/bpmn" xmlns:s="urn:signalbox:1">)"
                      "\n" +
                          std::string{content} + "</definitions>"};
  return read_bundle({&file, 1});
}

Reading read_process(std::string_view content) {
  return read_file(R"(<message id="m" name="paid"/><process id="p" s:signalId="self">)"
                   R"(<startEvent id="start"/><task id="work"/>)" +
                   std::string{content} + "</process>");
}

struct Refusal {
  std::string_view words;
  std::string_view content;  ///< The element `x` is at fault.
};

// clang-format off
constexpr auto refusals = std::to_array<Refusal>({
  {"no other kind", R"(<complexGateway id="x"/>)"},
  {"found <choreographyTask>", R"(<choreographyTask id="x"/>)"},
  {"found a parallel one", R"(<eventBasedGateway id="x" eventGatewayType="Parallel"/>)"},
  {"an id of its own", R"(<task id="x"/><task id="x"/>)"},
  {"found 'gone'", R"(<sequenceFlow id="x" sourceRef="start" targetRef="gone"/>)"},
  {"found 'in'", R"(<subProcess id="s"><task id="in"/></subProcess>
      <sequenceFlow id="x" sourceRef="start" targetRef="in"/>)"},
  {"in groovy", R"(<sequenceFlow id="x" sourceRef="start" targetRef="work">
      <conditionExpression language="groovy">a == 1</conditionExpression></sequenceFlow>)"},
  {"a +", R"(<userTask id="x" c:assignee="${a +}"/>)"},
  {"after an event-based gateway", R"(<eventBasedGateway id="g"/>
      <sequenceFlow id="x" sourceRef="g" targetRef="work"/>)"},
  {"15 min", R"(<boundaryEvent id="x" attachedToRef="work"><timerEventDefinition>
      <timeDuration>15 min</timeDuration></timerEventDefinition></boundaryEvent>)"},
  {"an activity to attach to", R"(<boundaryEvent id="x" attachedToRef="start">
      <errorEventDefinition/></boundaryEvent>)"},
  {"what it catches", R"(<intermediateCatchEvent id="x"/>)"},
  {"found error", R"(<startEvent id="x"><errorEventDefinition/></startEvent>)"},
  {"found 2", R"(<endEvent id="x"><errorEventDefinition/><terminateEventDefinition/></endEvent>)"},
  {"id of a <message>", R"(<receiveTask id="x" messageRef="gone"/>)"},
  {"a signalRef", R"(<endEvent id="x"><signalEventDefinition/></endEvent>)"},
  {"inside a transaction", R"(<endEvent id="x"><cancelEventDefinition/></endEvent>)"},
  {"a catch event for the link", R"(<intermediateThrowEvent id="x"><linkEventDefinition name="on"/>
      </intermediateThrowEvent>)"},
  {"found a second", R"(<startEvent id="a"><messageEventDefinition messageRef="m"/></startEvent>
      <startEvent id="x"><messageEventDefinition messageRef="m"/></startEvent>)"},
  {"needs no variables", R"(<startEvent id="x"><timerEventDefinition>
      <timeDate>${due}</timeDate></timerEventDefinition></startEvent>)"},
  {"a start event in an event sub-process", R"(<subProcess id="x" triggeredByEvent="true"/>)"},
  {"cardinality or a collection", R"(<task id="x"><multiInstanceLoopCharacteristics/></task>)"},
  {"calledElement", R"(<callActivity id="x"/>)"},
  {"version or tag", R"(<callActivity id="x" calledElement="q" c:calledElementBinding="version"/>)"},
  {"retry cycle", R"(<serviceTask id="x"><extensionElements>
      <c:failedJobRetryTimeCycle>often</c:failedJobRetryTimeCycle></extensionElements></serviceTask>)"},
  {"found its own", R"(<task id="x"><extensionElements><config type="bp-call-event">
      <signalId>self</signalId></config></extensionElements></task>)"},
});
// clang-format on

BOOST_AUTO_TEST_CASE(what_cannot_run_is_refused_once_at_its_element) {
  for (const Refusal& refusal : refusals) {
    BOOST_TEST_CONTEXT(refusal.content) {
      const std::vector<Problem> problems = read_process(refusal.content).report.problems;
      BOOST_TEST(problems.size() == 1U);
      for (const Problem& problem : problems) {
        BOOST_TEST(problem.element == "x");
        BOOST_TEST(problem.message.find(refusal.words) != std::string::npos, problem.message);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(all_problems_are_reported_with_their_lines) {
  const auto problems =
      read_process("\n<complexGateway id='a'/>\n\n<callActivity id='b'/>").report.problems;
  BOOST_TEST_REQUIRE(problems.size() == 2U);
  BOOST_TEST(to_string(problems[0]).starts_with("model.bpmn:3: complex gateway 'a': "));
  BOOST_TEST(to_string(problems[1]).starts_with("model.bpmn:5: call activity 'b': "));
}

BOOST_AUTO_TEST_CASE(a_drawing_is_skipped_only_beside_an_executable_process) {
  const std::string drawing = R"(<process id="drawing" isExecutable="false"/>)";
  BOOST_TEST(read_file(drawing).definitions.size() == 1U);
  const Reading both = read_file(drawing + R"(<process id="real" isExecutable="true"/>)");
  BOOST_TEST_REQUIRE(both.definitions.size() == 1U);
  BOOST_TEST(both.definitions.front()->key == "real");
  BOOST_TEST(both.report.definitions.front().skipped);
}

BOOST_AUTO_TEST_CASE(a_job_is_named_for_its_topic_class_bean_decision_or_element) {
  const Reading reading = read_process(R"(
      <serviceTask id="a" c:type="external" c:topic="charge"/>
      <serviceTask id="b" c:class="com.example.Ship"/>
      <sendTask id="c" c:delegateExpression="${mailer}"/>
      <serviceTask id="d" c:expression="${ledger.book(total)}"/>
      <serviceTask id="inline" c:expression="${execution.setVariable('a', 1)}"/>
      <businessRuleTask id="e" c:decisionRef="risk"/>
      <scriptTask id="tally" scriptFormat="groovy"><script>1</script></scriptTask>)");
  BOOST_TEST_REQUIRE(reading.definitions.size() == 1U);
  std::string topics;
  for (const Mention& mention : reading.definitions.front()->mentions) topics += mention.name + ' ';
  BOOST_TEST(topics == "charge com.example.Ship mailer ledger risk tally ");
}

}  // namespace
}  // namespace signalbox::model
