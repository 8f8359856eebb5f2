#include "actors/instances/announcer.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using Occasion = Announcer::Occasion;
using model::OpenWait;

bool is_in_a_set(WaitKind kind) {
  return kind != WaitKind::timer && kind != WaitKind::child && kind != WaitKind::sending;
}

void announce(const Occasion& at, const OpenWait& wait) {
  const WaitId id{at.state.header.id, wait.number};
  if (wait.kind == WaitKind::timer)
    at.notices.timers.push_back({true, id, wait.due.value_or(wait.opened)});
  if (const auto* job = std::get_if<model::JobDetails>(&wait.details); wait.kind == WaitKind::job) {
    at.notices.jobs.push_back(
        {true, id, wait.name, job->priority, job->failures, wait.due, at.state.header.definition});
  }
  if (!is_in_a_set(wait.kind)) return;
  at.notices.waits.push_back(
      {WaitChange::Kind::opened, id, address(wait), wait_terms(wait, at.definition), at.cause});
}

/// The message waits that see a changed local variable have new terms.
void announce_below_changed_scopes(const Occasion& at) {
  std::vector<const model::Scope*> changed;
  for (const auto& entry : at.state.changes().entries) {
    const model::Scope& scope = *entry.scope;
    if (entry.note || scope.parent == nullptr || scope.closed || is_counter(entry.name)) continue;
    changed.push_back(&scope);
  }
  std::ranges::sort(changed, {}, &model::Scope::number);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  for (const model::Scope* top : changed) {
    for (const model::Scope* scope : model::State::subtree(*top)) {
      for (const OpenWait& wait : scope->waits) {
        if (wait.kind == WaitKind::message && wait.settled) announce(at, wait);
      }
    }
  }
}

}  // namespace

void Announcer::adopt(const model::State& state) {
  message_waits_ = {};
  for (const OpenWait& wait : state.waits()) {
    if (wait.kind == WaitKind::message) ++message_waits_.at(address(wait).set);
  }
}

void Announcer::announce_changes(const Occasion& at) {
  const model::Changes& changes = at.state.changes();
  for (const OpenWait* wait : changes.closed_waits) withdraw(at, *wait);
  if (at.state.header.state != InstanceState::running) {
    for (const OpenWait& wait : at.state.waits()) withdraw(at, wait);
    return;
  }

  const bool listening = std::ranges::any_of(message_waits_, [](auto count) { return count > 0; });
  SetMask outdated;
  if (listening && std::ranges::any_of(changes.entries, [](const auto& entry) {
        return !entry.note && entry.scope->parent == nullptr;
      })) {
    outdated.set();
  }
  for (const OpenWait* wait : changes.opened_waits) {
    if (wait->closed || wait->kind != WaitKind::message) continue;
    const std::uint8_t set = address(*wait).set;
    if (message_waits_.at(set)++ == 0) outdated.set(set);
  }
  if (at.notices.waits.empty()) at.notices.waits.reserve(changes.opened_waits.size() + set_count);
  describe(at, outdated);
  if (listening) announce_below_changed_scopes(at);
  for (const OpenWait* wait : changes.opened_waits) {
    if (!wait->closed) announce(at, *wait);
  }
}

void Announcer::announce_all(const Occasion& at) {
  adopt(at.state);
  describe(at, SetMask{}.set());
  for (const OpenWait& wait : at.state.waits()) announce(at, wait);
}

void Announcer::announce_again(const Occasion& at, const OpenWait& wait) const {
  describe(at, SetMask{}.set(address(wait).set));
  announce(at, wait);
}

void Announcer::withdraw(const Occasion& at, const OpenWait& wait) {
  const WaitId id{at.state.header.id, wait.number};
  if (wait.kind == WaitKind::timer)
    at.notices.timers.push_back({false, id, wait.due.value_or(wait.opened)});
  if (wait.kind == WaitKind::job) {
    // A job that is only replaced, as by a migration, stays with the handler that has it.
    const OpenWait* successor = wait.closed ? at.state.find(wait.number) : nullptr;
    if (successor == nullptr || successor->kind != WaitKind::job) {
      at.notices.jobs.push_back({false, id});
    }
  }
  if (!is_in_a_set(wait.kind)) return;
  const Address where = address(wait);
  if (wait.kind == WaitKind::message) --message_waits_.at(where.set);
  at.notices.waits.push_back({WaitChange::Kind::closed, id, where});
}

void Announcer::describe(const Occasion& at, SetMask sets) const {
  for (std::size_t set = 0; set < set_count; ++set) {
    if (!sets[set] || message_waits_.at(set) == 0) continue;
    at.notices.waits.push_back({.kind = WaitChange::Kind::described,
                                .wait = {at.state.header.id},
                                .address = {.set = static_cast<std::uint8_t>(set)},
                                .terms = instance_terms(at.state, at.definition),
                                .cause = at.cause});
  }
}

}  // namespace signalbox::actors
