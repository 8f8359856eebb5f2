#include "actors/commands/mismatch.hpp"

#include "model/encoding.hpp"
#include "model/events/correlation_key.hpp"
#include "model/refusal.hpp"
#include "model/similar.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using Reason = NearMiss::Reason;

struct Difference {
  Reason reason;
  std::string text;
};

const Value* variable_at(const model::Scope& from, std::string_view name, bool local) {
  for (const model::Scope* scope = &from; scope != nullptr; scope = scope->parent) {
    if (local && scope->parent == nullptr) break;
    if (const Value* value = scope->variables.if_contains(name)) return value;
  }
  return nullptr;
}

std::optional<Difference> filter_difference(const model::Scope& scope, const Variables& filters,
                                            bool local) {
  for (const auto& filter : filters) {
    const std::string_view name = filter.key();
    const Value* value = variable_at(scope, name, local);
    if (value == nullptr) {
      return {{Reason::other_value,
               fmt::format("it has no {}variable '{}'", local ? "local " : "", name)}};
    }
    if (same_value(*value, filter.value())) continue;
    if (value->is_primitive() && to_text(*value) == to_text(filter.value())) {
      return {{Reason::other_type, fmt::format("its {} is {}, which is of another type than {}",
                                               name, shown(*value), shown(filter.value()))}};
    }
    return {{Reason::other_value, fmt::format("its {} is {}", name, shown(*value))}};
  }
  return std::nullopt;
}

std::optional<Difference> parameter_difference(const model::Wait& wait, const Variables& values) {
  for (const auto& wanted : model::parameters(wait.key)) {
    const Value* value = values.if_contains(wanted.key());
    if (value == nullptr || to_text(*value) != to_text(wanted.value())) {
      return {{Reason::other_value, fmt::format("it wants {} = {}", std::string_view{wanted.key()},
                                                shown(wanted.value()))}};
    }
  }
  return std::nullopt;
}

std::optional<Difference> key_difference(Reason reason, std::string_view what,
                                         const std::string& wanted, const std::string& found) {
  if (wanted.empty() || wanted == found) return std::nullopt;
  return {{reason, found.empty() ? fmt::format("it has no {}", what)
                                 : fmt::format("its {} is {}", what, model::excerpt(found))}};
}

/// The first filter that a wait of the right name fails.
std::optional<Difference> difference(const Subject& subject, const model::OpenWait& wait,
                                     const model::Envelope& envelope) {
  if (envelope.kind == WaitKind::event) return parameter_difference(wait, envelope.filters);
  if (envelope.kind == WaitKind::signal) return std::nullopt;
  auto found = key_difference(Reason::other_key, "business key", envelope.business_key,
                              subject.state.header.business_key);
  if (!found) {
    found =
        key_difference(Reason::other_key, "correlation key", envelope.correlation_key, wait.key);
  }
  if (!found) found = filter_difference(*wait.scope, envelope.filters, false);
  if (!found) found = filter_difference(*wait.scope, envelope.local_filters, true);
  if (!found) {
    found = key_difference(Reason::other_tag, "version tag", envelope.version_tag,
                           subject.version.definition->version_tag);
  }
  return found;
}

std::string whereabouts(const Subject& subject) {
  if (subject.state.waits().empty()) return {};
  const model::OpenWait& wait = subject.state.waits().front();
  return fmt::format(": it is at '{}' ({}{})", subject.element(wait.element), to_string(wait.kind),
                     wait.name.empty() ? "" : fmt::format(" '{}'", wait.name));
}

}  // namespace

std::optional<NearMiss> mismatch(const Subject& subject, const model::Envelope& envelope) {
  const model::Header& header = subject.state.header;
  const auto miss = [&](Reason reason, std::string_view text) {
    return NearMiss{
        reason, header.id,
        fmt::format("Instance {} ({}) {}.", header.id, to_string(subject.version), text)};
  };
  const model::OpenWait* similar = nullptr;
  std::optional<Difference> best;
  std::size_t looks_left = 1000;
  for (const model::OpenWait& wait : subject.state.waits()) {
    if (looks_left-- == 0) break;
    if (wait.kind != envelope.kind) continue;
    if (wait.name != envelope.name) {
      if (similar == nullptr && model::is_similar(wait.name, envelope.name)) similar = &wait;
      continue;
    }
    auto found = difference(subject, wait, envelope);
    if (!found && header.state == InstanceState::suspended)
      found = {Reason::suspended, "it is suspended"};
    if (found && (!best || found->reason < best->reason)) best = std::move(found);
  }
  if (best)
    return miss(best->reason, fmt::format("waits for '{}', but {}", envelope.name, best->text));

  const bool by_key =
      !envelope.business_key.empty() && envelope.business_key == header.business_key;
  if (!by_key && envelope.instance != header.id) return std::nullopt;
  const std::string_view named = by_key ? "has that business key and " : "";
  if (similar != nullptr) {
    return miss(Reason::similar_name, fmt::format("{}waits for '{}'", named, similar->name));
  }
  return miss(Reason::not_waiting, fmt::format("{}does not wait for '{}' now{}", named,
                                               envelope.name, whereabouts(subject)));
}

std::string shown(const Value& value) {
  if (value.is_string()) return model::excerpt(value.get_string());
  if (value.is_primitive()) return to_text(value);
  return value.is_array() ? "a list" : "an object";
}

}  // namespace signalbox::actors
