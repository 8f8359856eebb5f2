#include "actors/machine.hpp"

#include "actors/routing/errand_of.hpp"
#include "actors/routing/router.hpp"
#include "model/refusal.hpp"

#include <boost/container/static_vector.hpp>

namespace signalbox::actors {
namespace {

constexpr unsigned reader_threads = 2;

Options checked(Options options) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw refusal(ErrorCode::invalid_argument, "expected {}", what);
  };
  require(options.store.empty() == options.throwaway,
          "either a folder in Options::store, or Options::throwaway");
  require(options.max_in_flight > 0, "Options::max_in_flight to be 1 or more");
  require(options.actor_threads > 0 && options.handler_threads > 0,
          "Options::actor_threads and handler_threads to be 1 or more");
  require(!options.scheduler_seed || !options.actor_system,
          "either Options::scheduler_seed or Options::actor_system, found both");
  require(!options.read_only || !options.throwaway, "a store to open read-only, found throwaway");
  const auto& partition = options.partition;
  require(!partition || (partition->index < partition->count && partition->owner_of),
          "a partition whose index is below its count, and that has an owner_of");
  model::zone_named(options.time_zone);
  return options;
}

unsigned threads(const Options& options, unsigned wanted) {
  return options.scheduler_seed ? 0 : wanted;
}

Routine<> flush_store(Context& /*context*/, Errand& errand) {
  co_await errand.read_store();
  co_return Done{};
}

}  // namespace

struct Machine::Running {
  explicit Running(Machine& machine)
      : store{machine.options_.store, {.read_only = machine.options_.read_only}},
        reader{std::in_place, store},
        context{machine.options_, machine.gate_, store, machine.handlers_, *reader},
        writer{store, *machine.gate_, machine.writer_thread_, machine.readers_},
        router{context, machine.stage_, writer, *reader} {
    reader.reset();
  }

  persistence::Store store;
  std::optional<persistence::Reader> reader;  ///< For recovery.
  Context context;
  Writer writer;
  Router router;
};

Machine::Machine(Options options, std::shared_ptr<Gate> gate)
    : options_{checked(std::move(options))},
      gate_{std::move(gate)},
      stage_{options_},
      writer_thread_{"sbx.writer", Role::engine, threads(options_, 1)},
      readers_{"sbx.reader", Role::engine, threads(options_, reader_threads)},
      handlers_{"sbx.handler", Role::handler, threads(options_, options_.handler_threads)},
      chance_{options_.scheduler_seed.value_or(0)} {
  gate_->connect({.wake_router = [this] { stage_.wake_router(); },
                  .on_scheduler = [this] { return stage_.on_scheduler(); },
                  .run_one = [this] { return run_one(); }});
  gate_->check_may_block();
  running_ = std::make_unique<Running>(*this);
  stage_.spawn(running_->router);
  try {
    settle();
  } catch (...) {
    close({});
    throw;
  }
  if (options_.log && !options_.throwaway) {
    gate_->log(LogLevel::info, fmt::format("opened {}, with {} instances", options_.store.string(),
                                           gate_->metrics().population.instances));
  }
}

Machine::~Machine() = default;

/// Waits until every earlier command is done and durable.
TimePoint Machine::settle() {
  return call<TimePoint>(*gate_, {.exclusive = true},
                         [](Context& context, Errand&) { return context.next_deadline(); });
}

TimePoint Machine::wait_idle() {
  gate_->check_may_block(false);
  if (stage_.in_place()) return run_to_rest();
  while (true) {
    const std::uint64_t follow_ups = gate_->follow_ups();
    const TimePoint next = settle();
    const TimePoint now = gate_->clock.now();
    if (options_.scheduler_seed) {
      gate_->run_until([] { return false; });
    } else {
      readers_.flush();
      gate_->callbacks.flush();
      handlers_.flush();
    }
    if (next > now && follow_ups == gate_->follow_ups()) return next;
  }
}

/// In place, this thread can see for itself that nothing is left to do.
TimePoint Machine::run_to_rest() {
  const auto turn = gate_->take_turn();
  gate_->check_open();
  while (true) {
    while (run_one()) {
    }
    gate_->check_open();
    const TimePoint next = running_->context.next_deadline();
    if (next > gate_->clock.now()) return next;
    gate_->nudge();
  }
}

void Machine::advance(Duration by) {
  if (!gate_->clock.manual() || by < Duration::zero()) {
    throw Error{gate_->clock.manual() ? ErrorCode::invalid_argument : ErrorCode::invalid_state,
                "expected to move a manual clock (Options::manual_clock) forward"};
  }
  gate_->check_may_block(false);
  const std::scoped_lock lock{advancing_};
  const TimePoint target = later(gate_->clock.now(), by);
  for (TimePoint next = wait_idle(); gate_->clock.now() < target; next = wait_idle()) {
    gate_->clock.set(std::min(next, target));
  }
}

void Machine::backup(const std::filesystem::path& folder) {
  // A throwaway store may have put off its commits.
  if (options_.throwaway) call(*gate_, {}, flush_store);
  const std::shared_lock lock{using_store_};
  if (!running_) throw Error{ErrorCode::invalid_state, "the engine is closed"};
  running_->store.backup(folder);
}

bool Machine::close(Workers::Deadline deadline) {
  const std::scoped_lock lock{closing_};
  const auto turn = gate_->take_turn();
  if (!running_) return handlers_.stop();
  // After a failed write these are refused, but they still run.
  const auto tell_router = [this](bool exclusive, auto act) {
    try {
      call(*gate_, {.exclusive = exclusive, .closes = true}, [act](Context& context, Errand&) {
        act(context);
        return Done{};
      });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): callers have had this error.
    }
  };
  tell_router(false, [](Context& context) {
    context.jobs.stop();
    context.outbound.stop();
    context.lobby.close();
  });
  gate_->run_until([] { return false; });
  readers_.flush();
  const bool handlers_returned = handlers_.stop(deadline);

  gate_->shut({ErrorCode::invalid_state, "the engine is closed"});
  tell_router(true, [](Context& context) { context.retired = true; });
  gate_->connect({});
  stage_.stop();
  writer_thread_.stop();
  readers_.stop();
  {
    const std::scoped_lock no_backup{using_store_};
    running_.reset();
  }
  gate_->callbacks.stop();
  return handlers_returned;
}

// For stretches of some dozen choices, some parts run only when no other can. Without that, a
// commit would hardly ever lag by more than a round.
bool Machine::run_one() {
  constexpr std::uint64_t stretch = 64;
  if (!stage_.in_place() && chance_() % stretch == 0) {
    held_back_ = chance_();
    held_back_ &= chance_();
  }
  if (run_one_but(held_back_) || (held_back_ != 0 && run_one_but(0))) return true;
  // Nothing else can happen, so a blocking call that waits for the world would wait for ever.
  const bool released = running_ && running_->context.lobby.expire_blocking();
  if (released) gate_->nudge();
  return released;
}

bool Machine::run_one_but(std::uint64_t held_back) {
  boost::container::static_vector<Workers*, 4> ready;
  for (Workers* workers : {&writer_thread_, &readers_, &handlers_, &gate_->callbacks}) {
    if ((held_back & 1U) == 0 && workers->runnable()) ready.push_back(workers);
    held_back >>= 1U;
  }
  const std::size_t choices = ready.size() + ((held_back & 1U) == 0 ? stage_.runnable() : 0);
  if (choices == 0) return false;
  const std::size_t choice = choices == 1 || stage_.in_place() ? 0 : chance_() % choices;
  if (choice < ready.size()) {
    ready[choice]->run_one();
  } else {
    stage_.run(choice - ready.size());
  }
  return true;
}

}  // namespace signalbox::actors
