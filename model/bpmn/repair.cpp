#include "model/bpmn/families.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// The ids of the elements before which a scope will start.
constexpr std::string_view aim_note = "aim";

ElementIndex element_named(const Process& process, const std::string& id) {
  const auto found = process.element_by_id.find(id);
  if (found == process.element_by_id.end() || found->second == 0) {
    throw refusal(ErrorCode::not_found, "expected an element of process '{}', found '{}'",
                  process.key, id);
  }
  return found->second;
}

/// The child of `container` that is `element` or holds it.
ElementIndex way_to(const Process& process, ElementIndex container, ElementIndex element) {
  while (element != 0 && process.nodes[element].parent != container) {
    element = process.nodes[element].parent;
  }
  return element;
}

/// Opens the sub-processes on the way from `container` to each target, once each.
void descend(Run& run, const Scope& container, std::span<const ElementIndex> targets) {
  std::map<ElementIndex, std::vector<ElementIndex>> deeper;
  for (const ElementIndex target : targets) {
    const ElementIndex child = way_to(run.process, container.element, target);
    if (child == target) {
      start_token(run, container, target);
    } else if (child != 0) {
      deeper[child].push_back(target);
    }
  }
  for (const auto& [child, inside] : deeper) {
    const Scope& scope = activate(run, container, child);
    aim_at(run, scope, inside);
    run.plan(scope, Stage::open);
  }
}

/// The innermost open container around `target`.
const Scope& container_for(const Run& run, std::span<const Scope* const> scopes,
                           ElementIndex target) {
  for (ElementIndex around = run.node(target).parent; around != 0;
       around = run.node(around).parent) {
    const auto hosts = [&](const Scope* scope) {
      const Phase phase = phase_of(*scope);
      return scope->element == around && (phase == Phase::working || phase == Phase::interrupted);
    };
    const auto count = std::ranges::count_if(scopes, hosts);
    if (count == 1) return **std::ranges::find_if(scopes, hosts);
    if (count > 1) {
      throw refusal(ErrorCode::ambiguous,
                    "expected one active '{}' in which to start '{}', found {}",
                    run.process.elements[around].id, run.process.elements[target].id, count);
    }
  }
  return run.state.root();
}

std::vector<const Scope*> active_at(const Run& run, std::span<const Scope* const> scopes,
                                    const std::vector<std::string>& ids) {
  std::vector<const Scope*> active;
  for (const std::string& id : ids) {
    const ElementIndex element = element_named(run.process, id);
    const std::size_t before = active.size();
    std::ranges::copy_if(scopes, std::back_inserter(active),
                         [&](const Scope* scope) { return scope->element == element; });
    if (active.size() == before) {
      throw refusal(ErrorCode::invalid_state, "expected a token to cancel at '{}', found none", id);
    }
  }
  return active;
}

/// The scopes that are neither `cancelled` nor inside one that is.
std::vector<const Scope*> survivors(std::vector<const Scope*> scopes,
                                    std::vector<const Scope*> cancelled) {
  std::ranges::sort(cancelled);
  std::erase_if(scopes, [&](const Scope* scope) {
    while (scope != nullptr && !std::ranges::binary_search(cancelled, scope)) scope = scope->parent;
    return scope != nullptr;
  });
  return scopes;
}

/// A sub-process that a repair has emptied did not complete, so no token leaves it.
void prune(Run& run, const Scope* scope) {
  while (scope->parent != nullptr && scope->children.empty() && !run.has_tokens(*scope)) {
    interrupt(run, *scope);
    scope = scope->parent;
  }
}

}  // namespace

void aim_at(Run& run, const Scope& scope, std::span<const ElementIndex> targets) {
  boost::json::array ids;
  for (const ElementIndex target : targets) ids.emplace_back(run.process.elements[target].id);
  run.state.set_note(scope, aim_note, std::move(ids));
}

void pass_aim_on(Run& run, const Scope& body, const Scope& iteration) {
  const Value* aim = body.notes.if_contains(aim_note);
  if (aim == nullptr) return;
  run.state.set_note(iteration, aim_note, *aim);
  run.state.remove_note(body, aim_note);
}

bool start_as_aimed(Run& run, const Scope& container) {
  const Value* aim = container.notes.if_contains(aim_note);
  if (aim == nullptr) return false;
  std::vector<ElementIndex> targets;
  for (const std::string& id : text_list(*aim)) targets.push_back(element_named(run.process, id));
  run.state.remove_note(container, aim_note);
  descend(run, container, targets);
  return true;
}

void Process::move_tokens(Step& step, MoveTokens& move) const {
  Run run{*this, step};
  const Scope& root = step.state.root();
  const std::vector<const Scope*> scopes = State::subtree(root);
  const std::vector<const Scope*> cancelled = active_at(run, scopes, move.cancel);
  const std::vector<const Scope*> kept = survivors(scopes, cancelled);
  std::map<ScopeNumber, std::vector<ElementIndex>> targets;
  for (const std::string& id : move.start_before) {
    const ElementIndex target = element_named(*this, id);
    targets[container_for(run, kept, target).number].push_back(target);
  }

  for (const Scope* scope : cancelled) {
    if (!scope->closed) interrupt(run, *scope);
  }
  step.set_variables(root, std::move(move.variables));
  for (const auto& [number, inside] : targets) descend(run, *step.state.find(number), inside);
  for (const Scope* scope : cancelled) {
    if (!scope->parent->closed) prune(run, scope->parent);
  }
  if (!cancelled.empty() && root.children.empty() && !run.has_tokens(root)) {
    return step.end(InstanceState::cancelled, "its last token was cancelled");
  }
  run.to_rest();
}

}  // namespace signalbox::model::bpmn
