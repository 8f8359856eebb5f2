#pragma once

#include "model/elements/mapping.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::model {

/// Work that a handler does.
struct JobSpec {
  Expression topic{};
  std::vector<Mapping> headers{};  ///< Fields, task headers and extension properties.
  std::vector<Mapping> in{};       ///< Values that only the job sees.
  Expression tries{};
  Expression retry_cycle{};  ///< `R3/PT5M`, or a list such as `PT1M,PT10M`.
  Expression priority{};

  /// Opens the job at the context's scope and element.
  void open(ScopeContext& context, std::uint32_t purpose = 0) const;
};

/// Whether the element names work for a handler: a class, delegate, topic, type or decision.
bool names_job(const xml::Element& element);

/// The topic is the one that the element names, else `fallback_topic`.
JobSpec read_job(const xml::Element& element, std::string_view fallback_topic,
                 const Reporter& reporter);

/// An `expression` that a task or listener runs. It is evaluated in place, unless it calls a method
/// of a bean that is neither a variable nor among the host's functions: that is a job.
struct ExpressionSpec {
  Expression expression{};
  Mapping result{};  ///< Where the value goes, if it has a target.
  std::string bean{};
  std::string method{};
  JobSpec job{};

  [[nodiscard]] bool needs_job(const ScopeContext& context) const;
  /// True if it is done, and false if it has opened a job.
  bool run(ScopeContext& context, std::uint32_t purpose = 0) const;
};

/// Reads the expression `text`, and the element's attributes for its result variable.
ExpressionSpec read_expression(const xml::Element& element, std::string_view text,
                               const Reporter& reporter);

}  // namespace signalbox::model
