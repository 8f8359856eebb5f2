#pragma once

#include "routing/call.hpp"
#include "text.hpp"

#include <functional>

// What both APIs do with deployed files and definitions.

namespace signalbox::server {

/// The files of a multipart body, to deploy.
inline std::vector<Resource> resources_in(Call& call) {
  std::vector<Resource> resources;
  for (const Part& file : call.files()) {
    resources.push_back({*file.filename, std::string{file.bytes}});
  }
  return resources;
}

/// Only Camunda's paths tell processes from cases.
inline std::optional<DefinitionKind> kind_in_path(const Call& call) {
  if (call.dialect() == Dialect::own) return std::nullopt;
  return call.is_at("case-definition") ? DefinitionKind::case_model : DefinitionKind::process;
}

/// Finds the version with the `{id}` in the path, or the latest with its `{key}`.
inline FindDefinitions definition_in_path(const Call& call) {
  return {.definition = call.path<DefinitionId>("id"),
          .kind = kind_in_path(call),
          .key = call.path("key"),
          .latest = call.is_at("key")};
}

/// What to call it if there is none.
inline std::string definition_described(const Call& call) {
  return "the definition " + excerpt(call.path("id") + call.path("key"));
}

/// Goes on with the definition in the path, and the text of its file.
inline void with_source(Call& call, std::function<void(const Definition&, std::string)> then) {
  FindDefinitions find = definition_in_path(call);
  Page<Definition> found = co_await call.run(find);
  const Definition definition = only(std::move(found), definition_described(call));
  GetResource get{definition.deployment, definition.file};
  const Resource file = co_await call.run(get);
  then(definition, text_of(file));
}

}  // namespace signalbox::server
