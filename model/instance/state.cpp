#include "model/instance/state.hpp"

#include "model/limits.hpp"
#include "model/overloaded.hpp"
#include "model/refusal.hpp"

#include <utility>

namespace signalbox::model {
namespace {

/// The state owns its scopes and waits, and hands them out as const only to see each change.
template <class T>
T& own(const T& part) {
  return const_cast<T&>(part);
}

std::size_t size_of_texts(const std::vector<std::string>& texts) {
  std::size_t size = 0;
  for (const std::string& text : texts) size += size_of_a_value + text.size();
  return size;
}

std::size_t size_of_wait(const Wait& wait) {
  const Overloaded details{
      [](const TaskDetails& task) {
        return task.assignee.size() + task.form_key.size() + task.description.size() +
               size_of_texts(task.candidate_users) + size_of_texts(task.candidate_groups);
      },
      [](const JobDetails& job) {
        return size_of(job.headers) + size_of(job.transients) + job.last_failure.size() +
               (job.pauses.size() * sizeof(Duration));
      },
      [](const Schedule& schedule) { return schedule.text.size(); },
      [](const SendingDetails& sent) { return sent.business_key.size() + size_of(sent.variables); },
      [](const auto& /*nothing_that_grows*/) { return std::size_t{0}; }};
  return size_of_a_part + wait.name.size() + wait.key.size() + wait.failure.size() +
         std::visit(details, wait.details);
}

template <class Map, class Key, class Closed>
void retire(Map& open, Key key, Closed& closed) {
  const auto found = open.find(key);
  closed.push_back(std::move(found->second));
  open.erase(found);
}

/// Clearing a flat map takes time by its capacity, so a large one is given up.
template <class Map>
void empty_out(Map& map) {
  constexpr std::size_t kept_buckets = 64;
  if (map.bucket_count() > kept_buckets) {
    map = {};
  } else {
    map.clear();
  }
}

}  // namespace

State::State() {
  clear();
}

State::~State() = default;

const Scope* State::find(ScopeNumber number) const {
  if (number == root_.number) return &root_;
  const auto found = scopes_.find(number);
  return found == scopes_.end() ? nullptr : found->second.get();
}

const OpenWait* State::find(WaitNumber number) const {
  const auto found = waits_.find(number);
  return found == waits_.end() ? nullptr : found->second.get();
}

const Scope& State::scope(ScopeNumber number) const {
  if (const Scope* found = number ? find(number) : &root_) return *found;
  throw refusal(ErrorCode::not_found, "expected the execution {}, found none",
                ExecutionId{header.id, number});
}

std::vector<const Scope*> State::subtree(const Scope& from) {
  std::vector<const Scope*> scopes{&from};
  for (std::size_t next = 0; next < scopes.size(); ++next) {
    for (const Scope& child : scopes[next]->children) scopes.push_back(&child);
  }
  return scopes;
}

const Scope& State::open_scope(const Scope& parent, ElementIndex element, std::uint8_t phase) {
  Scope& scope = make_scope(ScopeNumber{++header.last_number}, parent);
  scope.element = element;
  scope.phase = phase;
  changes_.scopes.push_back(&scope);
  return scope;
}

void State::close_scope(const Scope& scope) {
  if (scope.closed) return;
  const Scope* at = &scope;
  while (true) {
    while (!at->children.empty()) at = &at->children.front();
    while (!at->waits.empty()) close_wait(at->waits.front());
    if (at == &root_) return;
    auto& siblings = own(*at->parent).children;
    siblings.erase(siblings.iterator_to(*at));
    own(*at).closed = true;
    freed_ += size_of_a_part + size_of(at->variables) + size_of(at->notes);
    changes_.scopes.push_back(at);
    retire(scopes_, at->number, closed_scopes_);
    if (at == &scope) return;
    at = at->parent;
  }
}

void State::set_phase(const Scope& scope, std::uint8_t phase) {
  own(scope).phase = phase;
  if (scope.number.value <= changes_.settled_number) changes_.scopes.push_back(&scope);
}

void State::move_scope(const Scope& scope, const Scope& parent, ElementIndex element) {
  own(scope).element = element;
  if (&scope != &root_) restore_scope(scope.number, &parent);
  changes_.scopes.push_back(&scope);
}

void State::set_variable(const Scope& scope, std::string_view name, Value value) {
  note_entry(scope, name, false);
  assign(own(scope).variables, name, std::move(value));
}

void State::set_variables(const Scope& scope, Variables variables) {
  if (scope.variables.empty() && scope.number.value > changes_.settled_number) {
    written_ += size_of(variables);
    own(scope).variables = std::move(variables);
    return;
  }
  for (auto& variable : variables) set_variable(scope, variable.key(), std::move(variable.value()));
}

void State::remove_variable(const Scope& scope, std::string_view name) {
  note_entry(scope, name, false, true);
  erase(own(scope).variables, name);
}

void State::set_note(const Scope& scope, std::string_view name, Value value) {
  note_entry(scope, name, true);
  assign(own(scope).notes, name, std::move(value));
}

void State::remove_note(const Scope& scope, std::string_view name) {
  note_entry(scope, name, true, true);
  erase(own(scope).notes, name);
}

const OpenWait& State::open_wait(const Scope& scope, Wait wait) {
  return make_wait(WaitNumber{++header.last_number}, scope, std::move(wait));
}

void State::close_wait(const OpenWait& wait) {
  if (wait.closed) return;
  auto& siblings = own(*wait.scope).waits;
  siblings.erase(siblings.iterator_to(wait));
  wait_order_.erase(wait_order_.iterator_to(wait));
  own(wait).closed = true;
  freed_ += size_of_wait(wait);
  if (wait.settled) changes_.closed_waits.push_back(&wait);
  retire(waits_, wait.number, closed_waits_);
}

const OpenWait& State::replace_wait(const OpenWait& wait, Wait with, const Scope* scope) {
  const Scope& holder = scope != nullptr ? *scope : *wait.scope;
  const auto next_in_order = std::next(wait_order_.iterator_to(wait));
  const auto next_sibling = std::next(wait.scope->waits.iterator_to(wait));
  close_wait(wait);
  OpenWait& fresh = make_wait(wait.number, holder, std::move(with));
  wait_order_.splice(next_in_order, wait_order_, wait_order_.iterator_to(fresh));
  if (&holder == wait.scope) {
    auto& siblings = own(holder).waits;
    siblings.splice(next_sibling, siblings, siblings.iterator_to(fresh));
  }
  return fresh;
}

void State::settle() {
  for (const OpenWait* wait : changes_.opened_waits) own(*wait).settled = true;
  changes_.settled_number = header.last_number;
  changes_.closed_waits.clear();
  changes_.opened_waits.clear();
  changes_.scopes.clear();
  changes_.entries.clear();
  closed_scopes_.clear();
  closed_waits_.clear();
}

void State::clear() {
  settle();
  derived.reset();
  wait_order_.clear();
  root_.children.clear();
  root_.waits.clear();
  empty_out(scopes_);
  empty_out(waits_);
  root_.number = ScopeNumber{1};
  root_.phase = 0;
  root_.variables = {};
  root_.notes = {};
  freed_ = written_;
  header = {.last_number = root_.number.value};
  changes_.settled_number = 0;
}

Scope& State::restore_scope(ScopeNumber number, const Scope* parent) {
  const Scope* known = find(number);
  if (known == nullptr) return make_scope(number, *parent);
  Scope& scope = own(*known);
  if (scope.parent != parent) {
    auto& siblings = own(*scope.parent).children;
    siblings.erase(siblings.iterator_to(scope));
    scope.parent = parent;
    own(*parent).children.push_back(scope);
  }
  return scope;
}

void State::restore_entries(const Scope& scope, Variables variables, Variables notes) {
  freed_ += size_of(scope.variables) + size_of(scope.notes);
  written_ += size_of(variables) + size_of(notes);
  own(scope).variables = std::move(variables);
  own(scope).notes = std::move(notes);
}

void State::restore_wait(WaitNumber number, const Scope& scope, Wait wait) {
  if (const OpenWait* known = find(number)) {
    replace_wait(*known, std::move(wait), &scope);
  } else {
    make_wait(number, scope, std::move(wait));
  }
}

Scope& State::make_scope(ScopeNumber number, const Scope& parent) {
  Scope& scope = *scopes_.emplace(number, std::make_unique<Scope>()).first->second;
  written_ += size_of_a_part;
  scope.number = number;
  scope.parent = &parent;
  own(parent).children.push_back(scope);
  return scope;
}

OpenWait& State::make_wait(WaitNumber number, const Scope& scope, Wait wait) {
  written_ += size_of_wait(wait);
  auto made = std::make_unique<OpenWait>(std::move(wait), number, scope);
  OpenWait& open = *waits_.emplace(number, std::move(made)).first->second;
  own(scope).waits.push_back(open);
  wait_order_.push_back(open);
  changes_.opened_waits.push_back(&open);
  return open;
}

void State::note_entry(const Scope& scope, std::string_view name, bool note, bool removed) {
  if (scope.number.value <= changes_.settled_number) {
    changes_.entries.push_back({&scope, std::string{name}, note, removed});
  }
}

/// Boost.JSON's `insert_or_assign` may move every entry even if the name is there, and the
/// languages overwrite notes while they walk them.
void State::assign(Variables& entries, std::string_view name, Value value) {
  written_ += name.size() + size_of(value);
  if (Value* known = entries.if_contains(name)) {
    freed_ += name.size() + size_of(*known);
    *known = std::move(value);
  } else {
    entries.emplace(name, std::move(value));
  }
}

void State::erase(Variables& entries, std::string_view name) {
  auto* const known = entries.find(name);
  if (known == entries.end()) return;
  freed_ += name.size() + size_of(known->value());
  entries.erase(known);
}

}  // namespace signalbox::model
