#include "routing/call.hpp"

#include <algorithm>

namespace signalbox::server {
namespace {

using List = boost::json::array;

/// All but the operations that routes give.
constexpr std::string_view frame = R"({
  "openapi": "3.0.3",
  "info": {
    "title": "Signalbox",
    "version": ")" SIGNALBOX_VERSION R"(",
    "description": "Signalbox's own API is under /api, and Camunda 7's under /engine-rest. Durations are in milliseconds. In a query string, a list has commas and an object is JSON."
  },
  "security": [{"bearer": []}, {"basic": []}],
  "paths": {
    "/health": {"get": {"tags": ["Service"], "summary": "Say whether the engine takes commands",
      "security": [],
      "responses": {"200": {"description": "It does"}, "503": {"description": "It does not"}}}},
    "/metrics": {"get": {"tags": ["Service"], "summary": "Get metrics for Prometheus",
      "responses": {"200": {"description": "Done"}}}},
    "/openapi.json": {"get": {"tags": ["Service"], "summary": "Get this file",
      "responses": {"200": {"description": "Done"}}}},
    "/api/session": {"post": {"tags": ["Service"],
      "summary": "Get the cookie that opens the console's files, and nothing else",
      "responses": {"204": {"description": "Done"}}},
      "delete": {"tags": ["Service"], "summary": "Clear that cookie",
      "responses": {"204": {"description": "Done"}}}}
  },
  "components": {
    "securitySchemes": {
      "bearer": {"type": "http", "scheme": "bearer"},
      "basic": {"type": "http", "scheme": "basic", "description": "Any name, and the token"}
    }
  }
})";

Variables content(std::string_view media_type, Value schema) {
  Variables made;
  made[media_type].emplace_object()["schema"] = std::move(schema);
  return made;
}

List parameters_of(const Operation& operation, const Variables& query) {
  List all;
  for (const std::string& segment : operation.path) {
    if (!is_placeholder(segment)) continue;
    all.push_back(Variables{{"name", segment.substr(1, segment.size() - 2)},
                            {"in", "path"},
                            {"required", true},
                            {"schema", schema("string")}});
  }
  for (const auto& [name, type] : query.at("properties").as_object()) {
    Variables parameter{{"name", name}, {"in", "query"}};
    if (type.at("type") == "object") {
      parameter["content"] = content("application/json", type);
    } else {
      parameter["schema"] = type;
    }
    if (type.at("type") == "array") parameter["explode"] = false;
    all.push_back(std::move(parameter));
  }
  return all;
}

Variables describe_operation(const Operation& operation, Variables& components) {
  Description description{components};
  const auto call = std::make_shared<Call>(operation, description);
  operation.handle(*call);

  Variables made{{"tags", List(1, Value(operation.group))}, {"summary", operation.summary}};
  if (List all = parameters_of(operation, call->query().schema()); !all.empty()) {
    made["parameters"] = std::move(all);
  }
  Variables body = call->in().schema();
  Variables& fields = body.at("properties").as_object();
  if (description.takes_files) fields["files"] = schema_of_list(schema("string", "binary"));
  if (description.takes_any_body) {
    made["requestBody"].emplace_object()["content"] = content("*/*", schema("string"));
  } else if (&call->in() != &call->query() && !fields.empty()) {
    const char* type = description.takes_files ? "multipart/form-data" : "application/json";
    made["requestBody"].emplace_object()["content"] = content(type, std::move(body));
  }
  description.responses["default"] = Variables{
      {"description", "Refused"},
      {"content", content("application/json", describe_refusal(operation.dialect, components))}};
  made["responses"] = std::move(description.responses);
  return made;
}

/// Each part that fits on a line gets one, so that changes to the file are easy to review.
void write_indented(std::string& out, const Value& value, std::size_t depth) {
  constexpr std::size_t longest_line = 150;
  const std::string compact = to_json(value);
  if (value.is_primitive() || compact.size() <= longest_line) {
    out += compact;
    return;
  }
  const char* separator = "\n";
  const auto write_item = [&](const std::string& label, const Value& item) {
    out.append(std::exchange(separator, ",\n")).append(depth + 1, ' ').append(label);
    write_indented(out, item, depth + 1);
  };
  out += compact.front();
  if (value.is_array()) {
    for (const Value& item : value.get_array()) write_item({}, item);
  } else {
    for (const auto& [key, item] : value.get_object()) write_item(to_json(Value(key)) + ": ", item);
  }
  out.append("\n").append(depth, ' ') += compact.back();
}

}  // namespace

std::string openapi_of(const Router& router, Variables components) {
  Value document = parse_json(frame);
  for (const Operation& operation : router.operations()) {
    const std::string path = joined_path(operation.path);
    std::string method = operation.method;
    std::ranges::transform(method, method.begin(), [](char next) { return next - 'A' + 'a'; });
    Value& methods = document.at("paths").as_object().emplace(path, Variables{}).first->value();
    methods.as_object()[method] = describe_operation(operation, components);
  }
  document.at("components").as_object()["schemas"] = sorted_by_key(components);
  std::string text;
  write_indented(text, document, 0);
  return text + '\n';
}

}  // namespace signalbox::server
