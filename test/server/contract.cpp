#include "contract.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace signalbox::test {
namespace {

std::string as_glob(std::string pattern) {
  for (auto open = pattern.find('{'); open != std::string::npos; open = pattern.find('{')) {
    pattern.replace(open, pattern.find('}') + 1 - open, "*");
  }
  return pattern;
}

std::string lower(std::string_view word) {
  std::string lowered;
  for (const char letter : word) lowered += static_cast<char>(std::tolower(letter));
  return lowered;
}

std::string_view type_name(const Value& value) {
  if (value.is_int64() || value.is_uint64()) return "integer";
  return value.is_bool() ? "boolean" : to_string(value.kind());
}

}  // namespace

Contract::Contract(std::string_view openapi) : document_(parse_json(openapi)) {
  for (const auto& path : document_.at("paths").as_object()) {
    for (const auto& method : path.value().as_object()) {
      untried_.insert(std::string{method.key()} + ' ' + std::string{path.key()});
    }
  }
}

/// A literal segment sorts before a placeholder, and wins.
std::string Contract::pattern_for(std::string_view method, std::string_view path) const {
  std::set<std::string> fitting;
  for (const auto& entry : document_.at("paths").as_object()) {
    if (entry.value().as_object().contains(lower(method)) &&
        fnmatch(as_glob(entry.key()).c_str(), std::string{path}.c_str(), FNM_PATHNAME) == 0) {
      fitting.emplace(entry.key());
    }
  }
  return fitting.empty() ? "" : *fitting.begin();
}

bool Contract::counts_at(std::string_view method, std::string_view path) const {
  return pattern_for(method, path).ends_with("/count");
}

std::string Contract::check(std::string_view method, std::string_view path, const Reply& reply) {
  const std::string pattern = pattern_for(method, path);
  if (pattern.empty()) return reply.status >= 400 ? "" : "the operation is not described";
  const Value& responses = document_.at("paths").at(pattern).at(lower(method)).at("responses");
  const std::string status = reply.status >= 400 ? "default" : std::to_string(reply.status);
  const Value* response = responses.as_object().if_contains(status);
  if (response == nullptr) return "its status is not described";
  if (reply.status < 400) untried_.erase(lower(method) + ' ' + pattern);
  const Value* content = response->as_object().if_contains("content");
  if (content == nullptr || !content->as_object().contains("application/json")) return "";
  if (reply.headers.at("Content-Type") != "application/json") return "it is not application/json";
  return violation(reply.json(), content->at("application/json").at("schema"));
}

std::string Contract::violation(const Value& value, const Value& schema) const {
  if (!schema.is_object() || schema.get_object().empty()) return "";
  const Variables& rules = schema.get_object();
  if (const Value* target = rules.if_contains("$ref")) {
    return violation(value, document_.at_pointer(to_text(*target).substr(1)));
  }
  if (value.is_null()) return rules.contains("nullable") ? "" : "null is not allowed";
  if (const Value* all = rules.if_contains("allOf")) return violation(value, all->at(0));
  const Value* names = rules.if_contains("enum");
  if (to_text(rules.at("type")) != type_name(value) ||
      (names != nullptr && std::ranges::count(names->as_array(), value) == 0)) {
    return to_json(value) + " does not fit " + to_json(schema);
  }
  if (value.is_object()) return violation_in(value.get_object(), rules);
  if (!value.is_array()) return "";
  std::string problems;
  for (const Value& item : value.get_array()) problems += violation(item, rules.at("items"));
  return problems;
}

std::string Contract::violation_in(const Variables& fields, const Variables& schema) const {
  if (const Value* required = schema.if_contains("required")) {
    for (const Value& name : required->as_array()) {
      if (!fields.contains(name.as_string())) return to_text(name) + " is missing";
    }
  }
  for (const auto& [name, field] : fields) {
    const Value* rules = schema.if_contains("additionalProperties");
    if (rules == nullptr) rules = schema.at("properties").as_object().if_contains(name);
    const std::string problem = rules != nullptr ? violation(field, *rules) : "is not described";
    if (!problem.empty()) return std::string{name} + ": " + problem;
  }
  return "";
}

}  // namespace signalbox::test
