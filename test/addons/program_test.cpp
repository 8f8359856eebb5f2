// The scenario player, and the signalbox program around it.

#include <signalbox/scenario.hpp>
#include <signalbox/temporary_folder.hpp>
#include <signalbox/value.hpp>

#include <sys/wait.h>
#include <boost/test/unit_test.hpp>

#include <array>
#include <cstdio>
#include <fstream>

namespace signalbox {
namespace {

namespace fs = std::filesystem;

/// A folder with the samples' models in it.
struct Desk {
  Desk() { fs::copy(SIGNALBOX_MODELS, folder.path()); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder.path() / name).parent_path());
    std::ofstream{folder.path() / name} << text;
  }

  [[nodiscard]] std::string play_text(const std::string& text,
                                      const scenario::PlayOptions& options = {}) const {
    write("it.scenario.json", text);
    return scenario::play(folder.path() / "it.scenario.json", options).failure.value_or("passes");
  }

  /// Plays these steps after two that leave order "a" at its job `charge`.
  [[nodiscard]] std::string play(const std::string& steps,
                                 const scenario::PlayOptions& options = {}) const {
    return play_text(R"({"steps": [{"deploy": {"files": ["order.bpmn"], "as": "v1"}},
      {"start": {"process": "order", "variables": {"orderId": 17}, "as": "a"}},)" +
                         steps + "]}",
                     options);
  }

  struct Run {
    int status = 0;
    std::string output;
  };

  [[nodiscard]] Run run(const std::string& arguments) const {
    const std::string command =
        "cd '" + folder.path().string() + "' && '" SIGNALBOX_PROGRAM "' " + arguments + " 2>&1";
    FILE* pipe = ::popen(command.c_str(), "r");
    BOOST_REQUIRE(pipe != nullptr);
    Run run;
    for (int byte = std::fgetc(pipe); byte != EOF; byte = std::fgetc(pipe)) {
      run.output += static_cast<char>(byte);
    }
    const int status = ::pclose(pipe);
    run.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return run;
  }

  TemporaryFolder folder{fs::temp_directory_path()};
};

struct Case {
  const char* given;
  const char* outcome;  ///< How it begins.
};

void check_begins(const std::string& found, const std::string& expected) {
  BOOST_TEST(found.starts_with(expected), "expected " << expected << "..., found " << found);
}

constexpr auto wrong_steps = std::to_array<Case>({
    {R"({"expect": {"waiting": ["job:charge"]}})",
     "step 3: expected waiting [job:charge], found [job:charge, message:cancellation]"},
    {R"({"expect": {"waiting": ["job:charge", "job:charge", "message:cancellation"]}})",
     "step 3: expected waiting [job:charge, job:charge, message:cancellation], found"},
    {R"({"expect": {"running": 2}})", "step 3: expected 2 running, found 1"},
    {R"({"expect": {"instance": "a", "state": "completed"}})",
     R"(step 3: expected "a" to be completed, found running)"},
    {R"({"expect": {"instance": "a", "variables": {"orderId": "17"}}})",
     R"(step 3: expected variable orderId = "17", found 17)"},
    {R"({"expect": {"instance": "a", "variables": {"paid": null}}})",
     "step 3: expected variable paid = null, found no such variable"},
    {R"({"expect": {"instance": "a", "absent": ["orderId"]}})",
     "step 3: expected no variable orderId, found 17"},
    {R"({"expect": {"incidents": {"charge": "declined"}}})",
     R"(step 3: expected an incident at 'charge' that says "declined", found none)"},
    {R"({"expect": {"planItems": ["active:review"]}})",
     "step 3: expected plan items [active:review], found []"},
    {R"({"expect": {"tasks": {"ship": {"assignee": "dispatch"}}}})",
     R"(step 3: expected a task 'ship' with {"assignee":"dispatch"}, found none)"},
    {R"({"fail": {"element": "charge", "message": "declined"}}, {"expect": {"running": 0}})",
     "step 4: expected 0 running, found 1 (incident at 'charge': declined)"},
    {R"({"fail": {"element": "charge", "message": "declined", "variables": {"why": "funds"}}},
        {"expect": {"instance": "a", "absent": ["why"]}})",
     R"(step 4: expected no variable why, found "funds")"},
    {R"({"event": {"key": "paid", "body": "{}"}})", R"(step 3: expected nothing beside "key")"},
    {R"({"event": {"channel": "bank", "payload": {}}})",
     R"(step 3: expected nothing beside "channel")"},
    {R"({"complete": {"element": "ship"}})",
     "step 3: expected complete to succeed, found not_found: expected task:ship or job:ship, "
     "found waiting [job:charge, message:cancellation]"},
    {R"({"cancel": {"instance": "a"}, "fails": "not_found"})",
     "step 3: expected cancel to fail with not_found, found that it succeeded"},
    {R"({"message": {"name": "nothing"}, "fails": "ambiguous"})",
     "step 3: expected message to fail with ambiguous, found no_match: "},
    {R"({"message": {"name": "nothing"}, "fails": "no_match", "saying": "other words"})",
     R"(step 3: expected a refusal that says "other words", found no_match: )"},
    {R"({"signal": {"name": "nothing", "as": "b"}})",
     R"(step 3: expected an instance to start, to name it "b", found none)"},
    {R"({"cancel": {"instance": "b"}, "fails": "not_found"})",
     R"(step 3: expected a name that an earlier step gave with "as" for "instance" in cancel)"},
    {R"({"finish": {}})", "step 3: expected an action (deploy, "},
    {R"({"cancel": {"instanse": "a"}})",
     R"(step 3: expected a key of cancel (instance), found "instanse")"},
    {R"({"cancel": {"instance": "a"}, "reopen": {}})",
     "step 3: expected one action, found cancel, reopen"},
    {R"({"start": {"process": "order", "case": "order"}})",
     "step 3: expected one of process, case, definition in start, found several"},
    {R"({"start": {"process": "order", "variables": [1]}})",
     R"(step 3: expected an object for "variables" in start, found [1])"},
    {R"({"expect": {"running": -1}})", R"(step 3: expected a count for "running" in expect)"},
    {R"({"expect": {"variables": {}}})", R"(step 3: expected "instance" in expect, found none)"},
    {R"({"expect": {"instance": "a"}})", "step 3: expected something to check"},
    {R"({"advance": "soon"})", "step 3: expected advance to succeed, found invalid_argument"},
    {R"({"deploy": ["gone.bpmn"]})", "step 3: expected deploy to succeed, found not_found"},
    {"17", "step 3: expected an object with one action, found 17"},
});

constexpr auto wrong_files = std::to_array<Case>({
    {"{", "invalid_argument: "},
    {"[]", "expected an object for the scenario, found []"},
    {"{}", R"(expected "steps" in the scenario, found none)"},
    {R"({"steps": []})", "expected a list of steps"},
    {R"({"step": []})", "expected a key of the scenario (about, source, clock, steps)"},
    {R"({"clock": "noon", "steps": [{"reopen": {}}]})", "invalid_argument: "},
});

constexpr auto passing = R"({"steps": [{"expect": {"running": 0}}]})";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(program, Desk)

BOOST_AUTO_TEST_CASE(a_wrong_step_fails_and_says_why) {
  for (const auto& [steps, outcome] : wrong_steps) check_begins(play(steps), outcome);
}

BOOST_AUTO_TEST_CASE(a_file_that_is_no_scenario_fails_and_says_why) {
  for (const auto& [text, outcome] : wrong_files) check_begins(play_text(text), outcome);
}

BOOST_AUTO_TEST_CASE(a_file_with_a_byte_order_mark_and_crlf_plays) {
  BOOST_TEST(play_text("\xEF\xBB\xBF" + std::string{passing} + "\r\n") == "passes");
}

BOOST_AUTO_TEST_CASE(the_oldest_wait_is_taken_and_not_that_of_the_oldest_instance) {
  const std::string steps = R"(
    {"start": {"process": "order", "variables": {"orderId": 18}, "as": "b"}},
    {"complete": {"element": "charge", "instance": "b"}},
    {"reopen": {}},
    {"complete": {"element": "charge"}},
    {"trigger": {"element": "packed"}},
    {"claim": {"element": "ship", "user": "dispatch"}},
    {"expect": {"instance": "b", "tasks": {"ship": {"assignee": "dispatch"}}}},
    {"expect": {"instance": "a", "waiting": ["signal:packed", "message:cancellation"],
                "variables": {"orderId": 17.0}}})";
  BOOST_TEST(play(steps) == "passes");
  BOOST_TEST(play(steps, {.reopen = true}) == "passes");
  BOOST_TEST(play(steps, {.seed = 7}) == "passes");
}

BOOST_AUTO_TEST_CASE(repairs_can_be_played) {
  BOOST_TEST(play(R"(
    {"moveToken": {"instance": "a", "from": "prepare", "to": "ship"}},
    {"start": {"process": "order", "startBefore": "ship"}},
    {"expect": {"definition": "v1", "waiting": ["task:ship", "task:ship"]}},
    {"deploy": {"files": ["loan-2030.2.bpmn"], "as": "new"}},
    {"migrate": {"instance": "a", "to": "new"}, "fails": "invalid_state", "saying": "ship"},
    {"migrate": {"instance": "a", "to": "new", "map": {"ship": "decide"}}},
    {"expect": {"definition": "new", "waiting": ["task:decide"]}},
    {"suspend": {"definition": "v1"}},
    {"start": {"process": "order"}, "fails": "invalid_state"})") == "passes");
}

BOOST_AUTO_TEST_CASE(play_prints_a_folder_in_order_and_exits_with_1_for_a_failure) {
  write("suite/c.SCENARIO.JSON", passing);
  write("suite/b/deep.scenario.json", R"({"steps": [{"expect": {"running": 1}}]})");
  write("suite/a.scenario.json", passing);
  write("suite/other.json", "{");
  const Run all = run("play -j 3 suite");
  BOOST_TEST(all.output ==
             "PASS suite/a.scenario.json\n"
             "FAIL suite/b/deep.scenario.json: step 1: expected 1 running, found 0\n"
             "PASS suite/c.SCENARIO.JSON\n"
             "2 passed, 1 failed\n");
  BOOST_TEST(all.status == 1);
  BOOST_TEST(run("play --reopen suite/a.scenario.json suite/c.SCENARIO.JSON").status == 0);
}

BOOST_AUTO_TEST_CASE(a_wrong_call_exits_with_2) {
  for (const auto* call :
       {"", "dance", "play", "play gone", "play .", "play --fast .", "check", "check gone.bpmn"}) {
    BOOST_TEST(run(call).status == 2, "signalbox " << call);
  }
  BOOST_TEST(run("--help").status == 0);
  BOOST_TEST(run("dance").output.ends_with("found 'dance'\n"));
  BOOST_TEST(run("").output == run("--help").output);
  check_begins(run("--version").output, "signalbox 0.");
}

BOOST_AUTO_TEST_CASE(check_accepts_a_sound_model_and_warns_of_its_handler) {
  const Run checked = run("check --json order.bpmn");
  BOOST_TEST(checked.status == 0);
  const Value report = parse_json(checked.output);
  BOOST_TEST(to_json(report.at("problems")) == "[]");
  BOOST_TEST(to_text(report.at_pointer("/definitions/0/key")) == "order");
  BOOST_TEST(to_json(report.at("warnings")).find("charge-card") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(check_places_a_problem_and_still_lists_the_definitions) {
  write("bad.bpmn", R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
    <process id="bad"><startEvent id="start"/>
      <sequenceFlow id="astray" sourceRef="start" targetRef="nowhere"/>
    </process></definitions>)");
  const Run checked = run("check --json bad.bpmn");
  BOOST_TEST(checked.status == 1);
  const Value report = parse_json(checked.output);
  BOOST_TEST(to_text(report.at_pointer("/definitions/0/key")) == "bad");
  BOOST_TEST(to_text(report.at_pointer("/problems/0/file")) == "bad.bpmn");
  BOOST_TEST(to_text(report.at_pointer("/problems/0/line")) == "3");
  BOOST_TEST(to_text(report.at_pointer("/problems/0/element")) == "astray");

  const Run plain = run("check bad.bpmn");
  BOOST_TEST(plain.status == 1);
  BOOST_TEST(plain.output.find("bad.bpmn:3: " + to_text(report.at_pointer(
                                                    "/problems/0/message"))) != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox
