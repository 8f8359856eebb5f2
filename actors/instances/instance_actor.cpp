#include "actors/instances/instance_actor.hpp"

#include "actors/instances/history.hpp"
#include "actors/instances/views.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

InstanceEvent::Kind arrival_in(InstanceState state) {
  switch (state) {
    case InstanceState::running: return InstanceEvent::Kind::resumed;
    case InstanceState::suspended: return InstanceEvent::Kind::suspended;
    case InstanceState::completed: return InstanceEvent::Kind::completed;
    case InstanceState::cancelled: break;
  }
  return InstanceEvent::Kind::cancelled;
}

}  // namespace

void InstanceActor::wake_as(InstanceId id, std::optional<std::string_view> fresh_row) {
  id_ = id;
  fresh_row_ = fresh_row;
  loaded_ = false;
  known_ = false;
  footprint_ = {};
  listing = {};
}

void InstanceActor::fall_asleep() {
  shared_.clear();
  if (!std::exchange(was_large_, false)) return;
  state_.clear();
  report = {};
}

void InstanceActor::take_turn() {
  for (Visit* visit : visits) {
    visit_ = visit;
    try {
      visit->call(visit->subject, *this);
    } catch (...) {
      visit->refusal = current_refusal();
    }
    Errand& errand = *visit->errand;
    if (errand.started == id_ && known_) errand.started_state = header().state;
  }
  visits.clear();
  was_large_ = was_large_ || footprint_.large() || report.writes.bytes() > large_bytes;
}

bool InstanceActor::exists() {
  if (!loaded_) load();
  return known_ && !state_.ended();
}

void InstanceActor::load() {
  if (!fresh_row_) {
    persistence::Reader reader{context_.store};
    known_ = persistence::load(reader, id_, state_, footprint_);
  } else if (!fresh_row_->empty()) {
    persistence::restore(*fresh_row_, state_, footprint_);
    known_ = true;
  }
  loaded_ = true;
  if (!known_) return;
  was_large_ = footprint_.large();
  listing = Listing::of(header());
  announcer_.adopt(state_);
}

const model::State& InstanceActor::state() {
  if (exists()) return state_;
  throw refusal(ErrorCode::not_found, "expected a running instance {}, found none", id_);
}

const model::Version& InstanceActor::version() {
  return environment_->catalog.version(state().header.definition);
}

const model::OpenWait& InstanceActor::wait(WaitNumber number,
                                           std::initializer_list<WaitKind> kinds) {
  const model::OpenWait* found = state().find(number);
  if (found != nullptr && std::ranges::find(kinds, found->kind) != kinds.end()) return *found;
  std::string wanted;
  for (const WaitKind kind : kinds)
    wanted.append(wanted.empty() ? "" : " or ").append(to_string(kind));
  throw refusal(
      ErrorCode::not_found, "expected an open {} with id {}, found {}", wanted, WaitId{id_, number},
      found == nullptr ? "none" : fmt::format("a wait of kind {}", to_string(found->kind)));
}

void InstanceActor::apply(model::Trigger trigger) {
  std::optional<InstanceState> before;
  if (std::holds_alternative<model::Begin>(trigger)) {
    state_.clear();
    state_.header.id = id_;
    announcer_.adopt(state_);
    loaded_ = true;
  } else {
    before = state().header.state;
  }
  const bool migrates = std::holds_alternative<model::Migrate>(trigger);
  Tallies left_behind;
  if (migrates) tally_all(state_, -1, left_behind);
  effects_.sent.clear();
  effects_.passages.clear();
  model::take_step(*environment_, state_, std::move(trigger), effects_,
                   visit_->errand->outbox.exhausted(visit_->depth));
  known_ = true;
  report.stepped = true;

  const model::Version& version = environment_->catalog.version(header().definition);
  store(version);
  const auto at = occasion(version);
  const bool was_running = before != InstanceState::suspended;
  if (was_running) announcer_.announce_changes(at);
  if (running() && (!was_running || migrates)) announcer_.announce_all(at);
  Tallies& tallies = report.notices.tallies;
  if (migrates) {
    tallies.insert(tallies.end(), left_behind.begin(), left_behind.end());
    tally_all(state_, 1, tallies);
  } else {
    tally_changes(state_, tallies);
  }
  for (model::Effect& effect : effects_.sent)
    report.effects.emplace_back(at.cause, std::move(effect));
  if (context_.listeners || context_.options.log) publish(version, before);

  if (!shared_.empty()) {
    for (const auto& entry : state_.changes().entries)
      shared_.erase({entry.scope->number, entry.name});
  }
  state_.settle();
}

void InstanceActor::announce_again(const model::OpenWait& wait) {
  announcer_.announce_again(occasion(version()), wait);
}

std::shared_ptr<const Value> InstanceActor::share(const model::Scope& scope,
                                                  std::string_view name) {
  constexpr std::size_t most_shared = 64;
  if (shared_.size() > most_shared) shared_.clear();
  auto& shared = shared_[{scope.number, std::string{name}}];
  if (!shared) shared = std::make_shared<const Value>(scope.variables.at(name));
  return shared;
}

Announcer::Occasion InstanceActor::occasion(const model::Version& version) {
  return {state_, *version.definition, {visit_->errand, visit_->depth}, report.notices};
}

void InstanceActor::store(const model::Version& version) {
  if (!effects_.passages.empty()) {
    write_passages(context_, id_, *version.definition, effects_.passages, report.writes);
  }
  if (!state_.ended()) {
    persistence::save(state_, footprint_, report.writes);
    return;
  }
  persistence::erase(id_, std::exchange(footprint_, {}), report.writes);
  if (context_.options.history != History::none) {
    report.history_expires = write_history(context_, state_, version, report.writes);
  }
}

void InstanceActor::publish(const model::Version& version, std::optional<InstanceState> before) {
  const auto add = [&](InstanceEvent::Kind kind) -> InstanceEvent& {
    Instance view = instance_view(header(), version);
    if (state_.ended()) view.ended = context_.now;
    return report.events.emplace_back(InstanceEvent{kind, std::move(view)});
  };
  const bool heard = context_.listeners != nullptr;  // The log wants only incidents.
  if (heard && !before) add(InstanceEvent::Kind::started);
  const model::Changes& changes = state_.changes();
  for (const model::OpenWait* wait : changes.opened_waits) {
    if (wait->closed || wait->kind != WaitKind::incident || wait->opened != context_.now) continue;
    InstanceEvent& event = add(InstanceEvent::Kind::incident);
    event.element = version.definition->elements[wait->element].id;
    event.message = wait->failure;
  }
  if (!heard || header().state == before.value_or(InstanceState::running)) return;
  InstanceEvent& event = add(arrival_in(header().state));
  if (state_.ended()) event.variables = state_.root().variables;
}

}  // namespace signalbox::actors
