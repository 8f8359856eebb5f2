#pragma once

#include "model/expression/budget.hpp"
#include "model/expression/expression.hpp"
#include "model/expression/syntax.hpp"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace signalbox::model::expression {

/// One evaluation of an expression in either language.
///
/// A function that takes `scratch` copies nothing that already exists: its result refers into the
/// context, the tree or `scratch`.
class Evaluation {
 public:
  explicit Evaluation(Context& context) : context_{&context}, budget_{context.meter()} {}

  const Value& view(const Node& node, Value& scratch);
  /// The value as a copy of its own, paid for.
  Value own(const Node& node);
  /// A JUEL template as a name or key.
  std::string name_from(const Node& node);

  /// Calls a FEEL function. Null if it is none, or has other parameters.
  Value invoke(const Value& function, std::span<const Value* const> arguments,
               std::span<const std::string> labels);

  Context& context() { return *context_; }
  Budget& budget() { return budget_; }

 private:
  class Local;
  struct Closure {
    const Node* definition;
    Value captured;
  };
  enum class Walk : std::uint8_t { on, stopped, no_list };

  const Value& dispatch(const Node& node, Value& scratch);
  Value apply_unary(const Node& node);
  Value apply_binary(const Node& node);
  /// `receiver`, if there is one, stands for the first child.
  Value apply_builtin(const Node& node, const Value* receiver);
  Value apply_invocation(const Node& node);
  Value make_list(const Node& node);
  /// Null if the host has no such thing.
  const Value* ask_host(const Node& node, std::span<const Node> arguments, Value& scratch);

  /// As `view`, but null for a chain of names that neither a variable nor the host answers.
  const Value* follow(const Node& node, Value& scratch);
  const Value& view_chain(const Node& node, Value& scratch);
  const Value& view_index(const Node& node, Value& scratch);
  bool is_true(const Node& node);
  std::string text_from(const Node& node);

  // FEEL's own forms, in feel/forms.cpp.
  const Value* find_local(std::string_view name);
  const Value& view_name(const Node& node);
  const Value& view_path(const Node& node, Value& scratch);
  const Value& view_conditional(const Node& node, Value& scratch);
  const Value& view_filter(const Node& node, Value& scratch);
  Value connect(const Node& node);
  Value test_input(const Node& node);
  Value make_context(const Node& node);
  /// Visits a loop's body for each combination of its domains, from that one on, until told to
  /// stop.
  template <class Visit>
  Walk walk(const Node& loop, std::size_t level, Visit& visit);
  Value collect(const Node& node);
  Value quantify(const Node& node);
  void capture(const Node& node, boost::json::object& captured);
  Value make_function(const Node& node);

  Context* context_;
  Budget budget_;
  const Local* locals_ = nullptr;
  std::vector<std::unique_ptr<Closure>> closures_;
  int call_levels_ = 0;
};

/// Appends a string, number or boolean to a name or key. Anything else is an error.
void append_to_name(std::string& name, const Value& part);

}  // namespace signalbox::model::expression
