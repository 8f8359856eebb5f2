#pragma once

#include "http/message.hpp"
#include "routing/encoding.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace signalbox::server {

class Call;

/// A line in a table of routes.
struct Route {
  /// Such as `POST /task/{id}/claim`. `LIST /task` stands for `GET /task` and `GET /task/count`,
  /// and `QUERY /task` also for the same two by `POST`, with the filters in the body.
  std::string_view pattern;
  std::string_view summary;
  /// Reads all that it needs of the request, and only then sends commands; see `Call`.
  void (*handle)(Call& call);
};

/// One method at one path.
struct Operation {
  enum class Kind : std::uint8_t { other, list, count };

  std::string method{};
  std::vector<std::string> path{};
  std::string summary{};
  std::string_view group{};
  Dialect dialect = Dialect::own;
  Kind kind = Kind::other;
  void (*handle)(Call& call) = nullptr;
};

inline bool is_placeholder(std::string_view segment) {
  return segment.starts_with('{');
}

/// Finds the operation for a request.
class Router {
 public:
  /// The routes' paths are below /api or /engine-rest, as the dialect says, and then below `base`.
  void add(Dialect dialect, std::string_view group, std::span<const Route> routes,
           std::string_view base = {});

  /// Of several that fit, the one whose first placeholder comes last. Null if there is none.
  [[nodiscard]] const Operation* find(const Request& request) const;
  /// The methods that the request's path has, with commas.
  [[nodiscard]] std::string methods_at(const Request& request) const;
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }

 private:
  std::vector<Operation> operations_;
};

/// The dialect in which to refuse a request.
Dialect dialect_of(const Request& request);

/// OpenAPI 3.0, as indented JSON. `components` has the schemas that routes name and do not
/// describe.
std::string openapi_of(const Router& router, Variables components);

}  // namespace signalbox::server
