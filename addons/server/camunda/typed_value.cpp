#include "camunda/typed_value.hpp"

#include "text.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace signalbox::server::camunda {
namespace {

/// How values of a type are stored, and shown again. Neither function sees a null.
struct Type {
  std::string_view name;
  Value (*store)(Field& given, const Variables& info);
  Value (*show)(const Value& stored, const Variables& info);
};

template <class T>
Value store_as(Field& given, const Variables& /*info*/) {
  return Value(given.as<T>());
}

Value store_string(Field& given, const Variables& /*info*/) {
  if (given.value.is_structured()) given.refuse("text");
  return given.value.is_string() ? std::move(given.value) : Value(to_text(given.value));
}

Value store_null(Field& given, const Variables& /*info*/) {
  given.refuse("null");
}

Value store_double(Field& given, const Variables& /*info*/) {
  const auto number = to_number<double>(to_text(given.value));
  if (!number || !std::isfinite(*number)) given.refuse("a number");
  return *number;
}

Value store_date(Field& given, const Variables& /*info*/) {
  return to_value(given.time());
}

Value store_json(Field& given, const Variables& /*info*/) try {
  if (!given.value.is_string()) given.refuse("JSON inside a string");
  return parse_json(given.value.get_string());
} catch (const Error& fault) {
  refuse_field(given.name, fault.message());
}

Value store_bytes(Field& given, const Variables& /*info*/) {
  if (!given.value.is_string() || !from_base64(given.value.get_string())) given.refuse("base64");
  return std::move(given.value);
}

bool is_serialized_as_json(const Variables& info) {
  const Value* format = info.if_contains("serializationDataFormat");
  return format != nullptr && to_text(*format).starts_with("application/json");
}

Value store_object(Field& given, const Variables& info) {
  return (is_serialized_as_json(info) ? store_json : store_string)(given, info);
}

Value show_as_it_is(const Value& stored, const Variables& /*info*/) {
  return stored;
}

Value show_date(const Value& stored, const Variables& /*info*/) {
  return encode(Dialect::camunda, parse_time(to_text(stored)));
}

Value show_json(const Value& stored, const Variables& /*info*/) {
  return Value(to_json(stored));
}

Value show_object(const Value& stored, const Variables& info) {
  return is_serialized_as_json(info) ? show_json(stored, info) : stored;
}

/// A file's content is fetched by itself.
Value show_nothing(const Value& /*stored*/, const Variables& /*info*/) {
  return {};
}

constexpr auto types = std::to_array<Type>({
    {"String", store_string, show_as_it_is},
    {"Integer", store_as<std::int32_t>, show_as_it_is},
    {"Long", store_as<std::int64_t>, show_as_it_is},
    {"Short", store_as<std::int16_t>, show_as_it_is},
    {"Double", store_double, show_as_it_is},
    {"Boolean", store_as<bool>, show_as_it_is},
    {"Null", store_null, show_as_it_is},
    {"Date", store_date, show_date},
    {"Json", store_json, show_json},
    {"Xml", store_string, show_as_it_is},
    {"Object", store_object, show_object},
    {"Bytes", store_bytes, show_as_it_is},
    {"File", store_bytes, show_nothing},
});

const Type* find_type(std::string_view name) {
  const auto* found = std::ranges::find_if(
      types, [name](const Type& type) { return equal_ignoring_case(type.name, name); });
  return found == types.end() ? nullptr : found;
}

/// The type of a value that has no note.
std::string_view plain_type_of(const Value& value) {
  if (value.is_null()) return "Null";
  if (value.is_string()) return "String";
  if (value.is_bool()) return "Boolean";
  if (value.is_double()) return "Double";
  if (value.is_structured()) return "Json";
  const auto number = value.to_number<double>();
  if (value.is_uint64() && number >= 0x1p63) return "Double";
  return number >= -0x1p31 && number < 0x1p31 ? "Integer" : "Long";
}

std::uint32_t checksum(const Value& value) {
  const std::string text = to_json(value);
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return sum.checksum();
}

/// As in Camunda, a list or a map that comes with no type is an Object.
TypedValue untyped(Value value) {
  if (!value.is_structured()) return {std::string{plain_type_of(value)}, std::move(value)};
  const char* java_type = value.is_array() ? "java.util.ArrayList" : "java.util.LinkedHashMap";
  return {"Object",
          std::move(value),
          {{"objectTypeName", java_type}, {"serializationDataFormat", "application/json"}}};
}

/// Its `value` is as it is stored.
TypedValue read_typed(Input& in) {
  const auto type_name = in.raw("type", [] { return schema("string"); });
  auto given = in.raw("value", [] { return Value(Variables{}); });
  Input info = in.nested("valueInfo");
  info.unsupported({"transient"});
  if (!type_name) return untyped(given ? std::move(given->value) : Value());

  const Type* type = find_type(type_name->text());
  if (type == nullptr) {
    std::string all = "one of";
    for (const Type& known : types) all.append(" ").append(known.name);
    type_name->refuse(all);
  }
  TypedValue typed{std::string{type->name}};
  for (const char* key : {"objectTypeName", "serializationDataFormat", "filename", "encoding"}) {
    if (const auto text = info.find(key)) typed.info[key] = *text;
  }
  // Camunda writes the first, and its JavaScript client the second.
  for (const char* key : {"mimeType", "mimetype"}) {
    if (const auto text = info.find(key)) typed.info["mimeType"] = *text;
  }
  if (given) typed.value = type->store(*given, typed.info);
  return typed;
}

void add_with_note(Variables& variables, std::string_view name, TypedValue typed) {
  if (typed.type != plain_type_of(typed.value)) {
    Variables note{{"type", typed.type}, {"of", checksum(typed.value)}};
    if (!typed.info.empty()) note["valueInfo"] = std::move(typed.info);
    variables[note_of(name)] = std::move(note);
  }
  variables[name] = std::move(typed.value);
}

/// Its `value` is left null.
TypedValue type_of(const Variables& variables, std::string_view name, const Value& value) {
  const Value* found = variables.if_contains(note_of(name));
  Variables note = found != nullptr && found->is_object() ? found->get_object() : Variables{};
  if (note.empty() || !same_value(note["of"], checksum(value)) ||
      find_type(to_text(note["type"])) == nullptr) {
    return {std::string{plain_type_of(value)}};
  }
  const Value& info = note["valueInfo"];
  Variables kept = info.is_object() ? info.get_object() : Variables{};
  return {to_text(note["type"]), {}, std::move(kept)};
}

const Value& variable_in(const Variables& variables, std::string_view name) {
  if (const Value* value = variables.if_contains(name); value != nullptr && !is_note(name)) {
    return *value;
  }
  throw Error{ErrorCode::not_found, "expected a variable " + excerpt(name) + ", found none"};
}

Value typed_input_schema() {
  return schema_of_entries(schema_named("VariableValueInputDto"));
}

}  // namespace

const Shape<TypedValue> typed_value_shape{"VariableValueDto",
                                          [](Output& out, const TypedValue& it) {
                                            out("type", it.type);
                                            out("value", it.value);
                                            out("valueInfo", it.info);
                                          }};

Variables read_variables(Input& in, std::string_view field) {
  Variables variables;
  auto all = in.raw(field, typed_input_schema);
  if (!all) return variables;
  for (auto& entry : all->object()) {
    Field one{all->name + '.' + std::string{entry.key()}, std::move(entry.value())};
    if (!one.value.is_object()) one.refuse(R"(a typed value such as {"value": 17})");
    Input typed{one.object(), Input::Strictness::lenient, one.name + '.'};
    add_with_note(variables, entry.key(), read_typed(typed));
  }
  return variables;
}

Variables read_comparands(Input& in, std::string_view field) {
  Variables values;
  for (auto& variable : read_variables(in, field)) {
    if (!is_note(variable.key())) values.emplace(variable.key(), std::move(variable.value()));
  }
  return values;
}

Variables read_variable(Input& in, std::string_view name) {
  check_variable_name("name", name);
  Variables variables;
  add_with_note(variables, name, read_typed(in));
  return variables;
}

Variables typed_input_components() {
  Input in = Input::describing();
  read_typed(in);
  Variables components;
  components["VariableValueInputDto"] = in.schema();
  return components;
}

TypedValue to_typed(const Variables& variables, std::string_view name, bool deserialize) {
  const Value& stored = variable_in(variables, name);
  TypedValue typed = type_of(variables, name, stored);
  const bool as_it_is = stored.is_null() || (deserialize && typed.type == "Object");
  typed.value = as_it_is ? stored : find_type(typed.type)->show(stored, typed.info);
  return typed;
}

TypedValues to_typed(const Variables& variables, bool deserialize) {
  TypedValues all;
  for (const auto& variable : variables) {
    if (is_note(variable.key())) continue;
    all.items.emplace_back(variable.key(), to_typed(variables, variable.key(), deserialize));
  }
  return all;
}

std::string bytes_of(const Variables& variables, std::string_view name) {
  const Value& stored = variable_in(variables, name);
  const std::string type = type_of(variables, name, stored).type;
  if (type != "File" && type != "Bytes") {
    throw Error{ErrorCode::invalid_argument,
                "expected " + excerpt(name) + " to be a File or Bytes, found the type " + type};
  }
  return stored.is_string() ? from_base64(stored.get_string()).value_or("") : "";
}

}  // namespace signalbox::server::camunda
