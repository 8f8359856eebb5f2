#pragma once

#include "model/expression/budget.hpp"
#include "model/expression/expression.hpp"
#include "model/expression/syntax.hpp"

#include <span>
#include <string>

namespace signalbox::model::expression {

/// One evaluation of an expression in either language.
///
/// A function that takes `scratch` copies nothing that already exists: its result refers into the
/// context, the tree or `scratch`.
class Evaluation {
 public:
  explicit Evaluation(Context& context) : context_{&context} {}

  const Value& view(const Node& node, Value& scratch);
  /// The value as a copy of its own, paid for.
  Value own(const Node& node);
  /// A JUEL template as a name or key.
  std::string name_from(const Node& node);

  Context& context() { return *context_; }
  Budget& budget() { return budget_; }

 private:
  const Value& dispatch(const Node& node, Value& scratch);
  Value apply_unary(const Node& node);
  Value apply_binary(const Node& node);
  /// `receiver`, if there is one, stands for the first child.
  Value apply_builtin(const Node& node, const Value* receiver);
  Value make_list(const Node& node);
  /// Null if the host has no such thing.
  const Value* ask_host(const Node& node, std::span<const Node> arguments, Value& scratch);

  /// As `view`, but null for a chain of names that neither a variable nor the host answers.
  const Value* follow(const Node& node, Value& scratch);
  const Value& view_chain(const Node& node, Value& scratch);
  const Value& view_index(const Node& node, Value& scratch);
  bool is_true(const Node& node);
  std::string text_from(const Node& node);

  Context* context_;
  Budget budget_;
};

/// Appends a string, number or boolean to a name or key. Anything else is an error.
void append_to_name(std::string& name, const Value& part);

}  // namespace signalbox::model::expression
