#include "model/expression/syntax.hpp"

#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::model::expression {

void check_nesting(int levels) {
  if (levels <= max_nesting) return;
  throw refusal(ErrorCode::limit_exceeded, "expected at most {} levels of nesting, found more",
                max_nesting);
}

void adopt(Node& parent, Node child) {
  parent.height = std::max(parent.height, child.height + 1);
  check_nesting(parent.height);
  if (child.has_effects) {
    parent.has_effects = true;
    auto& earlier = parent.children;
    for (auto it = earlier.rbegin(); it != earlier.rend() && !it->copied; ++it) it->copied = true;
  }
  parent.children.push_back(std::move(child));
}

Node make_literal(Value value) {
  Node node;
  node.value = std::move(value);
  return node;
}

Node make_unary(UnaryOperator apply, Node operand) {
  Node node = make_node(Form::unary, std::move(operand));
  node.unary = apply;
  return node;
}

Node make_binary(BinaryOperator apply, Node left, Node right) {
  Node node = make_node(Form::binary, std::move(left), std::move(right));
  node.binary = apply;
  return node;
}

}  // namespace signalbox::model::expression
