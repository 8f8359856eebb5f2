// What a simulation finds, on models whose answers are known.

#include "sketches.hpp"

#include <boost/test/unit_test.hpp>

#include <cmath>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;
using boost::test_tools::tolerance;
using simulation::Summary;

std::string calendar(const std::string& id, const std::string& days, const std::string& begin,
                     const std::string& end) {
  return "{'id': '" + id + "', 'time_periods': [{'from': 'MONDAY', 'to': '" + days +
         "', 'beginTime': '" + begin + "', 'endTime': '" + end + "'}]}";
}

/// Its task takes 100 seconds, and then it waits for the message `m`.
Summary run_stream(const std::string& stream) {
  return run(process("<task id='a'/>" + catching("w", "m"), "start>a a>w w>end"),
             takes("a", 100) + ", 'streams': [{'message': 'm', " + stream + "}]");
}

/// Such as "delivered 10, duplicate 10", with reasons in place of "unmatched".
std::string fates(const simulation::StreamFigures& stream) {
  std::map<std::string, simulation::Estimate> all = stream.unmatched_because;
  all.insert({{"delivered", stream.delivered},
              {"started", stream.started},
              {"buffered", stream.buffered},
              {"expired", stream.expired},
              {"duplicate", stream.duplicate},
              {"lost", stream.lost}});
  std::string text;
  for (const auto& [fate, count] : all) {
    if (count > 0)
      text += (text.empty() ? "" : ", ") + fate + ' ' + std::to_string(std::lround(count));
  }
  return text;
}

std::string stuck_at(const Summary& summary) {
  std::string text;
  for (const auto& [id, one] : summary.stuck) text += one.element + ' ' + one.why + ';';
  return text;
}

Resource sample_file(const std::string& name) {
  return load_resource(SIGNALBOX_SOURCE "/samples/" + name);
}

}  // namespace

// The seeds are fixed, and each bound is four standard errors or more.
BOOST_AUTO_TEST_CASE(queues_wait_as_long_as_theory_says) {
  for (const auto& [servers, wait] : {std::pair{1U, 2400.0}, std::pair{3U, 647.19}}) {
    const simulation::Parameters desk{
        .cases = 100'000,
        .arrivals = simulation::exponential(750s / servers),
        .pools = {{.resources = {{.id = "server", .amount = servers}}}},
        .work = {{"a", {{"server", simulation::exponential(600s)}}}}};
    const Summary found = simulation::simulate({one_task()}, desk);
    BOOST_TEST(found.waiting.value == wait, tolerance(0.16));
    BOOST_TEST(found.resources.at("server").utilisation.value == 0.8, tolerance(0.02));
  }
}

BOOST_AUTO_TEST_CASE(each_distribution_has_the_mean_and_the_tail_of_its_parameters) {
  const std::vector<std::tuple<std::string, double, double>> table{
      {"'uniform', 'distribution_params': [100, 300]", 200, 280},
      {"'expon', 'distribution_params': [300, 100, 1e9]", 300, 560.5},
      {"'norm', 'distribution_params': [100, 10, 100, 1e9]", 107.98, 116.4},
      {"'lognorm', 'distribution_params': [100, 2500, 0, 1e9]", 100, 163.8},
      {"'gamma', 'distribution_params': [100, 2500, 0, 1e9, 7]", 100, 167},
      {"'histogram_sampling', 'histogram_data': {'cdf': [0.75, 1], 'bin_midpoints': [100, 200]}",
       125, 200}};
  for (const auto& [distribution, mean, p90] : table) {
    const Summary found =
        run(one_task(),
            "'total_cases': 5000, 'task_resource_distribution': [{'task_id': 'a', "
            "'resources': [{'distribution_name': " +
                distribution + "}]}]");
    BOOST_TEST_INFO_SCOPE(distribution);
    BOOST_TEST(found.cycle_time.mean.value == mean, tolerance(0.04));
    BOOST_TEST(found.cycle_time.p90.value == p90, tolerance(0.07));
  }
}

BOOST_AUTO_TEST_CASE(work_pauses_outside_its_calendar) {
  const auto cycle_time = [](const std::string& start, const std::string& hours) {
    const Summary found =
        run(one_task(),
            "'total_cases': 1, 'start_time': '" + start + "', 'resource_calendars': [" + hours +
                "], 'resource_profiles': [{'id': 'desk', 'resource_list': [{'id': 'clerk', "
                "'calendar': 'c', 'cost_per_hour': 30}]}], " +
                takes("a", 7200, "clerk"));
    BOOST_TEST(found.cost.value == 60);
    return found.cycle_time.mean.value / 3600;
  };
  const std::string office = calendar("c", "FRIDAY", "09:00:00", "17:00:00.000");
  BOOST_TEST(cycle_time("2030-01-11T16:00:00Z", office) == 66);  // Friday, until Monday at ten.
  BOOST_TEST(cycle_time("2030-01-11T15:00:00Z", office) == 2);
  BOOST_TEST(cycle_time("2030-01-11T15:00:00-05:00", office) == 2);
  BOOST_TEST(cycle_time("2030-01-12T23:00:00Z", calendar("c", "SUNDAY", "00:00:00", "23:59:59")) ==
             2);
  BOOST_TEST(cycle_time("2030-01-12T12:00:00Z", calendar("c", "SATURDAY", "23:00", "02:00")) == 13);
}

BOOST_AUTO_TEST_CASE(a_task_waits_for_someone_off_duty_unless_told_not_to) {
  const std::string shifts =
      "'total_cases': 2, 'arrival_time_distribution': 'PT17H', 'resource_calendars': [" +
      calendar("early", "SUNDAY", "00:00", "01:00") + "," +
      calendar("late", "SUNDAY", "16:00", "20:00") +
      "], 'resource_profiles': [{'id': 'desk', 'resource_list': [{'id': 'x', 'calendar': 'early'}, "
      "{'id': 'y', 'calendar': 'late'}]}], 'task_resource_distribution': [{'task_id': 'a', "
      "'resources': ["
      "{'resource_id': 'x', 'distribution_name': 'fix', 'distribution_params': [60]},"
      "{'resource_id': 'y', 'distribution_name': 'fix', 'distribution_params': [60]}]}]";
  BOOST_TEST(at(run(one_task(), shifts), "a").longest_wait.value == 7 * 3600);
  const std::string on_duty = shifts + ", 'resource_allocation': 'on_duty'";
  BOOST_TEST(at(run(one_task(), on_duty), "a").longest_wait.value == 0);
  const Summary at_night = run(one_task(), on_duty + ", 'start_time': '2030-01-07T02:00:00Z'");
  BOOST_TEST(at(at_night, "a").longest_wait.value == 14 * 3600);
}

BOOST_AUTO_TEST_CASE(an_urgent_case_passes_the_queue) {
  // Cases come each second, and the last of ten is urgent. It would wait for 891 seconds.
  const Summary found =
      run(process("<task id='a'/><exclusiveGateway id='g'/><task id='b'/>",
                  "start>g g>a g>b a>end b>end"),
          "'arrival_time_distribution': 1, " + one_clerk + ", " + takes("ab", 100, "clerk") +
              ", 'case_attributes': [{'name': 'n', 'type': 'sequence'}], 'prioritisation_rules': ["
              "{'priority_level': 1, 'rules': [[{'attribute': 'n', 'comparison': 'in', 'value': "
              "[9, 'inf']}]]}],"
              "'branch_rules': [{'id': 'last', 'rules': [[{'attribute': 'n', 'comparison': '>=', "
              "'value': '9'}]]}],"
              "'gateway_branching_probabilities': [{'gateway_id': 'g', 'probabilities': ["
              "{'path_id': 'g-a', 'value': 1}, {'path_id': 'g-b', 'value': 0, 'condition_id': "
              "'last'}]}]");
  BOOST_TEST(at(found, "b").completed.value == 1);
  BOOST_TEST(at(found, "b").waiting.value == 91);
}

BOOST_AUTO_TEST_CASE(gateways_take_their_flows_as_often_as_told) {
  const auto share = [](const std::string& gateway, const std::string& paths) {
    const Summary found = run(
        process("<" + gateway + " id='g'/><task id='a'/><task id='b'/>",
                "start>g g>a g>b a>end b>end"),
        "'total_cases': 5000, 'gateway_branching_probabilities': [" +
            (paths.empty() ? "" : "{'gateway_id': 'g', 'probabilities': [" + paths + "]}") + "]");
    return found.models.at("p v1").flows.at("g-b").value / 5000;
  };
  BOOST_TEST(share("exclusiveGateway", "") == 0.5, tolerance(0.07));
  BOOST_TEST(
      share("exclusiveGateway", "{'path_id': 'g-a', 'value': '0.2'}, {'path_id': 'g-b'}") == 0.8,
      tolerance(0.04));
  // Its own draw, and then a quarter of the 32% in which neither flow was drawn.
  BOOST_TEST(share("inclusiveGateway",
                   "{'path_id': 'g-a', 'value': 0.6}, {'path_id': 'g-b', 'value': 0.2}") == 0.28,
             tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(events_that_are_only_sketched_race_by_their_distributions) {
  const Summary found = run(
      process("<eventBasedGateway id='g'/>"
              "<intermediateCatchEvent id='t'><timerEventDefinition/></intermediateCatchEvent>"
              "<intermediateCatchEvent id='w'><messageEventDefinition/></intermediateCatchEvent>",
              "start>g g>t g>w t>end w>end"),
      "'total_cases': 4000, 'event_distribution': ["
      "{'event_id': 't', 'distribution_name': 'fix', 'distribution_params': [25]},"
      "{'event_id': 'w', 'distribution_name': 'uniform', 'distribution_params': [0, 100]}]");
  BOOST_TEST(at(found, "w").completed.value == 1000, tolerance(0.12));
  BOOST_TEST(found.cycle_time.max.value == 25);
  BOOST_TEST(found.notes.size() == 2U);
}

BOOST_AUTO_TEST_CASE(activities_that_are_only_sketched_run_once) {
  const Summary found =
      run(process("<callActivity id='a'><multiInstanceLoopCharacteristics/></callActivity>"
                  "<task id='b' startQuantity='2'/>",
                  "start>a a>b b>end"),
          takes("ab", 5));
  BOOST_TEST(found.cycle_time.mean.value == 10);
  BOOST_TEST(found.notes.size() == 3U);
}

BOOST_AUTO_TEST_CASE(tasks_that_come_at_once_are_served_in_any_order) {
  const Summary found = run(process("<task id='a'/><task id='b'/>", "start>a start>b a>end b>end"),
                            "'total_cases': 2000, " + one_clerk + ", " + takes("ab", 100, "clerk"));
  BOOST_TEST(at(found, "a").waiting.value == 50, tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(an_interrupted_task_frees_its_performer) {
  const Summary found =
      run(process("<task id='a'/><boundaryEvent id='t' attachedToRef='a'><timerEventDefinition>"
                  "<timeDuration>PT30M</timeDuration></timerEventDefinition></boundaryEvent>",
                  "start>a a>end t>end"),
          one_clerk + ", " + takes("a", 9000, "clerk"));
  BOOST_TEST(at(found, "a").interrupted.value == 10);
  BOOST_TEST(found.waiting.value == 0);
  BOOST_TEST(found.cost.value == 15);
}

BOOST_AUTO_TEST_CASE(each_message_meets_its_fate) {
  const std::vector<std::pair<std::string, std::string>> table{
      {"'delay': 200", "delivered 10"},
      {"'reached': 'w'", "delivered 10"},
      {"'left': 'a', 'delay': 5", "delivered 10"},
      {"'delay': 50", "its case was not waiting for it yet 10"},
      {"'delay': 50, 'time_to_live': 60", "buffered 10"},
      {"'delay': 50, 'time_to_live': 40", "expired 10"},
      {"'delay': 50, 'late': {'probability': 1, 'by': 100}", "delivered 10"},
      {"'early': {'probability': 1, 'by': 'PT10M'}, 'time_to_live': 'PT1H'", "buffered 10"},
      {"'early': {'probability': 1, 'by': 'PT10M'}",
       "its case had not started 9, its case was not waiting for it yet 1"},
      {"'lost': 1", "lost 10"},
      {"'delay': 200, 'twice': {'probability': 1, 'by': 5}", "delivered 10, its case had ended 10"},
      {"'delay': 200, 'twice': {'probability': 1, 'by': 5}, 'deduplicate': true",
       "delivered 10, duplicate 10"},
      {"'delay': 200, 'variables_equal': {'n': '${case}'}",
       "its case was waiting, but its key, filter or tag did not match 10"},
      {"'every': 'PT30M'", "delivered 10, nothing was waiting for it 9"},
  };
  for (const auto& [stream, expected] : table) {
    BOOST_TEST_INFO(stream);
    BOOST_TEST(fates(run_stream(stream).streams.at("m")) == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_time_to_live_puts_messages_back_in_order) {
  const Resource model = process(catching("v", "m") + catching("w", "n"), "start>v v>w w>end");
  const std::string streams =
      "'streams': [{'message': 'm', 'delay': 10}, {'message': 'n', 'follows': 'm', 'delay': 10, "
      "'out_of_order': 1";
  const Summary without = run(model, streams + "}]");
  BOOST_TEST(without.streams.at("n").out_of_order.value == 10);
  BOOST_TEST(without.cases.stuck.value == 10);
  BOOST_TEST(stuck_at(without) == "w waits for a message that does not come, such as 'n';");
  BOOST_TEST(run(model, streams + ", 'time_to_live': 60}]").cycle_time.mean.value == 20);
}

BOOST_AUTO_TEST_CASE(a_start_message_carries_global_attributes_and_nested_values) {
  const Resource model = process(
      "<startEvent id='s'><messageEventDefinition messageRef='m'/></startEvent><task id='a'/>"
      "<exclusiveGateway id='g' default='g-end'/><sequenceFlow id='f' sourceRef='g' targetRef='a'>"
      "<conditionExpression>${order.id == lucky}</conditionExpression></sequenceFlow>",
      "start>end s>g g>end a>end");
  const Summary found =
      run(model,
          "'global_attributes': [{'name': 'lucky', 'type': 'continuous', 'values': 7}], "
          "'streams': [{'message': 'm', 'starts_case': true, 'variables': {'order': {'id': "
          "'${case}'}}}]");
  BOOST_TEST(found.cases.completed.value == 10);
  BOOST_TEST(at(found, "a").completed.value == 1);
}

BOOST_AUTO_TEST_CASE(a_condition_straight_after_an_event_sees_its_attributes) {
  const std::string timer =
      "<intermediateCatchEvent id='w'><timerEventDefinition><timeDuration>PT1M</timeDuration>"
      "</timerEventDefinition></intermediateCatchEvent>";
  const std::vector<std::pair<std::string, std::string>> table{
      {timer, ""},
      {catching("w", "m"), ", 'streams': [{'message': 'm', 'delay': 5}]"},
      {catching("w", "m"),
       ", 'streams': [{'message': 'm', 'early': {'probability': 1, 'by': 5}, 'time_to_live': 60}]"},
      {catching("w", "m"),
       ", 'event_distribution': [{'event_id': 'w', 'distribution_name': 'fix', "
       "'distribution_params': [5]}]"}};
  for (const auto& [event, sections] : table) {
    const Summary found =
        run(process(event + "<task id='a'/><exclusiveGateway id='g' default='g-end'/>"
                            "<sequenceFlow id='f' sourceRef='g' targetRef='a'>"
                            "<conditionExpression>${n > 6}</conditionExpression></sequenceFlow>",
                    "start>w w>g g>end a>end"),
            "'event_attributes': [{'event_id': 'w', 'attributes': [{'name': 'n', 'type': "
            "'sequence'}]}]" +
                sections);
    BOOST_TEST_INFO_SCOPE(sections);
    BOOST_TEST(found.cases.completed.value == 10);
    BOOST_TEST(at(found, "a").completed.value == 3);
  }
}

BOOST_AUTO_TEST_CASE(a_long_run_drops_only_the_timers_and_expiries_that_are_void) {
  const Resource model = process(
      "<task id='a'/><receiveTask id='w' messageRef='m'/><boundaryEvent id='t' attachedToRef='w'>"
      "<timerEventDefinition><timeDuration>P1Y</timeDuration></timerEventDefinition></"
      "boundaryEvent>",
      "start>a a>w w>end t>end");
  const Summary found =
      run(model, "'total_cases': 6000, " + takes("a", 5) +
                     ", 'streams': [{'message': 'm', 'lost': 0.1, 'time_to_live': 'P1Y', "
                     "'twice': {'probability': 0.1, 'by': 60}}]");
  const simulation::StreamFigures& stream = found.streams.at("m");
  BOOST_TEST(found.cases.completed.value == 6000);
  BOOST_TEST(at(found, "t").completed.value == stream.lost.value);
  BOOST_TEST(stream.expired.value == stream.repeated.value);
}

BOOST_AUTO_TEST_CASE(what_a_model_throws_is_accounted_for) {
  const std::string thrower =
      "<intermediateThrowEvent id='t'><messageEventDefinition "
      "messageRef='m'/></intermediateThrowEvent>";
  const Summary heard = run(process(thrower + catching("w", "m"), "start>t t>w w>end"), "");
  BOOST_TEST(fates(heard.streams.at("thrown message m")) == "delivered 10");
  const Summary unheard = run(process(thrower, "start>t t>end"), "");
  BOOST_TEST(fates(unheard.streams.at("thrown message m")) ==
             "no single wait had its name and key 10");
}

BOOST_AUTO_TEST_CASE(failing_jobs_are_tried_again_repaired_or_caught) {
  const Resource model = process(
      "<serviceTask id='a'/><boundaryEvent id='x' attachedToRef='a'>"
      "<errorEventDefinition errorRef='e'/></boundaryEvent>",
      "start>a a>end x>end");
  const std::string fails =
      takes("a", 10) + ", 'job_failures': [{'task_id': 'a', 'probability': 1, ";
  const Summary broken = run(model, fails + "'tries': 2}]");
  BOOST_TEST(at(broken, "a").failures.value == 20);
  BOOST_TEST(stuck_at(broken) == "a has an incident: a simulated failure;");
  // Three tries, two pauses, the repair, and a try after the outage.
  const Summary outage = run(model, fails + "'back_off': 5, 'repair': 600, 'until': 'PT5M'}]");
  BOOST_TEST(outage.cycle_time.max.value == 30 + 10 + 600 + 10);
  BOOST_TEST(run(model, fails + "'repair': 60}]").cases.stuck.value == 10);
  // Only the repair of the outage at hand counts.
  const Summary second =
      run(model, fails +
                     "'repair': 1, 'from': 'P1Y', 'until': 'P2Y'}, {'task_id': 'a', 'probability': "
                     "1, 'tries': 1, 'repair': 600, 'until': 'PT5M'}]");
  BOOST_TEST(second.cycle_time.max.value == 10 + 600 + 10);
  BOOST_TEST(at(run(model, fails + "'error_code': 'declined'}]"), "x").completed.value == 10);
}

BOOST_AUTO_TEST_CASE(a_model_that_cannot_finish_says_where) {
  const std::string fork = "<exclusiveGateway id='g'/><task id='a'/><task id='b'/>";
  const Summary deadlock =
      run(process(fork + "<parallelGateway id='j'/>", "start>g g>a g>b a>j b>j j>end"), "");
  BOOST_TEST(stuck_at(deadlock) == "j waits for a token that never comes;");
  for (const std::string& work : {takes("a", 1), takes("b", 1)}) {
    const Summary loop =
        run(process(fork, "start>g g>a a>g"), work + ", 'gateway_execution_limit': 20");
    BOOST_TEST(loop.cases.stuck.value == 10);
    BOOST_TEST(stuck_at(loop).starts_with("g was given up when it came here more than 20 times"));
  }
  const Summary unheard = run(process(catching("w", "m"), "start>w w>end"),
                              "'streams': [{'signal': 's', 'every': 60}]");
  BOOST_TEST(unheard.cases.stuck.value == 10);
}

BOOST_AUTO_TEST_CASE(subscriptions_move_to_a_new_version_at_their_time) {
  simulation::Parameters crm = parameters(
      "'streams': [{'event': 'customerChange', 'starts_case': true, 'variables': {'changeType': "
      "'move'}}],"
      "'timeline': [{'at': 'PT30M', 'subscribe': {'key': 'customerChangeProcess', 'follow_latest': "
      "false,"
      "'correlation': {'changeType': 'move'}}}, {'at': 'PT150M'},"
      "{'at': '2030-01-07T06:30:00Z', 'migrate_subscriptions': {'key': 'customerChangeProcess'}}]");
  crm.timeline[1].deploy = {sample_file("models/customer-change-v2.bpmn")};
  const Summary found = simulation::simulate(
      {sample_file("models/customer-change.bpmn"), sample_file("models/customer-change.event")},
      crm);
  BOOST_TEST(found.cases.never_started.value == 1);
  BOOST_TEST(found.models.at("customerChangeProcess v1").started.value == 6);
  BOOST_TEST(found.models.at("customerChangeProcess v2").started.value == 3);
  BOOST_TEST(found.timeline.back().what == "moved 1 subscription to customerChangeProcess v2");
}

BOOST_AUTO_TEST_CASE(work_goes_on_while_its_instance_moves_to_a_new_version) {
  simulation::Parameters desk =
      parameters("'total_cases': 1, " + takes("ab", 100) +
                 ", 'timeline': [{'at': 50, 'migrate_instances': {'key': 'p'}}]");
  desk.timeline.front().deploy = {
      process("<userTask id='b'/><userTask id='a'/>", "start>a a>b b>end")};
  const Summary found =
      simulation::simulate({process("<userTask id='a'/>", "start>a a>end")}, desk);
  BOOST_TEST(found.cycle_time.mean.value == 200);
  BOOST_TEST(found.models.at("p v2").completed.value == 1);
}

BOOST_AUTO_TEST_CASE(a_case_worker_starts_what_is_enabled_and_closes_the_case) {
  const Resource model{"c.cmmn",
                       R"(<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL">
    <case id="c"><casePlanModel id="plan">
      <planItem id="i" definitionRef="a"><itemControl><manualActivationRule/></itemControl></planItem>
      <planItem id="k" definitionRef="b"/><planItem id="l" definitionRef="u"/>
      <humanTask id="a"/><task id="b" isBlocking="false"/><userEventListener id="u"/>
    </casePlanModel></case></definitions>)"};
  const Summary found = run(model, takes("ab", 100) +
                                       ", 'event_distribution': [{'event_id': 'i', "
                                       "'distribution_name': 'fix', 'distribution_params': [20]}]");
  BOOST_TEST(found.cases.completed.value == 10);
  BOOST_TEST(found.cycle_time.mean.value == 120);
  BOOST_TEST(found.working.value == 200);
}

BOOST_AUTO_TEST_CASE(replications_give_students_interval) {
  const std::string work =
      "'task_resource_distribution': [{'task_id': 'a', 'resources': [{'distribution_name': "
      "'expon', "
      "'distribution_params': [100]}]}]";
  const Summary both = run(one_task(), work, {.replications = 2});
  const double first = run(one_task(), work, {.seed = both.seeds[0]}).cycle_time.mean;
  const double second = run(one_task(), work, {.seed = both.seeds[1]}).cycle_time.mean;
  BOOST_TEST(first != second);
  BOOST_TEST(both.cycle_time.mean.value == (first + second) / 2, tolerance(1e-9));
  BOOST_TEST(both.cycle_time.mean.margin == 12.706 * std::abs(first - second) / 2, tolerance(1e-9));
}

}  // namespace signalbox::test
