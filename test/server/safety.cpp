// Who may ask, how much, and for how long.

#include "client.hpp"

#include <boost/test/unit_test.hpp>

#include <condition_variable>
#include <filesystem>
#include <mutex>

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;

const std::string bearer = "Authorization: Bearer " + std::string{token} + "\r\n";
const std::string own_host = "Host: localhost\r\n";

std::string get(const std::string& target, const std::string& headers) {
  return "GET " + target + " HTTP/1.1\r\n" + headers + "\r\n";
}

std::string post_head(const std::string& headers) {
  return "POST /api/signals HTTP/1.1\r\n" + own_host + bearer + headers + "\r\n";
}

std::string poll_for(const std::string& worker, int milliseconds) {
  return request("POST", "/engine-rest/external-task/fetchAndLock",
                 R"({"workerId": ")" + worker + R"(", "maxTasks": 1, "asyncResponseTimeout": )" +
                     std::to_string(milliseconds) +
                     R"(, "topics": [{"topicName": "charge-card", "lockDuration": 600000}]})");
}

/// An engine whose long polls a test can wait for or hold back, and that can pretend to be
/// overloaded.
class Watched {
 public:
  Watched() { engine.deploy({SIGNALBOX_SOURCE "/test/server/models/shop.bpmn"}); }

  template <class Command>
  void execute_async(Command command, Callback<typename Command::Result> done) {
    if (overloaded) return done(Error{ErrorCode::overloaded, "too many commands"});
    ++commands;
    if constexpr (!std::same_as<Command, LockJobs>) {
      engine.execute_async(std::move(command), std::move(done));
    } else {
      holds_poll ? void(held_poll.emplace(std::move(done)))
                 : engine.execute_async(std::move(command), std::move(done));
      const std::lock_guard lock{mutex_};
      polled_ = true;
      changed_.notify_all();
    }
  }
  [[nodiscard]] Metrics metrics() const { return engine.metrics(); }

  void await_poll() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return polled_; });
  }

  void start_many(int count, const StartInstance& start) {
    for (int i = 0; i < count; ++i) engine.execute_async(start, [](const auto&) {});
    engine.wait_idle();
  }

  std::atomic<bool> overloaded = false;
  std::atomic<int> commands = 0;
  std::atomic<bool> holds_poll = false;
  std::optional<Callback<LockJobs::Result>> held_poll;

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool polled_ = false;

 public:
  Engine engine{{.throwaway = true}};
};

struct Served {
  explicit Served(const ServerOptions& options = test_options()) : server{watched, options} {}

  [[nodiscard]] Reply ask(const std::string& bytes) const { return Client{server}.ask(bytes); }

  Watched watched;
  Server server;
};

template <class Field>
ServerOptions options_with(Field ServerOptions::* field, std::type_identity_t<Field> value) {
  ServerOptions options = test_options();
  options.*field = std::move(value);
  return options;
}

std::string refusal_of(const ServerOptions& options) try {
  const Served served{options};
  return "";
} catch (const Error& error) {
  return error.what();
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_request_but_health_needs_the_token) {
  const Served served;
  BOOST_TEST(served.ask(get("/health", own_host)).status == 200);
  for (const char* target : {"/", "/index.html", "/metrics", "/openapi.json", "/api/instances",
                             "/engine-rest/task", "/nothing", "/health/../api/instances"}) {
    BOOST_TEST(served.ask(get(target, own_host)).status == 401, target);
  }
  const std::vector<std::pair<std::string, int>> logins{
      {"bearer a-token-for-the-tests", 200},
      {"Basic ZGVtbzphLXRva2VuLWZvci10aGUtdGVzdHM=", 200},  // demo:a-token-for-the-tests
      {"Basic YS10b2tlbi1mb3ItdGhlLXRlc3RzOg==", 401},      // As the name, with no password.
      {"Basic !", 401},
      {"Bearer a-token-for-the-test", 401},
      {"Bearer a-token-for-the-testx", 401},
      {"Bearer", 401},
      {"a-token-for-the-tests", 401}};
  for (const auto& [login, status] : logins) {
    const std::string headers =
        std::string{own_host}.append("Authorization: ").append(login).append("\r\n");
    BOOST_TEST(served.ask(get("/api/instances", headers)).status == status, login);
  }
}

BOOST_AUTO_TEST_CASE(programs_are_asked_for_a_password_and_browsers_are_not) {
  const Served served;
  const auto challenge = [&](const std::string& agent) {
    const std::string headers = own_host + "User-Agent: " + agent + "\r\n";
    return served.ask(get("/api/tasks", headers)).headers["WWW-Authenticate"];
  };
  BOOST_TEST(challenge("Apache-HttpClient/5.2").starts_with("Basic"));
  BOOST_TEST(challenge("Mozilla/5.0").starts_with("Bearer"));
}

BOOST_AUTO_TEST_CASE(the_cookie_opens_the_consoles_files_and_nothing_else) {
  const Served served;
  BOOST_TEST(has(served.ask(get("/", own_host)).body, "Sign in"));
  const std::string cookie = served.ask(request("POST", "/api/session")).headers["Set-Cookie"];
  BOOST_TEST((has(cookie, "HttpOnly") && has(cookie, "SameSite=Strict") && !has(cookie, token)));
  const std::string headers =
      own_host + "Cookie: a=b; " + cookie.substr(0, cookie.find(';')) + "\r\n";
  Reply page = served.ask(get("/", headers));
  BOOST_TEST(page.status == 200);
  BOOST_TEST(has(page.headers["Content-Security-Policy"], "default-src 'none'"));
  BOOST_TEST(served.ask(get("/api/instances", headers)).status == 401);
  BOOST_TEST(served.ask(get("/metrics", headers)).status == 401);
}

BOOST_AUTO_TEST_CASE(foreign_hosts_and_origins_are_refused) {
  const Served served{options_with(&ServerOptions::hosts, {"flows.example"})};
  const std::map<std::string, int> cases{
      {"Host: 127.0.0.1:9\r\n", 200},
      {"Host: [::1]:9\r\n", 200},
      {"Host: Flows.Example\r\n", 200},
      {"Host: localhost:9\r\nOrigin: http://localhost:9\r\n", 200},
      {"Host: localhost:9\r\nOrigin: https://flows.example\r\n", 200},
      {"", 403},
      {"Host: other.example\r\n", 403},
      {"Host: localhost.other.example\r\n", 403},
      {"Host: localhost:9@other.example\r\n", 403},
      {"Host: localhost\r\nHost: other.example\r\n", 403},
      {"Host: localhost:9\r\nOrigin: http://localhost:10\r\n", 403},
      {"Host: localhost:9\r\nOrigin: https://other.example\r\n", 403},
      {"Host: localhost:9\r\nOrigin: null\r\n", 403}};
  for (const auto& [headers, status] : cases) {
    BOOST_TEST(served.ask(get("/api/instances", headers + bearer)).status == status, headers);
  }
}

BOOST_AUTO_TEST_CASE(unsafe_or_wrong_options_are_refused_before_listening) {
  BOOST_TEST(has(refusal_of(options_with(&ServerOptions::address, "0.0.0.0")), "expected TLS"));
  BOOST_TEST(has(refusal_of(options_with(&ServerOptions::address, "here")), "an IP address"));
  BOOST_TEST(has(refusal_of(options_with(&ServerOptions::token, "a b")), "no spaces"));
  BOOST_TEST(has(refusal_of(options_with(&ServerOptions::certificate, "none.pem")), "none.pem"));
  BOOST_TEST(has(refusal_of({.port = 0, .token = "short", .behind_tls_proxy = true}), "16"));
  const Served first;
  BOOST_TEST(has(refusal_of(options_with(&ServerOptions::port, first.server.port())), "in use"));
}

BOOST_AUTO_TEST_CASE(what_is_not_http_or_is_too_large_is_refused_and_the_connection_closed) {
  const Served served{options_with(&ServerOptions::max_body_bytes, 100)};
  const std::string chunked = post_head("Transfer-Encoding: chunked\r\n");
  const std::map<std::string, int> cases{
      {"\x16\x03\x01 hello\r\n\r\n", 400},
      {get("/api/instances?businessKey=%zz", own_host + bearer), 400},
      {get("/api/instances?businessKey=%ff", own_host + bearer), 400},
      {post_head("Content-Length: 1\r\nContent-Length: 2\r\n"), 400},
      {post_head("Content-Length: 5\r\nTransfer-Encoding: chunked\r\n"), 400},
      {post_head("Content-Encoding: gzip\r\n"), 400},
      {post_head("Content-Length: 101\r\n"), 413},
      {chunked + "65\r\n", 413},
      {chunked + "1;" + std::string(40'000, 'x'), 431},
      {get("/health", own_host + "X: " + std::string(20'000, 'x') + "\r\n"), 431},
      {get("/health", own_host + "Content-Length: 5\r\n"), 401}};
  for (const auto& [bytes, status] : cases) {
    Client client{served.server};
    BOOST_TEST(client.ask(bytes).status == status, bytes.substr(0, 150));
    BOOST_TEST(client.receive().status == 0);
  }
}

BOOST_AUTO_TEST_CASE(requests_may_come_in_any_way_that_http_allows) {
  const Served served;
  Client client{served.server};
  client.send(post_head("Transfer-Encoding: chunked\r\n") +
              "8\r\n{\"name\":\r\n4\r\n\"a\"}\r\n0\r\n\r\n" + request("HEAD", "/api/tasks") +
              request("GET", "/api/tasks/"));
  BOOST_TEST(client.receive().status == 200);
  BOOST_TEST(client.receive(false).headers["Content-Length"] == "2");
  BOOST_TEST(client.receive().body == "[]");

  BOOST_TEST(client.ask(post_head("Expect: 100-continue\r\nContent-Length: 15\r\n")).status == 100);
  BOOST_TEST(client.ask("\xEF\xBB\xBF{\"name\":\"a\"}").status == 200);
  for (const char byte : request("GET", "/api/tasks")) client.send({&byte, 1});
  BOOST_TEST(client.receive().body == "[]");
}

BOOST_AUTO_TEST_CASE(slow_clients_are_sent_away) {
  const Served slow_head{options_with(&ServerOptions::header_timeout, 500ms)};
  const Served slow_body{options_with(&ServerOptions::body_timeout, 500ms)};
  const Served idle{options_with(&ServerOptions::idle_timeout, 1ms)};
  Client silent{slow_head.server};
  Client halting{slow_head.server};
  Client holding{slow_body.server};
  Client resting{idle.server};
  halting.send("GET /health HTTP/1.1\r\nHo");
  holding.send(post_head("Content-Length: 9\r\n") + "{");
  BOOST_TEST(resting.ask(get("/health", own_host)).status == 200);

  BOOST_TEST(silent.receive().status == 0);
  BOOST_TEST(halting.receive().status == 408);
  BOOST_TEST(holding.receive().status == 408);
  BOOST_TEST(resting.receive().status == 0);
}

BOOST_AUTO_TEST_CASE(overload_answers_503) {
  Served few{options_with(&ServerOptions::max_connections, 1)};
  const Client polling{few.server};
  polling.send(poll_for("first", 60'000));
  few.watched.await_poll();
  BOOST_TEST(few.ask(get("/health", own_host)).status == 503);

  Served small{options_with(&ServerOptions::max_total_body_bytes, 20)};
  const std::string signal = request("POST", "/api/signals", R"({"name": "a"})");
  BOOST_TEST(small.ask(request("POST", "/api/signals", std::string(21, ' '))).status == 503);
  BOOST_TEST(small.ask(signal).status == 200);
  BOOST_TEST(small.ask(signal).status == 200);

  small.watched.overloaded = true;
  Reply refused = small.ask(signal);
  BOOST_TEST(refused.status == 503);
  BOOST_TEST(refused.headers["Retry-After"] == "1");
}

BOOST_AUTO_TEST_CASE(a_long_poll_gets_a_job_that_comes_later_or_else_nothing) {
  Served served;
  Client worker{served.server};
  worker.send(poll_for("patient", 60'000));
  served.watched.await_poll();
  served.watched.engine.create_process_instance("charge").start();
  BOOST_TEST(worker.receive().json().at(0).at("workerId") == "patient");
  BOOST_TEST(worker.ask(poll_for("patient", 20)).body == "[]");
}

BOOST_AUTO_TEST_CASE(a_worker_that_has_gone_keeps_no_job) {
  Served served;
  {
    const Client gone{served.server};
    gone.send(poll_for("gone", 60'000));
    served.watched.await_poll();
  }
  served.watched.engine.create_process_instance("charge").start();
  BOOST_TEST(served.ask(poll_for("next", 60'000)).json().at(0).at("workerId") == "next");
}

BOOST_AUTO_TEST_CASE(stopping_answers_what_has_begun_and_closes_the_rest) {
  Served served;
  Client idle{served.server};
  Client worker{served.server};
  worker.send(poll_for("patient", 600'000));
  served.watched.await_poll();
  served.server.stop();
  BOOST_TEST(worker.receive().body == "[]");
  BOOST_TEST(idle.receive().status == 0);
}

BOOST_AUTO_TEST_CASE(a_request_that_outlasts_the_server_sends_no_further_command) {
  Served served{options_with(&ServerOptions::stop_timeout, 1ms)};
  served.watched.holds_poll = true;
  const Client worker{served.server};
  worker.send(poll_for("late", 600'000));
  served.watched.await_poll();
  served.server.stop();
  // It would go on to unlock the job, since its worker has gone.
  (*served.watched.held_poll)(LockJobs::Result(1));
  BOOST_TEST(served.watched.commands == 1);
}

BOOST_AUTO_TEST_CASE(health_and_metrics_follow_the_engine) {
  Served served{options_with(&ServerOptions::more_metrics, [] { return "hosts_own 7\n"; })};
  served.watched.engine.create_process_instance("charge").start();
  BOOST_TEST(served.ask(get("/metrics", own_host)).status == 401);
  const std::string metrics = served.ask(request("GET", "/metrics")).body;
  for (const char* line : {"\nsignalbox_instances 1\n", "\nsignalbox_jobs 1\n", "\nhosts_own 7\n",
                           "\nsignalbox_http_responses_total{status=\"4xx\"} 1\n"}) {
    BOOST_TEST(has(metrics, line), line);
  }
  served.watched.engine.close();
  BOOST_TEST(served.ask(get("/health", own_host)).status == 503);
}

BOOST_AUTO_TEST_CASE(a_list_is_never_cut_short_in_silence) {
  Served served;
  served.watched.start_many(10'001, {.definition_key = "order"});
  const auto list = [&](const std::string& rest) {
    return served.ask(request("GET", "/engine-rest/process-instance" + rest));
  };
  BOOST_TEST(has(list("").body, "maxResults"));
  BOOST_TEST(has(list("?businessKeyLike=A%25&maxResults=1").body, "narrow the query"));
  BOOST_TEST(list("/count").json().at("count") == 10'001);
  BOOST_TEST(list("?firstResult=9999&maxResults=2147483647").json().as_array().size() == 2);
  BOOST_TEST(list("?sortBy=instanceId&sortOrder=desc&maxResults=1").json().at(0).at("id") ==
             list("?firstResult=10000").json().at(0).at("id"));

  const std::string for_results = R"({"messageName": "paid", "all": true, "resultEnabled": true})";
  BOOST_TEST(has(served.ask(request("POST", "/engine-rest/message", for_results)).body,
                 "found 10001; nothing was sent"));
  const Value receipt =
      served.ask(request("POST", "/api/messages", R"({"name": "paid", "all": true})")).json();
  BOOST_TEST(receipt.at("deliveredCount") == 10'001);
  BOOST_TEST(receipt.at("delivered").as_array().size() == 10'000);
}

BOOST_AUTO_TEST_CASE(thousands_are_counted_once_and_changed_together) {
  Served served;
  served.watched.start_many(5'001, {.definition_key = "order", .start_before = {"ship"}});
  const auto ask = [&](const char* method, const std::string& path, const char* body = "") {
    return served.ask(request(method, "/engine-rest" + path, body)).body;
  };
  const std::string all = R"({"count":5001})";
  BOOST_TEST(ask("GET", "/task/count?candidateGroups=packers,drivers") == all);
  BOOST_TEST(ask("GET", "/process-instance/count?activityIdIn=ship") == all);
  BOOST_TEST(ask("PUT", "/process-definition/key/order/suspended",
                 R"({"suspended": true, "includeProcessInstances": true})") == "");
  BOOST_TEST(ask("GET", "/process-instance/count?suspended=true") == all);
  BOOST_TEST(ask("DELETE", "/deployment/1?cascade=true") == "");
  BOOST_TEST(ask("GET", "/process-instance/count") == R"({"count":0})");
}

}  // namespace signalbox::test
