#include "model/deployment/reading.hpp"

#include "model/encoding.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <fstream>
#include <string>
#include <vector>

namespace signalbox::model {
namespace {

/// A process, on line 4, that runs one element `step`, on line 6.
std::string process(std::string_view attributes, std::string_view step = R"(<task id="step"/>)") {
  return fmt::format(R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
      xmlns:s="urn:signalbox:1" xmlns:c="http://camunda.org/schema/1.0/bpmn">
    <signal id="go" name="go"/><signal id="any" name="${{name}}"/><message id="paid" name="paid"/>
    <process isExecutable="true" {}>
      <startEvent id="start"/><sequenceFlow id="flow" sourceRef="start" targetRef="step"/>
      {}
    </process></definitions>)",
                     attributes, step);
}

std::string case_model(std::string_view key) {
  return fmt::format(R"(<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL">
    <case id="{}"><casePlanModel id="plan"/></case></definitions>)",
                     key);
}

std::string event(std::string_view side, std::string_view kind, std::string_view reference) {
  return fmt::format(R"(<intermediate{0}Event id="step"><{1}EventDefinition {1}Ref="{2}"/>
    </intermediate{0}Event>)",
                     side, kind, reference);
}

/// Each problem starts as expected, and there is no other.
void expect(const std::vector<Problem>& problems, const std::vector<std::string>& starts) {
  std::string all;
  for (const Problem& problem : problems) all += "\n" + to_string(problem);
  BOOST_REQUIRE_MESSAGE(problems.size() == starts.size(), "found:" << all);
  for (std::size_t index = 0; index < starts.size(); ++index) {
    BOOST_TEST(to_string(problems[index]).substr(0, starts[index].size()) == starts[index]);
  }
}

BOOST_AUTO_TEST_CASE(a_file_is_told_by_its_name_and_a_model_by_its_namespace) {
  const Reading reading = read_bundle(std::vector<Resource>{
      {"A.BPMN", process(R"(id="a")")},
      {"b.bpmn20.xml", process(R"(id="b")")},
      {"c.xml", case_model("a")},
      {"a.Event", R"({"key":"a"})"},
      {"a.channel", R"({"key":"a","channelType":"outbound","type":"kafka"})"},
  });
  expect(reading.report.problems, {});
  BOOST_REQUIRE(reading.definitions.size() == 3U);
  BOOST_TEST((reading.definitions[2]->kind == DefinitionKind::case_model));
  BOOST_TEST(reading.events.size() == 1U);
  BOOST_TEST(reading.channels.size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_problems_of_all_files_come_at_once_and_in_order) {
  expect(check({{"z.bpnm", ""},
                {"b.bpmn", process(R"(id="a" s:signalId="enrich")")},
                {"c.bpmn", process(R"(id="a")")},
                {"d.bpmn", process(R"(id="d" s:signalId="enrich")")},
                {"e.event", R"({"key":"e"})"},
                {"f.event", R"({"key":"e"})"},
                {"pom.xml", "\n<project/>"},
                {"a.cmmn", "\n\n<definitions"}})
             .problems,
         {"a.cmmn:3: expected well-formed XML",
          "c.bpmn:4: expected each process key once in a deployment, found 'a' here and in b.bpmn",
          "d.bpmn:4: expected each signal ID once", "f.event:1: expected each event key once",
          "pom.xml:2: expected <definitions>", "z.bpnm: expected a file name"});
}

BOOST_AUTO_TEST_CASE(decisions_forms_scripts_and_pictures_are_passed_over_with_a_warning) {
  const CheckReport report = check({{"a.dmn11.xml", "<definitions/>"},
                                    {"b.form", "{"},
                                    {"c.Groovy", "\xFF"},
                                    {"d.png", std::string(max_file_size + 1, 'x')}});
  expect(report.warnings, {"a.dmn11.xml: is stored but not used: a decision becomes a job",
                           "b.form: is stored but not used", "c.Groovy: is stored but not used"});
  expect(report.problems, {"d.png: expected a size"});
}

BOOST_AUTO_TEST_CASE(what_will_run_but_is_probably_a_mistake_is_a_warning) {
  const std::string call = R"(<task id="step"><extensionElements><s:config type="bp-call-event">
    <s:signalId>enrich</s:signalId><s:synchronous>true</s:synchronous>
    </s:config></extensionElements></task>)";
  const std::string exports = R"(<task id="step"><extensionElements>
    <s:export send-to-external-connector="true"/></extensionElements></task>)";
  const std::string plain = R"(<task id="step"/>)";
  const std::string uncaught = "a.bpmn:6: intermediateThrowEvent 'step': throws the ";
  struct Row {
    std::string step, other_step;
    std::vector<std::string> warnings;
  };
  for (const Row& row : std::vector<Row>{
           {event("Throw", "signal", "go"), plain, {uncaught + "signal 'go'"}},
           {event("Throw", "signal", "go"), event("Catch", "signal", "go"), {}},
           {event("Throw", "signal", "go"), event("Catch", "signal", "any"), {}},
           {event("Throw", "message", "paid"),
            event("Catch", "signal", "any"),
            {uncaught + "message 'paid'"}},
           {event("Throw", "message", "paid"), event("Catch", "message", "paid"), {}},
           {call,
            plain,
            {"a.bpmn:6: task 'step': waits for a result from the signal ID 'enrich', whose"}},
           {call, exports, {}},
           {R"(<serviceTask id="step" c:type="external" c:topic="charge"/>)",
            plain,
            {"a.bpmn:6: serviceTask 'step': waits until a handler or worker serves the topic "
             "'charge'"}},
       }) {
    const CheckReport report =
        check({{"a.bpmn", process(R"(id="a")", row.step)},
               {"b.bpmn", process(R"(id="b" s:signalId="enrich")", row.other_step)}});
    expect(report.problems, {});
    expect(report.warnings, row.warnings);
  }
}

BOOST_AUTO_TEST_CASE(a_name_that_only_looks_like_another_is_a_warning) {
  const auto named = [](const std::string& name) {
    return process(R"(id="a")", R"(<userTask id="step" name=")" + name + "\"/>");
  };
  expect(check({{"a.bpmn", named("Pru\u0308fen")},
                {"b.event", "{\n\"key\": \"a\u0308nderung\"}"},
                {"c.event", R"({"key": "change "})"}})
             .warnings,
         {"a.bpmn:6: found an accent apart from its letter, in u<U+0308>,",
          "b.event:2: found an accent apart from its letter, in a<U+0308>,",
          "c.event:1: no model can name the event key \"change \""});
  expect(check({{"a.bpmn", named("Prüfen, за\u0301мок")}}).warnings, {});
}

BOOST_AUTO_TEST_CASE(an_error_spells_out_what_cannot_be_seen) {
  using namespace std::string_view_literals;
  const Error error{ErrorCode::not_found, "'a\0b', 'c\u00A0d', 'u\u0308', '\x1B[1m', 'ü'\n\xFF"sv};
  BOOST_TEST(error.message() ==
             "'a<U+0000>b', 'c<U+00A0>d', 'u<U+0308>', '<U+001B>[1m', 'ü'\n\xFF");
}

BOOST_AUTO_TEST_CASE(the_text_of_a_file_is_in_utf8_whatever_it_was_saved_in) {
  using namespace std::string_literals;
  const std::string latin = "<?xml version='1.0' encoding='ISO-8859-1'?>";
  BOOST_TEST(text_of({"a.bpmn", latin + "<\xE4/>"}) == latin + "<ä/>");
  BOOST_TEST(text_of({"a.event", "\xFF\xFE{\0}\0"s}) == "{}");
  BOOST_CHECK_EXCEPTION(text_of({"a.bpmn", "\n<\xE4/>"}), Error, [](const Error& error) {
    return error.message().starts_with("a.bpmn:2: expected text encoded in UTF-8");
  });
}

BOOST_AUTO_TEST_CASE(a_file_is_loaded_whole_or_refused_by_name) {
  const std::filesystem::path file = std::filesystem::current_path() / "loaded.bpmn";
  const std::string bytes = std::string(40'000, '\0') + "\r\n";
  std::ofstream{file, std::ios::binary} << bytes;
  BOOST_TEST((load_resource(file).bytes == bytes));
  resize_file(file, max_file_size + 1);
  BOOST_CHECK_EXCEPTION(load_resource(file), Error, [](const Error& error) {
    return error.code() == ErrorCode::limit_exceeded;
  });
  remove(file);
  for (const auto& path : {file, file.parent_path()}) {
    BOOST_CHECK_EXCEPTION(load_resource(path), Error, [&](const Error& error) {
      return error.code() == ErrorCode::not_found && error.message().starts_with(path.string());
    });
  }
}

}  // namespace
}  // namespace signalbox::model
