#include "routing/route.hpp"

#include "text.hpp"

#include <algorithm>
#include <set>

namespace signalbox::server {
namespace {

constexpr std::string_view camunda_root = "engine-rest";

bool fits(const Operation& operation, const Request& request) {
  return std::ranges::equal(operation.path, request.path,
                            [](const auto& wanted, const auto& given) {
                              return is_placeholder(wanted) || wanted == given;
                            });
}

bool is_more_literal(const Operation& left, const Operation& right) {
  return std::ranges::lexicographical_compare(left.path, right.path, {}, is_placeholder,
                                              is_placeholder);
}

}  // namespace

void Router::add(Dialect dialect, std::string_view group, std::span<const Route> routes,
                 std::string_view base) {
  for (const Route& route : routes) {
    const auto words = split(route.pattern, ' ');
    Operation operation{.method = std::string{words.front()},
                        .path = {std::string{dialect == Dialect::own ? "api" : camunda_root}},
                        .summary = std::string{route.summary},
                        .group = group,
                        .dialect = dialect,
                        .handle = route.handle};
    const std::string path = std::string{base}.append(words.back());
    for (const std::string_view segment : split(path, '/')) {
      if (!segment.empty()) operation.path.emplace_back(segment);
    }
    const auto add_list = [&](const char* method) {
      Operation list = operation;
      list.method = method;
      list.kind = Operation::Kind::list;
      list.summary = "List " + operation.summary;
      operations_.push_back(list);
      list.path.emplace_back("count");
      list.kind = Operation::Kind::count;
      list.summary = "Count " + operation.summary;
      operations_.push_back(list);
    };
    const bool lists = operation.method == "LIST" || operation.method == "QUERY";
    lists ? add_list("GET") : operations_.push_back(operation);
    if (operation.method == "QUERY") add_list("POST");
  }
}

const Operation* Router::find(const Request& request) const {
  const Operation* best = nullptr;
  for (const Operation& operation : operations_) {
    if (!fits(operation, request) || operation.method != request.method) continue;
    if (best == nullptr || is_more_literal(operation, *best)) best = &operation;
  }
  return best;
}

std::string Router::methods_at(const Request& request) const {
  std::set<std::string_view> methods;
  for (const Operation& operation : operations_) {
    if (fits(operation, request)) methods.insert(operation.method);
  }
  std::string all;
  for (const std::string_view method : methods) all.append(all.empty() ? "" : ", ").append(method);
  return all;
}

Dialect dialect_of(const Request& request) {
  const bool is_camundas = !request.path.empty() && request.path.front() == camunda_root;
  return is_camundas ? Dialect::camunda : Dialect::own;
}

}  // namespace signalbox::server
