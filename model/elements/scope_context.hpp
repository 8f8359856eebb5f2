#pragma once

#include "model/expression/expression.hpp"
#include "model/instance/step.hpp"

#include <cstdint>
#include <utility>

namespace signalbox::model {

/// What an expression sees from a scope during a step: its variables, `businessKey`, `execution`
/// and the host's functions. Making one allocates nothing.
class ScopeContext : public Context {
 public:
  ScopeContext(Step& step, const Scope& scope) : ScopeContext{step, scope, scope.element} {}
  /// For an element that has no scope of its own.
  ScopeContext(Step& step, const Scope& scope, ElementIndex element)
      : step{step}, scope{scope}, element{element} {}

  Step& step;
  const Scope& scope;
  ElementIndex element;

  [[nodiscard]] const Value* variable(std::string_view name) const override;
  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override;
  [[nodiscard]] TimePoint now() const override { return step.now(); }
  [[nodiscard]] const Zone& zone() const override { return step.environment.zone; }
  [[nodiscard]] Meter* meter() override { return &step.meter; }

  /// Sets a variable as the model does from `from`: by default, where it is or else at the root.
  virtual void set_variable(const Scope& from, std::string_view name, Value value) {
    step.set_variable(from, name, std::move(value));
  }

 protected:
  /// The members of `execution` on any scope, such as `setVariable`, `getVariableLocal`, `id` and
  /// `businessKey`. `getId` is `id`.
  std::optional<Value> call_on_scope(const Scope& on, std::string_view member,
                                     std::span<const Value> arguments);

 private:
  [[nodiscard]] std::optional<Value> property(const Scope& on, std::string_view name) const;

  mutable Value business_key_;
};

/// Lays values that are no variables yet, such as a callee's result, over another context.
class OverlayContext : public Context {
 public:
  enum class Below : std::uint8_t { visible, hidden };

  OverlayContext(Context& base, const Variables& values, Below below)
      : base_{base}, values_{values}, below_{below} {}

  [[nodiscard]] const Value* variable(std::string_view name) const override;
  std::optional<Value> call(std::string_view object, std::string_view member,
                            std::span<const Value> arguments) override;
  [[nodiscard]] TimePoint now() const override { return base_.now(); }
  [[nodiscard]] const Zone& zone() const override { return base_.zone(); }
  [[nodiscard]] Meter* meter() override { return base_.meter(); }

 private:
  Context& base_;
  const Variables& values_;
  Below below_;
};

/// A copy of the value, or null if there is none.
inline Value value_or_null(const Value* value) {
  return value != nullptr ? *value : Value{};
}

/// The expression's value as text; empty if it is absent or null.
std::string optional_text(const Expression& expression, Context& context);

/// The expression's value as a whole number, which may be written as text. `what` names it in the
/// error.
std::int64_t whole_number(const Expression& expression, Context& context, std::string_view what);

}  // namespace signalbox::model
