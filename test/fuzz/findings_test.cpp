#include "persistence/archive.hpp"
#include "persistence/state_edits.hpp"
#include "sources.hpp"
#include "targets.hpp"

#include <boost/test/unit_test.hpp>

#include <map>

namespace signalbox::fuzz {
namespace {

const std::map<std::string, const Target*> targets{{"juel", &juel},     {"feel", &feel},
                                                   {"times", &times},   {"cron", &cron},
                                                   {"models", &models}, {"snapshots", &snapshots}};

BOOST_AUTO_TEST_CASE(each_fuzz_target_takes_its_seeds) {
  for (const auto& [name, target] : targets) {
    const std::vector<std::string> seeds = target->seeds();
    BOOST_TEST(seeds.size() >= 100U, name << " has only " << seeds.size() << " seeds");
    for (const std::string& seed : seeds) {
      BOOST_TEST_CONTEXT(name << ": " << seed) {
        BOOST_CHECK_NO_THROW(target->feed(seed));
      }
    }
  }
}

// Each file is named for its target, and then for the fault that it brought out.
BOOST_AUTO_TEST_CASE(what_a_fuzzer_once_found_stays_mended) {
  for (const auto& file :
       std::filesystem::directory_iterator{PROJECT_FOLDER "/test/fuzz/findings"}) {
    const std::string name = file.path().filename();
    BOOST_TEST_CONTEXT(name) {
      BOOST_CHECK_NO_THROW(targets.at(name.substr(0, name.find('-')))->feed(source(file)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_snapshot_that_no_instance_could_have_is_refused) {
  using persistence::encode;
  const auto header = [](std::uint64_t last_number, int state = 0) {
    return std::string{encode(
        model::Header{.state = static_cast<InstanceState>(state), .last_number = last_number})};
  };
  // These begin with the number of their kind of edit.
  const auto put_scope = [](unsigned scope, unsigned parent) {
    return std::string{encode(1U, scope, parent, 0U, 0U)};
  };
  const auto close_scope = [](unsigned scope) { return std::string{encode(2U, scope)}; };
  const auto put_wait = [](unsigned wait, int kind) {
    return std::string{encode(4U, wait, 1U, model::Wait{.kind = static_cast<WaitKind>(kind)})};
  };
  const std::string ring = put_scope(2, 3) + put_scope(3, 2);

  for (const auto& [row, outcome] : std::vector<std::pair<std::string, std::string>>{
           {header(9) + ring + put_scope(2, 1) + put_wait(9, 12), "loaded"},
           {header(9) + ring, "scopes that form a tree"},
           {header(9) + ring + close_scope(2), "scopes that form a tree"},
           {header(9) + put_scope(2, 2), "scopes that form a tree"},
           {header(9) + put_scope(10, 1), "a number that the instance has given out"},
           {header(9) + put_scope(2, 0), "a number that the instance has given out"},
           {header(9) + put_wait(10, 0), "a number that the instance has given out"},
           {header(0), "a rising count"},
           {header(UINT64_MAX), "a rising count"},
           {header(9, 4), "a known kind or state"},
           {header(9) + put_wait(2, 13), "a known kind or state"}}) {
    std::string found = "loaded";
    try {
      model::State state;
      apply_edits(row, persistence::Detail::whole, state);
    } catch (const Error& error) {
      found = error.what();
    }
    BOOST_TEST(found.find(outcome) != std::string::npos, outcome << ", but " << found);
  }
}

}  // namespace
}  // namespace signalbox::fuzz
