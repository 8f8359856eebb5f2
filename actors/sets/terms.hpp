#pragma once

#include "model/deployment/definition.hpp"
#include "model/instance/envelope.hpp"
#include "model/instance/state.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// What a term is about.
enum class Facet : std::uint8_t {
  address,
  instance,
  business_key,
  correlation_key,
  version_tag,
  variable,
  local_variable,
  parameter,
  element,
  assignee,
  candidate_user,
  candidate_group,
};

/// One fact that matching can ask for, such as `orderId = 17`, as a 96-bit fingerprint under a seed
/// that is new in each process. Indexes hold these and no text, so a name or key of any length
/// costs the same.
struct Term {
  std::uint64_t key = 0;
  std::uint32_t check = 0;
  std::uint32_t facet = 0;  ///< Equal for facts about the same thing, such as one variable.

  friend bool operator==(Term, Term) = default;
  friend std::size_t hash_value(Term term) { return term.key; }
};

using Terms = std::vector<Term>;

Term term(Facet facet, std::string_view text);
Term term(InstanceId instance);
/// Whether a filter can ask for it: a scalar, but no document that each step would have to hash.
bool is_comparable(const Value& value);
/// Of a scalar. Numbers are equal by value.
Term term(Facet facet, std::string_view name, const Value& value);

inline constexpr std::size_t set_count = 4;

/// Where the waits of one kind and name are kept.
struct Address {
  Term term{};
  std::uint8_t set = 0;
};

/// Messages, signals, events and jobs go by name; all waits of any other kind share an address.
Address address(WaitKind kind, std::string_view name, bool confined = false);
Address address(const model::Wait& wait);
bool is_addressed_by_name(WaitKind kind);
bool is_for_events(Term address_term);

/// What a message can ask of the instance as a whole.
Terms instance_terms(const model::State& state, const model::Definition& definition);
/// What can be asked of this wait alone; or of an event wait, what it asks for.
Terms wait_terms(const model::OpenWait& wait, const model::Definition& definition);
/// What a message asks for, apart from an instance id; or what an event has.
Terms envelope_terms(const model::Envelope& envelope);

/// A multi-instance body's counters change at each step, and are nothing to correlate by.
inline bool is_counter(std::string_view variable) {
  return variable.starts_with("nrOf") && variable.ends_with("Instances");
}

/// Whether each wanted term is in one of the two lists.
bool has_all(std::span<const Term> wanted, std::span<const Term> some,
             std::span<const Term> more = {});

}  // namespace signalbox::actors
