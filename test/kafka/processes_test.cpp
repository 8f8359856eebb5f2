// `signalbox serve` as processes that are killed, frozen, and spread over partitions.

#include "broker.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <list>

namespace signalbox::kafka::test {
namespace {

constexpr std::string_view token = "a-token-for-these-tests-and-no-other";

class Serve {
 public:
  Serve(const fs::path& store, std::string_view arguments) : output_{store.string() + ".log"} {
    std::ofstream{output_}.flush();
    const std::string command = fmt::format(
        "SIGNALBOX_TOKEN={} exec '{}' serve --port 0 --store '{}' --kafka {} {} >>'{}' 2>&1", token,
        SIGNALBOX_PROGRAM, store.string(), address(), arguments, output_.string());
    process_ = ::fork();
    if (process_ != 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    ::_exit(127);
  }
  Serve(const Serve&) = delete;
  Serve& operator=(const Serve&) = delete;
  ~Serve() {
    if (process_ > 0) end(SIGKILL);
  }

  void signal(int number) const { ::kill(process_, number); }

  /// Returns its exit status.
  int end(int signal_number) {
    signal(signal_number);
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] std::string output() const { return load_resource(output_).bytes; }

  std::string url() const {  // NOLINT(modernize-use-nodiscard): it also waits.
    BOOST_REQUIRE_MESSAGE(eventually([&] { return contains(output(), "Serving "); }), output());
    const std::string text = output();
    const auto start = text.find("Serving ") + 8;
    return text.substr(start, text.find('\n', start) - start);
  }

  /// A POST, if it has a body.
  Value ask(std::string_view path, const Variables& body = {}) const {
    const std::string answer = output_.string() + ".answer";
    const std::string command = fmt::format(
        "curl -sS --noproxy '*' -o '{}' -H 'Authorization: Bearer {}' {} '{}{}'", answer, token,
        body.empty() ? "" : "-H 'Content-Type: application/json' -d '" + to_json(body) + "'", url(),
        path);
    BOOST_REQUIRE(std::system(command.c_str()) == 0);
    const std::string text = load_resource(answer).bytes;
    return text.empty() ? Value{} : parse_json(text);
  }

 private:
  fs::path output_;
  pid_t process_ = 0;
};

struct Processes : Topics {
  /// Writes the files out, and names them as arguments.
  [[nodiscard]] std::string arguments_for(const Deploy& deploy) const {
    const fs::path values = folder.path() / "values";
    std::ofstream{values} << "\xEF\xBB\xBF# Topics\r\nin = " << in << "\r\nout: \\\r\n  " << out;
    std::string arguments = fmt::format(" --placeholders '{}'", values.string());
    for (const Resource& file : deploy.resources) {
      const fs::path path = folder.path() / fs::path{file.name}.filename();
      std::ofstream{path} << file.bytes;
      arguments += fmt::format(" '{}'", path.string());
    }
    return arguments;
  }

  [[nodiscard]] std::string share(std::string_view partitions, int count) const {
    return fmt::format("--application {} --partitions {} --partition-count {}", name, partitions,
                       count);
  }

  /// Each round feeds the program, and kills it soon after its first new event has come out.
  void survive_kills(const std::string& options, const std::vector<fs::path>& stores, int events,
                     int kills, const std::set<int>& restarts) {
    create(in, 4);
    create(out);
    const std::string arguments = options + arguments_for(echo());
    Consumer watcher{direct, name};
    std::minstd_rand chance{1};
    int in_the_middle = 0;
    for (int round = 0; round < kills; ++round) {
      std::vector<Record> records;
      for (int number = events / kills * round; number < events / kills * (round + 1); ++number) {
        records.push_back(note(number, fmt::format("k{}", number % 500)));
      }
      const std::int64_t before = end_of_output(watcher);
      send(records);
      Serve program{folder.path() / "store", arguments};
      const auto progress = [&] { return end_of_output(watcher) > before; };
      BOOST_REQUIRE_MESSAGE(eventually(progress), program.output());
      if (restarts.contains(round)) restart_broker(round == *restarts.begin());
      rest({}, chance() % 20 * 1ms);
      program.end(SIGKILL);
      if (std::cmp_less(instances_in(stores), events / kills * (round + 1))) ++in_the_middle;
    }
    Serve program{folder.path() / "store", arguments};
    const std::size_t records = check_arrivals(events);
    program.url();
    BOOST_TEST(program.end(SIGTERM) == 0);
    BOOST_TEST(std::cmp_equal(instances_in(stores), events));
    BOOST_TEST(in_the_middle > 0);
    BOOST_TEST_MESSAGE(fmt::format(
        "{} events, {} kills ({} with records still to take), {} broker "
        "restarts, {} repeats with the same id",
        events, kills, in_the_middle, restarts.size(), records - static_cast<std::size_t>(events)));
  }

  /// A broker that has just restarted answers before it leads its partitions.
  std::int64_t end_of_output(Consumer& watcher) const {
    std::int64_t end = 0;
    BOOST_REQUIRE(eventually([&] {
      try {
        end = watcher.extent({out, 0}).high;
        return true;
      } catch (const Trouble&) {
        return false;
      }
    }));
    return end;
  }

  void restart_broker(bool by_force) {
    if (by_force) signal_broker(SIGKILL);
    run_broker_script("stop");
    run_broker_script("start");
    producer.disconnect();
    Consumer{direct, name}.connect({});
  }

  [[nodiscard]] std::size_t instances_in(const std::vector<fs::path>& stores) const {
    std::size_t count = 0;
    for (const fs::path& store : stores) {
      count += instances_of(Engine{{.store = folder.path() / store, .read_only = true}}, "echo");
    }
    return count;
  }

  /// An event that took effect twice would come out under two ids. Returns how many records came.
  [[nodiscard]] std::size_t check_arrivals(int events) const {
    std::vector<std::string> ids(static_cast<std::size_t>(events));
    std::map<std::string, std::int64_t> last_by_key;
    int arrived = 0;
    std::size_t records = 0;
    read_until(out, [&](const Record& record) {
      ++records;
      const std::int64_t number = number_in(record);
      std::string& id = ids.at(static_cast<std::size_t>(number));
      if (id.empty()) {
        id = header_of(record, "signalbox-id");
        if (std::exchange(last_by_key[*record.key], number) > number) BOOST_FAIL("out of order");
        ++arrived;
      }
      if (id != header_of(record, "signalbox-id")) BOOST_FAIL(*record.body + " took effect twice");
      return arrived == events;
    });
    return records;
  }
};

/// Orders are paid, cancelled and packed, and throwers signal catchers. Each call goes to the next
/// server. Returns where every instance stands once `waits` remain.
std::multiset<std::string> play_samples(const std::list<Serve>& servers, std::size_t waits) {
  std::size_t turn = 0;
  const auto ask = [&](std::string_view path, const Variables& body = {}) {
    const auto server = std::next(servers.begin(), static_cast<int>(turn++ % servers.size()));
    Value answer = server->ask(path, body);
    BOOST_REQUIRE_MESSAGE(!answer.is_object() || !answer.as_object().contains("message"),
                          to_json(answer));
    return answer;
  };
  const auto start = [&](const char* process, char prefix, int order) {
    ask("/api/instances", {{"definitionKey", process},
                           {"businessKey", fmt::format("{}-{}", prefix, order)},
                           {"variables", Variables{{"orderId", order}}}});
  };
  for (int order = 1; order <= 12; ++order) start("order", 'A', order);
  for (int order = 7; order <= 16; ++order) start("catcher", 'C', order);
  const Variables topic{{"topicName", "charge-card"}, {"lockDuration", 60'000}};
  const Variables wish{
      {"workerId", "w"}, {"maxTasks", 5}, {"topics", boost::json::array(1, topic)}};
  for (bool more = true; more;) {
    const Value jobs = ask("/engine-rest/external-task/fetchAndLock", wish);
    more = !jobs.as_array().empty();
    for (const Value& job : jobs.as_array()) {
      ask(fmt::format("/engine-rest/external-task/{}/complete", to_text(job.at("id"))),
          {{"workerId", "w"}});
    }
  }
  for (const char* key : {"A-1", "A-2", "A-3", "A-9"}) {
    ask("/api/messages", {{"name", "orderCancelled"}, {"businessKey", key}});
  }
  ask("/api/signals", {{"name", "Signal_dynamic_5"}});
  for (int order = 8; order <= 14; ++order) start("thrower", 'T', order);

  BOOST_TEST(eventually([&] { return ask("/api/waits").as_array().size() == waits; }));
  std::multiset<std::string> outcome;
  const auto note_all = [&](std::string_view path, std::string_view field) {
    const Value list = ask(path);
    for (const Value& one : list.as_array()) {
      outcome.insert(to_text(one.at("businessKey")) + ' ' + to_text(one.at(field)));
    }
  };
  note_all("/api/instances?among=all", "state");
  note_all("/api/waits", "element");
  return outcome;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(processes, Processes, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(each_event_takes_effect_once_across_kills_and_broker_restarts) {
  survive_kills("", {"store"}, 200'000, 20, {6, 13});
}

BOOST_AUTO_TEST_CASE(so_it_does_through_the_letters_of_three_partitions) {
  survive_kills(share("0-2", 3), {"store/partition-0", "store/partition-1", "store/partition-2"},
                40'000, 10, {5});
}

BOOST_AUTO_TEST_CASE(three_processes_on_six_partitions_end_as_one_engine_does) {
  const std::string models =
      arguments_for({{model("samples/models/order.bpmn"), model("bench/models/catcher.bpmn"),
                      model("bench/models/thrower.bpmn")}});
  std::list<Serve> one;
  one.emplace_back(folder.path() / "one", models);
  std::list<Serve> three;
  for (const char* partitions : {"0-1", "2-3", "4-5"}) {
    three.emplace_back(folder.path() / partitions, share(partitions, 6) + models);
  }
  for (const Serve& server : three) {
    BOOST_REQUIRE(eventually([&] { return server.ask("/api/instances").is_array(); }));
  }
  // 5 orders to ship, 3 that can still be packed or cancelled, and 3 catchers.
  constexpr std::size_t waits = 5 + (3 * 2) + 3;
  const auto expected = play_samples(one, waits);
  BOOST_TEST((expected.contains("A-10 ship") && expected.contains("C-14 completed")));
  BOOST_TEST(play_samples(three, waits) == expected, boost::test_tools::per_element());
  for (Serve& server : three) BOOST_TEST(server.end(SIGTERM) == 0);
}

BOOST_AUTO_TEST_CASE(an_owner_that_froze_and_was_replaced_stops_when_it_wakes) {
  Serve frozen{folder.path() / "old", share("0", 1)};
  frozen.url();
  frozen.signal(SIGSTOP);
  fs::copy(folder.path() / "old", folder.path() / "new", fs::copy_options::recursive);
  Serve unbidden{folder.path() / "new", share("0", 1)};
  BOOST_TEST(unbidden.end(0) > 0);
  BOOST_TEST(contains(unbidden.output(), "use --take-over"), unbidden.output());
  Serve successor{folder.path() / "new", share("0", 1) + " --take-over"};
  successor.url();
  frozen.signal(SIGCONT);
  BOOST_REQUIRE(eventually([&] { return contains(frozen.output(), "has taken it over"); }));
  BOOST_TEST(frozen.end(0) > 0);
  BOOST_TEST(successor.ask("/api/instances").is_array());
  BOOST_TEST(successor.end(SIGTERM) == 0);

  Serve again{folder.path() / "old", share("0", 1)};
  BOOST_TEST(again.end(0) > 0);
  BOOST_TEST(contains(again.output(), "found a stale one"), again.output());
}

BOOST_AUTO_TEST_CASE(a_refused_properties_file_shows_no_password) {
  const fs::path file = folder.path() / "client.properties";
  std::ofstream{file} << "sasl.password hunter2==\nsecurity.protocol = smoke\n";
  const Serve program{folder.path() / "store", "--kafka-properties " + file.string()};
  BOOST_TEST(
      eventually([&] { return contains(program.output(), "property 'security.protocol'"); }));
  BOOST_TEST(!contains(program.output(), "hunter2"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace signalbox::kafka::test
