#include "actors/sets/terms.hpp"

#include "model/events/correlation_key.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace signalbox::actors {
namespace {

enum class Type : std::uint8_t { text, null, boolean, natural, negative, real };

std::uint64_t facet_seed(Facet facet, std::string_view name = {}) {
  static const std::uint64_t seed = [] {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>{}(device);
  }();
  return XXH3_64bits_withSeed(name.data(), name.size(), seed + static_cast<std::uint64_t>(facet));
}

Term fingerprint(std::uint64_t seed, Type type, const void* bytes, std::size_t size) {
  const auto hash = XXH3_128bits_withSeed(bytes, size, seed + static_cast<std::uint64_t>(type));
  return {hash.low64, static_cast<std::uint32_t>(hash.high64), static_cast<std::uint32_t>(seed)};
}

Term of_text(std::uint64_t seed, std::string_view text) {
  return fingerprint(seed, Type::text, text.data(), text.size());
}

Term of_bits(std::uint64_t seed, Type type, std::uint64_t bits) {
  return fingerprint(seed, type, &bits, sizeof bits);
}

Term of_integer(std::uint64_t seed, std::int64_t number) {
  return of_bits(seed, number < 0 ? Type::negative : Type::natural,
                 static_cast<std::uint64_t>(number));
}

Term of_real(std::uint64_t seed, double number) {
  if (number != std::trunc(number) || number < -0x1p63 || number >= 0x1p64) {
    return of_bits(seed, Type::real, std::bit_cast<std::uint64_t>(number));
  }
  return number < 0 ? of_integer(seed, static_cast<std::int64_t>(number))
                    : of_bits(seed, Type::natural, static_cast<std::uint64_t>(number));
}

void add_text(Terms& terms, Facet facet, std::string_view text) {
  if (!text.empty()) terms.push_back(term(facet, text));
}

void add_scalars(Terms& terms, Facet facet, const Variables& variables) {
  for (const auto& variable : variables) {
    if (is_comparable(variable.value())) {
      terms.push_back(term(facet, variable.key(), variable.value()));
    }
  }
}

/// Event parameters compare as text.
void add_parameters(Terms& terms, const Variables& parameters) {
  for (const auto& [name, value] : parameters) {
    const bool as_it_is = value.is_string() || value.is_null();
    terms.push_back(as_it_is ? term(Facet::parameter, name, value)
                             : of_text(facet_seed(Facet::parameter, name), to_text(value)));
  }
}

void add_locals(Terms& terms, const model::Scope& innermost) {
  for (const model::Scope* scope = &innermost; scope->parent != nullptr; scope = scope->parent) {
    for (const auto& [name, value] : scope->variables) {
      if (!is_comparable(value) || is_counter(name)) continue;
      terms.push_back(term(Facet::variable, name, value));
      terms.push_back(term(Facet::local_variable, name, value));
    }
  }
}

void add_people(Terms& terms, const model::TaskDetails& task) {
  add_text(terms, Facet::assignee, task.assignee);
  for (const auto& user : task.candidate_users) add_text(terms, Facet::candidate_user, user);
  for (const auto& group : task.candidate_groups) add_text(terms, Facet::candidate_group, group);
}

}  // namespace

Term term(Facet facet, std::string_view text) {
  return of_text(facet_seed(facet), text);
}

Term term(InstanceId instance) {
  return of_bits(facet_seed(Facet::instance), Type::natural, instance.value);
}

Term term(Facet facet, std::string_view name, const Value& value) {
  const std::uint64_t seed = facet_seed(facet, name);
  switch (value.kind()) {
    case boost::json::kind::string: return of_text(seed, value.get_string());
    case boost::json::kind::int64: return of_integer(seed, value.get_int64());
    case boost::json::kind::uint64: return of_bits(seed, Type::natural, value.get_uint64());
    case boost::json::kind::double_: return of_real(seed, value.get_double());
    case boost::json::kind::bool_: return of_bits(seed, Type::boolean, value.get_bool() ? 1 : 0);
    default: return of_bits(seed, Type::null, 0);
  }
}

bool is_comparable(const Value& value) {
  constexpr std::size_t longest_text = 65'536;
  return value.is_string() ? value.get_string().size() <= longest_text : value.is_primitive();
}

bool is_for_events(Term address_term) {
  static const std::uint32_t facet = address(WaitKind::event, "").term.facet;
  return address_term.facet == facet;
}

bool is_addressed_by_name(WaitKind kind) {
  return kind == WaitKind::message || kind == WaitKind::signal || kind == WaitKind::event ||
         kind == WaitKind::job;
}

Address address(WaitKind kind, std::string_view name, bool confined) {
  const std::string_view used = is_addressed_by_name(kind) ? name : "";
  const std::uint64_t variety = (static_cast<std::uint64_t>(kind) * 2) + (confined ? 1 : 0);
  // The set does not depend on the seed, so that a seeded scheduler repeats itself.
  const auto set = XXH3_64bits_withSeed(used.data(), used.size(), variety) % set_count;
  return {of_text(facet_seed(Facet::address) + variety, used), static_cast<std::uint8_t>(set)};
}

Address address(const model::Wait& wait) {
  const auto* signal = std::get_if<model::SignalDetails>(&wait.details);
  return address(wait.kind, wait.name, signal != nullptr && signal->confined);
}

Terms instance_terms(const model::State& state, const model::Definition& definition) {
  const Variables& variables = state.root().variables;
  Terms terms;
  terms.reserve(variables.size() + (definition.version_tag.empty() ? 1 : 2));
  add_text(terms, Facet::business_key, state.header.business_key);
  add_text(terms, Facet::version_tag, definition.version_tag);
  add_scalars(terms, Facet::variable, variables);
  return terms;
}

Terms wait_terms(const model::OpenWait& wait, const model::Definition& definition) {
  Terms terms;
  if (wait.kind == WaitKind::message) {
    add_text(terms, Facet::correlation_key, wait.key);
    add_locals(terms, *wait.scope);
  } else if (wait.kind == WaitKind::event) {
    add_parameters(terms, model::parameters(wait.key));
  } else if (!is_addressed_by_name(wait.kind)) {
    add_text(terms, Facet::element, definition.elements[wait.element].id);
    if (const auto* task = std::get_if<model::TaskDetails>(&wait.details)) add_people(terms, *task);
  }
  return terms;
}

Terms envelope_terms(const model::Envelope& envelope) {
  Terms terms;
  if (envelope.kind == WaitKind::event) {
    add_parameters(terms, envelope.filters);
  } else if (envelope.kind == WaitKind::message) {
    add_text(terms, Facet::business_key, envelope.business_key);
    add_text(terms, Facet::correlation_key, envelope.correlation_key);
    add_text(terms, Facet::version_tag, envelope.version_tag);
    add_scalars(terms, Facet::variable, envelope.filters);
    add_scalars(terms, Facet::local_variable, envelope.local_filters);
  }
  return terms;
}

bool has_all(std::span<const Term> wanted, std::span<const Term> some, std::span<const Term> more) {
  return std::ranges::all_of(wanted, [&](Term one) {
    return std::ranges::find(some, one) != some.end() || std::ranges::find(more, one) != more.end();
  });
}

}  // namespace signalbox::actors
