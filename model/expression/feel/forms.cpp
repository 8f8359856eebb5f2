#include "model/expression/evaluation.hpp"
#include "model/expression/feel/feel.hpp"
#include "model/expression/feel/number.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>

namespace signalbox::model::expression {
namespace {

/// The levels of all the functions that are being called, together.
constexpr int max_call_levels = 2'000;

bool is_exactly_true(const Value& value) {
  return value.is_bool() && value.get_bool();
}

const Value& item_at(const boost::json::array& items, const Value& position) {
  const auto whole = feel::number::as_whole(position);
  const Value* item = items.if_contains(feel::index_of_position(whole.value_or(0), items.size()));
  return item != nullptr ? *item : null_value();
}

}  // namespace

/// Makes a name visible, or with no name all the entries of a context, for as long as it lives.
class Evaluation::Local {
 public:
  Local(Evaluation& evaluation, std::string_view name, const Value& value)
      : evaluation_{&evaluation},
        outer_{std::exchange(evaluation.locals_, this)},
        name_{name},
        value_{&value} {}
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() { evaluation_->locals_ = outer_; }

  [[nodiscard]] const Local* outer() const { return outer_; }
  [[nodiscard]] const Value* find(std::string_view name) const {
    if (!name_.empty()) return name == name_ ? value_ : nullptr;
    return value_->is_object() ? value_->get_object().if_contains(name) : nullptr;
  }

 private:
  Evaluation* evaluation_;
  const Local* outer_;
  std::string_view name_;
  const Value* value_;
};

const Value* Evaluation::find_local(std::string_view name) {
  for (const Local* local = locals_; local != nullptr; local = local->outer()) {
    if (const Value* value = local->find(name)) return value;
  }
  return nullptr;
}

const Value& Evaluation::view_name(const Node& node) {
  const Value* value = find_local(node.name);
  if (value == nullptr) value = context_->variable(node.name);
  return value != nullptr ? *value : null_value();
}

const Value& Evaluation::view_path(const Node& node, Value& scratch) {
  const Value& base = view(node.children[0], scratch);
  const bool projects = base.is_array();
  const Value& value = feel::property(base, node.name, scratch);
  if (projects) budget_.spend_on(value);
  return value;
}

const Value& Evaluation::view_conditional(const Node& node, Value& scratch) {
  return view(node.children[is_exactly_true(view(node.children[0], scratch)) ? 1 : 2], scratch);
}

const Value& Evaluation::view_filter(const Node& node, Value& scratch) {
  const auto* items = view(node.children[0], scratch).if_array();
  if (items == nullptr) return null_value();
  Value test_scratch;
  if (items->empty() && view(node.children[1], test_scratch).is_number()) return null_value();
  boost::json::array kept;
  for (const Value& item : *items) {
    const Local whole{*this, "item", item};
    const Local entries{*this, {}, item};
    budget_.spend(1);
    const Value& test = view(node.children[1], test_scratch);
    if (test.is_number() && &item == items->begin()) return item_at(*items, test);
    if (!is_exactly_true(test)) continue;
    budget_.spend_on(item);
    kept.push_back(item);
  }
  return scratch = std::move(kept);
}

Value Evaluation::connect(const Node& node) {
  feel::Verdict verdict{node.form == Form::disjunction};
  Value scratch;
  for (const Node& operand : node.children) {
    if (!verdict.take(view(operand, scratch))) break;
  }
  return verdict.result();
}

Value Evaluation::test_input(const Node& node) {
  Value scratch;
  const Local input{*this, "?", view(node.children[0], scratch)};
  return own(node.children[1]);
}

Value Evaluation::make_context(const Node& node) {
  Value result = boost::json::object(node.children.size());
  const Local earlier{*this, {}, result};
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    budget_.spend_on_text(node.names[i].size());
    result.get_object().insert_or_assign(node.names[i], own(node.children[i]));
  }
  return result;
}

template <class Visit>
Evaluation::Walk Evaluation::walk(const Node& loop, std::size_t level, Visit& visit) {
  if (level == loop.names.size()) return visit(loop.children.back()) ? Walk::on : Walk::stopped;
  const auto descend = [&](const Value& item) {
    budget_.spend(1);
    const Local local{*this, loop.names[level], item};
    return walk(loop, level + 1, visit);
  };
  const Node& domain = loop.children[level];
  Value scratch;
  if (domain.form == Form::count) {
    const auto first = feel::number::as_whole(view(domain.children[0], scratch));
    const auto last = feel::number::as_whole(view(domain.children[1], scratch));
    if (!first || !last) return Walk::no_list;
    for (std::int64_t i = *first;; i += i < *last ? 1 : -1) {
      if (const Walk outcome = descend(i); outcome != Walk::on || i == *last) return outcome;
    }
  }
  const auto* items = view(domain, scratch).if_array();
  if (items == nullptr) return Walk::no_list;
  for (const Value& item : *items) {
    if (const Walk outcome = descend(item); outcome != Walk::on) return outcome;
  }
  return Walk::on;
}

Value Evaluation::collect(const Node& node) {
  Value results = boost::json::array();
  auto visit = [&](const Node& body) {
    const Local partial{*this, "partial", results};
    results.get_array().push_back(own(body));
    return true;
  };
  if (walk(node, 0, visit) == Walk::no_list) return nullptr;
  return results;
}

Value Evaluation::quantify(const Node& node) {
  feel::Verdict verdict{node.form == Form::some};
  Value scratch;
  auto visit = [&](const Node& body) { return verdict.take(view(body, scratch)); };
  return walk(node, 0, visit) == Walk::no_list ? Value() : verdict.result();
}

void Evaluation::capture(const Node& node, boost::json::object& captured) {
  budget_.spend(1);
  for (const Node& child : node.children) capture(child, captured);
  const Value* value = node.form == Form::name ? find_local(node.name) : nullptr;
  if (value == nullptr || captured.contains(node.name)) return;
  budget_.spend_on(*value);
  captured.emplace(node.name, *value);
}

Value Evaluation::make_function(const Node& node) {
  boost::json::object captured;
  capture(node.children[0], captured);
  closures_.push_back(std::make_unique<Closure>(&node, std::move(captured)));
  return feel::mark(feel::Type::function, std::to_string(closures_.size() - 1));
}

Value Evaluation::invoke(const Value& function, std::span<const Value* const> arguments,
                         std::span<const std::string> labels) {
  if (feel::type_of(function) != feel::Type::function) return nullptr;
  const auto index = feel::number::as_whole(read_number(feel::marked_text(function)).value_or(-1));
  if (static_cast<std::size_t>(index.value_or(-1)) >= closures_.size()) return nullptr;
  const Closure& closure = *closures_[static_cast<std::size_t>(*index)];
  const Node& definition = *closure.definition;
  if (arguments.size() != definition.names.size()) return nullptr;

  Value parameters = boost::json::object(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!labels.empty() && std::ranges::count(labels, definition.names[i]) != 1) return nullptr;
    budget_.spend_on(*arguments[i]);
    parameters.get_object().emplace(labels.empty() ? definition.names[i] : labels[i],
                                    *arguments[i]);
  }
  call_levels_ += definition.height;
  if (call_levels_ > max_call_levels) {
    throw refusal(ErrorCode::limit_exceeded,
                  "expected function calls of at most {} levels in all, found more",
                  max_call_levels);
  }
  const Local captured{*this, {}, closure.captured};
  const Local given{*this, {}, parameters};
  Value result = own(definition.children[0]);
  call_levels_ -= definition.height;
  return result;
}

}  // namespace signalbox::model::expression
