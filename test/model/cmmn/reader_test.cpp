#include "case_text.hpp"

#include <signalbox/check.hpp>

#include <boost/test/unit_test.hpp>

#include <string>
#include <utility>
#include <vector>

namespace {

signalbox::CheckReport check(const std::string& contents, const std::string& vendor = flowable) {
  return signalbox::check({{"claim.cmmn", case_text(contents, vendor)}});
}

std::string only(const std::vector<signalbox::Problem>& problems) {
  BOOST_TEST_REQUIRE(problems.size() == 1U);
  return to_string(problems.front());
}

/// Stages in which each holds `width` plan items for the next.
std::string nested_stages(int depth, int width) {
  std::string text = plan_item("s0");
  for (int level = 0; level < depth; ++level) {
    text += "<stage id='s" + std::to_string(level) + "'>";
    for (int copy = 0; copy < width && level + 1 < depth; ++copy) {
      text += "<planItem definitionRef='s" + std::to_string(level + 1) + "'/>";
    }
    text += "</stage>";
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_fault_is_reported_with_its_place_and_what_was_expected) {
  const auto controlled = [](const std::string& rule) {
    return task("a", "<itemControl>" + rule + "</itemControl>");
  };
  const std::vector<std::pair<std::string, std::string>> faults{
      {plan_item("a"), "plan item 'aItem': expected a definition with the id 'a', found none"},
      {plan_item("a") + "<sentry id='a'/>", "expected a stage, task, milestone or event listener"},
      {task("a") + "<humanTask id='a'/>", "expected an id of its own"},
      {plan_item("a") + "<stage id='a'><planItem definitionRef='a'/></stage>", "holds this item"},
      {task("a", "<entryCriterion sentryRef='s'/>"), "expected a sentry with the id 's'"},
      {task_after("a", on("b")), "sentry 'aEntry': expected a plan item with the id 'bItem'"},
      {task_after("a", on("a", "finish")), "found \"finish\""},
      {task_after("a", "<ifPart><condition>${1 +}</condition></ifPart>"), "${1 +}"},
      {task_after("a", "<caseFileItemOnPart/>" + on("a")), "case file item"},
      {controlled("<repetitionRule flowable:maxInstanceCount='0'/>"), "maxInstanceCount"},
      {controlled("<extensionElements><flowable:parentCompletionRule type='skip'/>"
                  "</extensionElements>"),
       "expected one of default, ignore,"},
      {plan_item("a") + "<timerEventListener id='a'/>", "expected a date, duration or cycle"},
      {plan_item("a") + "<eventListener id='a' flowable:eventType='signal'/>", "signalRef"},
      {"<extensionElements><flowable:taskListener event='timeout'/></extensionElements>",
       "expected one of create, assignment,"},
      {nested_stages(300, 1), "nested at most 200 deep"},
  };
  for (const auto& [contents, expected] : faults) {
    BOOST_TEST_CONTEXT(contents) {
      const std::string problem = only(check(contents).problems);
      BOOST_TEST(problem.starts_with("claim.cmmn:3: "), problem);
      BOOST_TEST(problem.find(expected) != std::string::npos, problem);
    }
  }
}

BOOST_AUTO_TEST_CASE(stages_that_multiply_past_the_limit_are_refused) {
  const std::string problem = only(check(nested_stages(40, 2)).problems);
  BOOST_TEST(problem.find("expected at most 100000 plan items") != std::string::npos, problem);
}

BOOST_AUTO_TEST_CASE(a_part_that_will_not_run_is_a_warning) {
  const std::vector<std::pair<std::string, std::string>> parts{
      {plan_item("a") + "<processTask id='a'/>", "expected a processRef"},
      {plan_item("a") + "<eventListener id='a' flowable:eventType='reactivate'/>", "reactivates"},
      {"<planningTable><discretionaryItem id='a'/></planningTable>", "manual activation rule"},
      {plan_item("a") + "<timerEventListener id='a'><timerExpression>PT1H</timerExpression>"
                        "<caseFileItemStartTrigger/></timerEventListener>",
       "starts at once"},
  };
  for (const auto& [contents, expected] : parts) {
    const signalbox::CheckReport report = check(contents);
    BOOST_TEST(report.problems.empty(), contents);
    BOOST_TEST(only(report.warnings).find(expected) != std::string::npos, contents);
  }
}

BOOST_AUTO_TEST_CASE(an_on_part_that_camunda_leaves_out_is_a_warning) {
  for (const char* part : {"<caseFileItemOnPart/>", "<planItemOnPart/>"}) {
    const signalbox::CheckReport report = check(task_after("a", part), camunda);
    BOOST_TEST(report.problems.empty(), part);
    BOOST_TEST(only(report.warnings).find("does not wait for it") != std::string::npos, part);
  }
}

BOOST_AUTO_TEST_CASE(an_on_part_that_camunda_never_satisfies_is_a_warning) {
  const std::string contents =
      task("a") + plan_item("s") + "<stage id='s'>" + task_after("b", on("a")) + "</stage>";
  BOOST_TEST(check(contents).warnings.empty());
  const signalbox::CheckReport report = check(contents, camunda);
  BOOST_TEST(report.problems.empty());
  BOOST_TEST(only(report.warnings).find("never occurs") != std::string::npos);
}
