// `signalbox backup`, `verify`, `compact` and `inspect`.

#include "../disk/models.hpp"
#include "answers.hpp"
#include "fixture.hpp"

#include <signalbox/engine.hpp>

#include <sys/wait.h>
#include <boost/test/unit_test.hpp>

#include <array>
#include <cstdio>
#include <set>
#include <thread>

namespace signalbox::test {
namespace {

struct Terminal : Fixture {
  /// Returns what it prints, and keeps its exit status.
  std::string run(const std::string& arguments) {
    const std::string command =
        "cd '" + scratch.path().string() + "' && '" SIGNALBOX_PROGRAM "' " + arguments + " 2>&1";
    FILE* pipe = ::popen(command.c_str(), "r");
    std::string output;
    std::array<char, 4096> buffer{};
    while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), pipe)) {
      output.append(buffer.data(), size);
    }
    status = WEXITSTATUS(::pclose(pipe));
    return output;
  }

  bool prints(const std::string& arguments, std::string_view words, int expected_status = 0) {
    const std::string output = run(arguments);
    BOOST_TEST_INFO(arguments << " ended with " << status << ":\n" << output);
    return output.find(words) != std::string::npos && status == expected_status;
  }

  boost::json::array list(const std::string& what, const std::string& options = {}) {
    return parse_json(run("inspect " + what + " orders.store --json " + options)).as_array();
  }

  int status = 0;
};

BOOST_FIXTURE_TEST_SUITE(program, Terminal)

BOOST_AUTO_TEST_CASE(a_store_that_another_process_writes_is_verified_and_backed_up) {
  Options options = fixture_options(store);
  options.scheduler_seed.reset();
  Engine engine{options};
  const std::jthread service{[&engine](const std::stop_token& stop) {
    for (int order = 0; !stop.stop_requested(); ++order) {
      engine.execute(start_of("fan", "order " + std::to_string(order)));
    }
  }};
  engine.execute(start_of("receiver", "acknowledged"));

  BOOST_TEST(prints("verify orders.store", "The store is sound."));
  BOOST_TEST(prints("backup orders.store copy", ""));
  BOOST_TEST(prints("verify copy --json", R"({"sound":true,"problems":[])"));
  BOOST_TEST(prints("inspect waits copy --business-key acknowledged", "receive"));
  BOOST_TEST(prints("backup orders.store copy", "found a store", 2));
  BOOST_TEST(prints("compact orders.store", "in use", 2));
  BOOST_TEST(prints("compact copy", "MB now"));
  BOOST_TEST(prints("verify .", "The store is not sound.", 1));
}

BOOST_AUTO_TEST_CASE(inspect_lists_and_filters) {
  const std::vector<std::array<std::string, 4>> cases{
      {"definitions", "--key dossier --latest", "version", "2"},
      {"instances", "--key claim", "kind", "case"},
      {"instances", "--suspended", "businessKey", "dossier"},
      {"instances", "--among ended --newest-first --limit 1 --key plain", "state", "completed"},
      {"instances", "--after 2 --first 1 --limit 1", "id", "4"},
      {"waits", "--kind message --name paid", "correlationKey", "keyed"},
      {"waits", "--instance 6 --element late", "due", "2030-01-01T01:30:00Z"},
      {"subscriptions", "--key subscriber --limit 1", "event", "change"},
      {"incidents", "", "businessKey", "broken"}};
  for (const auto& [what, options, field, value] : cases) {
    const auto rows = list(what, options);
    BOOST_TEST_REQUIRE(rows.size() == 1U, what << ' ' << options << " lists " << rows.size());
    BOOST_TEST(to_text(rows[0].at(field)) == value);
  }
  BOOST_TEST(list("waits", "--business-key nobody").empty());
  BOOST_TEST(run("inspect subscriptions orders.store --count") == "2\n");
  BOOST_TEST(run("inspect instances orders.store --key keyed") ==
             "id  key    version  state    started               ended  businessKey\n"
             "2   keyed  1        running  2030-01-01T00:00:00Z  -      keyed\n");
  BOOST_TEST(prints("inspect waits orders.store --kind tusk", "task", 2));
  BOOST_TEST(prints("inspect waits orders.store --limit -1", "--limit", 2));
}

BOOST_AUTO_TEST_CASE(pages_neither_skip_nor_repeat_the_waits_of_an_instance) {
  Engine engine{fixture_options(store)};
  for (int order = 0; order < 6000; ++order) {
    engine.execute(StartInstance{DefinitionKind::case_model, "claim"});
  }
  const std::size_t waits = engine.create_wait_query().count();
  const auto rows = list("waits", "--first 1");
  std::set<std::string> ids;
  for (const Value& row : rows) ids.insert(to_text(row.at("id")));
  BOOST_TEST(waits > 20'000U);
  BOOST_TEST(rows.size() == waits - 1);
  BOOST_TEST(ids.size() == rows.size());
}

BOOST_AUTO_TEST_CASE(control_characters_stay_text) {
  const std::string key = "Zo\u00eb\x1b[2J\n\x7f\u009b";
  Engine{fixture_options(store)}.execute(start_of("remote", key));
  const std::string last = "inspect instances orders.store --key remote --newest-first --limit 1";

  BOOST_TEST(prints(last, "\"Zo\u00eb\\x1b[2J\\n\\x7f\\x9b\"\n"));
  BOOST_TEST(prints(last + " --json", "\"Zo\u00eb\\u001b[2J\\n\\u007f\\u009b\""));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace signalbox::test
