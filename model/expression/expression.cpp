#include "model/expression/expression.hpp"

#include "model/expression/evaluation.hpp"
#include "model/expression/feel/feel.hpp"
#include "model/expression/juel/juel.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <vector>

namespace signalbox::model {

using expression::Evaluation;
using expression::Form;
using expression::Node;

struct Expression::Tree {
  std::string source;
  Node root;
  bool is_feel = false;
  /// Whether a result may hold what only FEEL has, such as a date.
  bool exceeds_json = false;
  bool reads_unnamed_variables = false;
  std::vector<std::string> variables{};
  std::vector<HostCall> host_calls{};
  std::size_t footprint = sizeof(Tree) + (2 * source.size());
};

namespace {

using Tree = Expression::Tree;

constexpr std::size_t max_source_bytes = std::size_t{1} << 20U;

/// Runs the action, and adds the expression to the message of its error.
template <class Action>
decltype(auto) quoting(std::string_view source, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw refusal(error.code(), "in `{}`: {}", expression::abridged(source, 200), error.message());
  }
}

/// Notes the variables and the calls of the host that a node names.
void survey(const Node& node, Tree& tree) {
  for (const Node& child : node.children) survey(child, tree);
  tree.footprint += (node.children.size() * sizeof(Node)) + node.object.size();
  if (node.form == Form::feel_builtin || node.form == Form::function ||
      !expression::feel::is_plain(node.value)) {
    tree.exceeds_json = true;
  } else if (node.form == Form::name) {
    if (node.name != "?") tree.variables.push_back(node.name);
  } else if (node.form == Form::identifier) {
    tree.variables.push_back(node.name);
    if (expression::juel::is_engine_object(node.name)) tree.reads_unnamed_variables = true;
  } else if (node.form == Form::builtin && !node.object.empty()) {
    const auto* name = node.children[0].value.if_string();
    if (name != nullptr) tree.variables.emplace_back(*name);
    if (name == nullptr) tree.reads_unnamed_variables = true;
  } else if (node.form == Form::host_call ||
             (node.form == Form::invocation && !node.name.empty()) ||
             (node.form == Form::method && node.builtin == nullptr && !node.object.empty())) {
    tree.host_calls.push_back({node.object, node.name});
    tree.reads_unnamed_variables = true;
  }
}

std::shared_ptr<const Tree> parse(std::string_view source, Node (*parser)(std::string_view),
                                  bool is_feel) {
  Node root = quoting(source, [&] {
    if (source.size() <= max_source_bytes) return parser(source);
    throw refusal(ErrorCode::limit_exceeded, "expected at most {} bytes, found {}",
                  max_source_bytes, source.size());
  });
  if (root.form == Form::literal) root.value = expression::feel::to_plain(root.value);
  auto tree = std::make_shared<Tree>(std::string{source}, std::move(root), is_feel);
  survey(tree->root, *tree);
  std::ranges::sort(tree->variables);
  tree->variables.erase(std::ranges::unique(tree->variables).begin(), tree->variables.end());
  return tree;
}

}  // namespace

Expression Expression::constant(Value value) {
  std::string source = to_text(value);
  return Expression{
      std::make_shared<Tree>(std::move(source), expression::make_literal(std::move(value)))};
}

Expression Expression::juel(std::string_view text) {
  return Expression{parse(text, expression::juel::parse_text, false)};
}

Expression Expression::juel_name(std::string_view text) {
  return Expression{parse(text, expression::juel::parse_name, false)};
}

Expression Expression::feel(std::string_view text) {
  return Expression{parse(text, expression::feel::parse, true)};
}

Expression Expression::feel_or_text(std::string_view text) {
  const std::string_view bare = trimmed(text);
  return bare.starts_with('=') ? feel(bare.substr(1)) : constant(Value(text));
}

std::string_view Expression::source() const {
  return tree_ ? tree_->source : std::string_view{};
}

const Value* Expression::constant_value() const {
  return tree_ && tree_->root.form == Form::literal ? &tree_->root.value : nullptr;
}

std::optional<std::span<const std::string>> Expression::variables_read() const {
  if (!tree_) return std::span<const std::string>{};
  if (tree_->reads_unnamed_variables) return std::nullopt;
  return tree_->variables;
}

std::span<const HostCall> Expression::host_calls() const {
  return tree_ ? tree_->host_calls : std::span<const HostCall>{};
}

std::size_t Expression::footprint() const {
  return tree_ ? tree_->footprint : 0;
}

Value Expression::evaluate(Context& context) const {
  Value scratch;
  const Value& value = view(context, scratch);
  if (&value == &scratch) return scratch;
  return paid_for(value, context);
}

const Value& Expression::view(Context& context, Value& scratch) const {
  if (!tree_) return expression::null_value();
  const Value& value = quoting(tree_->source, [&]() -> const Value& {
    return Evaluation{context}.view(tree_->root, scratch);
  });
  if (!tree_->exceeds_json || expression::feel::is_plain(paid_for(value, context))) return value;
  return scratch = expression::feel::to_plain(value);
}

bool Expression::holds(Context& context) const {
  if (!tree_) return false;
  Value scratch;
  const Value& value = view(context, scratch);
  if (value.is_bool()) return value.get_bool();
  paid_for(value, context);
  return quoting(tree_->source, [&] {
    if (value.is_string() && !tree_->is_feel) {
      const std::string word = expression::lower_case(trimmed(value.get_string()));
      if (word == "true" || word == "false") return word == "true";
    }
    throw expression::mismatch("true or false for a condition", value);
  });
}

std::string Expression::text(Context& context) const {
  if (tree_ &&
      (tree_->root.form == Form::name_template || tree_->root.form == Form::text_template)) {
    return quoting(tree_->source, [&] { return Evaluation{context}.name_from(tree_->root); });
  }
  Value scratch;
  const Value& value = paid_for(view(context, scratch), context);
  std::string name;
  quoting(source(), [&] { expression::append_to_name(name, value); });
  return name;
}

const Value& paid_for(const Value& value, Context& context) {
  if (Meter* meter = context.meter()) meter->spend_on(value);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the statement.
}

}  // namespace signalbox::model
