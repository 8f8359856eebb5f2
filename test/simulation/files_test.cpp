// What a simulation reads, refuses and writes, and the program around it.

#include "sketches.hpp"

#include <signalbox/error.hpp>
#include <signalbox/temporary_folder.hpp>

#include <sys/wait.h>
#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <fstream>

namespace signalbox::test {
namespace {

namespace fs = std::filesystem;

const fs::path stories = SIGNALBOX_SOURCE "/samples/simulation";

struct Workplace {
  TemporaryFolder folder{fs::temp_directory_path()};

  [[nodiscard]] std::string read(const fs::path& name) const {
    return load_resource(folder.path() / name).bytes;
  }

  /// The exit status. What it prints is in `output`.
  [[nodiscard]] int signalbox(const std::string& arguments) const {
    const std::string command = "cd '" + folder.path().string() + "' && s='" + stories.string() +
                                "' && '" SIGNALBOX_PROGRAM "' " + arguments + " >output 2>&1";
    const int status = std::system(command.c_str());
    return WEXITSTATUS(status);
  }
};

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string refusal_of(const std::string& sections) {
  try {
    run(process("<exclusiveGateway id='g'/><task id='a'/>", "start>g g>a g>end a>end"), sections);
  } catch (const Error& error) {
    return std::string{error.message()};
  }
  return "none";
}

}  // namespace

BOOST_AUTO_TEST_CASE(bad_parameters_are_refused_with_their_place) {
  const std::string fork =
      "'gateway_branching_probabilities': [{'gateway_id': 'g', 'probabilities': ";
  const std::vector<std::pair<std::string, std::string>> table{
      {"'description': '{[,\\'', 'streams': [],\n\n" + takes("z", 1),
       "p.json:3: /task_resource_distribution/0/task_id: expected the id of a task (a), found 'z'"},
      {takes("g", 1), "expected the id of a task (a), found the exclusiveGateway 'g'"},
      {takes("a", -5), "/resources/0/distribution_params: expected no negative duration, found -5"},
      {takes("a", 1, "clerk"), "/resource_id: expected the id of a resource (there is none)"},
      {takes("aa", 1), "/1/task_id: expected one entry for a task"},
      {fork + "\n[{'path_id': 'g-a', 'value': 0.5}, {'path_id': 'g-end', 'value': 0.4}]}]",
       "p.json:1: /gateway_branching_probabilities/0/probabilities: expected probabilities that "
       "sum to 1, found 0.9"},
      {fork + "[{'path_id': 'a-end', 'value': 1}]}]", "expected a flow out of 'g' (g-a, g-end)"},
      {fork + "[{'path_id': 'g-a', 'value': 2}, {'path_id': 'g-end', 'value': -1}]}]",
       "from 0 to 1"},
      {"'resource_calendars': [{'id': 'c', 'time_periods': []}]",
       "/0/time_periods: expected a calendar with some hours"},
      {"'arrival_time_calendar': [{'from': 'MONDAY', 'to': 'MONDAY', 'beginTime': '09:00', "
       "'endTime': '09:00'}]",
       "/arrival_time_calendar: expected a calendar with some hours"},
      {"'arrival_time_calendar': [{'from': 'MONTAG', 'to': 'MONDAY', 'beginTime': '09:00', "
       "'endTime': '10:00'}]",
       "/0/from: expected one of SUNDAY, MONDAY"},
      {"'arrival_time_distribution': {'distribution_name': 'triang'}",
       "expected one of fix, uniform"},
      {"'arrival_time_distribution': {'distribution_name': 'uniform', 'distribution_params': [9, "
       "1]}",
       "a minimum no greater"},
      {"'batch_processing': [{}]", "does not simulate it, found batch_processing"},
      {"'multitask': {'type': 'global'}", "does not simulate it, found multitask"},
      {"'model_type': 'FUZZY'", "/model_type: expected CRISP"},
      {"'case_attributes': [{'name': 'x', 'type': 'expression'}]",
       "/0/type: expected discrete or continuous"},
      {"'stream': []", "/stream: expected one of the sections"},
      {"'streams': [{'message': 'm', 'ttl': 1}]", "/streams/0/ttl: expected one of"},
      {"'streams': [{'signal': 's_${nr}'}]",
       "/streams/0/signal: expected the name of an attribute"},
      {"'streams': [{'signal': 's', 'every': 0}]", "/streams/0/every: expected a millisecond"},
      {"'streams': [{'signal': 's', 'time_to_live': 1}]", "a signal is never buffered"},
      {"'streams': [{'event': 'unknown'}]", "p.json:1: /streams/0: "},
      {"'timeline': [{'at': 1, 'deploy': ['gone.bpmn']}]",
       "/timeline/0/deploy/0: gone.bpmn: expected a readable file"},
      {"'timeline': [{'at': 1, 'migrate_instances': {'key': 'p', 'to_version': 4}}]",
       "/timeline/0: expected version 4"},
      {"'total_cases': 'many'", "/total_cases: expected a number"},
      {"'total_cases': 200, 'arrival_time_distribution': 'P99Y'", "before the year 9999"},
      {"'streams': [{'message': 'm'}],\n'streams': []",
       "p.json: line 2: expected each name once in an object, found a second \"streams\""},
      {"'streams': [{'message': 'm', 'delay': {'distribution_name': 'fix', 'max': 5}}]",
       "/streams/0/delay/max: expected one of"},
      {"'streams': [{'message': 'm', 'variables': {'order': {'ids': ['${nr}']}}}]",
       "/streams/0/variables: expected the name of an attribute"},
      {"'streams': [{'signal': 's', 'every': 60}, {'signal': 't_${case}', 'follows': 's'}]",
       "/streams/1/signal: expected the name of an attribute in ${...} (part)"},
      {"'business_key': '${n}', 'event_attributes': [{'event_id': 'a', 'attributes': [{'name': "
       "'n', 'type': 'sequence'}]}]",
       "/business_key: expected the name of an attribute"},
      {"'prioritisation_rules': [{'priority_level': 1, 'rules': [[{'attribute': 'x', 'comparison': "
       "'=', 'value': 1}]]}]",
       "/0/rules/0/0/attribute: expected a case or global attribute"},
      {fork + "[{'path_id': 'g-a'}]}, {'gateway_id': 'g', 'probabilities': [{'path_id': 'g-a'}]}]",
       "/1/gateway_id: expected one entry for a gateway"},
      {"'arrival_time_calendar': [{'from': 'MONDAY', 'to': 'MONDAY', 'beginTime': "
       "'09:00:00+02:00', 'endTime': '17:00:00+00:00'}]",
       "/0/beginTime: expected a time of day with no offset"},
      {"'arrival_time_distribution': {'distribution_name': 'expon', 'distribution_params': [1, "
       "900, 1, 7000]}",
       "the values are mean, min and max"},
      {"'job_failures': [{'task_id': 'a', 'probability': 1, 'tries': 4e9}]",
       "/0/tries: expected 1 to 10000"},
      {"'timeline': [{'at': 1}]", "/timeline/0: expected something to do"},
      {"'timeline': [{'at': '2029-01-01'}]", "/0/at: expected a time from the start on"},
      {"'timeline': [{'at': 1, 'route': {'v9': 1}}]",
       "p.json:1: /timeline/0/route: expected a deployed process"},
      {"'timeline': [{'at': 1, 'migrate_instances': {'key': 'p', 'correlation': {}}}]",
       "/migrate_instances/correlation: expected one of"},
      {"\n'oops'", "p.json: line 2"},
      {"'batch_processing': [], 'event_distribution': {}, 'model_type': 'CRISP'", "none"},
  };
  for (const auto& [sections, expected] : table) {
    const std::string refusal = refusal_of(sections);
    BOOST_TEST(has(refusal, expected), refusal << "\n  lacks: " << expected);
  }
}

BOOST_FIXTURE_TEST_CASE(the_logs_have_each_task_and_names_stay_text, Workplace) {
  run(process("<task id='a' name='=1+1, &lt;/script>&quot;'/>", "start>a a>end"),
      "'total_cases': 2, 'arrival_time_distribution': 0.25, 'start_time': "
      "'2030-01-07T09:00:00+01:00', " +
          one_clerk + ", " + takes("a", 60, "clerk") +
          ", 'case_attributes': [{'name': 'who', 'type': 'discrete', 'values': [{'key': '@me', "
          "'value': 1}]}],"
          "'event_attributes': [{'event_id': 'a', 'attributes': [{'name': 'n', 'type': "
          "'continuous', 'values': -2}]}]",
      {.out = folder.path()});
  BOOST_TEST(
      read("log.csv") ==
      "case_id,activity,enable_time,start_time,end_time,resource,who,n\n"
      "0,\"'=1+1, </script>\"\"\",2030-01-07T09:00:00.000+01:00,2030-01-07T09:00:00.000+01:00,"
      "2030-01-07T09:01:00.000+01:00,clerk,'@me,-2\n"
      "1,\"'=1+1, </script>\"\"\",2030-01-07T09:00:00.250+01:00,2030-01-07T09:01:00.000+01:00,"
      "2030-01-07T09:02:00.000+01:00,clerk,'@me,-2\n");
  BOOST_TEST(has(read("log.xes"), R"(value="=1+1, &#60;/script&#62;&#34;"/>)"));
  BOOST_TEST(read("log.xes").ends_with("</trace>\n</log>\n"));
  BOOST_TEST(has(read("report.html"), R"(=1+1, \u003c/script>\")"));
  BOOST_TEST(!has(read("report.html"), "=1+1, <"));
}

BOOST_AUTO_TEST_CASE(what_may_not_be_meant_is_noted) {
  const Resource model = process(
      "<intermediateCatchEvent id='t'><timerEventDefinition><timeDuration>PT1M</timeDuration>"
      "</timerEventDefinition></intermediateCatchEvent><task id='a'/><serviceTask id='unreached'/>"
      "<exclusiveGateway id='g' default='g-a'/><sequenceFlow id='f' sourceRef='g' "
      "targetRef='unreached'>"
      "<conditionExpression>${false}</conditionExpression></sequenceFlow>",
      "start>t t>g g>a a>end unreached>end");
  const std::string rule =
      "'branch_rules': [{'id': 'r', 'rules': [[{'attribute': 'x', 'comparison': '=', 'value': "
      "1}]]}]";
  const std::vector<std::pair<std::string, std::string>> table{
      {"'arrival_time_distribution': {'distribution_name': 'fix', 'distribution_params': [1], "
       "'unit': 'hours'}",
       "/arrival_time_distribution/unit: has no effect"},
      {"'case_attributes': [{'name': 'x', 'type': 'discrete', 'values': [{'key': 1, 'value': 1, "
       "'p': 1}]}]",
       "/case_attributes/0/values/0/p: has no effect"},
      {"'arrival_time_distribution': {'distribution_name': 'norm', 'distribution_params': [300, "
       "60, 0, 0]}",
       "give another mean: arrivals"},
      {rule, "as its condition_id: r"},
      {rule, "such a variable: x"},
      {"'resource_profiles': [{'id': 'desk', 'resource_list': [{'id': 'c'}, {'id': 'c', 'amount': "
       "2}]}]",
       "only the last counts: c"},
      {"'job_failures': [{'task_id': 'unreached', 'probability': 1}]",
       "job_failures had no effect: unreached"},
      {"'streams': [{'message': 'typo'}]", "check their names and keys: typo"},
  };
  for (const auto& [sections, expected] : table) {
    const std::vector<std::string> notes = run(model, sections).notes;
    BOOST_TEST(std::ranges::any_of(
                   notes, [&part = expected](const std::string& note) { return has(note, part); }),
               expected);
  }
  BOOST_TEST(run(model, "").notes.size() == 1U);  // That its tasks take no time.
}

BOOST_FIXTURE_TEST_CASE(an_attribute_cannot_pass_for_a_part_of_the_log, Workplace) {
  run(one_task(),
      takes("a", 1) +
          ", 'case_attributes': [{'name': 'resource', 'type': 'sequence'}, {'name': "
          "'concept:name', "
          "'type': 'discrete', 'values': [{'key': 'x\uFFFFy', 'value': 1}]}]",
      {.out = folder.path()});
  BOOST_TEST(has(read("log.csv"), ",resource,attribute:resource,attribute:concept:name\n"));
  BOOST_TEST(has(read("log.xes"), R"(<string key="attribute:concept:name" value="x y"/>)"));
}

BOOST_FIXTURE_TEST_CASE(a_listener_is_not_the_work_of_its_task, Workplace) {
  const simulation::Summary found = run(
      process("<userTask id='a' xmlns:c='http://camunda.org/schema/1.0/bpmn'><extensionElements>"
              "<c:executionListener event='start' class='x'/><c:taskListener event='complete' "
              "class='y'/>"
              "</extensionElements></userTask>",
              "start>a a>end"),
      one_clerk + ", " + takes("a", 100, "clerk") +
          ", 'streams': [{'signal': 's', 'reached': 'a'}]",
      {.out = folder.path()});
  BOOST_TEST(found.cycle_time.mean.value == 100);
  BOOST_TEST(at(found, "a").working.value == 100);
  BOOST_TEST(found.streams.at("s").sent.value == 10);
  BOOST_TEST(std::ranges::count(read("log.csv"), '\n') == 11);
}

BOOST_FIXTURE_TEST_CASE(dates_stay_where_they_are_if_the_start_is_moved, Workplace) {
  std::ofstream{folder.path() / "p.bpmn"} << one_task().bytes;
  std::ofstream{folder.path() / "p.json"}
      << R"({"arrival_time_distribution": 3600, "total_cases": 10,
             "timeline": [{"at": "2030-01-07T05:00:00Z", "route": {"": 1}}]})";
  BOOST_TEST(signalbox("simulate p.bpmn -p p.json --start 2030-01-07T02:00:00Z") == 0);
  BOOST_TEST(has(read("output"), "After 3.0 h: "));
}

BOOST_FIXTURE_TEST_CASE(the_same_seed_gives_the_same_bytes_on_any_number_of_threads, Workplace) {
  for (const std::string story :
       {R"("$s"/payments/order.bpmn -p "$s"/payments/with-ttl.json)",
        R"("$s"/signals/global.bpmn -p "$s"/signals/global.json)",
        R"("$s"/claims/claim.cmmn -p "$s"/claims/four-assessors.json)",
        R"("$s"/rollout/loan-2030.1.bpmn -p "$s"/rollout/rollout.json)"}) {
    const std::string call = "simulate " + story + " --cases 300 --replications 3 ";
    BOOST_REQUIRE(signalbox(call + "--jobs 1 --out a") == 0);
    BOOST_REQUIRE(signalbox(call + "--jobs 3 --out b") == 0);
    BOOST_REQUIRE(signalbox(call + "--seed 2 --out c") == 0);
    for (const fs::path file :
         {"summary.json", "report.html", "log.csv", "log.xes", "messages.csv"}) {
      BOOST_TEST((read("a" / file) == read("b" / file)), story << ": " << file);
    }
    BOOST_TEST((read("a/log.csv") != read("c/log.csv")));
  }
}

BOOST_FIXTURE_TEST_CASE(the_defaults_are_written_out_and_give_the_same_run, Workplace) {
  const std::string call = R"(simulate "$s"/../models/order.bpmn --cases 50 )";
  BOOST_TEST(signalbox(call + "--out a") == 0);
  BOOST_TEST(has(read("a/summary.json"), R"("completed": 50)"));
  BOOST_TEST(signalbox(call + "--parameters a/parameters.json --out b") == 0);
  BOOST_TEST((read("a/summary.json") == read("b/summary.json")));
  std::ofstream{folder.path() / "a/parameters.json", std::ios::app} << ' ';
  BOOST_TEST(signalbox(call + "--out a") == 2);
  BOOST_TEST(has(read("output"), "pass --parameters a/parameters.json"));
}

BOOST_FIXTURE_TEST_CASE(two_runs_are_compared, Workplace) {
  const std::string call = R"(simulate "$s"/payments/order.bpmn --cases 300 -p "$s"/payments/)";
  BOOST_REQUIRE(signalbox(call + "without-ttl.json --out a") == 0);
  BOOST_REQUIRE(signalbox(call + "with-ttl.json --out b") == 0);
  BOOST_TEST(signalbox("compare a b --out both.html") == 0);
  BOOST_TEST(has(read("output"), "payments: buffered"));
  BOOST_TEST(has(read("both.html"), R"("label":"b")"));
  BOOST_TEST(signalbox(R"(compare a "$s"/payments/with-ttl.json)") == 2);
  BOOST_TEST(has(read("output"), "expected the summary.json of a simulation"));
}

BOOST_FIXTURE_TEST_CASE(an_interrupted_run_reports_what_it_has_done, Workplace) {
  const auto until_some_have_ended = [](const simulation::Progress& so_far) {
    return so_far.finished == 0;
  };
  const simulation::Summary found =
      run(one_task(), "'total_cases': 4000000000, " + takes("a", 9000),
          {.replications = 2, .threads = 1, .out = folder.path(), .go_on = until_some_have_ended});
  BOOST_TEST(found.interrupted);
  BOOST_TEST(found.cases.unfinished.value >= 2);
  BOOST_TEST(found.cases.arrived.value == found.cases.completed + found.cases.unfinished);
  BOOST_TEST(found.stuck.empty());
  BOOST_TEST(has(read("summary.json"), R"("interrupted": true)"));
}

}  // namespace signalbox::test
