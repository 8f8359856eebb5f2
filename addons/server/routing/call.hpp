#pragma once

#include "http/multipart.hpp"
#include "routing/input.hpp"
#include "routing/route.hpp"

#include <signalbox/server/backend.hpp>

#include <atomic>
#include <coroutine>
#include <exception>
#include <memory>

namespace signalbox::server {

/// What a route's handler shows of itself when it is run with no request.
struct Description {
  Variables& components;
  Variables responses{};
  bool takes_files = false;
  bool takes_any_body = false;
};

/// One request on its way through a route. The handler reads its fields and says what it replies
/// with. Then, as a coroutine, it awaits commands and replies. What it throws becomes the response.
///
/// To describe a route, its handler is run with a call that has no fields, up to its first command.
class Call : public std::enable_shared_from_this<Call> {
 public:
  /// Once `backend` has gone, the handler ends at its next command, with no response.
  Call(const Operation& operation, Request request, std::weak_ptr<Backend> backend,
       std::shared_ptr<Exchange> exchange);
  Call(const Operation& operation, Description& description);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] bool counts() const { return kind_ == Operation::Kind::count; }
  [[nodiscard]] Exchange& exchange() const { return *exchange_; }

  /// What stands in the path for `{name}`, or nothing if the route has no such part.
  /// An id that cannot be one is not found.
  template <class T = std::string>
  T path(std::string_view name) const try {
    return Field{{}, Value(path_segment(name))}.as<T>();
  } catch (const Refusal&) {
    refuse_path(name);
  }
  /// Whether the route's path has this segment, for a handler that serves several routes.
  [[nodiscard]] bool is_at(std::string_view segment) const;
  Input& query() { return query_; }
  /// The body, or for `GET` and `DELETE` the query string.
  Input& in();
  /// The files of a multipart body, of which there must be one. Its other parts are then `in()`.
  std::vector<Part> files();
  std::string raw_body();

  /// Each declares a response, and returns the function that sends it.
  template <class V, class S = Plain>
  auto replies(const S& shape = {}) {
    if (description_ != nullptr) declare(describe<V>(dialect_, description_->components, shape));
    return [this, shape](const V& value) { reply(encode(dialect_, value, shape)); };
  }
  auto replies_nothing() {
    declare(Status::no_content, {}, {});
    return [this] { respond({.status = Status::no_content}); };
  }
  auto replies_download() {
    declare(Status::ok, "application/octet-stream", schema("string", "binary"));
    return [this](std::string bytes, std::string_view media_type = {}) {
      download(std::move(bytes), media_type);
    };
  }
  /// For JSON that has been encoded as a declared response.
  void reply(const Value& value);

  /// The status for the engine's refusals with this code, in place of the dialect's usual one.
  void refuses(ErrorCode code, Status status) { statuses_.emplace_back(code, status); }
  /// Responds with what was thrown.
  void fail(const std::exception_ptr& thrown);

  /// To be awaited for the command's result. It takes the command's contents. The parameter is no
  /// temporary because GCC 12 destroys aggregates twice inside a `co_await`.
  template <class Command>
  auto run(Command& command);
  /// The same, but it gives a `Result` where `run` would throw.
  template <class Command>
  auto attempt(Command& command);
  /// Sends all at once, so that they share commits, and gives a list of their `Result`s.
  template <class Command>
  auto attempt_all(std::span<Command> commands);

 private:
  template <class Command>
  struct Pending;

  [[nodiscard]] std::string_view path_segment(std::string_view name) const;
  [[noreturn]] void refuse_path(std::string_view name) const;
  [[nodiscard]] Input::Strictness strictness() const;
  void declare(Value schema);
  void declare(Status status, std::string_view media_type, Value schema);
  void download(std::string bytes, std::string_view media_type);
  void respond(Response response);
  /// Refuses fields that nothing has read, and says whether commands are to be sent.
  bool finish_reading();

  Dialect dialect_;
  Operation::Kind kind_;
  std::vector<std::string> pattern_;
  Request request_;
  std::weak_ptr<Backend> backend_;
  std::shared_ptr<Exchange> exchange_;
  Description* description_ = nullptr;
  Input query_;
  std::optional<Input> body_;
  bool has_read_ = false;
  std::vector<std::pair<ErrorCode, Status>> statuses_;
};

/// The answers that a handler waits for. They may come on any threads.
template <class T>
struct Answers {
  /// The callback of all commands with one kind of result.
  struct Taker {
    Answers* answers;
    std::size_t place;

    void operator()(Result<T> result) const {
      answers->results[place].emplace(std::move(result));
      if (--std::atomic_ref{answers->missing} == 0) answers->handler.resume();
    }
  };

  explicit Answers(std::size_t count) : results(count), missing{count} {}

  std::vector<Result<T>> take_all() {
    std::vector<Result<T>> all;
    all.reserve(results.size());
    for (auto& result : results) all.push_back(std::move(*result));
    return all;
  }

  std::vector<std::optional<Result<T>>> results;
  std::size_t missing;
  std::coroutine_handle<> handler;
};

template <class Command>
struct Call::Pending {
  using Answered = Answers<typename Command::Result>;

  Pending(Call& served, std::span<Command> all)
      : call{served}, commands{all}, answers{all.size()} {}

  [[nodiscard]] bool await_ready() const { return commands.empty(); }
  void await_suspend(std::coroutine_handle<> handler) {
    const std::shared_ptr<Backend> backend = call.backend_.lock();
    if (!call.finish_reading() || !backend) return handler.destroy();
    answers.handler = handler;
    // The handler may have ended, on any thread, before the last `send` returns.
    for (std::size_t at = 0, count = commands.size(); at < count; ++at) {
      Command taken = std::move(commands[at]);
      backend->send(std::move(taken), typename Answered::Taker{&answers, at});
    }
  }

  Call& call;
  std::span<Command> commands;
  Answered answers;
};

template <class Command>
auto Call::run(Command& command) {
  struct One : Pending<Command> {
    using Pending<Command>::Pending;
    auto await_resume() { return std::move(*this->answers.results.front()).value(); }
  };
  return One{*this, {&command, 1}};
}

template <class Command>
auto Call::attempt(Command& command) {
  struct Attempt : Pending<Command> {
    using Pending<Command>::Pending;
    auto await_resume() { return std::move(*this->answers.results.front()); }
  };
  return Attempt{*this, {&command, 1}};
}

template <class Command>
auto Call::attempt_all(std::span<Command> commands) {
  struct Attempts : Pending<Command> {
    using Pending<Command>::Pending;
    auto await_resume() { return this->answers.take_all(); }
  };
  return Attempts{*this, commands};
}

/// The body that refuses a request.
Response refusal_response(Dialect dialect, Status status, std::string_view message,
                          std::optional<ErrorCode> code = {});
Value describe_refusal(Dialect dialect, Variables& components);

}  // namespace signalbox::server

/// A function that takes a `Call` first can be a coroutine. It keeps the call until it ends, and
/// takes its other parameters by value.
template <class... More>
struct std::coroutine_traits<void, signalbox::server::Call&, More...> {
  // NOLINTBEGIN(readability-convert-member-functions-to-static)
  struct promise_type {
    template <class... Ignored>
    explicit promise_type(signalbox::server::Call& served, Ignored&... /*more*/)
        : call{served.shared_from_this()} {}

    void get_return_object() const {}
    std::suspend_never initial_suspend() const { return {}; }
    std::suspend_never final_suspend() const noexcept { return {}; }
    void return_void() const {}
    void unhandled_exception() const { call->fail(std::current_exception()); }

    std::shared_ptr<signalbox::server::Call> call;
  };
  // NOLINTEND(readability-convert-member-functions-to-static)
};

namespace signalbox::server {

/// Runs a command, and replies with its result.
template <class Command, class S = Plain>
void answer(Call& call, Command command, S shape = {}) {
  using Answer = typename Command::Result;
  if constexpr (std::same_as<Answer, Done>) {
    const auto reply = call.replies_nothing();
    co_await call.run(command);
    reply();
  } else {
    const auto reply = call.replies<Answer>(shape);
    reply(co_await call.run(command));
  }
}

/// For work on many instances, any of which may end meanwhile.
template <class T>
void throw_unless_gone(const Result<T>& result) {
  if (!result && result.error().code() != ErrorCode::not_found) throw Error{result.error()};
}

/// The query that finds one task, job or incident.
template <class Query>
Query query_for(WaitId wait) {
  return {.in = {wait.instance}, .wait = {.number = wait.number}};
}

/// The one item that a query for `what` has found. Throws `not_found`.
template <class Item>
Item only(Page<Item> page, std::string_view what) {
  if (!page.items.empty()) return std::move(page.items.front());
  throw Error{ErrorCode::not_found, "expected " + std::string{what} + ", found none"};
}

}  // namespace signalbox::server
