#include "persistence/state_edits.hpp"

#include "persistence/archive.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace signalbox::persistence {
namespace {

using model::OpenWait;
using model::Scope;
using model::State;

enum class Edit : std::uint8_t {
  open_scope,
  update_scope,
  close_scope,
  scope_to_back,
  put_wait,
  close_wait,
  wait_to_back,
  set_entry,
  remove_entry,
  hold,
  drop_held,
};

/// Beyond any instance's life, and far from wrapping round.
constexpr std::uint64_t highest_number = std::uint64_t{1} << 62U;

constexpr auto number_of = [](const auto* part) { return part->number; };

void write_scope(Encoder& out, const Scope& scope, bool is_new) {
  out(is_new ? Edit::open_scope : Edit::update_scope, scope.number,
      scope.parent != nullptr ? scope.parent->number : ScopeNumber{}, scope.element, scope.phase);
  if (is_new) out(scope.variables, scope.notes);
}

void write_wait(Encoder& out, const OpenWait& wait) {
  out(Edit::put_wait, wait.number, wait.scope->number, static_cast<const model::Wait&>(wait));
}

void write_header(Encoder& out, const model::Header& header, std::size_t already_held) {
  out(header);
  if (header.held.size() < already_held) {
    out(Edit::drop_held);
    already_held = 0;
  }
  for (auto index = already_held; index < header.held.size(); ++index) {
    out(Edit::hold, header.held[index]);
  }
}

/// Parents before their children, with no stack. Null after the last.
const Scope* next_in_tree(const Scope* scope) {
  if (!scope->children.empty()) return &scope->children.front();
  for (; scope->parent != nullptr; scope = scope->parent) {
    const auto& siblings = scope->parent->children;
    if (scope != &siblings.back()) return &*std::next(siblings.iterator_to(*scope));
  }
  return nullptr;
}

/// Those that are still open, once each, by number.
template <class Part>
std::vector<const Part*> survivors(std::vector<const Part*> parts) {
  std::erase_if(parts, [](const Part* part) { return part->closed; });
  std::ranges::sort(parts, {}, number_of);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

/// Whatever opened or moved in a step is at the end of its list, in an order that the changes do
/// not tell. So the touched end of each list is spelled out.
template <class Part, class List>
void write_order(Encoder& out, Edit to_back, const std::vector<const Part*>& touched,
                 const Part& part, const List& siblings) {
  if (&part != &siblings.back()) return;
  const auto untouched = std::find_if(siblings.rbegin(), siblings.rend(), [&](const Part& sibling) {
    return !std::ranges::binary_search(touched, sibling.number, {}, number_of);
  });
  std::for_each(untouched.base(), siblings.end(),
                [&](const Part& sibling) { out(to_back, sibling.number); });
}

void write_changed_scopes(Encoder& out, const model::Changes& changes) {
  const auto scopes = survivors(changes.scopes);
  for (const Scope* scope : scopes) {
    write_scope(out, *scope, scope->number.value > changes.settled_number);
  }
  for (const Scope* scope : scopes) {
    if (scope->parent == nullptr) continue;
    write_order(out, Edit::scope_to_back, scopes, *scope, scope->parent->children);
  }
}

void write_changed_waits(Encoder& out, const model::Changes& changes) {
  const auto waits = survivors(changes.opened_waits);
  for (const OpenWait* wait : waits) write_wait(out, *wait);
  for (const OpenWait* wait : waits) {
    write_order(out, Edit::wait_to_back, waits, *wait, wait->scope->waits);
  }
}

/// These come after the moves, so that nothing is closed with a scope that it has left.
void write_closings(Encoder& out, const State& state) {
  const model::Changes& changes = state.changes();
  for (const OpenWait* wait : changes.closed_waits) {
    if (state.find(wait->number) == nullptr) out(Edit::close_wait, wait->number);
  }
  for (const Scope* scope : changes.scopes) {
    if (scope->closed && scope->number.value <= changes.settled_number) {
      out(Edit::close_scope, scope->number);
    }
  }
}

/// Each setting and removal is repeated, with the final value, for together they order the keys.
void write_entry(Encoder& out, const model::Changes::Entry& entry) {
  const Scope& scope = *entry.scope;
  if (scope.closed) return;
  const Value* value = (entry.note ? scope.notes : scope.variables).if_contains(entry.name);
  out(entry.removed ? Edit::remove_entry : Edit::set_entry, scope.number, entry.note, entry.name);
  if (entry.removed) return;
  const Value gone;
  out(value != nullptr ? *value : gone);
}

/// Floyd's walk, which ends even if the parents form a ring.
bool hangs_from_root(const Scope& scope) {
  const Scope* slow = &scope;
  for (const Scope* fast = slow; fast->parent != nullptr && fast->parent->parent != nullptr;) {
    slow = slow->parent;
    fast = fast->parent->parent;
    if (slow == fast) return false;
  }
  return true;
}

class Editor {
 public:
  Editor(std::string_view row, Detail detail, State& state)
      : in_{row}, read_value_{detail == Detail::whole ? load_value : skim_value}, state_{state} {}

  void apply_all() {
    const std::uint64_t numbered = state_.header.last_number;
    in_(state_.header);
    if (state_.header.last_number < numbered || state_.header.last_number > highest_number) {
      Decoder::damaged("a rising count of scopes and waits");
    }
    while (!in_.at_end()) apply(read<Edit>());
    check_moves();
  }

 private:
  template <class T>
  T read() {
    T value{};
    in_(value);
    return value;
  }

  template <class Number>
  const auto& read_open() {
    const auto* part = state_.find(read<Number>());
    if (part == nullptr) Decoder::damaged("the number of an open scope or wait");
    return *part;
  }

  template <class Number>
  Number given_out(Number number) const {
    if (!number || number.value > state_.header.last_number) {
      Decoder::damaged("a number that the instance has given out");
    }
    return number;
  }

  /// Half way through the moves of a step, a scope may well lie below itself.
  void check_moves() {
    for (const Scope* scope : std::exchange(moved_, {})) {
      if (!hangs_from_root(*scope)) Decoder::damaged("scopes that form a tree");
    }
  }

  Scope& editable(const Scope* scope) {
    if (scope == nullptr) Decoder::damaged("a scope below the root");
    return state_.restore_scope(scope->number, scope->parent);
  }

  void apply(Edit edit) {
    switch (edit) {
      case Edit::open_scope: open_scope(); return;
      case Edit::update_scope: place_scope(); return;
      case Edit::close_scope: close_scope(); return;
      case Edit::scope_to_back: scope_to_back(); return;
      case Edit::put_wait: put_wait(); return;
      case Edit::close_wait: state_.close_wait(read_open<WaitNumber>()); return;
      case Edit::wait_to_back: wait_to_back(); return;
      case Edit::set_entry: set_entry(); return;
      case Edit::remove_entry: remove_entry(); return;
      case Edit::hold: in_(state_.header.held.emplace_back()); return;
      case Edit::drop_held: state_.header.held.clear(); return;
    }
    Decoder::damaged("a known kind of edit");
  }

  Scope& place_scope() {
    const auto number = given_out(read<ScopeNumber>());
    const auto parent_number = read<ScopeNumber>();
    const Scope* parent = nullptr;
    if (number != state_.root().number) {
      parent = state_.find(given_out(parent_number));
      // A parent that is younger than its child gets its own edit later in the row.
      if (parent == nullptr) parent = &state_.restore_scope(parent_number, &state_.root());
    }
    const Scope* known = state_.find(number);
    if (known != nullptr && known->parent != parent) moved_.push_back(known);
    Scope& scope = state_.restore_scope(number, parent);
    in_(scope.element, scope.phase);
    return scope;
  }

  void open_scope() {
    Scope& scope = place_scope();
    Variables variables;
    Variables notes;
    load_variables(in_, variables, read_value_);
    load_variables(in_, notes, read_value_);
    state_.restore_entries(scope, std::move(variables), std::move(notes));
  }

  /// It may have gone with its parent already.
  void close_scope() {
    check_moves();
    if (const Scope* scope = state_.find(read<ScopeNumber>())) state_.close_scope(*scope);
  }

  void scope_to_back() {
    const Scope& scope = read_open<ScopeNumber>();
    auto& siblings = editable(scope.parent).children;
    siblings.splice(siblings.end(), siblings, siblings.iterator_to(scope));
  }

  void put_wait() {
    const auto number = given_out(read<WaitNumber>());
    const Scope& scope = read_open<ScopeNumber>();
    state_.restore_wait(number, scope, read<model::Wait>());
  }

  void wait_to_back() {
    const OpenWait& wait = read_open<WaitNumber>();
    auto& siblings = editable(wait.scope).waits;
    siblings.splice(siblings.end(), siblings, siblings.iterator_to(wait));
  }

  void set_entry() {
    const Scope& scope = read_open<ScopeNumber>();
    const auto set = read<bool>() ? &State::set_note : &State::set_variable;
    const std::string_view name = in_.text();
    (state_.*set)(scope, name, read_value_(in_));
  }

  void remove_entry() {
    const Scope& scope = read_open<ScopeNumber>();
    const auto remove = read<bool>() ? &State::remove_note : &State::remove_variable;
    (state_.*remove)(scope, in_.text());
  }

  Decoder in_;
  Value (*read_value_)(Decoder&);
  State& state_;
  std::vector<const Scope*> moved_;
};

}  // namespace

std::string_view encode_whole(const State& state) {
  Encoder& out = Encoder::fresh();
  write_header(out, state.header, 0);
  for (const Scope* scope = &state.root(); scope != nullptr; scope = next_in_tree(scope)) {
    write_scope(out, *scope, true);
  }
  // Waits are put in the instance's order. A scope has another if an older wait has moved to it.
  // Numbers show that only while they rise in the instance's order, as they do after any step.
  bool moved = false;
  WaitNumber before;
  for (const OpenWait& wait : state.waits()) {
    write_wait(out, wait);
    const auto& siblings = wait.scope->waits;
    moved =
        moved || std::exchange(before, wait.number) > wait.number ||
        (&wait != &siblings.front() && std::prev(siblings.iterator_to(wait))->number > wait.number);
  }
  if (moved) {
    for (const Scope* scope : State::subtree(state.root())) {
      for (const OpenWait& wait : scope->waits) out(Edit::wait_to_back, wait.number);
    }
  }
  return out.bytes();
}

std::optional<std::string_view> encode_changes(const State& state, std::size_t held,
                                               std::size_t budget) {
  Encoder& out = Encoder::fresh();
  write_header(out, state.header, held);
  write_changed_scopes(out, state.changes());
  write_changed_waits(out, state.changes());
  write_closings(out, state);
  for (const auto& entry : state.changes().entries) {
    if (out.bytes().size() > budget) break;
    write_entry(out, entry);
  }
  if (out.bytes().size() > budget) return std::nullopt;
  return out.bytes();
}

void apply_edits(std::string_view row, Detail detail, State& state) {
  Editor{row, detail, state}.apply_all();
}

}  // namespace signalbox::persistence
