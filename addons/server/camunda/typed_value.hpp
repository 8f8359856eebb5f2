#pragma once

#include "routing/input.hpp"
#include "routing/type_notes.hpp"

#include <signalbox/commands/instances.hpp>

#include <optional>
#include <string>
#include <string_view>

// Camunda's variables have types, and the engine's are plain JSON. A typed value is stored as what
// expressions and handlers can use best: a Date as ISO 8601 text, Json as itself. Where that alone
// would read back as another type, a note is stored beside it, as a second variable. A note holds a
// checksum of its value, so it no longer counts once something else has changed the variable.

namespace signalbox::server::camunda {

struct TypedValue {
  std::string type{};
  Value value{};
  Variables info{};
};

using TypedValues = Entries<TypedValue>;

extern const Shape<TypedValue> typed_value_shape;

/// Reads `{"name": {"type", "value", "valueInfo"}, ...}` as variables to set, with their notes.
Variables read_variables(Input& in, std::string_view field);
/// The same for values to compare with, which need no notes.
Variables read_comparands(Input& in, std::string_view field);
/// Reads `type`, `value` and `valueInfo` as the variable `name`, with its note.
Variables read_variable(Input& in, std::string_view name);
/// The schemas that these three refer to.
Variables typed_input_components();

/// Asks for what `to_typed` needs.
inline GetVariables variables_with_notes(ExecutionId of, bool local = false) {
  return {.instance = of.instance, .scope = of.number, .local = local, .with_type_notes = true};
}

/// With `deserialize`, an Object that was serialized as JSON is given as JSON, and not as text.
TypedValues to_typed(const Variables& variables, bool deserialize = false);
/// Throws `not_found`.
TypedValue to_typed(const Variables& variables, std::string_view name, bool deserialize);
/// The content of a File or of Bytes. Throws `not_found`, or `invalid_argument` for other types.
std::string bytes_of(const Variables& variables, std::string_view name);

}  // namespace signalbox::server::camunda
