#include "model/expression/juel/juel.hpp"
#include "model/expression/scanner.hpp"
#include "model/expression/text.hpp"

#include <algorithm>
#include <array>

namespace signalbox::model::expression::juel {
namespace {

struct Infix {
  std::string_view symbol;
  std::string_view word;
  int precedence;
  BinaryOperator apply = nullptr;
  Form form = Form::binary;
};

/// A symbol comes before those that it starts with.
constexpr std::array<Infix, 14> infixes{{
    {"||", "or", 1, nullptr, Form::either},
    {"&&", "and", 2, nullptr, Form::both},
    {"==", "eq", 3, equal},
    {"!=", "ne", 3, not_equal},
    {"<=", "le", 4, less_or_equal},
    {">=", "ge", 4, greater_or_equal},
    {"<", "lt", 4, less},
    {">", "gt", 4, greater},
    {"+=", "", 5, concatenate},
    {"+", "", 6, add},
    {"-", "", 6, subtract},
    {"*", "", 7, multiply},
    {"/", "div", 7, divide},
    {"%", "mod", 7, remainder},
}};

bool is_operator_word(std::string_view word) {
  return std::ranges::find(infixes, word, &Infix::word) != infixes.end();
}

/// The dotted name of a chain of names, such as `execution.getParent()`; empty for anything else.
std::string chain_name(const Node& node) {
  if (node.form == Form::identifier) return node.name;
  const bool is_link = node.form == Form::property || node.form == Form::method;
  if (!is_link || node.object.empty()) return {};
  return node.object + '.' +
         (node.form == Form::method ? property_of_getter(node.name) : node.name);
}

class Parser {
 public:
  Parser(std::string_view text, Form form) : in_{text, Scanner::Comments::none}, form_{form} {}

  Node whole() {
    Node parts{.form = form_};
    while (!in_.rest().empty()) adopt(parts, part());
    if (parts.children.empty()) return make_literal("");
    const Node& first = parts.children[0];
    const bool may_be_null = first.form != Form::literal || first.value.is_null();
    if (parts.children.size() > 1 || (form_ == Form::name_template && may_be_null)) return parts;
    return std::move(parts.children[0]);
  }

 private:
  static bool opens_braces(std::string_view text) {
    return text.starts_with("${") || text.starts_with("#{");
  }

  [[nodiscard]] bool opens_angles() const {
    return form_ == Form::name_template && in_.rest().starts_with("$<");
  }

  Node part() {
    const bool angles = opens_angles();
    if (!angles && !opens_braces(in_.rest())) return plain_text();
    in_.take(2);
    Node node = angles ? postfix() : expression();
    in_.expect(angles ? ">" : "}");
    return node;
  }

  Node plain_text() {
    std::string text;
    while (!in_.rest().empty() && !opens_braces(in_.rest()) && !opens_angles()) {
      if (in_.rest().starts_with('\\') && opens_braces(in_.rest().substr(1))) in_.take(1);
      text += in_.take(1);
    }
    return make_literal(Value(text));
  }

  Node expression() {
    const Scanner::Level level{in_};
    Node node = binary(1);
    if (!in_.accept("?")) return node;
    Node ternary = make_node(Form::ternary, std::move(node), expression());
    in_.expect(":");
    adopt(ternary, expression());
    return ternary;
  }

  const Infix* accept_infix(int lowest) {
    const std::size_t start = in_.position();
    for (const Infix& infix : infixes) {
      if (!in_.accept(infix.symbol) && (infix.word.empty() || !in_.accept(infix.word))) continue;
      if (infix.precedence >= lowest) return &infix;
      break;
    }
    in_.move_to(start);
    return nullptr;
  }

  Node binary(int lowest) {
    Node left = unary();
    while (const Infix* infix = accept_infix(lowest)) {
      left = make_binary(infix->apply, std::move(left), binary(infix->precedence + 1));
      left.form = infix->form;
    }
    return left;
  }

  UnaryOperator accept_prefix() {
    if (in_.accept("!") || in_.accept("not")) return logical_not;
    if (in_.accept("-")) return negate;
    return in_.accept("empty") ? is_empty : nullptr;
  }

  Node unary() {
    const UnaryOperator prefix = accept_prefix();
    if (prefix == nullptr) return postfix();
    const Scanner::Level level{in_};
    return make_unary(prefix, unary());
  }

  Node postfix() {
    for (Node node = primary();;) {
      if (in_.accept(".")) {
        node = member(std::move(node));
      } else if (in_.accept("[")) {
        node = make_node(Form::index, std::move(node), expression());
        in_.expect("]");
      } else {
        return node;
      }
    }
  }

  Node member(Node base) {
    Node node{.form = Form::property, .name = std::string{in_.word()}, .object = chain_name(base)};
    if (node.name.empty()) in_.fail("the name of a property or method");
    adopt(node, std::move(base));
    if (!in_.accept("(")) return node;
    node.form = Form::method;
    items(node, ")");
    node.builtin = find_builtin(methods(), node.name, node.children.size());
    node.has_effects = node.has_effects || node.builtin == nullptr;
    return node;
  }

  void items(Node& parent, std::string_view closer) {
    if (in_.accept(closer)) return;
    do {
      adopt(parent, expression());
    } while (in_.accept(","));
    in_.expect(closer);
  }

  Node primary() {
    if (in_.at_number()) return make_literal(in_.number());
    if (in_.rest().starts_with('"') || in_.rest().starts_with('\'')) return string();
    if (in_.accept("true")) return make_literal(true);
    if (in_.accept("false")) return make_literal(false);
    if (in_.accept("null")) return make_literal(nullptr);
    if (in_.accept("[")) {
      Node list{.form = Form::list};
      items(list, "]");
      return list;
    }
    if (!in_.accept("(")) return named();
    Node node = expression();
    in_.expect(")");
    return node;
  }

  Node string() {
    const char quote = in_.take(1)[0];
    std::string text;
    while (!in_.rest().starts_with(quote)) {
      if (in_.rest().starts_with('\\')) {
        in_.take(1);
        if (in_.rest().find_first_of("\\'\"") != 0) in_.fail("\\, ' or \" after a backslash");
      }
      if (in_.rest().empty()) in_.fail("a closing quote");
      text += in_.take(1);
    }
    in_.take(1);
    return make_literal(Value(text));
  }

  /// Space around the colon tells `a ? b : f()` from a prefixed function.
  [[nodiscard]] bool at_prefixed_function() const {
    if (!in_.rest().starts_with(':')) return false;
    const std::size_t length = word_length(in_.rest().substr(1));
    return length > 0 && trimmed(in_.rest().substr(1 + length)).starts_with('(');
  }

  Node named() {
    const std::size_t start = in_.position();
    Node node{.form = Form::identifier, .name = std::string{in_.word()}};
    if (node.name.empty() || is_operator_word(node.name)) {
      in_.move_to(start);
      in_.fail("a value");
    }
    if (at_prefixed_function()) {
      in_.take(1);
      node.object = std::exchange(node.name, in_.word());
    }
    if (!in_.accept("(")) return node;
    items(node, ")");
    resolve_function(node);
    return node;
  }

  static void resolve_function(Node& call) {
    if (call.object.empty()) {
      call.builtin = find_builtin(functions(), call.name, call.children.size());
    } else if (call.object == "var" || call.object == "vars" || call.object == "variables") {
      call.builtin = find_builtin(variable_functions(), call.name, call.children.size());
      if (call.builtin != nullptr && call.children[0].form == Form::identifier) {
        call.children[0] = make_literal(Value(call.children[0].name));
      }
    }
    call.form = call.builtin != nullptr ? Form::builtin : Form::host_call;
    call.has_effects = call.has_effects || call.builtin == nullptr;
  }

  Scanner in_;
  Form form_;
};

}  // namespace

Node parse_text(std::string_view text) {
  return Parser{text, Form::text_template}.whole();
}

Node parse_name(std::string_view text) {
  return Parser{text, Form::name_template}.whole();
}

bool is_engine_object(std::string_view name) {
  return name == "execution" || name == "task" || name == "caseExecution" ||
         name == "caseInstance" || name == "planItemInstance" || name == "planItemInstances" ||
         name == "variableContainer";
}

}  // namespace signalbox::model::expression::juel
