// `signalbox serve`.

#include "guard.hpp"
#include "http/listener.hpp"
#include "serve.hpp"

#include <signalbox/engine.hpp>

#include <subcommand.hpp>

#include <fmt/core.h>

#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <map>

namespace signalbox::cli {
namespace {

struct ServeCall {
  Serving serving;
  ServeHost::Run host;
};

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

void print_log_line(LogLevel level, std::string_view line) {
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  fmt::print(stderr, "{} {}: {}\n", format_time(now), to_string(level), line);
}

void serve_one_engine(const Serving& serving) {
  Engine engine{serving.engine};
  Serving::deploy_if_changed(engine, serving.deployment());
  serving.serve(engine);
}

/// The usual soft limit of 1,024 would leave many connections and a store too few.
void allow_all_descriptors() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

/// Opening a store fires its timers and deploys the models, which a wrong call must not do.
void check_before_opening(ServerOptions options, const std::filesystem::path& store) {
  const bool is_in_store =
      *proximate(absolute(options.token_file), absolute(store)).begin() != "..";
  if (is_in_store && !exists(options.token_file)) options.token_file.clear();
  server::check_safety(options);
  server::check_can_listen(options);
}

ExitStatus run(const ServeCall& call) {
  // Threads inherit the mask, so it is set before the first one starts.
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  allow_all_descriptors();

  Serving serving = call.serving;
  serving.engine.log = print_log_line;
  ServerOptions& server = serving.server;
  if (server.token_file.empty()) server.token_file = serving.engine.store / "token";
  server.max_total_body_bytes = std::max(server.max_total_body_bytes, server.max_body_bytes);
  check_before_opening(server, serving.engine.store);
  call.host(serving);
  return success;
}

void add_engine_options(CLI::App& command, Options& engine) {
  static const std::map<std::string, History> levels{{"none", History::none},
                                                     {"instances", History::instances},
                                                     {"activities", History::activities}};
  command.add_option("--store", engine.store, "The store's folder, created if need be")->required();
  command
      .add_option_function<std::string>(
          "--history", [&engine](const std::string& level) { engine.history = levels.at(level); },
          "What is kept of ended instances")
      ->check(CLI::IsMember({"none", "instances", "activities"}))
      ->default_str("instances");
  const auto keep_for = [&engine](const std::string& duration) {
    const TimePoint now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    engine.history_time_to_live = time_after(now, duration) - now;
  };
  command
      .add_option_function<std::string>("--history-ttl", keep_for,
                                        "How long it is kept, such as P30D, unless a model says")
      ->type_name("DURATION");
  command.add_option("--time-zone", engine.time_zone, "Of cron timers and dates with no offset")
      ->capture_default_str();
}

void add_server_options(CLI::App& command, ServerOptions& server) {
  command.add_option("--port", server.port, "0 for any that is free")->capture_default_str();
  command.add_option("--listen", server.address, "An IP address; beyond loopback, TLS is needed")
      ->capture_default_str();
  command.add_option("--host", server.hosts, "A name that clients use for this server; may repeat")
      ->allow_extra_args(false);
  command.add_option("--token-file", server.token_file, "In place of STORE/token");
  auto* certificate = command.add_option("--tls-cert", server.certificate, "A PEM chain");
  command.add_option("--tls-key", server.private_key, "Its PEM key")->needs(certificate);
  command.add_flag("--behind-tls-proxy", server.behind_tls_proxy, "A proxy provides TLS");
  command.add_option("--max-connections", server.max_connections, "Open at once")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_option("--max-body", server.max_body_bytes, "Bytes in a request's body")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

void define_serve(CLI::App& program) {
  auto& command = *program.add_subcommand("serve", "Serve a store over HTTP, with the console");
  auto& call = runs<ServeCall>(command, run);
  command.add_option("models", call.serving.models, "Files to deploy together at the start")
      ->check(CLI::ExistingFile);
  add_engine_options(command, call.serving.engine);
  add_server_options(command, call.serving.server);
  call.host = ServeHost::chosen() != nullptr ? ServeHost::chosen()(command) : serve_one_engine;
  command.footer(
      "Clients send the token in SIGNALBOX_TOKEN, or else the one that is made in STORE/token.\n\n"
      "Examples:\n"
      "  signalbox serve --store orders.store order.bpmn\n"
      "  signalbox serve --store orders.store --history activities --history-ttl P30D");
}

const Subcommands serve_command{define_serve};

}  // namespace

Deploy Serving::deployment() const {
  Deploy deploy{.source = "signalbox serve"};
  for (const auto& file : models) deploy.resources.push_back(load_resource(file));
  return deploy;
}

void Serving::announce_and_wait(const Server& running) const {
  const char* given = std::getenv("SIGNALBOX_TOKEN");
  const bool is_given = given != nullptr && running.token() == given;
  print_log_line(LogLevel::info,
                 "the token is in " + (is_given ? "SIGNALBOX_TOKEN" : server.token_file.string()));
  fmt::print("Serving {}\n", running.url());
  std::fflush(stdout);

  const sigset_t signals = stop_signals();
  int received = 0;
  sigwait(&signals, &received);
  print_log_line(LogLevel::info, "stopping");
}

}  // namespace signalbox::cli
