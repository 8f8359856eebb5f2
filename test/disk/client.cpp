#include "client.hpp"

#include "persistence/folder.hpp"

#include <signalbox/store.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::test {

namespace fs = std::filesystem;

Script::Script(std::vector<Step> all_steps) : steps{std::move(all_steps)} {
  const persistence::TemporaryFolder root;
  outcomes = Client{*this, root.path(), 0}.rehearse(Disk{root.path()});
}

Client::Client(const Script& script, fs::path root, std::optional<std::uint64_t> seed,
               const Progress& progress)
    : script_{script},
      root_{std::move(root)},
      seed_{seed},
      next_{progress.steps},
      news_{{0, progress.steps}} {
  for (const std::size_t part : progress.parts) news_.push_back({0, progress.steps, part});
}

std::vector<Lines> Client::rehearse(const Disk& disk) {
  disk_ = &disk;
  open(store());
  std::vector<Lines> outcomes{outcome(*engine_)};
  while (next_ < script_.steps.size()) {
    take_step();
    outcomes.push_back(outcome(*engine_));
  }
  engine_.reset();
  return outcomes;
}

void Client::play(const Disk& disk) {
  disk_ = &disk;
  next_ = progress_at(disk.now()).steps;
  try {
    open(store());
    recovered_ = disk.now();
    find_place();
    while (next_ < script_.steps.size()) take_step();
    require_outcome();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::storage) require_refusals();
    engine_.reset();
    throw;
  } catch (...) {
    engine_.reset();
    throw;
  }
  engine_.reset();
}

Progress Client::progress_at(Moment moment) const {
  const std::scoped_lock lock{mutex_};
  Progress progress;
  for (const News& news : news_) {
    if (news.moment > moment) break;
    if (news.steps > progress.steps) progress = {news.steps};
    if (news.part && news.steps == progress.steps) progress.parts.insert(*news.part);
  }
  return progress;
}

fs::path Client::store() const {
  const auto done = std::span{script_.steps}.first(next_);
  const bool moved = std::ranges::count(done, Step::Kind::move, &Step::kind) > 0;
  return root_ / (moved ? "backup" : "service/orders.store");
}

void Client::open(const fs::path& folder) {
  TimePoint now = first_day;
  for (const Step& step : std::span{script_.steps}.first(next_)) now += step.takes;
  proved_by_a_job_ = 0;
  engine_.emplace(Options{.store = folder,
                          .history = History::activities,
                          .id_window = std::chrono::hours{2},
                          .manual_clock = now,
                          .scheduler_seed = seed_});
  for (const char* topic : {"work", "flaky"}) {
    engine_->handle(topic, [this](Job job) {
      hear_of_job();
      if (job.topic() == "flaky" && job.failures() == 0) return job.fail("not yet");
      job.complete({{"token", "done"}});
    });
  }
  engine_->wait_idle();
}

/// The step that was under way has happened or not, and all before it have.
void Client::find_place() {
  if (next_ < script_.steps.size()) {
    if (script_.steps[next_].kind != Step::Kind::whole) {
      take_step();
    } else if (outcome(*engine_) != script_.outcomes[next_]) {
      ++next_;
    }
  }
  require_outcome();
  // What a query has shown must last too.
  hear(next_);
}

void Client::take_step() {
  const Step& step = script_.steps[next_];
  const bool whole = step.kind == Step::Kind::whole;
  {
    const std::scoped_lock lock{mutex_};
    proved_by_a_job_ = whole ? next_ + 1 : 0;
  }
  step.act(*this);
  if (whole) hear(next_ + 1);
  engine_->advance(step.takes);
  if (!complaint_.empty()) throw BrokenPromise{complaint_};
  hear(++next_);
}

void Client::require_outcome() {
  const std::string wrong = difference(script_.outcomes[next_], outcome(*engine_));
  if (wrong.empty()) return;
  throw BrokenPromise{fmt::format("not the outcome of {} steps, up to '{}':{}", next_,
                                  next_ > 0 ? script_.steps[next_ - 1].name : "", wrong)};
}

void Client::require_refusals() {
  const bool tool = next_ < script_.steps.size() && script_.steps[next_].kind >= Step::Kind::tool;
  if (!engine_ || tool) return;
  try {
    engine_->execute(FindInstances{});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::storage) return;
  }
  throw BrokenPromise{"expected the engine to refuse all with `storage` after a failed write"};
}

void Client::hear(std::size_t steps, std::optional<std::size_t> part) {
  const std::scoped_lock lock{mutex_};
  news_.push_back({disk_->now(), steps, part});
}

void Client::hear_of_job() {
  const std::scoped_lock lock{mutex_};
  news_.push_back({disk_->now(), proved_by_a_job_});
}

void Client::burst(const std::vector<StartInstance>& starts) {
  const Progress before = progress_at(disk_->now());
  for (std::size_t part = 0; part < starts.size(); ++part) {
    const bool known = before.parts.contains(part);
    engine_->execute_async(starts[part], [this, step = next_, part, known](Result<Instance> it) {
      if (it) hear(step, part);
      const std::scoped_lock lock{mutex_};
      if (it && known && !it->duplicate) complaint_ = fmt::format("start {} was lost", part);
      if (!it && it.error().code() != ErrorCode::storage) complaint_ = it.error().what();
    });
  }
}

void Client::compact() {
  engine_.reset();
  signalbox::compact(store());
  open(store());
}

void Client::move_to_backup() {
  const fs::path backup = root_ / "backup";
  // One that looks like a store must be whole, even if its making was never acknowledged.
  if (!fs::exists(backup / "format")) engine_->backup(backup);
  engine_.reset();
  open(backup);
}

}  // namespace signalbox::test
