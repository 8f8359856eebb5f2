#include "actors/runtime/gate.hpp"

#include "actors/routing/errand.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {

Gate::Gate(const Options& options)
    : clock{options.manual_clock},
      callbacks{"sbx.callbacks", Role::callback, options.scheduler_seed ? 0U : 1U},
      limit_{options.max_in_flight},
      hosted_{options.actor_system != nullptr},
      seeded_{options.scheduler_seed.has_value()},
      read_only_{options.read_only},
      log_{options.log ? std::make_shared<const Log>(options.log) : nullptr} {}

Gate::~Gate() = default;

void Gate::connect(Hooks hooks) {
  const auto turn = take_turn();
  const std::scoped_lock lock{mutex_};
  hooks_ = std::move(hooks);
}

void Gate::submit(std::unique_ptr<Errand> errand) {
  const Admission& admission = errand->admission;
  const auto turn = take_turn();
  std::unique_lock lock{mutex_};
  if (errand->direct) wait_for_room(*errand, lock);
  const bool shut_out = shut_ && !(admission.closes && hooks_.wake_router);
  if (shut_out || !has_room_for(*errand)) {
    const Error why =
        shut_out ? *shut_
                 : refusal(ErrorCode::overloaded,
                           "expected at most {} commands in flight: wait for some to be answered",
                           limit_);
    if (!shut_out) ++metrics_.overloaded;
    lock.unlock();
    turn_away(std::move(errand), why);
    return;
  }
  wake_router();
  inbox_.push_back(std::move(errand));
  inbox_.back()->unanswered_at = this;
  if (admission.load == Admission::Load::start) starts_ += admission.places;
  if (admission.load == Admission::Load::other) others_ += admission.places;
  if (admission.load != Admission::Load::none) ++metrics_.commands;
  if (Acting::role() != Role::host && !admission.closes) ++follow_ups_;
}

void Gate::make_room(Errand& errand) {
  const std::uint32_t places = std::exchange(errand.admission.places, 0);
  if (errand.admission.load == Admission::Load::start) starts_ -= places;
  if (errand.admission.load == Admission::Load::other) others_ -= places;
  if (waiting_for_room_ > 0) {
    const std::scoped_lock lock{mutex_};
    room_.notify_all();
  }
}

void Gate::answer(Errand& errand) {
  if (errand.admission.load != Admission::Load::none && errand.refusal) ++refusals_;
  errand.unanswered_at = nullptr;
  make_room(errand);
  call_back(errand, log_);
}

Error Gate::abandon(Errand& errand) {
  make_room(errand);
  return {ErrorCode::storage,
          "the engine has halted, and must be reopened: this may or may not have taken effect"};
}

void Gate::turn_away(std::unique_ptr<Errand> errand, const Error& why) {
  errand->refusal = why;
  // Refusals must not pile up behind a slow callback: past a backlog, the caller runs its own.
  const bool piled_up = Acting::role() != Role::callback && callbacks.backlog() > limit_;
  if (errand->direct || piled_up) {
    const Acting acting{Role::callback};
    call_back(*errand, log_);
  } else {
    callbacks.post([refused = std::move(errand), log = log_] { call_back(*refused, log); });
  }
}

bool Gate::may_block(bool from_handler) {
  if (Acting::role() != Role::host) return from_handler && Acting::role() == Role::handler;
  if (!hosted_) return true;
  const std::scoped_lock lock{mutex_};
  return !hooks_.on_scheduler || !hooks_.on_scheduler();
}

void Gate::check_may_block(bool from_handler) {
  if (may_block(from_handler)) return;
  throw Error{ErrorCode::invalid_state,
              Acting::role() == Role::handler
                  ? "this call waits for all handlers, so a handler cannot make it"
                  : "expected an _async call in a callback or on the engine's scheduler, found a "
                    "blocking one, which would deadlock"};
}

void Gate::check_open() {
  const std::scoped_lock lock{mutex_};
  if (shut_) throw Error{*shut_};
}

void Gate::check_writable() const {
  if (read_only_) {
    throw Error{ErrorCode::invalid_state, "expected a query, since the engine is open read-only"};
  }
}

std::unique_lock<std::recursive_mutex> Gate::take_turn() {
  return seeded_ ? std::unique_lock{turn_} : std::unique_lock<std::recursive_mutex>{};
}

void Gate::run_until(const std::function<bool()>& done) {
  if (!seeded_) return;
  const auto turn = take_turn();
  while (!done() && hooks_.run_one && hooks_.run_one()) {
  }
}

void Gate::collect(Errands& into) {
  const std::scoped_lock lock{mutex_};
  nudged_ = false;
  if (into.empty()) {
    into.swap(inbox_);
    return;
  }
  for (; !inbox_.empty(); inbox_.pop_front()) into.push_back(std::move(inbox_.front()));
}

bool Gate::let_router_sleep(bool wants_commands) {
  const std::scoped_lock lock{mutex_};
  router_sleeps_ = !std::exchange(nudged_, false) && (inbox_.empty() || !wants_commands);
  return router_sleeps_;
}

void Gate::nudge() {
  const std::scoped_lock lock{mutex_};
  nudged_ = true;
  wake_router();
}

void Gate::shut(const Error& why) {
  const std::scoped_lock lock{mutex_};
  shut_ = why;
  room_.notify_all();
}

Error Gate::halt(std::string_view what_failed, const Error& cause) {
  Error why = refusal(ErrorCode::storage, "{} failed, so the engine must be reopened: {}",
                      what_failed, cause.message());
  shut(why);
  log(LogLevel::error, std::string{why.message()});
  return why;
}

std::shared_ptr<const model::Catalog> Gate::catalog() {
  const std::scoped_lock lock{mutex_};
  return catalog_;
}

void Gate::publish(std::shared_ptr<const model::Catalog> catalog) {
  const std::scoped_lock lock{mutex_};
  catalog_.swap(catalog);
}

Metrics Gate::metrics() {
  const std::size_t backlog = callbacks.backlog();
  const std::scoped_lock lock{mutex_};
  Metrics metrics = metrics_;
  metrics.refusals = refusals_;
  metrics.in_flight = starts_ + others_;
  metrics.queued = inbox_.size();
  metrics.callbacks = backlog;
  if (shut_) metrics.stopped = shut_->message();
  return metrics;
}

void Gate::publish(const Metrics::Population& population) {
  const std::scoped_lock lock{mutex_};
  metrics_.population = population;
}

void Gate::publish(const Metrics::Commits& commits) {
  const std::scoped_lock lock{mutex_};
  metrics_.commits = commits;
}

void Gate::log(LogLevel level, std::string line) {
  if (!log_ || callbacks.backlog() > limit_) return;
  callbacks.post([log = log_, level, line = std::move(line)] { (*log)(level, line); });
}

void Gate::call_back(Errand& errand, const std::shared_ptr<const Log>& log) {
  try {
    try {
      errand.answer();
    } catch (...) {
      if (log)
        (*log)(LogLevel::warning, fmt::format("a callback threw: {}", current_error().message()));
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the log has no one to throw to.
  }
}

bool Gate::has_room_for(const Errand& errand) const {
  const Admission::Load load = errand.admission.load;
  return load == Admission::Load::none || (errand.origin && !errand.direct) ||
         starts_ + others_ < limit_ || (load == Admission::Load::other && others_ < limit_ / 4);
}

void Gate::wait_for_room(const Errand& errand, std::unique_lock<std::mutex>& lock) {
  if (has_room_for(errand)) return;
  lock.unlock();
  run_until([&] { return has_room_for(errand); });
  lock.lock();
  ++waiting_for_room_;
  room_.wait(lock, [&] { return shut_ || has_room_for(errand); });
  --waiting_for_room_;
}

// Under the lock, so that the engine cannot be taken down between the decision and the call.
void Gate::wake_router() {
  if (router_sleeps_ && hooks_.wake_router) {
    hooks_.wake_router();
    router_sleeps_ = false;
  }
}

}  // namespace signalbox::actors
