#include "model/expression/evaluation.hpp"

#include "model/expression/builtin.hpp"
#include "model/expression/feel/type.hpp"
#include "model/expression/juel/juel.hpp"
#include "model/expression/text.hpp"
#include "model/json.hpp"
#include "model/refusal.hpp"

#include <boost/container/small_vector.hpp>

namespace signalbox::model::expression {
namespace {

template <class T>
using PerArgument = boost::container::small_vector<T, 4>;

constexpr std::size_t steps_to_fail = 40;

Error unknown_name(const Node& node) {
  if (node.form == Form::identifier) {
    return refusal(ErrorCode::not_found, "expected a variable named '{}', found none", node.name);
  }
  if (node.form == Form::host_call || node.form == Form::invocation) {
    return refusal(ErrorCode::not_found, "expected a function named '{}{}{}', found none",
                   node.object, node.object.empty() ? "" : ":", node.name);
  }
  return refusal(ErrorCode::not_found,
                 "expected a variable named '{}' or a function named '{}.{}', found neither",
                 node.object.substr(0, node.object.find('.')), node.object, node.name);
}

}  // namespace

void Budget::spend_on(const Value& value, std::size_t depth) {
  if (depth > max_json_depth) {
    throw refusal(ErrorCode::limit_exceeded, "expected a value of at most {} levels, found more",
                  max_json_depth);
  }
  spend(1);
  if (const auto* text = value.if_string()) {
    spend_on_text(text->size());
  } else if (const auto* items = value.if_array()) {
    for (const Value& item : *items) spend_on(item, depth + 1);
  } else if (const auto* entries = value.if_object()) {
    for (const auto& entry : *entries) {
      spend_on_text(entry.key().size());
      spend_on(entry.value(), depth + 1);
    }
  }
}

void Budget::run_out() {
  left_ = 0;
  if (granted_ < max_steps) meter_->spend(max_steps);
  throw refusal(ErrorCode::limit_exceeded, "expected to finish in {} steps, found more to do",
                max_steps);
}

void append_to_name(std::string& name, const Value& part) {
  if (part.is_null() || part.is_structured()) {
    throw mismatch("text, a number or a boolean for a name or key", part);
  }
  append_text(name, part);
}

const Value& Evaluation::view(const Node& node, Value& scratch) {
  budget_.spend(1);
  if (node.form == Form::literal) return node.value;
  const Value& value = dispatch(node, scratch);
  if (!node.copied || &value == &scratch) return value;
  budget_.spend_on(value);
  return scratch = value;
}

Value Evaluation::own(const Node& node) {
  Value scratch;
  const Value& value = view(node, scratch);
  budget_.spend_on(value);
  if (&value == &scratch) return scratch;
  return value;
}

const Value& Evaluation::dispatch(const Node& node, Value& scratch) {
  const auto& child = node.children;
  switch (node.form) {
    case Form::literal: return node.value;
    case Form::unary: return scratch = apply_unary(node);
    case Form::binary: return scratch = apply_binary(node);
    case Form::feel_builtin:
    case Form::builtin: return scratch = apply_builtin(node, nullptr);
    case Form::list: return scratch = make_list(node);
    case Form::host_call:
    case Form::identifier:
    case Form::property:
    case Form::method: return view_chain(node, scratch);
    case Form::index: return view_index(node, scratch);
    case Form::both: return scratch = is_true(child[0]) && is_true(child[1]);
    case Form::either: return scratch = is_true(child[0]) || is_true(child[1]);
    case Form::ternary: return view(child[is_true(child[0]) ? 1 : 2], scratch);
    case Form::text_template: return scratch = std::string_view{text_from(node)};
    case Form::name_template: return scratch = std::string_view{name_from(node)};
    case Form::name: return view_name(node);
    case Form::path: return view_path(node, scratch);
    case Form::filter: return view_filter(node, scratch);
    case Form::conditional: return view_conditional(node, scratch);
    case Form::conjunction:
    case Form::disjunction: return scratch = connect(node);
    case Form::with_input: return scratch = test_input(node);
    case Form::context: return scratch = make_context(node);
    case Form::for_each: return scratch = collect(node);
    case Form::some:
    case Form::every: return scratch = quantify(node);
    case Form::function: return scratch = make_function(node);
    case Form::invocation: return scratch = apply_invocation(node);
    case Form::count: break;
  }
  return null_value();
}

Value Evaluation::apply_unary(const Node& node) {
  Value scratch;
  const Value& operand = view(node.children[0], scratch);
  if (operand.is_string()) budget_.spend_on(operand);
  return node.unary(operand);
}

Value Evaluation::apply_binary(const Node& node) {
  Value left_scratch;
  Value right_scratch;
  const Value& left = view(node.children[0], left_scratch);
  const Value& right = view(node.children[1], right_scratch);
  if (!left.is_null() && !right.is_null()) {
    budget_.spend_on(left);
    budget_.spend_on(right);
  }
  return node.binary(left, right);
}

Value Evaluation::apply_builtin(const Node& node, const Value* receiver) {
  PerArgument<Value> scratch(node.children.size());
  PerArgument<const Value*> arguments;
  if (receiver != nullptr) arguments.push_back(receiver);
  for (std::size_t i = arguments.size(); i < node.children.size(); ++i) {
    arguments.push_back(&view(node.children[i], scratch[i]));
  }
  const Call call{*this, {arguments.data(), arguments.size()}};
  try {
    Value result = node.builtin->apply(call);
    budget_.spend_on(result);
    return result;
  } catch (const Error& error) {
    if (node.form != Form::feel_builtin || error.code() != ErrorCode::invalid_argument) throw;
    budget_.spend(steps_to_fail);
    return nullptr;
  }
}

Value Evaluation::apply_invocation(const Node& node) {
  const auto given = std::span{node.children}.subspan(1);
  Value function = own(node.children[0]);
  if (function.is_null() && !node.name.empty()) {
    if (ask_host(node, given, function) == nullptr) throw unknown_name(node);
    return function;
  }
  PerArgument<Value> scratch(given.size());
  PerArgument<const Value*> arguments;
  for (const Node& argument : given)
    arguments.push_back(&view(argument, scratch[arguments.size()]));
  return invoke(function, {arguments.data(), arguments.size()}, node.names);
}

Value Evaluation::make_list(const Node& node) {
  boost::json::array items;
  items.reserve(node.children.size());
  for (const Node& item : node.children) items.push_back(own(item));
  return items;
}

const Value* Evaluation::ask_host(const Node& node, std::span<const Node> arguments,
                                  Value& scratch) {
  PerArgument<Value> values;
  for (const Node& argument : arguments) {
    const bool is_handle = argument.form == Form::identifier &&
                           juel::is_engine_object(argument.name) &&
                           context_->variable(argument.name) == nullptr;
    values.push_back(is_handle ? Value() : own(argument));
    if (!feel::is_plain(values.back())) values.back() = feel::to_plain(values.back());
  }
  auto answer = context_->call(node.object, node.name, {values.data(), values.size()});
  if (!answer) return nullptr;
  return &paid_for(scratch = std::move(*answer), *context_);
}

const Value* Evaluation::follow(const Node& node, Value& scratch) {
  if (node.form == Form::identifier) return context_->variable(node.name);
  if (node.form == Form::host_call) return ask_host(node, node.children, scratch);

  const Node& first = node.children[0];
  const Value* base = node.object.empty() ? &view(first, scratch) : follow(first, scratch);
  if (base == nullptr) return ask_host(node, std::span{node.children}.subspan(1), scratch);
  if (base->is_null()) return base;
  if (node.form == Form::property) {
    const bool in_document = first.form == Form::property || first.form == Form::index;
    return &juel::property(*base, node.name, in_document, scratch);
  }
  if (node.builtin == nullptr) {
    if (const Value* got = node.children.size() == 1 ? juel::getter(*base, node.name) : nullptr)
      return got;
    throw mismatch(fmt::format("something that has a method '{}' with {} argument(s)", node.name,
                               node.children.size() - 1),
                   *base);
  }
  if (first.copied && base != &scratch) base = &(scratch = paid_for(*base, *context_));
  return &(scratch = apply_builtin(node, base));
}

const Value& Evaluation::view_chain(const Node& node, Value& scratch) {
  if (const Value* value = follow(node, scratch)) return *value;
  throw unknown_name(node);
}

const Value& Evaluation::view_index(const Node& node, Value& scratch) {
  const Value& base = view(node.children[0], scratch);
  if (base.is_null()) return base;
  Value key_scratch;
  const Value& key = view(node.children[1], key_scratch);
  budget_.spend_on(key);
  return juel::element(base, key);
}

bool Evaluation::is_true(const Node& node) {
  Value scratch;
  return juel::to_boolean(view(node, scratch));
}

std::string Evaluation::text_from(const Node& node) {
  std::string text;
  Value scratch;
  for (const Node& part : node.children) {
    const std::string piece = juel::to_string(view(part, scratch));
    budget_.spend_on_text(piece.size());
    text += piece;
  }
  return text;
}

std::string Evaluation::name_from(const Node& node) {
  std::string name;
  Value scratch;
  for (const Node& part : node.children) {
    const std::size_t before = name.size();
    append_to_name(name, view(part, scratch));
    budget_.spend_on_text(name.size() - before);
  }
  return name;
}

}  // namespace signalbox::model::expression
