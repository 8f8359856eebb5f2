// The loop of a replication: take the next thing from the agenda, do it to the engine, and tidy up
// once the engine has come to rest.

#include "replication.hpp"

#include "doubts.hpp"
#include "figures.hpp"
#include "observer.hpp"
#include "timeline.hpp"

#include <signalbox/engine.hpp>

#include <fmt/core.h>

namespace signalbox::simulation {
namespace {

constexpr TimePoint end_of_time = std::chrono::sys_days{std::chrono::year{9999} / 1 / 1};
/// How often a recurring source may pass the last cases by before they count as stuck.
constexpr std::uint64_t patience = 10'000;
constexpr std::size_t fewest_turns_between_sweeps = 10'000;

class Replication {
 public:
  Replication(const Plan& plan, std::uint64_t seed, Logs logs)
      : world_{plan, seed, std::move(logs)},
        arrivals_{seed, "arrivals"},
        engine_{{.history = History::none,
                 .throwaway = true,
                 .manual_clock = plan.start,
                 .scheduler_seed = 0,
                 .steering = observer_}} {}

  Summary play(Control& control) {
    open();
    std::uint64_t told = 0;
    while (!is_over() && !(summary_.interrupted = control.stop.load(std::memory_order_relaxed))) {
      if (!take_turn()) break;
      tidy_up();
      if (--turns_to_sweep_ == 0) sweep();
      constexpr std::uint64_t batch = 16;
      if (cases_.finished() < told + batch) continue;
      control.finished += cases_.finished() - told;
      told = cases_.finished();
    }
    close();
    return std::move(summary_);
  }

 private:
  using Kind = Agenda::Kind;

  void open() {
    deploy(plan_.bundle, world_, engine_);
    for (std::size_t entry = 0; entry < given_.timeline.size(); ++entry) {
      world_.agenda.add(plan_.start + rounded(given_.timeline[entry].at), Kind::change, entry);
    }
    next_arrival_ = plan_.arrival_hours.next_work(plan_.start);
    plan_arrival();
  }

  bool is_over() {
    if (!observer_->arrivals_over || post_.under_way() > 0 || observer_->expected > 0) return false;
    fruitless_ = std::exchange(steps_, observer_->steps) == observer_->steps ? fruitless_ : 0;
    return cases_.open() == 0 || fruitless_ > patience;
  }

  /// False if nothing is left to happen.
  bool take_turn() {
    const auto due = plan_.has_start_timers ? engine_.next_due() : std::nullopt;
    if (due && (world_.agenda.empty() || *due < world_.agenda.next())) {
      ++fruitless_;
      move_to(*due);
      catch_up();
      return true;
    }
    if (world_.agenda.empty()) return false;
    const Agenda::Entry entry = world_.agenda.take();
    if (is_void(entry)) return true;
    move_to(entry.at);
    if (entry.wait.instance) {
      end_wait(entry);
    } else {
      act(entry);
    }
    return true;
  }

  bool is_void(const Agenda::Entry& entry) {
    if (entry.kind == Kind::expiry) return !post_.keeps(entry.subject);
    return entry.wait.instance && world_.find(entry.wait, entry.subject) == nullptr;
  }

  /// Else a long timer or time to live would leave an entry behind for each case that has ended.
  void sweep() {
    turns_to_sweep_ = fewest_turns_between_sweeps;
    for (Agenda old = std::exchange(world_.agenda, {}); !old.empty();) {
      const Agenda::Entry entry = old.take();
      if (is_void(entry)) continue;
      world_.agenda.add(entry.at, entry.kind, entry.subject, entry.wait);
      turns_to_sweep_ += 2;
    }
  }

  void move_to(TimePoint time) {
    if (time > end_of_time) {
      throw Error{ErrorCode::limit_exceeded,
                  "expected the run to end before the year 9999: simulate fewer cases, or shorten "
                  "the longest durations"};
    }
    world_.now = std::max(world_.now, time);
  }

  /// The engine's clock moves only when the engine is needed. Every timer is on the agenda.
  void catch_up() {
    if (!std::exchange(observer_->set_instant_timer, false) && clock_ == world_.now) return;
    const Duration lag = world_.now - clock_;
    clock_ = world_.now;
    engine_.advance(lag);
  }

  void act(const Agenda::Entry& entry) {
    switch (entry.kind) {
      case Kind::foresee: return foresee();
      case Kind::arrive: return arrive();
      case Kind::shift: return workforce_.begin_shift(entry.subject);
      case Kind::expiry: return post_.expire(entry.subject);
      case Kind::recur: ++fruitless_; return post_.recur(entry.subject);
      case Kind::change: return change(entry.subject);
      default: break;
    }
    catch_up();
    observer_->cause = post_.owner_of(entry.subject);
    post_.send(entry.subject, engine_);
  }

  void plan_arrival() {
    world_.agenda.add(std::max(world_.now, next_arrival_ - plan_.foresight), Kind::foresee, 0);
  }

  /// Makes the next case, in time for the messages that come before it does.
  void foresee() {
    const CasePointer coming = coming_.emplace_back(cases_.make(next_arrival_));
    world_.agenda.add(next_arrival_, Kind::arrive, 0);
    for (const std::size_t stream : plan_.sends_on_arrival)
      post_.write(stream, coming, next_arrival_);
    if (++foreseen_ == given_.cases) return;
    next_arrival_ = plan_.arrival_hours.next_work(next_arrival_ + arrivals_.time(given_.arrivals));
    plan_arrival();
  }

  void arrive() {
    const CasePointer arrived = std::move(coming_.front());
    coming_.pop_front();
    cases_.admit(*arrived);
    world_.touched.push_back(arrived);
    if (!plan_.starts_by_stream) start(arrived);
    observer_->arrivals_over = coming_.empty() && foreseen_ == given_.cases;
  }

  void start(const CasePointer& arrived) {
    StartInstance command{.kind = plan_.main->kind,
                          .definition_key = plan_.main->key,
                          .version_tag = arrived->version_tag,
                          .business_key = arrived->business_key,
                          .variables = starting_variables(*arrived, world_.globals),
                          .start_before = plan_.start_before};
    catch_up();
    observer_->cause = arrived;
    try {
      engine_.execute(std::move(command));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found && !arrived->version_tag.empty()) {
        const Spot route = plan_.file / "timeline" / routing_entry_ / "route";
        throw Error{ErrorCode::invalid_argument, route.say(error.message())};
      }
      throw Error{error.code(),
                  fmt::format("cannot start case {}: {}", arrived->id, error.message())};
    }
  }

  void change(std::size_t entry) {
    catch_up();
    summary_.timeline.push_back(
        {Seconds{world_.now - plan_.start}.count(), make_change(entry, world_, engine_)});
    if (given_.timeline[entry].route.empty()) return;
    cases_.set_route(given_.timeline[entry].route);
    routing_entry_ = entry;
  }

  void end_wait(const Agenda::Entry& entry) {
    // A timer that is due just now fires first, and may take the wait away.
    catch_up();
    Pending* wait = world_.find(entry.wait, entry.subject);
    if (wait == nullptr) return;
    switch (entry.kind) {
      case Kind::finish: return finish(entry.wait, *wait);
      case Kind::retry: return workforce_.request(entry.wait, *wait);
      case Kind::repair: return engine_.retry_incident(entry.wait);
      case Kind::trigger: return trigger(entry.wait, *wait);
      default: return;
    }
  }

  void trigger(WaitId id, Pending& wait) {
    // A listener that does not interrupt stays, and hears nothing more.
    observer_->set_expected(id, wait, false);
    observer_->triggered = id;
    engine_.trigger(id);
  }

  const JobFailure* failure_of(const Pending& job) {
    if (job.kind != WaitKind::job || job.slot->role == nullptr) return nullptr;
    had_job_[job.slot->role->index] = true;
    for (const JobFailure* one : job.slot->role->failures) {
      if (is_in_force(*one, world_) && job.slot->dice.failures.happens(one->probability))
        return one;
    }
    return nullptr;
  }

  void fail(WaitId id, const Pending& job, const JobFailure& failure) {
    const std::string message = "a simulated failure";
    ++job.slot->failures;
    if (!failure.error_code.empty()) {
      engine_.execute(ThrowJobError{id, failure.error_code, message});
      return;
    }
    FailJob command{id, message};
    if (failure.tries)
      command.retries = *failure.tries - std::min(*failure.tries, job.failures + 1);
    if (failure.back_off) command.retry_after = rounded(*failure.back_off);
    engine_.execute(std::move(command));
  }

  /// The performer is free only afterwards, so that what the task enables can compete for them.
  void finish(WaitId id, Pending& pending) {
    workforce_.account(pending, world_.now);
    const Pending task = pending;
    if (const JobFailure* failure = failure_of(task)) {
      fail(id, task, *failure);
    } else if (task.slot == &observer_->listeners) {
      engine_.execute(CompleteJob{id});
    } else {
      Case& owner = *task.owner;
      Variables set = observer_->attributes_of(*task.slot, owner);
      world_.logs.write_task(
          owner.id,
          {&task.slot->label, workforce_.name_of(task), task.enabled, task.start, world_.now, set},
          owner.attributes, world_.globals, owner.trace);
      if (task.kind == WaitKind::job) {
        engine_.execute(CompleteJob{id, std::move(set)});
      } else {
        engine_.complete_task(id, std::move(set));
      }
    }
    world_.last_move = world_.now;
    workforce_.dispatch();
    workforce_.release(task.crew, task.seat);
  }

  void tidy_up() {
    Observer& heard = *observer_;
    while (!heard.looping.empty() || !heard.idle_cases.empty()) {
      catch_up();
      for (const InstanceId id : std::exchange(heard.looping, {})) give_up(id);
      for (const InstanceId id : std::exchange(heard.idle_cases, {})) wind_up(id);
    }
    workforce_.dispatch();
    heard.cause.reset();
    heard.triggered = {};
    post_.settle_throws();
    if (world_.touched.empty()) return;
    for (const CasePointer& one : world_.touched) cases_.close_if_over(*one);

    // The last message that a case was waiting for may have come to nothing.
    for (const CasePointer& one : world_.touched) {
      if (!one->closed && one->letters == 0)
        std::ranges::copy(std::exchange(one->idle, {}), std::back_inserter(heard.idle_cases));
    }
    world_.touched.clear();
    if (!heard.idle_cases.empty()) tidy_up();
  }

  void give_up(InstanceId id) {
    const auto member = world_.members.find(id);
    if (member == world_.members.end()) return;
    member->second.owner->given_up = true;
    cases_.note_stuck(id, member->second, engine_);
    engine_.cancel(id, "it was given up as an endless loop");
  }

  /// Does what a case worker would with a case in which nothing more will happen: completes its
  /// innermost stage that can be completed, or else the case.
  void wind_up(InstanceId id) {
    const auto member = world_.members.find(id);
    if (member == world_.members.end() || member->second.occupations > 0) return;
    if (Case& owner = *member->second.owner; owner.letters > 0) return owner.idle.push_back(id);
    ExecutionId target{id};
    for (const PlanItem& item : engine_.execute(FindPlanItems{{id}}).items) {
      const bool stage = item.type == "stage" && item.state == PlanItemState::active;
      if (stage && std::ranges::count(item.actions, PlanItemAction::complete) > 0) target = item.id;
    }
    try {
      engine_.act_on_plan_item(target, PlanItemAction::complete);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_state) throw;
      return;  // Something in it is required, so it is stuck.
    }
    wound_up_ = true;
    observer_->idle_cases.push_back(id);
  }

  void close() {
    if (summary_.interrupted) world_.last_move = world_.now;
    std::map<WaitId, Pending*> in_order;
    for (auto& [id, wait] : world_.waits) in_order.emplace(id, &wait);
    for (const auto& [id, wait] : in_order) {
      if (wait->stage == Pending::Stage::idle) continue;
      workforce_.account(*wait, std::max(world_.last_move, wait->enabled));
    }
    cases_.close_the_rest(summary_.interrupted, engine_);
    summary_.streams = post_.figures();
    add_figures(summary_, world_, cases_, workforce_);
    world_.logs.finish();
    add_notes();
    if (!summary_.interrupted) note_what_had_no_effect(plan_, had_job_, summary_);
  }

  void add_notes() {
    if (wound_up_) {
      summary_.notes.emplace_back(
          "Stages and cases in which nothing more could happen were completed, as a case worker "
          "would.");
    }
  }

  World world_;
  const Plan& plan_ = world_.plan;
  const Parameters& given_ = plan_.given;
  Cases cases_{world_};
  Workforce workforce_{world_};
  Post post_{world_};
  std::shared_ptr<Observer> observer_ =
      std::make_shared<Observer>(world_, cases_, workforce_, post_);
  Chance arrivals_;
  Engine engine_;

  TimePoint clock_ = plan_.start;
  TimePoint next_arrival_;
  std::deque<CasePointer> coming_;
  std::uint64_t foreseen_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t fruitless_ = 0;
  std::size_t turns_to_sweep_ = fewest_turns_between_sweeps;
  std::size_t routing_entry_ = 0;
  std::vector<bool> had_job_ = std::vector<bool>(plan_.roles.size());  ///< By role.
  bool wound_up_ = false;
  Summary summary_;
};

}  // namespace

Summary replicate(const Plan& plan, std::uint64_t seed, Logs logs, Control& control) {
  return Replication{plan, seed, std::move(logs)}.play(control);
}

}  // namespace signalbox::simulation
