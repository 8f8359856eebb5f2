#pragma once

#include "client.hpp"

#include <set>
#include <string>

namespace signalbox::test {

/// Holds responses to an OpenAPI file, and notes which of its operations have succeeded.
class Contract {
 public:
  explicit Contract(std::string_view openapi);

  [[nodiscard]] bool counts_at(std::string_view method, std::string_view path) const;
  /// What is wrong with the reply, or nothing.
  std::string check(std::string_view method, std::string_view path, const Reply& reply);
  [[nodiscard]] const std::set<std::string>& untried() const { return untried_; }

  /// What is wrong with the value, or nothing. An object may have no field that its schema lacks.
  [[nodiscard]] std::string violation(const Value& value, const Value& schema) const;

 private:
  [[nodiscard]] std::string pattern_for(std::string_view method, std::string_view path) const;
  [[nodiscard]] std::string violation_in(const Variables& fields, const Variables& schema) const;

  Value document_;
  std::set<std::string> untried_;
};

}  // namespace signalbox::test
