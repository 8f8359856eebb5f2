#include "model/expression/feel/feel.hpp"
#include "model/expression/text.hpp"
#include "model/json.hpp"
#include "model/refusal.hpp"

#include <array>

namespace signalbox::model::expression::feel {
namespace {

using boost::json::object;

const object& as_context(const Value& value) {
  if (type_of(value) != Type::context) throw mismatch("a context", value);
  return value.get_object();
}

std::string_view as_key(const Value& value) {
  if (type_of(value) != Type::string) throw mismatch("text for a key", value);
  return value.get_string();
}

/// The second argument: one key, or a path of them.
std::span<const Value> keys_of(const Call& call) {
  if (!call[1].is_array()) return {&call[1], 1};
  const auto& keys = call.list(1);
  if (keys.empty() || keys.size() > max_json_depth) throw mismatch("a path of keys", call[1]);
  return {keys.data(), keys.size()};
}

Value get_value(const Call& call) {
  const Value* value = &call[0];
  for (const Value& key : keys_of(call)) {
    value = as_context(*value).if_contains(as_key(key));
    if (value == nullptr) return nullptr;
  }
  return *value;
}

Value get_entries(const Call& call) {
  boost::json::array entries;
  for (const auto& entry : as_context(call[0])) {
    object& pair = entries.emplace_back(object()).get_object();
    pair["key"] = entry.key();
    pair["value"] = entry.value();
  }
  return entries;
}

Value from_entries(const Call& call) {
  object result;
  for (const Value& entry : call.list(0)) {
    const Value* key = as_context(entry).if_contains("key");
    const Value* value = as_context(entry).if_contains("value");
    if (key == nullptr || value == nullptr) return nullptr;
    result[as_key(*key)] = *value;
  }
  return result;
}

Value put(const Call& call) {
  Value result = as_context(call[0]);
  Value* place = &result;
  for (const Value& key : keys_of(call)) {
    if (type_of(*place) != Type::context) place->emplace_object();
    place = &place->get_object()[as_key(key)];
  }
  *place = call[2];
  return result;
}

Value merge(const Call& call) {
  object result;
  const auto take = [&](const Value& part) {
    call.budget().spend_on(part);
    for (const auto& entry : as_context(part)) result[entry.key()] = entry.value();
  };
  if (call.size() == 1 && call[0].is_array()) {
    for (const Value& part : call.list(0)) take(part);
  } else {
    for (const Value* part : call.from(0)) take(*part);
  }
  return result;
}

/// Its error is not `invalid_argument`, which would turn into null.
Value check(const Call& call) {
  if (call[1] == true) return call[0];
  throw Error{ErrorCode::invalid_state, call.size() > 2
                                            ? to_string(call[2])
                                            : "expected the assertion to hold, found it does not"};
}

constexpr auto table = std::to_array<Builtin>({
    {"get value", "context, key", get_value},
    {"get value", "context, keys", get_value},
    {"get value", "m, key", get_value},
    {"get entries", "context", get_entries},
    {"get entries", "m", get_entries},
    {"context", "entries", from_entries},
    {"context put|put", "context, key, value", put},
    {"context put", "context, keys, value", put},
    {"context merge|put all", "contexts*", merge},
    {"is defined", "value", [](const Call& c) { return Value(!c[0].is_null()); }},
    {"get or else", "value, default", [](const Call& c) { return c[c[0].is_null() ? 1 : 0]; }},
    {"assert", "value, condition, cause?", check},
});

}  // namespace

std::span<const Builtin> context_functions() {
  return table;
}

}  // namespace signalbox::model::expression::feel
