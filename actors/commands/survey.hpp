#pragma once

#include "actors/commands/candidates.hpp"
#include "actors/instances/views.hpp"

#include <signalbox/commands/queries.hpp>

#include <functional>
#include <string_view>
#include <vector>

namespace signalbox::actors {

/// What an `InstanceFilter` looks at, in a running instance or in history.
struct InstanceFacts {
  DefinitionId definition;
  DefinitionKind kind;
  std::string_view definition_key;
  std::string_view version_tag;
  std::string_view business_key;
  InstanceState state;
  const Variables& variables;
};

bool passes(const InstanceFilter& filter, const InstanceFacts& facts);
bool passes(const InstanceFilter& filter, const Subject& subject);

/// Some of the highest instance ids in a table that are below `before`, if that is given. They come
/// highest first, and leave none out between them. Empty only if there is none.
std::vector<InstanceId> ids_below(persistence::Reader& reader, persistence::Table table,
                                  InstanceId before);

/// Whether the filter asks for nothing but a definition, if even that.
bool is_by_definition_alone(const InstanceFilter& filter);

/// Whether it leaves out some definitions.
bool names_a_definition(const InstanceFilter& filter);

/// The deployed versions that pass the filter.
std::vector<DefinitionId> versions_in(const model::Catalog& catalog, const InstanceFilter& filter);

/// An instance that a survey has come to.
struct Sighting : Subject {
  /// The commit that it was read from. Null on its own actor, where the books may be read instead.
  persistence::Reader* reader = nullptr;
};

using Look = std::function<bool(const Sighting&)>;

/// Shows `look` the instances that have not ended and pass the filter, in the filter's order,
/// until it returns false.
///
/// A few instances are visited. More are read from the store on a reader's thread, so that no query
/// holds up the router: afterwards the errand may be on that thread.
Routine<> survey(Context& context, Errand& errand, const InstanceFilter& filter, Leads& leads,
                 const Look& look);
/// The part of that which runs on a reader's thread.
void survey_store(const Context& context, const InstanceFilter& filter, const Candidates& ids,
                  const Look& look);

}  // namespace signalbox::actors
