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
