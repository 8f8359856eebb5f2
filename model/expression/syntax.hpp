#pragma once

#include <signalbox/value.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace signalbox::model::expression {

struct Builtin;

/// How deeply an expression may nest. Each operator of a chain such as `a + b + c` is a level.
inline constexpr int max_nesting = 250;

/// The forms of both languages. Each comment lists the children.
enum class Form : std::uint8_t {
  literal,
  unary,      ///< operand
  binary,     ///< left, right
  builtin,    ///< arguments
  host_call,  ///< arguments
  list,       ///< items

  // JUEL
  identifier,
  property,       ///< base
  method,         ///< base, arguments
  index,          ///< base, key
  both,           ///< left, right
  either,         ///< left, right
  ternary,        ///< condition, then, else
  text_template,  ///< parts
  name_template,  ///< parts

  // FEEL
  name,
  path,          ///< base
  filter,        ///< list, test or position
  feel_builtin,  ///< arguments; null where `builtin` would fail
  conjunction,   ///< operands
  disjunction,   ///< operands
  conditional,   ///< condition, then, else
  with_input,    ///< the value of `?`, test
  context,       ///< a value for each of `names`
  for_each,      ///< a domain for each of `names`, body
  some,          ///< as `for_each`
  every,         ///< as `for_each`
  count,         ///< first, last; only as a domain
  function,      ///< body; `names` are the parameters
  invocation,    ///< function, arguments; `names` are their labels, if any
};

using UnaryOperator = Value (*)(const Value&);
using BinaryOperator = Value (*)(const Value&, const Value&);

struct Node {
  Form form = Form::literal;
  /// Whether evaluating it may change variables.
  bool has_effects = false;
  /// Whether its value must be copied, because a later sibling may change what it refers to.
  bool copied = false;
  int height = 1;
  std::string name{};
  std::vector<std::string> names{};
  /// What `Context::call` is given as the object; empty unless the base is a chain of names.
  std::string object{};
  Value value{};
  UnaryOperator unary = nullptr;
  BinaryOperator binary = nullptr;
  const Builtin* builtin = nullptr;
  std::vector<Node> children{};
};

/// Throws `limit_exceeded` past `max_nesting`.
void check_nesting(int levels);

/// Adds a child, and keeps the height and effects of the parent right.
void adopt(Node& parent, Node child);

template <class... Children>
Node make_node(Form form, Children... children) {
  Node node{.form = form};
  (adopt(node, std::move(children)), ...);
  return node;
}

Node make_literal(Value value);
Node make_unary(UnaryOperator apply, Node operand);
Node make_binary(BinaryOperator apply, Node left, Node right);

}  // namespace signalbox::model::expression
