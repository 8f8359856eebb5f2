#include <signalbox/server.hpp>

#include "camunda/routes.hpp"
#include "camunda/typed_value.hpp"
#include "guard.hpp"
#include "http/listener.hpp"
#include "metrics_text.hpp"
#include "own/routes.hpp"
#include "pages.hpp"
#include "routing/call.hpp"
#include "text.hpp"

#include <algorithm>
#include <future>
#include <mutex>

namespace signalbox {
namespace server {
namespace {

Router all_routes() {
  Router router;
  for (const auto add :
       {own::add_model_routes, own::add_instance_routes, own::add_correlation_routes,
        camunda::add_deployment_routes, camunda::add_definition_routes,
        camunda::add_instance_routes, camunda::add_position_routes, camunda::add_variable_routes,
        camunda::add_correlation_routes, camunda::add_task_routes,
        camunda::add_external_task_routes, camunda::add_incident_routes}) {
    add(router);
  }
  return router;
}

bool is(const Request& request, std::string_view method,
        std::initializer_list<std::string_view> path) {
  return request.method == method && std::ranges::equal(request.path, path);
}

/// Camunda serves each resource under the name of its engine too.
void drop_engine_name(Request& request) {
  auto& path = request.path;
  if (dialect_of(request) == Dialect::camunda && path.size() > 3 && path[1] == "engine" &&
      path[2] == "default") {
    path.erase(path.begin() + 1, path.begin() + 3);
  }
}

}  // namespace

/// Everything that is served, and who may ask for it.
class Site final : public Handler {
 public:
  Site(const ServerOptions& options, std::unique_ptr<Backend> backend)
      : guard_{options}, more_metrics_{options.more_metrics} {
    std::promise<void> gone;
    backend_gone_ = gone.get_future();
    backend_.reset(backend.release(), [gone = std::move(gone)](Backend* unused) mutable {
      delete unused;
      gone.set_value();
    });
  }

  [[nodiscard]] const Guard& guard() const { return guard_; }

  /// For when no request can come any more. A handler that is still under way sends no further
  /// command, so the backend's target may go.
  void let_go_of_backend() {
    backend_.reset();
    backend_gone_.wait();
  }

  [[nodiscard]] std::optional<Response> screen(const Request& request) const override {
    guard_.check_host_and_origin(request);
    if (is(request, "GET", {"sign-in"})) return challenge(request, sign_in_page());
    if (guard_.has_token(request)) return std::nullopt;
    const bool is_open =
        is(request, "GET", {"health"}) || (is_for_console(request) && guard_.has_pass(request));
    if (is_open && !request.has_body) return std::nullopt;
    if (is(request, "GET", {})) return challenge(request, sign_in_page());
    const std::string found = request.headers.authorization.empty() ? "none" : "another";
    return challenge(
        request, explain(request, {Status::unauthorized,
                                   "Authorization: expected the server's token, as Bearer or as "
                                   "the Basic password, found " +
                                       found}));
  }

  void handle(Request request, std::shared_ptr<Exchange> exchange,
              const Traffic& traffic) override {
    drop_engine_name(request);
    const Operation* operation = router_.find(request);
    if (operation == nullptr) return exchange->respond(serve_itself(request, traffic));
    const auto call =
        std::make_shared<Call>(*operation, std::move(request), backend_, std::move(exchange));
    try {
      operation->handle(*call);
    } catch (...) {
      call->fail(std::current_exception());
    }
  }

  [[nodiscard]] Response explain(const Request& request, const Refusal& refusal) const override {
    return refusal_response(dialect_of(request), refusal.status(), refusal.what());
  }

 private:
  /// Some clients send a password only when asked for it. A browser is never asked, since it would
  /// go on sending the password for any site's pages.
  static Response challenge(const Request& request, Response response) {
    const bool asks = !request.headers.from_browser && response.content_type == "application/json";
    response.headers.emplace_back(
        "WWW-Authenticate", asks ? R"(Basic realm="signalbox")" : R"(Bearer realm="signalbox")");
    return response;
  }

  /// What needs no command.
  [[nodiscard]] Response serve_itself(const Request& request, const Traffic& traffic) const {
    if (is(request, "GET", {"health"})) {
      if (backend_->metrics().stopped.empty()) {
        return {Status::ok, "application/json", R"({"status":"UP"})"};
      }
      return {Status::unavailable, "application/json", R"({"status":"DOWN"})"};
    }
    if (is(request, "GET", {"metrics"})) {
      return {Status::ok, "text/plain; version=0.0.4; charset=utf-8",
              metrics_text(backend_->metrics(), traffic) + (more_metrics_ ? more_metrics_() : "")};
    }
    if (is(request, "GET", {"openapi.json"})) {
      static const std::string openapi = openapi_of(router_, camunda::typed_input_components());
      return {Status::ok, "application/json", openapi};
    }
    if (is(request, "POST", {"api", "session"})) {
      return {.status = Status::no_content, .headers = {{"Set-Cookie", guard_.pass_cookie()}}};
    }
    if (is(request, "DELETE", {"api", "session"})) {
      return {.status = Status::no_content,
              .headers = {{"Set-Cookie", guard_.expired_pass_cookie()}}};
    }
    if (auto file = console_file(request)) return std::move(*file);
    return refuse_path(request);
  }

  [[nodiscard]] Response refuse_path(const Request& request) const {
    const std::string methods = router_.methods_at(request);
    if (methods.empty()) {
      return explain(request,
                     {Status::not_found, "expected a path that /openapi.json lists, found " +
                                             excerpt(joined_path(request.path))});
    }
    Response response =
        explain(request, {Status::method_not_allowed,
                          "expected the method " + methods + ", found " + excerpt(request.method)});
    response.headers.emplace_back("Allow", methods);
    return response;
  }

  Guard guard_;
  Router router_ = all_routes();
  std::shared_ptr<Backend> backend_;
  std::future<void> backend_gone_;
  std::function<std::string()> more_metrics_;
};

}  // namespace server

struct Server::Parts {
  Parts(const ServerOptions& options, std::unique_ptr<server::Backend> backend)
      : site{options, std::move(backend)}, listener{options, site} {}

  server::Site site;
  server::Listener listener;
  std::once_flag stopped;
};

Server::Server(const ServerOptions& options, std::unique_ptr<server::Backend> backend)
    : parts_{std::make_unique<Parts>(options, std::move(backend))} {}

Server::~Server() {
  stop();
}

std::uint16_t Server::port() const {
  return parts_->listener.port();
}

std::string Server::url() const {
  return parts_->listener.url();
}

const std::string& Server::token() const {
  return parts_->site.guard().token();
}

void Server::stop() {
  std::call_once(parts_->stopped, [this] {
    parts_->listener.stop();
    parts_->site.let_go_of_backend();
  });
}

}  // namespace signalbox
