#include "story.hpp"

#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace signalbox::test {
namespace {

/// While it lives, no file of this process can grow past that size.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

/// Spoils the rows that hold that text, also under an engine that has the store open.
void damage(const std::filesystem::path& store, std::string_view text) {
  std::fstream file{store / "data.mdb", std::ios::in | std::ios::out | std::ios::binary};
  const std::string bytes = (std::ostringstream{} << file.rdbuf()).str();
  for (auto at = bytes.find(text); at != std::string::npos; at = bytes.find(text, at + 1)) {
    file.seekp(static_cast<std::streamoff>(at)).put('?');
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(faults, Story)

BOOST_AUTO_TEST_CASE(after_a_failed_write_all_is_refused_and_the_store_reopens_whole) {
  deploy({"order", {on_message("paid")}});
  std::set<InstanceId> acknowledged;
  std::string outcome = "accepted";
  {
    const FullDisk disk{2U << 20U};
    for (int order = 0; order < 100 && outcome == "accepted"; ++order) {
      outcome = outcome_of(
          [&] { acknowledged.insert(start("order", {}, {{"scan", std::string(100'000, 'x')}})); });
    }
  }
  BOOST_TEST(says(outcome, "storage: a write failed"));
  BOOST_TEST(!acknowledged.empty());
  BOOST_TEST(refused(ErrorCode::storage, [&] { start("order"); }));
  BOOST_TEST(refused(ErrorCode::storage, [&] { running(); }));

  reopen();

  std::set<InstanceId> found;
  for (const Instance& instance : engine->create_instance_query().list()) found.insert(instance.id);
  BOOST_TEST(found == acknowledged);
  BOOST_TEST(message("paid").correlate_all().delivered.size() == acknowledged.size());
}

BOOST_AUTO_TEST_CASE(a_damaged_instance_is_logged_and_holds_up_no_other_job) {
  std::string errors;
  options.log = [&errors](LogLevel level, std::string_view line) {
    if (level == LogLevel::error) (errors += line) += '\n';
  };
  reopen();
  deploy({.key = "order",
          .steps = {job("pack")},
          .beside = {as_boundary(timer("late", "PT1H"), "pack")}});
  const InstanceId damaged = start("order", "to be damaged");
  const InstanceId sound = start("order");
  engine->wait_idle();
  damage(options.store, "to be damaged");

  engine->handle("pack", [](Job job) { job.complete(); }, {.max_in_flight = 1});
  engine->wait_idle();
  BOOST_TEST(where(sound) == "completed");
  engine->advance(1h);
  engine->close();

  BOOST_TEST(says(errors, "job " + to_string(damaged) + ":"));
  BOOST_TEST(says(errors, "timer " + to_string(damaged) + ":"));
  BOOST_TEST(says(errors, "checksum"));
}

BOOST_AUTO_TEST_CASE(a_loop_through_an_instant_timer_and_a_call_stops_at_an_incident) {
  options = {.throwaway = true, .manual_clock = new_year, .scheduler_seed = 1};
  options.history = History::none;
  reopen();
  deploy({"callee"});
  deploy({.key = "spin", .steps = {timer("now", "PT0S"), call("callee")}, .loops_to = "now"});
  const InstanceId id = start("spin");

  engine->wait_idle();

  BOOST_TEST(says(incident(id), "endless"));
}

// It is closed as the program exits, after the thread's own variables are gone.
BOOST_AUTO_TEST_CASE(an_engine_can_be_static) {
  static Engine lasting{{.throwaway = true, .scheduler_seed = 1}};
  lasting.deploy_text("review.bpmn", bpmn({"review", {task("read")}}));

  BOOST_TEST(lasting.create_process_instance("review").start().definition_key == "review");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::test
