#include "model/cmmn/census.hpp"

#include "model/cmmn/status.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string>

namespace signalbox::model::cmmn {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

std::string_view state_name(const Scope& scope) {
  if (Status::of(scope).failed) return "failed";
  return phase_of(scope) == Phase::aside ? "waitingForRepetition" : to_string(state_of(scope));
}

}  // namespace

void Census::count_ended(State& state, const Scope& scope, const Item& item, bool completed) {
  const std::string note = notes::ended(item, completed);
  for (const Scope* stage = scope.parent; stage != nullptr; stage = stage->parent) {
    const Value* before = stage->notes.if_contains(note);
    state.set_note(*stage, note, (before != nullptr ? before->as_int64() : 0) + 1);
  }
}

Census::Census(const CasePlan& plan, const Scope& asker) : plan_{plan}, asker_{asker} {
  const Scope* root = &asker;
  while (root->parent != nullptr) root = root->parent;
  take(*root);
}

void Census::take(const Scope& stage) {
  groups_.clear();
  for (const Scope* scope : State::subtree(stage)) {
    if (scope != &stage) groups_.push_back({scope->element, state_name(*scope)});
  }
  std::set<std::string_view> seen;
  for (ElementIndex index = stage.element + 1; index < plan_.items[stage.element].end; ++index) {
    const Item& item = plan_.items[index];
    // The copies of an item, in a stage that is used twice, share their notes.
    if (!seen.insert(item.id).second) continue;
    for (const bool completed : {true, false}) {
      const Value* size = stage.notes.if_contains(notes::ended(item, completed));
      if (size == nullptr) continue;
      groups_.push_back({index, completed ? "completed" : "terminated", size->as_int64()});
    }
  }
}

std::optional<Value> Census::call(std::string_view member, std::span<const Value> arguments) {
  if (member == "count" || member == "exists") {
    std::int64_t count = 0;
    for (const Group& group : groups_) count += group.size;
    return member == "count" ? Value(count) : Value(count != 0);
  }
  if (is_one_of(member, {"definitionId", "definitionIds", "getDefinitionId", "getDefinitionIds"})) {
    if (arguments.empty()) return list(&ElementLabel::id);
    keep(&ElementLabel::id, arguments);
  } else if (is_one_of(member, {"definitionName", "definitionNames", "getDefinitionName",
                                "getDefinitionNames"})) {
    return list(&ElementLabel::name);
  } else if (member == "name" || member == "names") {
    keep(&ElementLabel::name, arguments);
  } else if (member == "currentStage") {
    take(asker_.parent != nullptr ? *asker_.parent : asker_);
  } else if (!keep_by_state(member)) {
    throw refusal(ErrorCode::not_found,
                  "expected a state, definitionId, name, currentStage, count or exists after {}, "
                  "found '{}'",
                  name, member);
  }
  return std::nullopt;
}

void Census::keep(Label label, std::span<const Value> wanted) {
  std::erase_if(groups_, [&](const Group& group) {
    const std::string& own = plan_.elements[group.item].*label;
    return std::ranges::none_of(wanted, [&](const Value& one) { return to_text(one) == own; });
  });
}

/// False if the member names no state.
bool Census::keep_by_state(std::string_view member) {
  if (member == "onlyTerminal" || member == "onlyNonTerminal") {
    std::erase_if(groups_, [&](const Group& group) {
      return is_one_of(group.state, {"completed", "terminated"}) != (member == "onlyTerminal");
    });
    return true;
  }
  std::erase_if(groups_, [&](const Group& group) { return group.state != member; });
  return is_one_of(member, {"active", "available", "unavailable", "enabled", "disabled",
                            "completed", "terminated", "failed", "suspended",
                            "waitingForRepetition", "asyncActive", "asyncActiveLeave"});
}

Value Census::list(Label label) const {
  boost::json::array labels;
  for (const Group& group : groups_) {
    labels.insert(labels.end(), static_cast<std::size_t>(group.size),
                  Value(plan_.elements[group.item].*label));
  }
  return labels;
}

}  // namespace signalbox::model::cmmn
