#pragma once

#include "model/elements/mapping.hpp"

#include <cstdint>
#include <vector>

namespace signalbox::model {

/// A call activity, process task or case task.
struct CallSpec {
  DefinitionKind kind = DefinitionKind::process;
  Expression key{};
  CallOrder::Binding binding = CallOrder::Binding::latest;
  Expression argument{};  ///< The version or the tag.
  Expression business_key{};
  bool inherits_business_key = false;
  Expression id_variable{};  ///< Names a variable that gets the callee's id.
  std::vector<Mapping> in{};
  std::vector<Mapping> out{};  ///< For `map_out`, with the callee's variables.

  /// Evaluates the key, the binding and the `in` mappings.
  [[nodiscard]] CallOrder order(ScopeContext& context) const;
  /// `Step::call` at the context's scope and element, and then sets the `id_variable`.
  void start(ScopeContext& context, CallOrder order, std::uint32_t purpose = 0) const;
};

/// Reads the bindings, business key and mappings of Camunda 7 and Flowable. The caller has read
/// the key, which each language keeps elsewhere.
CallSpec read_call(const xml::Element& element, DefinitionKind kind, Expression key,
                   const Reporter& reporter);

/// Reads a `zeebe:calledElement`.
CallSpec read_zeebe_call(const xml::Element& called, const Reporter& reporter);

}  // namespace signalbox::model
