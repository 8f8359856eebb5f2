#include "model/encoding.hpp"
#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/feel/temporal.hpp"
#include "model/expression/feel/tokens.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace signalbox::model::expression::feel {
namespace {

enum Precedence : std::uint8_t { disjunction, conjunction, comparison, sum, product, exponent };

struct Infix {
  std::string_view token;
  Precedence precedence;
  BinaryOperator apply = nullptr;
  Form form = Form::binary;
};

/// A symbol comes before those that it starts with.
constexpr auto infixes = std::to_array<Infix>({
    {"or", disjunction, nullptr, Form::disjunction},
    {"and", conjunction, nullptr, Form::conjunction},
    {"=", comparison, equal},
    {"!=", comparison, not_equal},
    {"<=", comparison, less_or_equal},
    {">=", comparison, greater_or_equal},
    {"<", comparison, less},
    {">", comparison, greater},
    {"+", sum, add},
    {"-", sum, subtract},
    {"**", exponent, power},
    {"*", product, multiply},
    {"/", product, divide},
});

Node named(std::string name, Node node) {
  node.name = std::move(name);
  return node;
}

Node input() {
  return {.form = Form::name, .name = "?"};
}

template <class... Operands>
Node apply_operator(const Builtin& builtin, Operands... operands) {
  Node node = make_node(Form::feel_builtin, std::move(operands)...);
  node.builtin = &builtin;
  return node;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_{text} {}

  Node whole() {
    Node node = expression();
    if (!in_.ahead().empty()) in_.fail("an operator or the end");
    return node;
  }

 private:
  Node expression(int lowest = disjunction) {
    const Scanner::Level level{in_};
    Node left = unary();
    while (accept_operation(left, lowest)) {
    }
    return left;
  }

  const Infix* accept_infix(int lowest, int highest) {
    const auto* infix =
        std::ranges::find_if(infixes, [&](const Infix& i) { return in_.at(i.token); });
    if (infix == infixes.end() || infix->precedence < lowest || infix->precedence > highest) {
      return nullptr;
    }
    in_.expect(infix->token);
    return infix;
  }

  /// Makes `left` the first operand of the operator that comes next, if one does.
  bool accept_operation(Node& left, int lowest) {
    if (const Infix* infix = accept_infix(lowest, exponent)) {
      left = make_binary(infix->apply, std::move(left), expression(infix->precedence + 1));
      left.form = infix->form;
      return true;
    }
    if (lowest > comparison) return false;
    if (in_.accept("in")) {
      left = make_node(Form::with_input, std::move(left), tests());
    } else if (in_.accept("between")) {
      Node start = expression(sum);
      in_.expect("and");
      left = apply_operator(between_operator, std::move(left), std::move(start), expression(sum));
    } else if (in_.accept_phrase("instance of")) {
      left = make_binary(is_instance, std::move(left), make_literal(Value(in_.type_name())));
    } else {
      return false;
    }
    return true;
  }

  /// What follows `in`: one test, or several in parentheses.
  Node tests() {
    if (!in_.accept("(")) return test(sum);
    Node any = make_node(Form::disjunction, test(disjunction));
    while (in_.accept(",")) adopt(any, test(disjunction));
    if (any.children.size() == 1 && any.children[0].binary == satisfies && in_.accept("..")) {
      return make_binary(satisfies, input(), range(std::move(any.children[0].children[1]), false));
    }
    in_.expect(")");
    return any;
  }

  Node test(Precedence lowest) {
    if (const Infix* infix = accept_infix(comparison, comparison)) {
      return make_binary(infix->apply, input(), expression(sum));
    }
    const int inputs_before = inputs_;
    Node node = expression(lowest);
    if (inputs_ != inputs_before) return node;
    return make_binary(satisfies, input(), std::move(node));
  }

  Node unary() {
    if (!in_.accept("-")) return postfix();
    const Scanner::Level level{in_};
    Node operand = unary();
    if (operand.form == Form::literal) return make_literal(negate(operand.value));
    return make_unary(negate, std::move(operand));
  }

  Node postfix() {
    for (Node node = primary();;) {
      if (!in_.at("..") && in_.accept(".")) {
        node = named(in_.property_name(), make_node(Form::path, std::move(node)));
      } else if (in_.accept_filter()) {
        node = make_node(Form::filter, std::move(node), expression());
        in_.expect("]");
      } else if (node.form != Form::literal && in_.accept("(")) {
        node = invocation(std::move(node));
      } else {
        return node;
      }
    }
  }

  Node primary() {
    if (in_.at_number()) return make_literal(number::add(in_.number(), 0));
    if (in_.at("\"")) return make_literal(Value(in_.string()));
    if (in_.accept("@")) return temporal_literal();
    if (in_.accept("true")) return make_literal(true);
    if (in_.accept("false")) return make_literal(false);
    if (in_.accept("null")) return make_literal(nullptr);
    if (in_.accept("(")) return parenthesised();
    if (in_.accept("[")) return list();
    if (in_.accept("]")) return range_from_start();
    if (in_.accept("{")) return context();
    if (in_.accept("if")) return conditional();
    if (in_.accept("for")) return iteration(Form::for_each, "return");
    if (in_.accept("some")) return iteration(Form::some, "satisfies");
    if (in_.accept("every")) return iteration(Form::every, "satisfies");
    if (in_.accept_phrase("function (")) return function();
    if (in_.accept("?")) {
      ++inputs_;
      return input();
    }
    if (std::string name = in_.callee(); !name.empty()) return call(std::move(name));
    return {.form = Form::name, .name = in_.name()};
  }

  Node temporal_literal() {
    const std::string text = in_.string();
    Value value = temporal::read(text);
    if (!value.is_null()) return make_literal(std::move(value));
    throw refusal(ErrorCode::invalid_model,
                  "expected an ISO 8601 date, time or duration after @, found {}", excerpt(text));
  }

  Node parenthesised() {
    Node node = expression();
    if (in_.accept("..")) return range(std::move(node), false);
    in_.expect(")");
    return node;
  }

  Node list() {
    Node node{.form = Form::list};
    if (in_.accept("]")) return node;
    adopt(node, expression());
    if (in_.accept("..")) return range(std::move(node.children[0]), true);
    while (in_.accept(",")) adopt(node, expression());
    in_.expect("]");
    return node;
  }

  Node range_from_start() {
    Node start = expression(sum);
    in_.expect("..");
    return range(std::move(start), false);
  }

  /// What follows the `..`.
  Node range(Node start, bool start_included) {
    Node end = expression(sum);
    const bool end_included = in_.accept("]");
    if (!end_included && !in_.accept(")") && !in_.accept("[")) in_.fail("']' or ')'");
    return apply_operator(range_operator, std::move(start), std::move(end),
                          make_literal(start_included), make_literal(end_included));
  }

  Node context() {
    Node node{.form = Form::context};
    if (in_.accept("}")) return node;
    do {
      std::string key = in_.key();
      in_.expect(":");
      if (in_.at("function")) own_functions_.insert(key);
      adopt(node, expression());
      node.names.push_back(std::move(key));
    } while (in_.accept(","));
    in_.expect("}");
    return node;
  }

  Node conditional() {
    Node node = make_node(Form::conditional, expression());
    in_.expect("then");
    adopt(node, expression());
    in_.expect("else");
    adopt(node, expression());
    return node;
  }

  Node iteration(Form form, std::string_view keyword) {
    Node node{.form = form};
    do {
      node.names.push_back(in_.name());
      in_.expect("in");
      Node domain = expression();
      if (in_.accept("..")) domain = make_node(Form::count, std::move(domain), expression());
      adopt(node, std::move(domain));
    } while (in_.accept(","));
    in_.expect(keyword);
    adopt(node, expression());
    // Each domain is a level of recursion.
    node.height += static_cast<int>(node.names.size());
    check_nesting(node.height);
    return node;
  }

  Node function() {
    Node node{.form = Form::function};
    while (!in_.accept(")")) {
      if (!node.names.empty()) in_.expect(",");
      node.names.push_back(in_.key());
      if (in_.accept(":")) in_.type_name();
    }
    adopt(node, expression());
    return node;
  }

  /// Adds what follows the `(` to the node.
  void arguments(Node& call) {
    if (in_.accept(")")) return;
    const std::size_t before = call.children.size();
    do {
      if (std::string label = in_.label(); !label.empty()) call.names.push_back(std::move(label));
      if (!call.names.empty() && call.names.size() != call.children.size() - before + 1) {
        in_.fail("a name for every argument or for none");
      }
      adopt(call, expression());
    } while (in_.accept(","));
    in_.expect(")");
  }

  Node invocation(Node callee) {
    Node node = make_node(Form::invocation, std::move(callee));
    node.has_effects = true;
    if (node.children[0].form == Form::name) node.name = node.children[0].name;
    arguments(node);
    return node;
  }

  Node call(std::string name) {
    if (own_functions_.contains(name) || !is_function_name(name)) {
      return invocation({.form = Form::name, .name = std::move(name)});
    }
    Node given;
    arguments(given);
    return call_builtin(name, std::move(given.children), given.names);
  }

  Tokens in_;
  /// How often `?` has been seen.
  int inputs_ = 0;
  std::set<std::string> own_functions_;
};

}  // namespace

Node parse(std::string_view text) {
  return Parser{text}.whole();
}

}  // namespace signalbox::model::expression::feel
